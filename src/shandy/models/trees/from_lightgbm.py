"""LightGBM's boosters and wrappers, from the model's text."""

import re
from collections.abc import Callable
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
    cache_of,
    coded,
    identity,
    require_known,
    sigmoid,
    sign,
    softmax,
    starts,
)
from shandy.models.trees.unmodified import unmodified_name

# The bits of a node's decision_type.
_IS_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8
_ZERO = float(np.float32(1e-35))

_MODEL_FIELDS = (
    "version num_class num_tree_per_iteration label_index max_feature_idx objective average_output "
    "feature_names monotone_constraints feature_infos tree_sizes"
)
_TREE_FIELDS = (
    "num_leaves num_cat split_feature split_gain threshold decision_type left_child right_child "
    "leaf_value leaf_weight leaf_count internal_value internal_weight internal_count "
    "cat_boundaries cat_threshold is_linear shrinkage Tree"
)
_LINKS: dict[str, Callable[[Floats], Floats]] = {
    **dict.fromkeys(["regression", "regression_l1", "huber", "fair", "quantile", "mape"], identity),
    **dict.fromkeys(["lambdarank", "rank_xendcg", "custom"], identity),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], np.exp),
    **dict.fromkeys(["binary", "multiclassova", "cross_entropy"], sigmoid),
    "multiclass": softmax,
    "cross_entropy_lambda": lambda scores: np.logaddexp(0, scores),
}


def read_lightgbm(model: Any, method: str) -> Ensemble:
    booster = getattr(model, "booster_", model)
    if not unmodified_name(booster) or any(key.startswith("pred") for key in booster.params):
        raise Unsupported("prediction has been altered")
    text = booster.model_to_string()  # it ends at the best iteration, as predict does
    header, _, trees = text[: text.index("\nend of trees")].partition("\nTree=")
    require_known("format", _lines(header, "version"), "v4")
    require_known("fields", _keys(header), _MODEL_FIELDS)
    n_scores, n_inputs = booster.num_model_per_iteration(), booster.num_feature()
    signature = sign(text.encode())
    grove, depth, zero_is_missing, has_levels = cache_of(model).get(
        signature, lambda: _grove(trees, n_scores)
    )
    is_raw = method in ("decision_function", "margin")
    link = identity if is_raw else _link(header, len(grove.roots) // n_scores)

    def as_read(matrix: Any) -> Any:
        """LightGBM cuts a level's fraction off, so -0.5 is level 0; and a zero may mean a gap."""
        if is_sparse(matrix):
            if len(zero_is_missing) or (
                len(has_levels) and matrix.tocsr()[:, has_levels].min() < 0
            ):
                raise Unsupported(
                    "a sparse matrix whose zeros are missing, or with negative levels"
                )
            return matrix
        if len(zero_is_missing) or (matrix[:, has_levels] < 0).any():
            matrix = matrix.copy()
            matrix[:, has_levels] = np.trunc(matrix[:, has_levels])
            some = matrix[:, zero_is_missing]
            matrix[:, zero_is_missing] = np.where(np.abs(some) <= _ZERO, np.nan, some)
        return matrix

    def prepare(batch: Any) -> Any:
        # An array that is not of floats becomes float32, but the wrappers make objects float64.
        is_single = hasattr(batch, "dtype") and batch.dtype.kind in (
            "iuO" if model is booster else "iu"
        )
        levels = booster.pandas_categorical or []
        return as_read(coded(batch, levels, np.float32 if is_single else np.float64))

    def route(probes: Floats) -> tuple[Any, Ints]:
        first_leaves = np.diff(grove.roots, append=len(grove.left)) // 2
        return as_read(probes), first_leaves + booster.predict(probes, pred_leaf=True)

    return Ensemble(
        groves=[grove],
        depth=depth,
        n_scores=n_scores,
        link=(lambda sums: both_classes(link(sums))) if method == "predict_proba" else link,
        origins=np.arange(n_inputs),
        prepare=prepare,
        precision=np.float64,
        route=route,
        signature=signature,
    )


def _link(header: str, n_stages: int) -> Callable[[Floats], Floats]:
    name, *options = (_lines(header, "objective") or ["custom"])[0].split()
    require_known("objective", [name], " ".join(_LINKS))
    require_known("options", (each.partition(":")[0] for each in options), "sigmoid num_class")
    scale = next((float(each[8:]) for each in options if each.startswith("sigmoid:")), 1.0)
    if "\naverage_output" in header:
        scale /= n_stages
    return lambda sums: _LINKS[name](scale * sums)


def _keys(text: str) -> list[str]:
    return re.findall(r"\n(\w+)", text)


def _lines(text: str, key: str) -> list[str]:
    return re.findall(f"\n{key}=(.*)", text)


def _field(text: str, key: str, dtype: type[Any] = np.intp) -> Any:
    """One line of numbers from every tree, end to end."""
    return np.fromstring(" ".join(_lines(text, key)).strip(), dtype=dtype, sep=" ")


def _grove(text: str, n_scores: int) -> tuple[Grove, int, Ints, Ints]:
    """The trees, a bound on their depth, the inputs whose zero is a gap, and those with levels."""
    require_known("fields", _keys(text), _TREE_FIELDS)  # linear trees have more
    n_leaves = _field(text, "num_leaves")
    n_splits = n_leaves - 1
    sizes = n_splits + n_leaves
    roots = starts(sizes)
    # Each tree's splits come first, then its leaves; a negative child is the complement of a leaf.
    is_split = np.arange(sizes.sum()) < np.repeat(roots + n_splits, sizes)
    first_leaf = np.repeat(n_splits, n_splits)

    def at_splits(values: Any, elsewhere: int = 0) -> Any:
        nodes = np.full(len(is_split), elsewhere, dtype=values.dtype)
        nodes[is_split] = values
        return nodes

    def children(key: str) -> Any:
        child = _field(text, key)
        return at_splits(np.where(child < 0, first_leaf + ~child, child))

    reads, kinds = _field(text, "split_feature"), _field(text, "decision_type")
    thresholds = _field(text, "threshold", np.float64)
    if (kinds >= _ZERO_IS_MISSING | _NAN_IS_MISSING).any():
        raise Unsupported("an unknown kind of split")
    # LightGBM takes any number from -_ZERO to _ZERO as 0.
    thresholds[thresholds == -_ZERO] = np.nextafter(-_ZERO, -1)
    is_categorical = kinds & _IS_CATEGORICAL > 0
    has_default = kinds & (_ZERO_IS_MISSING | _NAN_IS_MISSING) > 0
    missing_left = np.where(has_default, kinds & _DEFAULT_LEFT > 0, thresholds >= 0)
    first_set = np.repeat(starts(_field(text, "num_cat")), n_splits)
    values = np.zeros((len(is_split), 1))
    values[~is_split, 0] = _field(text, "leaf_value", np.float64)
    grove = Grove(
        roots=roots,
        targets=np.arange(len(roots)) % n_scores,
        left=children("left_child"),
        right=children("right_child"),
        reads=at_splits(reads),
        sets=at_splits(np.where(is_categorical, first_set + thresholds, -1).astype(np.intp), -1),
        thresholds=at_splits(thresholds),
        missing_left=at_splits((missing_left & ~is_categorical).astype(np.uint8)),
        members=_members(text) if is_categorical.any() else NO_MEMBERS,
        values=values,
    )
    zero_is_missing = np.unique(reads[(kinds & _ZERO_IS_MISSING > 0) & ~is_categorical])
    return grove, int(n_splits.max()), zero_is_missing, np.unique(reads[is_categorical])


def _members(text: str) -> Any:
    lengths = np.diff(_field(text, "cat_boundaries"))
    lengths = lengths[lengths > 0]  # each tree counts from 0 again
    words = np.zeros((len(lengths), lengths.max() + 1), dtype="<u4")
    words[np.arange(words.shape[1]) < lengths[:, None]] = _field(text, "cat_threshold", np.uint32)
    return np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
