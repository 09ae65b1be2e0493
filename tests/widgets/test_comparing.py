"""A widget of several models shows each one's own answers."""

import numpy as np
import pytest

import shandy
from shandy.widgets.runtime import exchange
from tests.methods.test_comparing import MODELS, WIDE, X, gbm, glm, y
from tests.widgets.helpers import Model, file_bytes, request, shown, truth
from tests.widgets.helpers import X as PLAIN
from tests.widgets.moody import Moody


def payload(widget, slot):
    request(widget)
    return exchange.payloads(widget._session.board)[slot]


def test_the_other_model_is_drawn_beside_the_chosen_one():
    explorer = shandy.Explorer(MODELS, X, y, feature="a", row=3, neighborhood="shapley")
    assert (explorer.model_name, shown(explorer, "models")) == ("glm", ["glm", "gbm"])
    for name, other in (("glm", "gbm"), ("gbm", "glm")):
        request(explorer, {"model_name": name})
        own, rival = MODELS[name], MODELS[other]
        np.testing.assert_allclose(explorer.ale.result.values, shandy.ale(own, X, "a").values)
        (curve,) = payload(explorer, "ale_rivals")
        assert (curve["name"], curve["beside"]) == (other, name)
        np.testing.assert_allclose(curve["values"], shandy.ale(rival, X, "a").values)
        (mean,) = payload(explorer, "ice_rivals")
        np.testing.assert_allclose(mean["values"], shandy.ice(rival, X, "a").average)
        features = shown(explorer, "about")["features"]
        (bars,), (ranking,) = payload(explorer, "lime_rivals"), payload(explorer, "ranking_rivals")
        weights = shandy.lime(rival, X, 3, neighborhood="shapley").weights
        expected = [weights.get(features[at], 0) for at in bars["features"]]
        np.testing.assert_allclose(bars["weights"], expected, atol=0.05)
        importance = shandy.ale_all(rival, X).importance
        expected = [importance.get(features[at], 0) for at in ranking["features"]]
        np.testing.assert_allclose(ranking["importance"], expected, atol=1e-9)


@pytest.mark.parametrize("kind", [shandy.LimeExplainer, shandy.IceExplainer, shandy.AleExplainer])
def test_copied_code_and_files_keep_the_model(kind, tmp_path):
    widget = kind(MODELS, X, model_name="gbm")
    names = {"model": MODELS, "X": X}
    exec(widget.to_code(), names)
    assert names["widget"].model_name == "gbm"
    assert names["widget"].result.to_frame().equals(widget.result.to_frame())
    widget.to_html(tmp_path / "file.html")
    assert b'"beside":"gbm"' in file_bytes(tmp_path / "file.html").replace(b" ", b"")


def test_a_refit_of_the_model_that_is_not_shown_is_noticed():
    models = {"one": Model(), "other": Model()}
    widget = shandy.AleExplainer(models, PLAIN, "a")
    models["other"].slope = 3.0
    widget.feature = "b"
    (curve,) = payload(widget, "ale_rivals")
    np.testing.assert_allclose(curve["values"], shandy.ale(models["other"], PLAIN, "b").values)


def test_a_refusal_leaves_the_model_as_it_was():
    widget = shandy.AleExplainer(MODELS, X, "a")
    with pytest.raises(shandy.ShandyError, match="did you mean 'gbm'"):
        widget.model_name = "gbmm"
    assert widget.model_name == "glm"
    with pytest.raises(shandy.ShandyError, match="pass a dict of models"):
        shandy.AleExplainer(glm, X, "a", model_name="glm")
    with pytest.raises(shandy.ShandyError, match="is on the scale"):
        shandy.AleExplainer({"classes": Model(), "amount": lambda X: X.a}, PLAIN)


def test_test_rows_overlay_the_training_rows():
    test = X[X.g != "elm"]
    widget = shandy.IceExplainer(gbm, X, "a", X_test=test)
    assert payload(widget, "ice_rivals") is None
    widget.train_and_test = True
    (mean,) = payload(widget, "ice_rivals")
    assert (mean["name"], mean["beside"]) == ("test", "train")
    expected = [gbm.predict(test[WIDE].assign(a=at)).mean() for at in widget.result.grid]
    np.testing.assert_allclose(mean["values"], expected)
    widget = shandy.AleExplainer(gbm, X, "g", X_test=test, train_and_test=True)
    (curve,) = payload(widget, "ale_rivals")
    alone = shandy.ale(gbm, X, "g", X_test=test, use_test=True)
    by_level = dict(zip(alone.grid, alone.values, strict=True))
    expected = [by_level.get(level, np.nan) for level in widget.result.grid]
    np.testing.assert_allclose(curve["values"], expected)


def test_metrics_and_disagreement_equal_the_functions(tmp_path):
    explorer = shandy.Explorer(MODELS, X, y, feature="g", row=3)
    (rival,) = payload(explorer, "headline_rivals")
    rmse = np.sqrt(np.mean((gbm.predict(X[WIDE]) - y) ** 2))
    assert rival["table"]["lines"][0]["numbers"][0] == pytest.approx(rmse)
    request(explorer, {"disagreement.is_open": True})
    found, view = shandy.disagreement(MODELS, X, 3), payload(explorer, "disagreement")
    assert [each["row"] for each in view["rows"]] == found.difference.index[:50].tolist()
    assert [each["rule"] for each in view["segments"]] == [each.rule for each in found.segments]
    bars = payload(explorer, "difference")["bars"]
    np.testing.assert_allclose([bar["weight"] for bar in bars], found.explanation.weights)
    request(explorer, {"judging.select": view["segments"][0]["key"]})
    assert explorer.selection == found.segments[0].rows.tolist()
    explorer.to_html(tmp_path / "file.html")
    assert view["segments"][0]["key"].encode() not in file_bytes(tmp_path / "file.html")


def test_stop_undoes_an_unfinished_choice():
    widget = shandy.AleExplainer({"one": Moody(truth), "slow": (slow := Moody(truth))}, PLAIN, "a")
    slow.per_call = 0.25
    assert "ale_rivals" in request(widget, {"feature": 1}, finish=False)["pending"]
    assert not request(widget, {"do.stop": True}, finish=False)["has_work"]
    assert widget.feature == "a"
