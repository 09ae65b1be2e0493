"""What leaves the kernel: files, saved state, copied code and previews."""

import base64
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import shandy
from shandy.core.steps import run
from shandy.widgets.sharing import export_steps
from tests import fitted
from tests.widgets.helpers import Model, X, file_bytes, request, shown, state_bytes, truth, y

NUMBER = 0.123456789
HOSTILE = "</script><img src=x onerror=alert(1)> \"q\" 'q'\\"


def with_secrets():
    """Row 50 is neither current nor among the worst. It has secrets of every kind."""
    table = X.assign(name=[f"name-{at}-end" for at in range(300)], city="Oslo")
    table.loc["id50", ["a", "name", "city"]] = NUMBER, "SECRET-NAME", "SECRET-CITY"
    return table.rename(index={"id50": "SECRET-LABEL"})


def assert_no_secret(content):
    for secret in (b"SECRET", b"name-100-end", b"0.123456", np.float64(NUMBER).tobytes()):
        assert secret not in content


def test_a_file_holds_only_the_current_and_the_worst_rows(tmp_path):
    explorer = shandy.Explorer(truth, with_secrets(), y, feature="b", grid_size=10, bins=5)
    explorer.to_html(tmp_path / "file.html")
    content = file_bytes(tmp_path / "file.html")
    assert_no_secret(content)
    held = [at for at in range(300) if f"name-{at}-end".encode() in content]
    assert held == [*range(280, 300)]
    assert shown(explorer, "status")["shared"] == "20 rows"


def test_synced_state_holds_only_the_current_row_and_the_page():
    explorer = shandy.Explorer(truth, with_secrets(), y, feature="b", what_if=True)
    request(explorer)
    content = state_bytes(explorer)
    assert_no_secret(content)
    assert [at for at in range(300) if f"name-{at}-end".encode() in content] == [*range(290, 300)]


def test_rows_and_columns_choose_what_a_file_holds(tmp_path):
    explorer = shandy.Explorer(truth, with_secrets(), y, feature="city", color_by="name", pinned=3)
    explorer.to_html(tmp_path / "one.html", rows=[50], columns=["b", "name"])
    content = file_bytes(tmp_path / "one.html")
    assert b"SECRET-NAME" in content
    assert b"SECRET-CITY" not in content
    assert b"Oslo" not in content
    explorer.to_html(tmp_path / "two.html", columns=["b", "g"])
    assert b"name-3-end" not in file_bytes(tmp_path / "two.html")
    assert b"name-298-end" not in file_bytes(tmp_path / "two.html")
    assert (explorer.row, explorer.feature) == (299, "city")


def test_the_bike_explorer_is_small(tmp_path):
    explorer = shandy.Explorer(*fitted.bike(), feature="hum")
    explorer.to_html(tmp_path / "bike.html")
    assert (tmp_path / "bike.html").stat().st_size < 1_000_000
    assert len(state_bytes(explorer)) * 4 / 3 < 2_000_000


def test_bundles_are_small():
    sizes = {
        path.stem: path.stat().st_size
        for path in Path(shandy.__file__).with_name("static").iterdir()
    }
    assert sizes.pop("explorer") <= 150_000
    assert max(sizes.values()) <= 80_000


def test_copied_code_reproduces_the_view():
    table = X.rename(columns={"b": HOSTILE}).assign(
        day=pd.date_range("2020-01-01", periods=300, tz="Asia/Tokyo")
    )

    def model(batch):
        return batch.a * batch[HOSTILE] + batch.day.dt.month

    first = shandy.Explorer(model, table, y, feature=HOSTILE, row=8, categorical_features=[HOSTILE])
    first.edits = {"day": table.day.iloc[100], "a": np.float64(0.5)}
    first.selection = np.array([4, 2])
    first.ice.kind, first.ice.center, first.lime.kernel_width = "centered", 3, 0.9
    first.ice.grid_size, first.ice.grid = 9, np.array([5, 3, 1])
    names = {"model": model, "X": table, "y": y}
    exec(first.to_code(), names)
    second = names["widget"]
    assert second.to_code() == first.to_code()
    assert second.selection == [2, 4]
    assert_allclose(second.ice.result.curves, first.ice.result.curves)
    pd.testing.assert_series_equal(second.lime.result.weights, first.lime.result.weights)


@pytest.mark.parametrize("feature", [HOSTILE, ("a", HOSTILE)])
def test_hosts_without_widgets_get_a_picture_and_a_summary(feature):
    table = X.rename(columns={"b": HOSTILE})
    explorer = shandy.Explorer(lambda batch: batch.a * batch[HOSTILE], table, feature=feature)
    bundle, _ = explorer._repr_mimebundle_()
    picture = Image.open(io.BytesIO(base64.b64decode(bundle["image/png"]))).convert("RGB")
    assert len(picture.getcolors(10**6)) > 50
    assert all(word in bundle["text/plain"] for word in ("intercept", "ALE of"))


def test_copied_code_holds_a_typed_in_row():
    table = pl.from_pandas(X)
    names = {"model": lambda batch: batch["a"] * batch["b"], "X": table}
    exec(shandy.LimeExplainer(names["model"], table, table[7]).to_code(), names)
    assert names["widget"].result.prediction == X.a.iloc[7] * X.b.iloc[7]


def test_side_views_give_no_rare_level_or_neighbour_away(tmp_path):
    explorer = shandy.Explorer(
        truth,
        with_secrets(),
        feature="b",
        color_by="name",
        neighborhood="nearest",
        view_features=("a", "name"),
    )
    explorer.to_html(tmp_path / "file.html")
    assert set(re.findall(rb"name-\d+-end", file_bytes(tmp_path / "file.html"))) == {b"name-0-end"}


def test_exporting_after_a_refit_brings_the_widget_up_to_date(tmp_path):
    model = Model()
    explorer = shandy.Explorer(model, X, feature="a", output=3)
    model.slope = -1.0
    explorer.to_html(tmp_path / "file.html")
    assert_allclose(explorer.ice.result.curves, shandy.ice(model, X, "a", output=3).curves)
    assert "model has changed" in shown(explorer, "status")["notice"]


def test_an_export_pauses_between_calls_and_keeps_the_settings_of_its_start():
    model = Model()
    explorer = shandy.Explorer(model, X, X.b % 3 + 1, feature="a", n_samples=256)
    steps, calls = export_steps(explorer._session, "", "", None, None), []
    shares = [next(steps).share]
    explorer.feature, explorer.row, explorer.output = "g", 5, 2
    model.trouble = lambda _: calls.append(len(shares))
    with pytest.raises(StopIteration) as done:  # noqa: PT012
        while True:
            shares.append(next(steps).share)
    assert len(calls) > 21
    assert np.bincount(calls).max() <= 2
    assert np.diff(shares).min() > -1e-9
    fresh = shandy.Explorer(Model(), X, X.b % 3 + 1, feature="a", n_samples=256)
    assert done.value.value == run(export_steps(fresh._session, "", "", None, None))
