"""The picture of LIME's samples, long names on bars, and images of few levels."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import vl_convert

import shandy
from shandy.render.samples import boundary
from tests.widgets.helpers import shown

RNG = np.random.default_rng(0)
X = pd.DataFrame({"a": RNG.normal(size=400), "b": RNG.normal(size=400)}).assign(
    g=RNG.choice(["p", "q"], 400)
)


def plane(table):
    return table.a.fillna(0) + 2 * table.b.fillna(0) + 0.4 * (table.g == "q")


def drawn(result):
    return ElementTree.fromstring(vl_convert.vegalite_to_svg(result.to_altair().to_dict()))


def line_points(pair, neighborhood):
    """Those of the boundary, and the level at which it is drawn."""
    view = shandy.lime(plane, X, 0, view_features=pair, neighborhood=neighborhood).view
    points = boundary(view)
    return points[~np.isnan(points[:, 0])].T, view.level


@pytest.mark.parametrize("gaps", [["a"], ["b"], ["a", "b"]])
def test_a_row_with_gaps_and_all_its_samples_are_drawn(gaps):
    table = X.copy()
    table.loc[:40, gaps] = np.nan
    result = shandy.lime(plane, table, 0, view_features=("a", "b"), n_samples=256)
    figure = drawn(result)
    groups = [each for each in figure.iter() if "mark-symbol" in each.get("class", "")]
    places = [mark.get("transform") for group in groups for mark in group]
    assert len(places) == 256 + 1
    assert not any("NaN" in each for each in places)
    assert list(figure.itertext()).count("missing") == len(gaps)


def test_the_colours_end_where_the_predictions_do():
    def rare(table):
        chance = 0.05 / (1 + np.exp(-plane(table)))
        return np.column_stack([1 - chance, chance])

    widget = shandy.LimeExplainer(rare, X, 0, view_features=("a", "b"), output_names=["no", "yes"])
    low, _, high = shown(widget, "lime")["neighborhood"]["stops"]
    predictions = widget.result.view.predictions
    assert (low, high) == (predictions.min(), predictions.max())


def test_the_boundary_of_a_plane_is_its_level_line():
    (a, b), level = line_points(("a", "b"), "gaussian")
    assert len(a) > 10
    np.testing.assert_allclose(plane(X.iloc[[0] * len(a)].assign(a=a, b=b)), level, atol=0.01)


@pytest.mark.parametrize(("pair", "kind"), [(("g", "b"), "gaussian"), (("a", "b"), "permute")])
def test_what_is_only_kept_or_redrawn_has_no_boundary(pair, kind):
    assert line_points(pair, kind)[0].size == 0


def test_long_names_that_begin_alike_are_written_in_full():
    stem = "customer_account_total_transaction_amount_over_the_last"
    table = X[["a", "b"]].round(1).set_axis([f"{stem}_7_days", f"{stem}_30_days"], axis=1)
    result = shandy.lime(lambda t: t.sum(axis=1), table, 0)
    text = re.sub(r"\s", "", "".join(drawn(result).itertext()))
    assert all(label.replace(" ", "") in text for label in result.labels)


def test_a_tree_has_no_bar_for_what_it_does_not_test():
    result = shandy.lime(lambda t: 1.0 * (t.g == "q"), X, 0, surrogate="tree")
    labels = [each for each in drawn(result).itertext() if re.match(r"[abg] = ", each)]
    assert labels == [f"g = {X.g[0]}"]


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32])
def test_digits_stored_as_0_to_16_run_from_black_to_white(dtype):
    digit, seen = (np.arange(64).reshape(8, 8) % 17).astype(dtype), []

    def model(batch):
        seen.append(batch.max())
        return batch.sum(axis=(1, 2))

    result = shandy.lime_image(model, digit, fill="grey", n_samples=32)
    np.testing.assert_allclose(result.picture[..., 0], digit * (255 / 16), atol=0.51)
    assert max(seen) == 16
