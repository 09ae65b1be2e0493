"""Awkward tables through a widget's whole life: build, change, show, export, copy the code."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import shandy
from tests.columns import COLUMNS, N
from tests.strict import Strict

Z = np.cos(np.arange(N))
PLAIN = np.column_stack([np.arange(N) % 5, Z])
KINDS = ["zoned date", "decimal", "object string", "category", "infinite", "all None", "names"]


def live_through(model, X, feature, path):
    widget = shandy.Explorer(model, X, n_samples=32, sample_size=10, grid_size=5, bins=3)
    widget.feature, widget.row = feature, 2
    assert_allclose(
        widget.ice.result.curves, shandy.ice(model, X, feature, sample_size=10, grid_size=5).curves
    )
    assert "text/plain" in widget._repr_mimebundle_()[0]
    widget.to_html(path, columns=[feature])
    assert path.stat().st_size
    names = {"model": model, "X": X, "shandy": shandy}
    exec(widget.to_code(), names)
    for view in ("lime", "ice", "ale"):
        result, again = (getattr(each, view).result for each in (widget, names["widget"]))
        pd.testing.assert_frame_equal(result.to_frame(), again.to_frame())
        assert json.dumps(result.to_altair().to_dict(validate=False), allow_nan=False)
    widget.close()
    names["widget"].close()


@pytest.mark.parametrize("kind", KINDS)
def test_columns(kind, tmp_path):
    X = pd.DataFrame({"x": COLUMNS[kind], "z": Z})
    live_through(Strict(X, lambda batch: batch.z + batch.x.isna()), X, "x", tmp_path / "view.html")


@pytest.mark.parametrize(
    ("X", "feature", "model"),
    [
        (sparse.csr_array(PLAIN), 0, lambda batch: batch @ np.ones(2)),
        (pl.DataFrame({"x": PLAIN[:, 0], "z": Z}), "x", lambda batch: batch["x"] * batch["z"]),
        (pd.DataFrame({("a", 1): Z, ("a", 2): -Z}), ("a", 2), lambda batch: batch["a", 2]),
    ],
    ids=["sparse", "polars", "tuple names"],
)
def test_containers(X, feature, model, tmp_path):
    live_through(model, X, feature, tmp_path / "view.html")
