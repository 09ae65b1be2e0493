"""Whatever happens in whatever order, a view that is not pending answers the page's settings."""

import random
import re
from contextlib import suppress
from functools import cache

import pytest
from playwright.sync_api import TimeoutError as NotThere
from playwright.sync_api import expect

import shandy
from tests.browser.hosts import card, settled
from tests.widgets.helpers import X, truth
from tests.widgets.media import mood

TRAIN, TEST = X[:200], X[200:].assign(a=X.a[200:] * 0.2)
MESSAGES = ["great great plot", "an awful great end", "awful awful awful fun"]
RECORD = """(root, read) => {
    const look = eval(read), states = (window.states = new Set());
    const all = (within, query) => [...within.querySelectorAll(query)].map((it) => it.textContent);
    const final = (query) => {
        const element = root.querySelector(query);
        return element.closest("[data-pending]") ? null : element;
    };
    const record = () => states.add(JSON.stringify(look(root, final, all)));
    const everything = { subtree: true, childList: true, attributes: true };
    new MutationObserver(record).observe(root, everything);
}"""
EXPLORER = """(root, final, all) => {
    const card = (name) => final(`.shandy-card-${name}`);
    const [lime, ranking, table] = [card("lime"), card("features"), final("table")];
    return {
        rows: all(root, ".shandy-tab[aria-pressed=true]")[0],
        row: table && all(table, "tr[aria-selected=true] td")[0],
        feature: all(root, ".shandy-feature[aria-selected=true] [title][dir]")[0],
        table: table && all(table, "tbody td:first-child"),
        lime: lime && [all(lime, ".shandy-title")[0], all(lime, ".shandy-main strong")[0]],
        effects: [card("ice"), card("ale")].map((it) => it && all(it, ".shandy-title")[0]),
        ranking: ranking && all(ranking, ".shandy-feature [title][dir]"),
    };
}"""
TEXT = """(root, final, all) => ({
    chosen: all(root, ".shandy-snippet[aria-selected=true]")[0],
    passage: final(".shandy-passage")?.textContent,
    struck: all(root, ".shandy-struck"),
    answer: all(root, ".shandy-probe strong")[0],
})"""


class User:
    """Does things at random, without waiting for the widget."""

    def __init__(self, notebook, root, seed):
        self.notebook, self.root, self.random = notebook, root, random.Random(seed)

    def click(self, query):
        with suppress(NotThere):
            targets = self.root.locator(query)
            at = self.random.randrange(targets.count() or 1)
            targets.nth(at).dispatch_event("click", timeout=300)

    def run(self, *choices):
        code = self.random.choice(choices)
        self.notebook.python(f"try: {code}\nexcept (shandy.ModelError, KeyboardInterrupt): pass")

    def interrupt(self, query):
        self.run("model.hangs = 1")
        self.click(query)
        self.notebook.page.wait_for_timeout(300)
        self.notebook.command("notebook:interrupt-kernel")
        self.notebook.page.wait_for_timeout(300)

    def play(self, clicks, assignments):
        """Gives every state that the page went through."""
        moves = [lambda query=query: self.click(query) for query in clicks] * 3 + [
            lambda: self.run(*assignments),
            lambda: self.run(*assignments),
            lambda: self.run("model.failures = 1"),
            lambda: self.click(".shandy-activity button:visible"),
            lambda: self.interrupt(clicks[0]),
        ]
        for _ in range(22):
            self.random.choice(moves)()
            self.notebook.page.wait_for_timeout(self.random.choice([0, 0, 30, 250]))
        self.notebook.python("model.failures = model.hangs = model.per_call = model.per_input = 0")
        self.notebook.python("w.height = 300")
        expect(self.root.locator("[data-pending]")).to_have_count(0)
        settled(self.root)
        return self.notebook.page.evaluate("[...states].map((each) => JSON.parse(each))")


def start(notebook, code, cost, read, seed):
    root = notebook.show(f"{code}; model.per_call, model.per_input = {cost}; w")
    root.evaluate(RECORD, read)
    return User(notebook, root, seed)


def is_about(text, value):
    """To the digits that are shown."""
    digits = len(text.partition(".")[2])
    return abs(float(text.replace("−", "-")) - value) <= 0.51 * 10**-digits


@cache
def ranking(rows):
    return list(shandy.ale_all(truth, TEST if rows == "Test" else TRAIN).importance.index)


CASES = list(enumerate([(0, 0), (0.12, 0), (0, 2e-4), (0.05, 1e-4)]))


@pytest.mark.parametrize(("seed", "cost"), CASES)
def test_the_explorer(notebook, seed, cost):
    assert ranking("Test") != ranking("Train")
    code = (
        "from tests.browser.test_never_stale import TEST, TRAIN; model = Moody(truth)\n"
        "w = shandy.Explorer(model, TRAIN, X_test=TEST, feature='a', grid_size=10)"
    )
    user = start(notebook, code, cost, EXPLORER, seed)
    states = user.play(
        ["tbody tr", ".shandy-feature", ".shandy-tab", "[aria-label='Next page']"],
        [
            "w.row = 3",
            "w.row = 8",
            "w.feature = 'b'",
            "w.use_test = False",
            "w.lime.n_features = 2",
        ],
    )
    assert len(states) > 8
    for state in states:
        table = TEST if state["rows"] == "Test" else TRAIN
        assert set(state["table"] or ()) <= set(table.index), state
        assert state["ranking"] in (None, ranking(state["rows"])), state
        for title in filter(None, state["effects"]):
            assert f"How does {state['feature']} act" in title, state
        if state["lime"]:
            title, number = state["lime"]
            label = re.search(r"id\d+", title)[0]
            assert state.get("row") in (None, label), state
            assert is_about(number, truth(table.loc[[label]])[0]), state

    row, use_test, n_features = notebook.value("(w.row, w.use_test, w.lime.n_features)")
    expected = shandy.lime(truth, TRAIN, row, X_test=TEST, use_test=use_test, n_features=n_features)
    bars = card(user.root, "lime").locator(".shandy-bar-label").all_text_contents()
    assert bars[: len(expected.labels)] == list(expected.labels)


@pytest.mark.parametrize(("seed", "cost"), [(0, (0, 0)), (1, (0.1, 0.005))])
def test_texts(notebook, seed, cost):
    code = f"model = Moody(mood); w = shandy.LimeTextExplainer(model, {MESSAGES}, output=1)"
    user = start(notebook, code, cost, TEXT, seed)
    states = user.play(
        [".shandy-snippet", ".shandy-word", ".shandy-word"],
        ["w.index = 1", "w.index = 2", "w.hidden = ()", "w.random_state = 5"],
    )
    assert any(state.get("answer") for state in states)
    for state in (each for each in states if each.get("passage")):
        assert state["passage"] == state["chosen"], state
        left = " ".join(word for word in state["passage"].split() if word not in state["struck"])
        assert not state.get("answer") or is_about(state["answer"], mood([left])[0, 1]), state
