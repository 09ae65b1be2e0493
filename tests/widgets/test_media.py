"""The image and text explainers, without a browser."""

import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import shandy
from tests.widgets.helpers import request, shown
from tests.widgets.media import PICTURES, TEXTS, corners, mood


def test_the_leading_classes_and_any_other_cost_no_more_calls():
    calls = []
    widget = shandy.LimeImageExplainer(
        lambda batch: calls.append(1) or corners(batch),
        PICTURES,
        segmentation="grid",
        n_segments=16,
    )
    leaders = list(np.argsort(-corners(PICTURES[:1])[0]))
    assert [each["output"] for each in shown(widget, "overlay")["classes"]] == leaders[:3]
    calls.clear()
    widget.output, widget.opacity, widget.n_shown, widget.sign = int(leaders[3]), 0.2, 3, "negative"
    assert [each["output"] for each in shown(widget, "overlay")["classes"]] == leaders
    assert not calls


def test_hiding_a_word_gives_the_real_models_answer():
    widget = shandy.LimeTextExplainer(mood, TEXTS)
    request(widget, {"hidden": ["great"]})
    assert widget.hidden == ("great",)
    answers = np.frombuffer(widget.get_state()["_probe"]["buffer"])[:2]
    assert_allclose(answers, mood([TEXTS[0].replace("great", "")])[0])
    widget.index = 1
    assert (widget.hidden, widget.result.text) == ((), TEXTS[1])
    with pytest.raises(ValueError, match="to hide"):
        widget.hidden = ["absent"]


def test_an_edited_text_is_explained_and_an_empty_one_refused():
    widget = shandy.LimeTextExplainer(mood, TEXTS)
    request(widget, {"text": "an awful 👍🏽 day"})
    pd.testing.assert_series_equal(
        widget.result.weights, shandy.lime_text(mood, "an awful 👍🏽 day").weights
    )
    assert "The text is empty" in request(widget, {"text": " "})["error"]
    assert "".join(shown(widget, "passage")["pieces"]) == "an awful 👍🏽 day"


def test_a_slow_model_shows_a_rough_overlay_that_can_be_kept():
    sizes = []

    def slow(batch):
        sizes.append(len(batch))
        time.sleep(0.004 * len(batch))
        return corners(batch)

    widget = shandy.LimeImageExplainer(
        slow, PICTURES, segmentation="grid", n_segments=16, n_samples=32
    )
    status = request(widget, {"index": 1, "lime.n_samples": 4000}, finish=False)
    while status["has_work"] and shown(widget, "lime")["n_samples"] <= 32:
        status = request(widget, finish=False)
    assert status["stale"] == ["lime"]
    rough = shown(widget, "lime")["n_samples"]
    sizes.clear()
    assert request(widget, {"do.stop": True}, finish=False)["stale"] == []
    assert widget.n_samples == widget.result.n_samples == rough < 4000
    assert not sizes
    request(widget, {"index": 2}, finish=False)
    assert widget.n_samples == 4000
