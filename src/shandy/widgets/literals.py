"""A value as the Python that makes it. Users' text appears in it only inside string literals."""

import datetime
import enum
import uuid
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

_SEQUENCES = (list, set, range, np.ndarray, pd.Index, pd.Series, pd.api.extensions.ExtensionArray)


class Writer:
    """Keeps the imports that its expressions need. ``X`` lends values that have no literal."""

    def __init__(self, X: Any = None) -> None:
        self.imports: set[str] = set()
        self._X = X

    def __call__(self, value: Any) -> str:
        if isinstance(value, np.datetime64 | np.timedelta64):
            value = pd.Series([value]).iloc[0]
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, enum.Enum):
            return self._cell(value) or self(value.value)
        if isinstance(value, float) and not np.isfinite(value):
            return f"float({str(value)!r})"
        if value is None or isinstance(value, str | bytes | int | float):
            return repr(value)
        if isinstance(value, Mapping):
            return "{" + ", ".join(f"{self(key)}: {self(value[key])}" for key in value) + "}"
        if isinstance(value, set) and value:
            return "{" + ", ".join(sorted(map(self, value))) + "}"
        if isinstance(value, tuple):
            return f"({self._list(value)}{',' * (len(value) == 1)})"
        if isinstance(value, _SEQUENCES):
            return f"[{self._list(value)}]"
        if text := self._pandas(value):
            self.imports.add("import pandas as pd")
            return text
        if text := self._standard(value) or self._cell(value):
            return text
        return self(value.tolist() if hasattr(value, "tolist") else str(value))

    def _list(self, values: Iterable[Any]) -> str:
        return ", ".join(map(self, values))

    def _pandas(self, value: Any) -> str | None:
        if value is pd.NA or value is pd.NaT:
            return "pd.NA" if value is pd.NA else "pd.NaT"
        if isinstance(value, pd.Interval):
            return f"pd.Interval({self._list([value.left, value.right, value.closed])})"
        if isinstance(value, pd.Period):
            return f"pd.Period({str(value.end_time.floor('us'))!r}, {value.freqstr!r})"
        if isinstance(value, datetime.datetime) and value.tzinfo:
            zone = getattr(value.tzinfo, "key", None) or getattr(value.tzinfo, "zone", None)
            return f"pd.Timestamp({str(value)!r}{f', tz={zone!r}' if zone else ''})"
        if isinstance(value, pd.Timestamp | pd.Timedelta):
            return f"pd.{type(value).__name__}({str(value)!r})"
        return None

    def _standard(self, value: Any) -> str | None:
        if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
            self.imports.add("import datetime")
            is_zoned = isinstance(value, datetime.time) and value.tzinfo
            return f"datetime.time.fromisoformat({str(value)!r})" if is_zoned else repr(value)
        for kind in (Decimal, Fraction, uuid.UUID):
            if isinstance(value, kind):
                self.imports.add(f"from {kind.__module__} import {kind.__name__}")
                return f"{kind.__name__}({str(value)!r})"
        return None

    def _cell(self, value: Any) -> str | None:
        """Such as a member of the user's own Enum."""
        if not isinstance(self._X, pd.DataFrame):
            return None
        for at in np.flatnonzero([dtype.kind == "O" for dtype in self._X.dtypes]).tolist():
            for row, cell in enumerate(self._X.iloc[:, at]):
                if type(cell) is type(value) and cell == value:
                    return f"X.iloc[{row}, {at}]"
        return None
