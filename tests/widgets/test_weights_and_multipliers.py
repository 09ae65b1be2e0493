"""Row weights and multipliers in the ICE and ALE cards, and in shared files."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.linear_model import PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import shandy
from shandy.core.errors import ShandyError
from tests.widgets.helpers import request
from tests.widgets.shared_files import SharedFile
from tests.widgets.test_brushes import view

rng = np.random.default_rng(0)
X = pd.DataFrame({"age": rng.integers(18, 80, 400), "power": rng.normal(5, 1, 400)})
X["urban"] = rng.random(400) < 0.3
EXPOSURE = rng.gamma(0.7, size=400)
GLM = PoissonRegressor(solver="newton-cholesky").fit(X, rng.poisson(0.2 * X.power + X.urban))
ON = {"response_method": "decision_function", "multipliers": True}


def product(X):
    return X["age"] * X["power"]


def test_the_lines_weights_give_the_weighted_means():
    widget = shandy.IceExplainer(product, X, "age", sample_weight=EXPOSURE, sample_size=100)
    lines, result = view(widget, "ice")["lines"], widget.result
    assert_allclose(lines["average"], result.average)
    assert_allclose(np.average(result.curves, 0, lines["weights"]), result.average)
    widget.selection = chosen = np.arange(20)
    added = view(widget, "ice_added")
    rows = np.append(result.rows, added["rows"]["positions"])
    is_chosen = np.isin(rows, chosen)
    assert np.average(X["power"][rows[is_chosen]], weights=added["weights"][is_chosen]) == (
        pytest.approx(np.average(X["power"][chosen], weights=EXPOSURE[chosen]))
    )


def test_the_bars_below_both_charts_hold_the_weights_as_given():
    explorer = shandy.Explorer(GLM, X, feature="urban", sample_weight=EXPOSURE, n_samples=64)
    expected = np.bincount(X["urban"], EXPOSURE)
    assert_allclose(view(explorer, "ale")["curve"]["counts"], expected)
    assert_allclose(view(explorer, "ice")["lines"]["histogram"]["counts"], expected)


def test_a_heavy_row_is_still_one_record_in_a_shared_file(tmp_path):
    table = X.assign(town=np.where(np.arange(400) == 399, "Hamlet", "City"))
    weights = np.where(table["town"] == "Hamlet", 50, 1)
    explorer = shandy.Explorer(product, table, feature="town", sample_weight=weights)
    assert "Hamlet" in view(explorer, "ale")["curve"]["axis"]["labels"]
    assert "Hamlet" not in SharedFile(explorer, tmp_path, rows=[0]).texts()


def test_both_cards_share_multipliers_and_their_base():
    explorer = shandy.Explorer(GLM, X, feature="age", n_samples=64, **ON)
    assert request(explorer, {"base": [0, "40"]})["error"] is None
    assert explorer.base == {"age": 40}
    for result in (explorer.ice.result, explorer.ale.result):
        assert_allclose(result.multipliers, np.exp(GLM.coef_[0] * (result.grid - 40)))
    assert_allclose(view(explorer, "ice")["lines"]["average"], explorer.ice.result.values)
    (own,) = view(explorer, "ice_marks")
    assert own["y"] == pytest.approx(GLM.coef_[0] * (X["age"][0] - 40))
    assert "outside the curve" in str(request(explorer, {"base": [0, "140"]})["error"])
    explorer.feature = "urban"
    assert view(explorer, "ale")["curve"]["ratio"]["base"] == "False"
    explorer.feature = ("age", "power")
    assert explorer.ale.result.multipliers is None
    explorer.feature, explorer.base = "age", 30
    explorer.feature = "power"
    assert explorer.base is None
    explorer.response_method = "auto"
    assert not explorer.multipliers
    with pytest.raises(ShandyError, match="need a log or log-odds scale"):
        explorer.multipliers = True


def test_a_heavy_rows_values_are_not_the_base_of_a_shared_file(tmp_path):
    table = X.assign(town=np.where(np.arange(400) < 100, "Port", "City"))
    table.loc[399, ["age", "power", "town"]] = 97, 5.4321, "Hamlet"
    pipeline = make_pipeline(
        make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough"),
        PoissonRegressor(solver="newton-cholesky"),
    ).fit(table, GLM.predict(X))
    weights = np.where(table["town"] == "Hamlet", 1000, 1)
    explorer = shandy.Explorer(
        pipeline, table, feature="town", sample_weight=weights, n_samples=64, **ON
    )
    views = SharedFile(explorer, tmp_path, rows=[0]).all("ale")
    bases = {each["curve"]["axis"]["title"]: each["curve"]["ratio"]["base"] for each in views}
    assert bases["town"] == "City"
    assert float(bases["age"]) < 85
    assert bases["power"] != "5.432"
    assert explorer.ale.result.base == "Hamlet"


def test_what_if_suggests_levels_by_their_records():
    table = X.assign(town=np.where(np.arange(400) == 399, "Hamlet", "City"))
    weights = np.where(table["town"] == "Hamlet", 50, 1)
    explorer = shandy.LimeExplainer(product, table, sample_weight=weights, what_if=True)
    assert view(explorer, "fields")[-1]["options"] == ["City"]


def test_rows_of_no_weight_do_not_hide_a_row_in_a_shared_histogram(tmp_path):
    table = X.assign(town=np.where(np.arange(400) >= 395, "Hamlet", "City"))
    weights = np.append(np.ones(395), [0, 0, 0, 0, 77])
    widget = shandy.IceExplainer(product, table, "town", sample_weight=weights)
    lines = SharedFile(widget, tmp_path).all("ice")[0]["lines"]
    assert sorted(lines["histogram"]["counts"]) == [0, 395]


def test_rows_without_y_do_not_hide_a_row_between_a_segment_and_a_selection(tmp_path):
    y = (product(X) + 100 * X["urban"]).where(X.index >= 20)
    rows = np.flatnonzero(X["urban"] & y.notna())
    keywords = {"n_samples": 64, "view": {"segments.is_open": True}}
    for n_more, n_shared in ((0, 1), (1, 0)):
        more = np.flatnonzero(~X["urban"] & y.notna())[:n_more]
        explorer = shandy.Explorer(product, X, y, selection=[*range(20), *rows, *more], **keywords)
        assert len(SharedFile(explorer, tmp_path, rows=[0]).one("segments")["segments"]) == n_shared
