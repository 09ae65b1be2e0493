"""scikit-learn's trees, forests and both boostings."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.sources import is_sparse
from shandy.models.trees.ensemble import (
    NO_MEMBERS,
    Ensemble,
    Grove,
    Unsupported,
    both_classes,
    finite,
    identity,
    no_sets,
    numbers,
    starts,
)
from shandy.models.trees.stock import stock_name

LARGE_TREE = 1_000
"""From this many nodes on average, trees are walked where they lie and not copied together."""
LEVELS = 256


def read_forest(model: Any, method: str) -> Ensemble:
    """A single tree too."""
    trees = getattr(model, "estimators_", [model])
    is_classifier = method == "predict_proba"
    if is_classifier and model.n_outputs_ > 1:
        raise Unsupported("several targets, each with classes")
    is_binary = is_classifier and model.n_classes_ == 2
    groves, depth = _groves(trees, np.zeros(len(trees), dtype=np.intp), skip=int(is_binary))

    def link(sums: Floats) -> Floats:
        means = sums / len(trees)
        if is_classifier:  # a running sum can overshoot by a rounding error
            means = means.clip(0, 1)
        return both_classes(means) if is_binary else means

    def prepare(batch: Any) -> Any:
        matrix = finite(numbers(batch, np.float32), allow_nan=not is_sparse(batch))
        if not is_sparse(matrix) and not trees[0]._support_missing_values(matrix):
            finite(matrix, allow_nan=False)
        return matrix

    return Ensemble(
        groves=groves,
        depth=depth,
        n_scores=groves[0].values.shape[1],
        link=link,
        origins=np.arange(model.n_features_in_),
        prepare=prepare,
    )


def read_boosting(model: Any, method: str) -> Ensemble:
    if model.init not in (None, "zero"):
        raise Unsupported("the first stage is a model of its own")
    n_stages, n_scores = model.estimators_.shape
    groves, depth = _groves(model.estimators_.ravel(), np.tile(np.arange(n_scores), n_stages))
    baseline = model._raw_predict_init(np.zeros((1, model.n_features_in_)))
    rate = model.learning_rate
    inverse: Callable[[Floats], Floats] = (
        _probabilities(model) if method == "predict_proba" else identity
    )
    return Ensemble(
        groves=groves,
        depth=depth,
        n_scores=n_scores,
        link=lambda sums: inverse(baseline + rate * sums),
        origins=np.arange(model.n_features_in_),
        prepare=lambda batch: finite(numbers(batch, np.float32), allow_nan=False),
    )


def read_histogram_boosting(model: Any, method: str) -> Ensemble:
    trees = [tree for stage in model._predictors for tree in stage]
    n_scores = model.n_trees_per_iteration_
    nodes = _join([tree.nodes for tree in trees])
    sizes = [len(tree.nodes) for tree in trees]
    reads = nodes["feature_idx"].astype(np.intp)
    origins = np.arange(model.n_features_in_)
    sets, members, names = no_sets(len(nodes)), NO_MEMBERS, None
    encoder = model._preprocessor
    if encoder is not None:  # it codes the categories, and puts them first
        origins = np.argsort(~model.is_categorical_, kind="stable")
        names = getattr(encoder, "feature_names_in_", None)
        bitsets = [tree.raw_left_cat_bitsets for tree in trees]
        first_set = np.repeat(starts([len(each) for each in bitsets]), sizes)
        sets = np.where(nodes["is_categorical"], first_set + nodes["bitset_idx"], -1)
        bits = np.concatenate(bitsets).astype("<u4").view(np.uint8)
        members = np.unpackbits(bits, axis=1, count=LEVELS + 1, bitorder="little")
    grove = Grove(
        roots=starts(sizes),
        targets=np.arange(len(trees)) % n_scores,
        left=np.where(nodes["is_leaf"], 0, nodes["left"]).astype(np.intp),
        right=nodes["right"].astype(np.intp),
        reads=reads,
        sets=sets,
        thresholds=nodes["num_threshold"].copy(),
        missing_left=nodes["missing_go_to_left"].copy(),
        members=members,
        values=nodes["value"][:, None].copy(),
    )
    baseline = model._baseline_prediction
    inverse: Callable[[Floats], Floats] = identity
    if method != "decision_function":
        inverse = _probabilities(model) if method == "predict_proba" else model._loss.link.inverse
    return Ensemble(
        groves=[grove],
        depth=max(sizes) // 2,
        n_scores=n_scores,
        link=lambda sums: inverse(baseline + sums),
        origins=origins,
        names=names,
        prepare=lambda batch: numbers(encoder.transform(batch) if encoder else batch, np.float64),
    )


def _probabilities(model: Any) -> Callable[[Floats], Floats]:
    inverse = model._loss.link.inverse
    return lambda scores: both_classes(inverse(scores))


def _groves(trees: Sequence[Any], targets: Ints, skip: int = 0) -> tuple[list[Grove], int]:
    """The trees without their first ``skip`` scores, and their greatest depth."""
    if not all(stock_name(tree) for tree in trees):
        raise Unsupported("a tree has been altered")
    states = [tree.tree_.__getstate__() for tree in trees]

    def grove(stretch: slice) -> Grove:
        some = states[stretch]
        nodes = _join([state["nodes"] for state in some])
        values = _join([state["values"] for state in some]).reshape(len(nodes), -1)
        return Grove(
            roots=starts([state["node_count"] for state in some]),
            targets=targets[stretch],
            left=nodes["left_child"],
            right=nodes["right_child"],
            reads=nodes["feature"],
            sets=no_sets(len(nodes)),
            thresholds=nodes["threshold"],
            missing_left=nodes["missing_go_to_left"],
            members=NO_MEMBERS,
            values=values[:, skip:],
        )

    is_large = sum(state["values"].size for state in states) >= LARGE_TREE * len(states)
    step = 1 if is_large else len(states)
    groves = [grove(slice(start, start + step)) for start in range(0, len(states), step)]
    return groves, max(state["max_depth"] for state in states)


def _join(arrays: Sequence[Any]) -> Any:
    # np.concatenate would compare the fields of each pair of record arrays.
    if len(arrays) == 1:
        return arrays[0]
    return np.frombuffer(b"".join(each.tobytes() for each in arrays), arrays[0].dtype)
