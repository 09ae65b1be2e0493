"""XGBoost's boosters and wrappers, from the model's binary JSON (UBJSON).

Only the arrays that are needed are cut out of it, which is many times faster than parsing it.
"""

import json
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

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
    finite,
    identity,
    no_sets,
    require_known,
    sigmoid,
    sign,
    softmax,
    starts,
)
from shandy.models.trees.unmodified import unmodified_name

_Map = Callable[[Floats], Floats]
_PLAIN = "squarederror squaredlogerror pseudohubererror absoluteerror quantileerror"
# For each objective: from the base score to a margin, and from margins to answers.
_LINKS: dict[str, tuple[_Map, _Map]] = {
    **{f"reg:{name}": (identity, identity) for name in _PLAIN.split()},
    **dict.fromkeys(["rank:pairwise", "rank:ndcg", "rank:map"], (identity, identity)),
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie"], (np.log, np.exp)),
    **dict.fromkeys(["binary:logistic", "reg:logistic"], (lambda p: np.log(p / (1 - p)), sigmoid)),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], (identity, softmax)),
}
_TREE_FIELDS = (
    "model cats enc offsets values type feature_segments sorted_idx gbtree_model_param name "
    "num_parallel_tree num_trees iteration_indptr tree_info trees "
    "base_weights categories categories_nodes categories_segments categories_sizes default_left id "
    "left_children loss_changes parents right_children split_conditions split_indices split_type "
    "sum_hessian tree_param num_deleted num_feature num_nodes size_leaf_vector"
)
_TYPES = {b"i": "i1", b"U": "u1", b"I": ">i2", b"l": ">i4", b"L": ">i8", b"d": ">f4"}


def read_xgboost(model: Any, method: str) -> Ensemble:
    is_wrapper = hasattr(model, "get_booster")
    booster = model.get_booster() if is_wrapper else model
    config = json.loads(booster.save_config())
    require_known("format", [str(config["version"][0])], "2 3")
    learner = config["learner"]
    objective, shape = learner["objective"]["name"], learner["learner_model_param"]
    if not unmodified_name(booster) or learner["gradient_booster"]["name"] != "gbtree":
        raise Unsupported("not plain trees")
    require_known("objective", [objective], " ".join(_LINKS))
    if is_wrapper and booster.attr("best_iteration") is not None:  # a bare booster uses them all
        booster = booster[: booster.best_iteration + 1]
    raw = bytes(booster.save_raw("ubj"))
    n_scores = max(int(shape["num_class"]), int(shape["num_target"]))
    signature = sign(raw)
    grove, depth = cache_of(model).get(signature, lambda: _grove(raw))
    n_inputs = int(shape["num_feature"])
    to_margin, to_answer = _LINKS[objective]
    if method == "margin":
        to_answer = identity
    elif objective == "reg:quantileerror" and _sorts_quantiles(booster, n_inputs, n_scores):
        to_answer = np.sort
    baseline = to_margin(np.array(json.loads(shape["base_score"]), np.float32).astype(np.float64))
    missing = np.float32(model.missing if is_wrapper else np.nan)
    levels = _levels(raw) if "c" in (booster.feature_types or ()) else []

    def link(sums: Floats) -> Floats:
        answers = to_answer(baseline + sums)
        return both_classes(answers) if method == "predict_proba" else answers

    def prepare(batch: Any) -> Any:
        if levels and isinstance(batch, pd.DataFrame):
            _require_stored(batch, levels)
        matrix = coded(batch, levels, np.float32)
        if not np.isnan(missing):
            entries = matrix.data if is_sparse(matrix) else matrix
            entries = np.where(entries == missing, np.float32(np.nan), entries)
            if is_sparse(matrix):
                matrix.data = entries
            else:
                matrix = entries
        return finite(matrix, allow_nan=True)

    def route(probes: Floats) -> tuple[Any, Ints]:
        from xgboost import DMatrix

        leaves = booster.predict(DMatrix(probes), pred_leaf=True, validate_features=False)
        return probes, leaves.reshape(len(probes), -1).astype(np.intp)

    return Ensemble(
        groves=[grove],
        depth=depth,
        n_scores=n_scores,
        link=link,
        origins=np.arange(n_inputs),
        prepare=prepare,
        precision=np.float32,
        route=route,
        signature=signature,
        absent=np.nan,
        tolerance=1e-5,  # it adds in float32
    )


def _sorts_quantiles(booster: Any, n_inputs: int, n_scores: int) -> bool:
    """Newer versions do, so that quantiles never cross. Ask with margins that fall steeply."""
    falling = -1e30 * np.arange(n_scores)[None]
    row = np.full((1, n_inputs), np.nan)
    answer = booster.inplace_predict(row, base_margin=falling, validate_features=False).ravel()
    return bool(answer[0] < answer[-1])


def _require_stored(frame: pd.DataFrame, levels: list[list[Any]]) -> None:
    """XGBoost refuses new levels, and stores those outside ASCII cut short."""
    kinds = (kind for kind in frame.dtypes if isinstance(kind, pd.CategoricalDtype))
    for kind, known in zip(kinds, levels, strict=False):
        if not set(known).issuperset(kind.categories.tolist()):
            raise Unsupported("a level is not among those stored")


def _arrays(raw: bytes, key: str) -> Iterator[tuple[str, bytes]]:
    """The dtype and the bytes of every typed array under a key."""
    head = re.escape(bytes([len(key)]) + key.encode()) + rb"\[\$(.)#L(.{8})"
    for found in re.finditer(head, raw, re.DOTALL):
        dtype = _TYPES[found[1]]
        yield dtype, raw[found.end() : found.end() + int.from_bytes(found[2]) * int(dtype[-1])]


def _field(raw: bytes, key: str) -> tuple[Any, list[int]]:
    """One array from every tree, end to end, and the length of each."""
    dtypes, parts = zip(*_arrays(raw, key), strict=True)
    values = np.frombuffer(b"".join(parts), dtypes[0])
    wide = np.float64 if values.dtype.kind == "f" else np.intp
    return values.astype(wide), [len(part) // values.itemsize for part in parts]


def _tree_targets(raw: bytes, n_trees: int) -> list[int]:
    """``tree_info``, whose numbers each carry their own type."""
    at = raw.index(b"\ttree_info[#L") + 21
    targets = []
    for _ in range(n_trees):
        size = int(_TYPES[raw[at : at + 1]][-1])
        targets.append(int.from_bytes(raw[at + 1 : at + 1 + size]))
        at += 1 + size
    return targets


def _grove(raw: bytes) -> tuple[Grove, int]:
    """The trees, and a bound on their depth."""
    if not re.search(rb"size_leaf_vectorSL\x00{7}\x01[01]", raw):
        raise Unsupported("a leaf holds several scores")
    # The fields around the trees, and those of the first tree. A key follows its length;
    # so do an array and a string, but they are marked by # and S.
    head = raw[raw.index(b"\x05model{") : raw.index(b"size_leaf_vector")]
    tail = raw[raw.rindex(b"size_leaf_vector") : raw.rindex(b"learner_model_param")]
    keys = re.findall(rb"(?<![#S])L\x00{7}(.)([a-z_]{2,})", head + tail, re.DOTALL)
    require_known("fields", (key[: size[0]].decode() for size, key in keys), _TREE_FIELDS)
    left, sizes = _field(raw, "left_children")
    roots = starts(sizes)
    right = _field(raw, "right_children")[0]
    conditions = _field(raw, "split_conditions")[0]
    sets, members = no_sets(len(left)), NO_MEMBERS
    by_level, counts = _field(raw, "categories_nodes")
    if _field(raw, "split_type")[0].max() > 1:
        raise Unsupported("an unknown kind of split")
    if len(by_level):
        sets = sets.copy()
        sets[by_level + np.repeat(roots, counts)] = np.arange(len(by_level))
        go_right = _field(raw, "categories")[0]
        members = np.ones((len(by_level), go_right.max() + 2), dtype=np.uint8)
        members[
            np.repeat(np.arange(len(by_level)), _field(raw, "categories_sizes")[0]), go_right
        ] = 0
    grove = Grove(
        roots=roots,
        targets=np.array(_tree_targets(raw, len(roots)), dtype=np.intp),
        left=left,
        right=right,
        reads=_field(raw, "split_indices")[0],
        sets=sets,
        thresholds=np.nextafter(conditions, -np.inf),  # XGBoost asks "<"
        missing_left=_field(raw, "default_left")[0].astype(np.uint8),
        members=members,
        values=conditions[:, None],
    )
    return grove, max(sizes) // 2


def _levels(raw: bytes) -> list[list[Any]]:
    """The levels of each category column in training, by which XGBoost codes later frames."""
    header = raw[: raw.index(b"gbtree_model_param")]
    offsets = (np.frombuffer(data, dtype) for dtype, data in _arrays(header, "offsets"))
    kinds = re.findall(rb"\x00(\x07offsets|\x04type)", header)
    levels: list[list[Any]] = []
    for kind, (dtype, data) in zip(kinds, _arrays(header, "values"), strict=True):
        if kind.endswith(b"type"):
            levels.append(np.frombuffer(data, dtype).tolist())
        else:
            levels.append([data[start:stop].decode() for start, stop in pairwise(next(offsets))])
    return [each for each in levels if each]
