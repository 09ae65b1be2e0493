"""Every view says which settings it answers, and a click means what was on show."""

import threading
import time

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

import shandy
from tests.widgets.helpers import Model, X, request, shown, truth, y
from tests.widgets.media import TEXTS, mood


def pausing(model):
    """Once ``pause`` is set, each call takes a whole step."""

    def slow(batch):
        time.sleep(slow.pause)
        return model(batch)

    slow.pause = 0
    return slow


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("selection", [X.g == "oak", X.g == "elm"]),
        ("edits", [{"a": 1.0}, {"a": 2.0}]),
        ("row", [X[:1], X[1:2]]),
    ],
)
def test_every_assignment_sends_a_new_status(name, values):
    explorer = shandy.Explorer(truth, X)
    statuses = [request(explorer)]
    for value in values:
        setattr(explorer, name, value)
        assert shown(explorer, "status") not in statuses
        statuses.append(request(explorer))


def test_a_request_that_is_sent_again_is_taken_once():
    explorer = shandy.Explorer(truth, X)
    content = {"client": "c", "serial": 1, "gestures": [{"changes": {"row": 4}, "seen": None}]}
    explorer._handle_custom_msg(content, [])
    explorer.row = 7
    explorer._handle_custom_msg(content, [])
    assert explorer.row == 7


def test_a_refused_gesture_loses_no_other():
    explorer = shandy.Explorer(truth, X)
    gestures = [{"changes": each, "seen": None} for each in ({"row": 10**6}, {"feature": 1})]
    explorer._handle_custom_msg({"client": "c", "serial": 1, "gestures": gestures}, [])
    assert "out of range" in shown(explorer, "status")["error"]
    assert (explorer.row, explorer.feature) == (0, "b")


def test_a_row_clicked_while_the_rows_change_is_the_one_that_was_shown():
    explorer = shandy.Explorer(truth, X[:200], X_test=X[200:], feature="a")
    train = request(explorer)
    request(explorer, {"use_test": True})
    request(explorer, {"row": 150}, on=(train, "table"))
    assert (explorer.use_test, shown(explorer, "lime")["instance"]) == (False, "row id150")


def test_a_word_clicked_while_the_text_changes_is_struck_in_its_own_text():
    widget = shandy.LimeTextExplainer(mood, TEXTS)
    first = request(widget)
    request(widget, {"index": 1})
    assert request(widget, {"hidden": ["fun"]}, on=(first, "lime"))["error"] is None
    assert (widget.index, widget.hidden) == (0, ("fun",))


def test_a_second_click_on_apply_changes_nothing():
    model = Model()
    widget = shandy.LimeExplainer(model, X, what_if=True)
    found = request(widget, {"flip.visible": True})
    for _ in range(2):
        request(widget, {"do.flip": 0}, on=(found, "flip"))
        edited = X[:1].assign(**widget.edits)
        assert model.predict_proba(edited).argmax() != model.predict_proba(X[:1]).argmax()


def test_pin_keeps_the_row_that_was_shown_with_its_edits():
    explorer = shandy.Explorer(truth, X, row=3, edits={"a": 2.0}, feature="b", what_if=True)
    edited = request(explorer)
    request(explorer, {"row": 4})
    request(explorer, {"pinned": True, "pinned_edits": True}, on=(edited, "lime"))
    expected = truth(X[3:4].assign(a=2.0))[0]
    assert (explorer.row, explorer.pinned, explorer.pinned_edits) == (4, 3, {"a": 2.0})
    assert shown(explorer, "pinned")["instance"] == "row id3, edited"
    assert shown(explorer, "pinned")["prediction"] == pytest.approx(expected)
    assert shown(explorer, "ice_marks")[0]["y"] == pytest.approx(expected)
    assert shown(explorer, "fields")[0]["pinned"] == "2"
    explorer.pinned = 5
    assert explorer.pinned_edits == {}


def test_a_struck_word_is_answered_before_the_samples():
    model = pausing(mood)
    widget = shandy.LimeTextExplainer(model, TEXTS, index=1, hidden=["awful"], batch_size=8)
    model.pause = 0.21
    request(widget, {"index": 0}, finish=False)
    status = request(widget, {"hidden": ["great"]}, finish=False)
    for _ in range(3):
        status = request(widget, finish=False) if "probe" in status["pending"] else status
    assert status["stale"] == ["lime"]
    without, whole = np.frombuffer(widget.get_state()["_probe"]["buffer"]).reshape(2, 2)
    assert_allclose([without, whole], mood([TEXTS[0].replace("great", ""), TEXTS[0]]))


def test_stop_undoes_an_unfinished_change_and_asks_the_model_no_more():
    model = Model()
    widget = shandy.LimeExplainer(model, X, n_samples=4096)
    bars = shown(widget, "lime")
    model.trouble = lambda _: time.sleep(0.21)
    assert request(widget, {"row": 1}, finish=False)["has_work"]
    calls = model.calls
    status = request(widget, {"do.stop": True})
    assert status["notice"] == "Stopped, so the last change was not made."
    assert (widget.row, shown(widget, "lime"), status["pending"]) == (0, bars, {})
    assert model.calls == calls


@pytest.mark.parametrize("how", ["stop", "interrupt"])
def test_a_halted_ranking_is_never_that_of_other_rows(how):
    model = Model()
    explorer = shandy.Explorer(model, X[:200], X_test=X[200:])
    request(explorer)
    train = shown(explorer, "ranking")
    explorer.use_test = True
    explorer._session.finish()  # all but the background work, however busy the machine is
    assert "ranking" in shown(explorer, "status")["stale"]

    def interrupt(_):
        raise KeyboardInterrupt

    model.trouble = interrupt
    status = request(explorer, {"do.stop": True} if how == "stop" else None)
    assert status["error"] == {"stop": None, "interrupt": "Interrupted."}[how]
    assert explorer.use_test
    assert status["pending"]["ranking"]["is_halted"]
    assert not (shown(explorer, "ranking") or {}).get("items")
    model.trouble = None
    assert request(explorer, {"do.resume": True})["pending"] == {}
    assert shown(explorer, "ranking")["is_done"]
    assert shown(explorer, "ranking") != train


@pytest.mark.parametrize(
    ("first", "then", "slot"),
    [
        ({"lime.overview": True}, {"lime.neighborhood": "quartile"}, "all_rows"),
        ({"ice.interactions": True}, {"feature": 1}, "partners"),
    ],
)
def test_background_views_are_pending_until_they_answer(first, then, slot):
    explorer = shandy.Explorer(truth, X[:30], feature="a", n_samples=64)
    request(explorer, first)
    assert slot in request(explorer, then, finish=False)["stale"]
    assert slot in shown(explorer, "link")["outdates"][next(iter(then))]
    assert request(explorer)["pending"] == {}


def test_an_export_goes_in_steps_and_can_be_stopped():
    explorer, files = shandy.Explorer(truth, X, y), []
    explorer.send = lambda _, buffers: files.append(buffers[0])
    request(explorer)
    request(explorer, {"do.export": "default"}, finish=False)
    assert 0 <= request(explorer, finish=False)["exporting"] < 1
    assert request(explorer, {"do.stop": True})["exporting"] is None
    assert not files
    request(explorer, {"do.export": "default"})
    assert [file[:9].lower() for file in files] == [b"<!doctype"]


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: lambda b: model.predict(b)])
def test_a_row_seen_before_a_refit_is_explained_again(wrap):
    table = X[["a", "b"]]
    model = Ridge().fit(table, y)
    explorer = shandy.Explorer(wrap(model), table, row=1)
    explorer.row = 0
    model.fit(table, -5 * y)
    explorer.row = 1
    assert explorer.lime.result.prediction == pytest.approx(model.predict(table[1:2])[0])
    assert "has changed" in shown(explorer, "status")["notice"]


@pytest.mark.parametrize("is_frame", [False, True])
def test_refresh_reads_the_data_again(is_frame):
    table = X[["a", "b"]].astype(float) if is_frame else X[["a", "b"]].to_numpy(float, copy=True)
    explorer = shandy.Explorer(lambda batch: np.asarray(batch).prod(axis=1), table)
    explorer.feature = "a" if is_frame else 0
    table *= 100
    explorer.refresh()
    assert_allclose(explorer.ice.result.grid[[0, -1]], [100 * X.a.min(), 100 * X.a.max()])


def test_a_click_on_another_thread_has_the_notebooks_scikit_config():
    def model(batch):
        return batch.a + 10 * (sklearn.get_config()["transform_output"] == "pandas")

    with sklearn.config_context(transform_output="pandas"):
        widget = shandy.LimeExplainer(model, X)
        click = threading.Thread(target=request, args=(widget, {"row": 1}))
        click.start()
        click.join()
    assert shown(widget, "lime")["prediction"] == pytest.approx(X.a.iloc[1] + 10)


def test_a_keyword_with_two_meanings_goes_to_one_method():
    explorer = shandy.Explorer(truth, X, feature="a", spread=True, grid=[-1, 0, 1])
    assert (explorer.ale.spread, explorer.ale.grid) == (True, None)
    assert explorer.ice.result.grid.tolist() == [-1, 0, 1]
    explorer = shandy.Explorer(truth, X, spread=0.3, sample_size=90, ale={"sample_size": 200})
    assert (explorer.lime.spread, explorer.ale.spread) == (0.3, False)
    assert (explorer.ice.sample_size, explorer.ale.sample_size) == (90, 200)
    with pytest.raises(shandy.ShandyError, match="no keyword 'bins'"):
        shandy.Explorer(truth, X, ice={"bins": 5})


@pytest.mark.parametrize(
    ("keywords", "words"),
    [({}, "pass X_test too"), ({"X_test": X[:5]}, "2 values but X_test has 5")],
)
def test_a_function_refuses_a_meaningless_y_test(keywords, words):
    with pytest.raises(shandy.ShandyError, match=words):
        shandy.ice(truth, X, "a", y_test=[1, 2], **keywords)
