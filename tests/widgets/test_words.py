"""Text columns in the widgets, and in the files that they export."""

import numpy as np
import pytest

import shandy
from tests.methods.lime.test_lime_words import FIRST, additive, assert_known, messages, size_weight
from tests.widgets.helpers import request, shown
from tests.widgets.shared_files import SharedFile


def word_weights(view):
    return {bar["name"]: round(bar["weight"], 1) for bar in view["bars"] if "“" in bar["name"]}


def test_one_click_weighs_the_words_and_the_code_repeats_it():
    X = messages()
    widget = shandy.LimeExplainer(additive, X)
    view = shown(widget, "lime")
    assert (view["offered_texts"], view["texts"]) == ([0], [])
    request(widget, {"lime.text_features": view["offered_texts"]})
    assert widget.text_features == ["message"]
    assert_known(widget.result, size_weight(X))
    view = shown(widget, "lime")
    (text,) = view["texts"]
    assert "".join(text["passage"]["pieces"]) == FIRST
    assert view["bars"][1]["feature"] == text["bars"][1]  # "free"
    names = {"model": additive, "X": X}
    exec(widget.to_code(), names)
    assert names["widget"].result.weights.equals(widget.result.weights)
    request(widget, {"lime.text_features": []})
    assert set(widget.result.weights.index) == {"message", "size"}


@pytest.mark.parametrize("dtype", [object, "category"])
def test_the_text_is_edited_or_typed_in(dtype):
    X = messages().astype({"message": dtype})
    widget = shandy.LimeExplainer(additive, X, text_features="message", what_if=True)
    assert [field["is_text"] for field in shown(widget, "fields")] == [True, False]
    request(widget, {"edit.0": "no\nlunch"})
    assert widget.edits == {"message": "no\nlunch"}
    assert word_weights(shown(widget, "lime")) == {"“lunch”": -1.5, "“no”": 0}
    typed = {"message": "a prize", "size": 1.0}
    widget = shandy.Explorer(additive, X, row=typed, text_features="message")
    assert word_weights(shown(widget, "lime")) == {"“prize”": 2, "“a”": 0}


def test_a_word_has_one_number_in_the_pinned_row_and_in_other_models():
    models = {"one": additive, "twice": lambda X: 2 * additive(X)}
    X = messages()
    X.loc[1, "message"] = "lunch for free"
    widget = shandy.LimeExplainer(models, X, text_features="message", pinned=1)
    request(widget)
    own, pinned = (
        {bar["name"]: bar["feature"] for bar in shown(widget, slot)["bars"]}
        for slot in ("lime", "pinned")
    )
    assert own["“free”"] == pinned["“free”"] != pinned["“for”"]
    (rival,) = shown(widget, "lime_rivals")
    assert rival["weights"][rival["features"].index(own["“free”"])] == pytest.approx(6, abs=0.05)


def test_texts_with_as_many_words_do_not_share_answers():
    X = messages()
    X.loc[[0, 1], ["message", "size"]] = [["free me", 1.0], ["lunch me", 1.0]]
    widget = shandy.LimeExplainer(additive, X, text_features="message")
    widget.row = 1
    assert widget.result.weights[("message", "lunch")] == pytest.approx(-1.5, abs=0.01)


def test_the_explorer_opens_on_another_feature_and_sends_only_the_starts_of_long_texts():
    X = messages(40)
    X["message"] += " and so on" * 1000
    widget = shandy.Explorer(additive, X)
    assert widget.feature == "size"
    request(widget, {"feature": 0})
    assert max(len(str(shown(widget, slot))) for slot in ("ice", "ale", "table")) < 40_000


def test_all_rows_sum_each_texts_words():
    X = messages(20)
    widget = shandy.LimeExplainer(
        additive, X, text_features="message", neighborhood="shapley", overview=True
    )
    request(widget)
    swarm = shown(widget, "all_rows")["swarms"][0]
    assert swarm["feature"] == 0
    assert swarm["size"] == pytest.approx(np.abs(additive(X.assign(size=0))).mean())


@pytest.mark.parametrize(
    ("terms", "held"),
    [({"rows": [0, 3]}, {0, 3}), ({"rows": [3]}, {3}), ({"columns": ["size"]}, set())],
)
def test_a_file_holds_only_the_texts_of_its_rows(tmp_path, terms, held):
    X = messages(30)
    X["message"] += [f" secret{at}x" for at in range(len(X))]
    widget = shandy.Explorer(
        additive, X, additive(X), feature="message", text_features="message", pinned=7
    )
    widget.lime.n_samples, widget.lime.overview = 64, True
    widget.what_if = True
    file = SharedFile(widget, tmp_path, **terms)
    assert {at for at in range(len(X)) if f"secret{at}x" in file.texts()} == held
    assert len([view for view in file.all("lime") if view["texts"]]) == len(held)


def test_the_chart_draws_each_text_above_the_bars():
    X = messages().assign(title='</script> a "prize"')
    chart = shandy.lime(additive, X, 0, text_features=["message", "title"]).to_altair()
    assert [each.title.text for each in chart.vconcat[:2]] == ["message", "title"]
    assert len(chart.vconcat) == 3
    assert "</script> a" not in chart.to_html()
