"""Every table widget on sequences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shandy

X = np.random.default_rng(0).normal(size=(60, 4, 2)).astype("float32")
INPUTS = {"past": X, "age": np.arange(60)}
NAMES = {"feature_names": ["temp", "wind"]}


def last(batch):
    return 2 * batch[:, -1, 0]


def test_the_window_is_a_trait():
    widget = shandy.LimeExplainer(last, X, X[3], **NAMES)
    assert widget.result.weights.index[0] == ("temp", 3)
    for widget.window, first in [(2, ("temp", range(2, 4))), ("all", "temp")]:
        assert widget.result.weights.index[0] == first
        wanted = shandy.lime(last, X, 3, window=widget.window, **NAMES)
        assert widget.result.sequence.weights.equals(wanted.sequence.weights)
    with pytest.raises(shandy.ShandyError, match="number of steps or 'all'"):
        widget.window = "variables"
    assert "Lines are the row" in widget.result.to_altair().to_json()


@pytest.mark.parametrize("feature", [("temp", -1), "temp", ("temp", "wind"), ("temp", ("wind", 0))])
@pytest.mark.parametrize(
    ("kind", "method", "field"),
    [(shandy.IceExplainer, shandy.ice, "average"), (shandy.AleExplainer, shandy.ale, "values")],
)
def test_a_widget_shows_what_its_function_gives(kind, method, field, feature, tmp_path):
    widget = kind(last, X, feature, row=1, **NAMES)
    wanted = getattr(method(last, X, feature, **NAMES), field)
    assert_allclose(getattr(widget.result, field), wanted)
    widget.to_html(tmp_path / "shared.html")


def test_an_explorer_of_a_dict_with_test_rows_and_edits():
    def model(batch):
        return last(batch["past"]) + batch["age"] / 100

    test = {key: each[:20] for key, each in INPUTS.items()}
    names = {"past": NAMES["feature_names"]}
    y = model(INPUTS)
    explorer = shandy.Explorer(model, INPUTS, y, X_test=test, y_test=y[:20], feature_names=names)
    assert explorer.feature == ("temp", 3)
    explorer.use_test = True
    explorer.row, explorer.feature, explorer.edits = 10, "temp", {"temp": 1}
    assert explorer.lime.result.prediction == pytest.approx(2.1)
    assert explorer.ice.result.curves.shape[0] == 20
