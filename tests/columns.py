"""One column of each ordinary kind."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa

N = 240
_rng = np.random.default_rng(0)
_ints = _rng.permutation(N)
_floats = _rng.normal(size=N)
_words = np.array(["été", "ash", "木", "b.c", "</script>"], dtype=object)[_ints % 5]
_days = pd.Timestamp("2020-01-01") + pd.to_timedelta(_ints, unit="D")
_gap = np.arange(N) % 7 == 2


def _gappy(values, dtype=None):
    return pd.Series(values, dtype=dtype).mask(_gap)


def _objects(values, gaps=(None,)):
    items = [gaps[at % len(gaps)] if _gap[at] else value for at, value in enumerate(values)]
    return pd.Series(items, dtype=object)


COLUMNS = {
    "float": pd.Series(_floats),
    "float32": pd.Series(_floats, dtype="float32"),
    "tiny": pd.Series(_floats * 1e-12),
    "float with gaps": _gappy(_floats),
    "nullable float": _gappy(_floats, "Float64"),
    "arrow float": _gappy(_floats, "float64[pyarrow]"),
    "infinite": pd.Series(np.where(_gap, np.inf, _floats)),
    "mostly zero": pd.Series(np.where(_ints < 10, _floats**2, 0)),
    "mostly missing": pd.Series(np.where(_ints < 10, _floats, np.nan)),
    "all missing": pd.Series(np.full(N, np.nan)),
    "all None": pd.Series([None] * N, dtype=object),
    "constant": pd.Series(np.full(N, 3)),
    "twos and threes": pd.Series(2 + _ints % 2),
    "zeros and ones": pd.Series(_ints % 2),
    "int8": pd.Series(_ints - 120, dtype="int8"),
    "uint8": pd.Series(_ints, dtype="uint8"),
    "nullable int": _gappy(_ints, "Int32"),
    "arrow int": _gappy(_ints, "int64[pyarrow]"),
    "huge int": pd.Series(2**60 + _ints),
    "huge and small int": pd.Series(np.where(_gap, 0, 2**62 + _ints)),
    "huge nullable int": _gappy(2**63 + _ints.astype("uint64"), "UInt64"),
    "bool": pd.Series(_ints % 2 == 0),
    "boolean": _gappy(_ints % 2 == 0, "boolean"),
    "object bool": _objects((_ints % 2 == 0).tolist()),
    "object number": _objects(_floats.tolist(), (None, np.nan)),
    "object int": _objects(_ints.tolist()),
    "decimal": _objects([Decimal(int(each)) / 100 for each in _ints]),
    "string": _gappy(_words.tolist()),
    "object string": _objects(_words, (None, np.nan, pd.NA)),
    "nullable string": _gappy(_words, "string"),
    "arrow string": _gappy(_words, pd.ArrowDtype(pa.string())),
    "mixed objects": _objects([(1, "a", 2.5)[each % 3] for each in _ints]),
    "names": pd.Series([f"id{each}" for each in _ints]),
    "category": _gappy(_words, pd.CategoricalDtype([*sorted(set(_words)), "unused"])),
    "ordered category": pd.Series(pd.cut(_floats, 3, labels=["low", "mid", "high"])),
    "integer category": pd.Series(_ints % 3 * 10, dtype="category"),
    "date": _gappy(_days),
    "zoned date": _gappy(_days.tz_localize("UTC").tz_convert("America/New_York")),
    "object date": _objects([each.date() for each in _days]),
    "arrow date": _gappy([each.date() for each in _days], "date32[pyarrow]"),
    "duration": _gappy(pd.to_timedelta(_ints, unit="min")),
    "object duration": _objects([datetime.timedelta(hours=int(each)) for each in _ints]),
    "period": pd.Series(_days.to_period("M")),
    "sparse": pd.Series(pd.arrays.SparseArray(np.where(_gap, _floats, 0), fill_value=0)),
}
