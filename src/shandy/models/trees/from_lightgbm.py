"""LightGBM's boosters and wrappers, from the model's text."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.arrays import Floats, Ints
from shandy.data.sources import is_sparse
from shandy.models.trees.ensemble import (
    NO_MEMBERS,
    Ensemble,
    Grove,
    Unsupported,
    both_classes,
    coded,
    identity,
    numbers,
    parse_once,
    sigmoid,
    softmax,
    starts,
)
from shandy.models.trees.stock import stock_name

# The bits of a node's decision_type.
_IS_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8
_ZERO = float(np.float32(1e-35))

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
    if not stock_name(booster) or any(key.startswith("pred") for key in booster.params):
        raise Unsupported("prediction has been altered")
    text = booster.model_to_string()  # it ends at the best iteration, as predict does
    header, _, trees = text[: text.index("\nend of trees")].partition("\nTree=")
    if "\nis_linear=1" in trees:
        raise Unsupported("the leaves are linear models")
    n_scores, n_inputs = booster.num_model_per_iteration(), booster.num_feature()
    grove, depth, zero_is_missing = parse_once(text.encode(), lambda: _grove(trees, n_scores))
    link = (
        identity if method == "decision_function" else _link(header, len(grove.roots) // n_scores)
    )
    levels = booster.pandas_categorical or []

    def prepare(batch: Any) -> Any:
        if isinstance(batch, pd.DataFrame):
            matrix = coded(batch, levels, np.float64) if levels else numbers(batch, np.float64)
        else:
            is_whole = hasattr(batch, "dtype") and batch.dtype.kind in "iu"
            matrix = numbers(batch, np.float32 if is_whole else np.float64)
        if not len(zero_is_missing):
            return matrix
        if is_sparse(matrix):
            raise Unsupported("a sparse matrix whose zeros are missing")
        is_zero = np.isin(np.arange(n_inputs), zero_is_missing) & (np.abs(matrix) <= _ZERO)
        return np.where(is_zero, np.nan, matrix)

    return Ensemble(
        groves=[grove],
        depth=depth,
        n_scores=n_scores,
        link=(lambda sums: both_classes(link(sums))) if method == "predict_proba" else link,
        origins=np.arange(n_inputs),
        prepare=prepare,
    )


def _link(header: str, n_stages: int) -> Callable[[Floats], Floats]:
    name, *options = (_lines(header, "objective") or ["custom"])[0].split()
    if "sqrt" in options or name not in _LINKS:
        raise Unsupported(f"the objective {name}")
    scale = next((float(each[8:]) for each in options if each.startswith("sigmoid:")), 1.0)
    if "\naverage_output" in header:
        scale /= n_stages
    return lambda sums: _LINKS[name](scale * sums)


def _lines(text: str, key: str) -> list[str]:
    return re.findall(f"\n{key}=(.*)", text)


def _field(text: str, key: str, dtype: type[Any] = np.intp) -> Any:
    """One line of numbers from every tree, end to end."""
    return np.fromstring(" ".join(_lines(text, key)).strip(), dtype=dtype, sep=" ")


def _grove(text: str, n_scores: int) -> tuple[Grove, int, Ints]:
    """The trees, a bound on their depth, and the inputs in which zero counts as missing."""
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
    return grove, int(n_splits.max()), reads[(kinds & _ZERO_IS_MISSING > 0) & ~is_categorical]


def _members(text: str) -> Any:
    lengths = np.diff(_field(text, "cat_boundaries"))
    lengths = lengths[lengths > 0]  # each tree counts from 0 again
    words = np.zeros((len(lengths), lengths.max() + 1), dtype="<u4")
    words[np.arange(words.shape[1]) < lengths[:, None]] = _field(text, "cat_threshold", np.uint32)
    return np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")
