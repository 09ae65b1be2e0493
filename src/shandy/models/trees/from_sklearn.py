"""scikit-learn's trees, forests and both boostings."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from shandy.core.arrays import Floats, Ints
from shandy.data.table.sources import is_sparse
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
    require_known,
    sign,
    starts,
)
from shandy.models.trees.unmodified import unmodified_name

LARGE_TREE = 1_000
"""From this many nodes on average, trees are walked where they lie and not copied together."""
LEVELS = 256
_NODE_FIELDS = (
    "left_child right_child feature threshold impurity n_node_samples weighted_n_node_samples "
    "missing_go_to_left left_cat_bitset split_kind"
)
_HISTOGRAM_NODE_FIELDS = (
    "value count feature_idx num_threshold missing_go_to_left left right gain depth is_leaf "
    "bin_threshold is_categorical bitset_idx"
)
_BY_BITSET, _BY_HASH = 1, 2  # a node's split_kind, where it splits levels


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
        if getattr(model, "is_categorical_", None) is not None:
            batch = model._preprocess_X(batch, reset=False)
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
        precision=np.float32,
        route=partial(_route, trees),
        signature=_signature(trees),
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
        precision=np.float32,
        route=partial(_route, model.estimators_.ravel()),
        signature=_signature(model.estimators_.ravel()),
    )


def read_histogram_boosting(model: Any, method: str) -> Ensemble:
    trees = [tree for stage in model._predictors for tree in stage]
    n_scores = model.n_trees_per_iteration_
    nodes = _join([tree.nodes for tree in trees])
    require_known("fields", nodes.dtype.names, _HISTOGRAM_NODE_FIELDS)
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
        members = _unpack(np.concatenate(bitsets), LEVELS)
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

    def route(probes: Floats) -> tuple[Any, Ints]:
        """There is no `apply`, so copies of the trees predict the numbers of their leaves."""
        mapper = model._bin_mapper
        matrix = _as_encoded(
            probes, np.where(mapper.is_categorical_, mapper.n_bins_non_missing_.astype(np.intp), -1)
        )
        known, numbered = mapper.make_known_categories_bitsets(), nodes.copy()
        numbered["value"] = np.arange(len(nodes))
        leaves = [
            type(tree)(part, tree.binned_left_cat_bitsets, tree.raw_left_cat_bitsets).predict(
                matrix, *known, n_threads=1
            )
            for tree, part in zip(trees, np.split(numbered, grove.roots[1:]), strict=True)
        ]
        return matrix, np.array(leaves, dtype=np.intp).T - grove.roots

    return Ensemble(
        groves=[grove],
        depth=max(sizes) // 2,
        n_scores=n_scores,
        link=lambda sums: inverse(baseline + sums),
        origins=origins,
        names=names,
        prepare=lambda batch: numbers(encoder.transform(batch) if encoder else batch, np.float64),
        precision=np.float64,
        route=route,
        signature=sign(nodes.tobytes()),
    )


def _route(trees: Sequence[Any], probes: Floats) -> tuple[Any, Ints]:
    matrix = _as_encoded(probes, _level_counts(trees[0])).astype(np.float32)
    return matrix, np.array([tree.tree_.apply(matrix) for tree in trees]).T


def _signature(trees: Sequence[Any]) -> bytes:
    """Hashing a whole forest would take longer than auditing it again."""
    ends = (trees[at].tree_.__getstate__()["nodes"][:LARGE_TREE].tobytes() for at in (0, -1))
    return sign(b"".join(ends))


def _level_counts(tree: Any) -> Ints:
    """For each input; -1 for one of numbers, as all are before scikit-learn 1.10."""
    return np.asarray(getattr(tree.tree_, "_n_categories", -1))


def _as_encoded(probes: Floats, level_counts: Ints) -> Floats:
    """The model's encoder gives the trees nothing but known levels and gaps."""
    levels = np.abs(np.trunc(probes)) % np.maximum(level_counts, 1)
    return np.where(level_counts < 0, probes, levels)


def _probabilities(model: Any) -> Callable[[Floats], Floats]:
    inverse = model._loss.link.inverse
    return lambda scores: both_classes(inverse(scores))


def _groves(trees: Sequence[Any], targets: Ints, skip: int = 0) -> tuple[list[Grove], int]:
    """The trees without their first ``skip`` scores, and their greatest depth."""
    if not all(unmodified_name(tree) for tree in trees):
        raise Unsupported("a tree has been altered")
    states = [tree.tree_.__getstate__() for tree in trees]

    require_known("fields", states[0], "max_depth node_count nodes values")
    require_known("fields", states[0]["nodes"].dtype.names, _NODE_FIELDS)
    n_levels = int(_level_counts(trees[0]).max())

    def grove(stretch: slice) -> Grove:
        some = states[stretch]
        nodes = _join([state["nodes"] for state in some])
        values = _join([state["values"] for state in some]).reshape(len(nodes), -1)
        sets, members = _level_sets(nodes, n_levels)
        return Grove(
            roots=starts([state["node_count"] for state in some]),
            targets=targets[stretch],
            left=nodes["left_child"],
            right=nodes["right_child"],
            reads=nodes["feature"],
            sets=sets,
            thresholds=nodes["threshold"],
            missing_left=nodes["missing_go_to_left"],
            members=members,
            values=values[:, skip:],
        )

    is_large = sum(state["values"].size for state in states) >= LARGE_TREE * len(states)
    step = 1 if is_large else len(states)
    groves = [grove(slice(start, start + step)) for start in range(0, len(states), step)]
    return groves, max(state["max_depth"] for state in states)


def _level_sets(nodes: Any, n_levels: int) -> tuple[Ints, Any]:
    """A grove's ``sets`` and ``members``."""
    kinds = nodes["split_kind"] if "split_kind" in nodes.dtype.names else np.zeros(1)
    most = kinds.max()
    if most < _BY_BITSET:
        return no_sets(len(nodes)), NO_MEMBERS
    if most > _BY_HASH or not 0 < n_levels <= LEVELS:
        raise Unsupported("an unknown kind of split, or too many levels")
    by_level = kinds >= _BY_BITSET
    words, is_hashed = nodes["left_cat_bitset"][by_level], kinds[by_level] == _BY_HASH
    members = _unpack(words, n_levels)
    # Extra trees keep a seed instead, and send a level by the last bit of scikit-learn's hash.
    hashes = words[is_hashed, :1] ^ np.arange(n_levels + 1, dtype=np.uint32)
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)):
        hashes = (hashes ^ (hashes >> shift)) * np.uint32(factor)
    members[is_hashed] = hashes & 1
    return np.where(by_level, by_level.cumsum() - 1, -1), members


def _unpack(bitsets: Any, n_levels: int) -> Any:
    bits = bitsets.astype("<u4").view(np.uint8)
    return np.unpackbits(bits, axis=1, count=n_levels + 1, bitorder="little")


def _join(arrays: Sequence[Any]) -> Any:
    # np.concatenate would compare the fields of each pair of record arrays.
    if len(arrays) == 1:
        return arrays[0]
    return np.frombuffer(b"".join(each.tobytes() for each in arrays), arrays[0].dtype)
