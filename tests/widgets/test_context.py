"""Context columns describe rows in the Explorer, and stay out of explanations and files."""

import numpy as np
import pytest

import shandy
from shandy.core.errors import ShandyError
from tests.inputs.test_context import LINEAR, OWN, X, Y
from tests.widgets.helpers import file_bytes, request, shown

ID, SEX, DAY = 3, 4, 5


@pytest.fixture
def explorer():
    return shandy.Explorer(LINEAR, X, Y, X_test=X[:50].drop(columns="sex"), y_test=Y[:50])


def test_the_row_table_shows_searches_and_sorts_them(explorer):
    request(explorer, {"rows.search": "sex = f, day < 2020-02-01", "rows.sort": DAY})
    page = shown(explorer, "table")
    expected = np.flatnonzero((X.sex == "f") & (X.day < "2020-02-01"))
    assert [column["title"] for column in page["columns"]][-3:] == ["id", "sex", "day"]
    assert (page["total"], page["rows"][0]["position"]) == (len(expected), expected[-1])
    request(explorer, {"rows.search": "person-1199"})
    assert [row["position"] for row in shown(explorer, "table")["rows"]] == [1199]


def test_they_are_axes_also_for_rows_that_lack_them(explorer):
    assert request(explorer, {"rows.x": SEX, "rows.y": DAY})["error"] is None
    assert shown(explorer, "scatter")["axes"][0]["labels"] == ["f", "m"]
    explorer.row = dict(OWN.iloc[0])
    assert request(explorer, {"use_test": True})["error"] is None
    assert shown(explorer, "scatter")["axes"][1]["title"] == "day"
    assert shown(explorer, "table")["rows"][0]["cells"][-2] == "missing"


def test_they_get_no_bar_rank_field_or_curve(explorer):
    request(explorer, {"what_if": True})
    assert shown(explorer, "about")["features"] == list(OWN)
    assert len(shown(explorer, "fields")) == 3
    assert set(explorer.lime.result.weights.index) <= set(OWN)
    with pytest.raises(ShandyError, match="'sex' is a context column"):
        explorer.feature = "sex"


def test_a_file_holds_none_of_their_values(explorer, tmp_path):
    request(explorer, {"rows.x": ID, "rows.y": DAY, "rows.sort": ID})
    explorer.to_html(tmp_path / "file.html")
    assert b"person-" not in file_bytes(tmp_path / "file.html")


def test_they_colour_lines_but_not_in_a_file(explorer, tmp_path):
    assert request(explorer, {"ice.color_by": ID})["error"] is None
    explorer.to_html(tmp_path / "file.html")
    assert b"person-" not in file_bytes(tmp_path / "file.html")
    explorer.ice.color_by = "sex"
    result = explorer.ice.result
    assert result.colors.positions.tolist() == (X.sex[result.rows] == "m").tolist()


def test_they_make_groups_and_segments():
    errors = (LINEAR.predict(OWN) - Y).abs().groupby(X.sex).mean()
    np.testing.assert_allclose(shandy.metrics(LINEAR, X, Y, by="sex").values["mae"], errors)
    assert "sex" in shandy.weak_segments(LINEAR, X, Y).segments[0].features
