"""The containers that X comes in. Each reads columns and builds batches of its own type."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from shandy.core.errors import InputTypeError, ShandyError, shorten
from shandy.data.table.sources.arrays import MaskedSource, NumpySource, RecordSource, SparseSource
from shandy.data.table.sources.base import PandasSource
from shandy.data.table.sources.base import Source as Source
from shandy.data.table.sources.stacks import Input, StackedSource, is_tensor, to_numpy


def is_sparse(data: object) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(data))


def open_source(data: Any, name: str = "X") -> Source:
    if isinstance(data, list | tuple | np.matrix):
        data = _as_array(data, name)
    if isinstance(data, Mapping):
        return _open_inputs(data, name)
    for method in ("collect", "compute"):  # a lazy table, whose shape may be lazy too
        if callable(getattr(type(data), method, None)):
            raise InputTypeError(
                f"{name} is a {type(data).__name__} that has no rows yet; pass {name}.{method}(), "
                "or a sample of it."
            )
    shape = getattr(data, "shape", None)
    if shape is not None and 0 in shape:
        raise ShandyError(f"{name} is empty (shape {tuple(shape)}); pass a table with data in it.")
    if isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
        return RecordSource(data)
    is_sequence = isinstance(data, np.ndarray) and data.ndim == 3
    if is_sequence or (is_tensor(data) and data.ndim in (2, 3)):
        return StackedSource(data, {None: _open_input(data, name)})
    if shape is not None and len(shape) != 2:
        raise ShandyError(
            f"{name} must have rows and columns, but its shape is {tuple(shape)}; "
            "pass a two-dimensional table, or an array of rows by steps by variables."
        )
    if isinstance(data, pd.DataFrame):
        return PandasSource(data)
    if isinstance(data, np.ma.MaskedArray) and data.dtype.kind in "fiub":
        return MaskedSource(data)
    if isinstance(data, np.ndarray):
        return NumpySource(data)
    if is_sparse(data):
        return SparseSource(data)
    kind = type(data).__name__
    if shape is not None and hasattr(data, "__arrow_c_stream__"):
        from shandy.data.table.sources.arrow import open_arrow

        try:
            return open_arrow(data)
        except (TypeError, ValueError, ImportError) as error:
            raise InputTypeError(
                f"{name} is a {kind} that cannot be read as an Arrow table "
                f"({shorten(str(error).strip(), 80)}); pass it as a pandas DataFrame."
            ) from error
    raise InputTypeError(
        f"{name} is a {kind}; pass a pandas or polars DataFrame, an Arrow table, a NumPy array, "
        "a torch tensor, a dict of arrays or a SciPy sparse matrix."
    )


def _open_inputs(data: Mapping[Any, Any], name: str) -> Source:
    inputs = {key: _open_input(each, f"{name}[{key!r}]") for key, each in data.items()}
    sizes = {each.source.n_rows: key for key, each in inputs.items()}
    if not sizes:
        raise ShandyError(f"{name} is an empty dict; give it an array for each of the inputs.")
    if len(sizes) > 1:
        (size, key), (other_size, other) = list(sizes.items())[:2]
        raise ShandyError(
            f"{name}[{key!r}] has {size:,} rows but {name}[{other!r}] has {other_size:,}; "
            "give every input the same rows."
        )
    return StackedSource(data, inputs)


def _open_input(given: Any, name: str) -> Input:
    given = _as_array(given, name) if isinstance(given, list | tuple) else given
    values = to_numpy(given)
    if isinstance(values, pd.Series):
        values = values.to_frame()
    elif isinstance(values, np.ndarray) and values.ndim in (1, 3) and values.size:
        values = values.reshape(len(values), -1)
    source = open_source(values, name)
    if isinstance(source, StackedSource):
        raise InputTypeError(f"{name} is a dict itself; give {name} as one array.")
    return Input(given, source)


def select_columns(source: Source, positions: Sequence[int]) -> Any:
    """Some columns, in a container of the same type."""
    data, positions = source.data, list(positions)
    if isinstance(data, pd.DataFrame):
        return data.iloc[:, positions].set_axis(source.index)
    if is_sparse(data):
        return type(data)(data.tocsr()[:, positions])
    if source.names is None:
        return data[:, positions]
    names = [source.names[at] for at in positions]
    if isinstance(source, RecordSource):
        return data[names]
    import narwhals as nw

    return nw.from_native(data, eager_only=True)[:, positions].to_native()


def _as_array(rows: Any, name: str) -> Any:
    try:
        array = np.asarray(rows)
    except ValueError as error:
        raise ShandyError(
            f"The rows of {name} differ in length; give each every column, and pad sequences to "
            "one length."
        ) from error
    # NumPy would turn the numbers beside a string into strings.
    return np.array(rows, dtype=object) if array.dtype.kind in "US" else array
