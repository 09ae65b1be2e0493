"""pyarrow is optional."""

import subprocess
import sys

SCRIPT = """
import sys

class Absent:
    def find_spec(self, name, *_):
        if name == "pyarrow":
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Absent())

import datetime as dt
from decimal import Decimal
import numpy as np, pandas as pd, polars as pl, shandy
from polars.testing import assert_frame_equal
from scipy import sparse

days = [dt.datetime(2020, 1, day, 5) for day in (1, 2, 9)]
X = pl.DataFrame([
    pl.Series("x", [1.0, 2.0, 4.0, 9.0]),
    pl.Series("float32", [0.1, 2, 3, None], pl.Float32),
    pl.Series("two gaps", [1.5, 2.5, float("nan"), None]),
    pl.Series("huge", [2**63 + 1, 2, 3, None], pl.UInt64),
    pl.Series("int8", [1, 2, 3, 4], pl.Int8),
    pl.Series("bool", [True, False, True, None]),
    pl.Series("text", ["a", "b", "a", None]),
    pl.Series("category", ["a", "b", "a", None], pl.Categorical),
    pl.Series("enum", ["z", "b", "z", None], pl.Enum(["z", "unused", "b"])),
    pl.Series("date", [*(day.date() for day in days), None]),
    pl.Series("zoned", [*days, None]).dt.replace_time_zone("Asia/Tokyo"),
    pl.Series("duration", [*(day - days[0] for day in days), None]),
    pl.Series("decimal", [Decimal("1.5"), Decimal("2.5"), Decimal("3.0"), None]),
    pl.Series("list", [[1], [2, 3], [1], None]),
])

def model(batch):
    assert batch.schema == X.schema
    return 2 * batch["x"]

for row in range(4):
    assert_frame_equal(shandy.flip(model, X, row, target=5).new_row.drop("x"), X[row].drop("x"))
assert np.allclose(np.diff(shandy.ale_all(model, X).effects["x"].values), [2, 4, 10])
shandy.Explorer(model, X, X["x"], X_test=X[:2])

frame = pd.DataFrame({"x": [1.0, 2, 4], "text": list("aba"), "day": days})
assert shandy.lime(lambda batch: batch["x"], frame, 2).prediction == 4
shandy.Explorer(lambda batch: batch["x"], frame).ice.result.to_altair().to_dict()
for table in (np.eye(3), sparse.csr_array(np.eye(3))):
    shandy.Explorer(lambda batch: batch @ np.arange(3.0), table)
"""


def test_tables_work_without_pyarrow():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False
    )
    assert not done.returncode, done.stderr
