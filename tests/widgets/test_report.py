"""What an Explorer's file holds for its report, and what it must not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import root_mean_squared_error

import shandy
from tests.widgets.helpers import X, request, shown, truth, y
from tests.widgets.shared_files import SharedFile

MODELS = {"full": truth, "plain": lambda table: 3 * table.a.to_numpy()}
SMALL = {"n_samples": 64, "grid_size": 5}


def test_it_holds_each_models_tabs_though_none_was_opened(tmp_path):
    explorer = shandy.Explorer(MODELS, X, y, **SMALL)
    file = SharedFile(explorer, tmp_path, rows=[3])
    for name, model in MODELS.items():
        when = {} if name == "full" else {"model_name": name}
        metrics, segments, losses = (
            file.all(slot, **when)[0] for slot in ("groups", "segments", "losses")
        )
        rmse = metrics["lines"][0]["numbers"][3 * metrics["titles"].index("RMSE")]
        assert rmse == pytest.approx(root_mean_squared_error(y, model(X)))
        rules = [each.rule for each in shandy.weak_segments(model, X, y).segments]
        assert [each["rule"] for each in segments["segments"]] == rules
        rises = shandy.permutation_importance(model, X, y).importance
        assert [each["score"] for each in losses["items"]] == pytest.approx(list(rises))
    assert len(file.all("actual")) == 3
    assert not file.settings["segments.is_open"]
    assert shown(explorer, "segments") is None


def test_tabs_that_were_seen_cost_nothing_more(tmp_path):
    sizes, costs = [], []

    def model(table):
        sizes.append(len(table))
        return truth(table)

    explorer = shandy.Explorer(model, X, y, **SMALL)
    request(explorer, {"losses.is_open": True, "segments.is_open": True})
    request(explorer, {"losses.is_open": False, "segments.is_open": False})
    for widget in (explorer, shandy.Explorer(model, X, **SMALL)):
        request(widget)
        sizes.clear()
        widget.to_html(tmp_path / "file.html", rows=[widget.row])
        costs.append(sum(sizes))
    assert costs[0] <= costs[1] + 100


def test_a_segment_is_left_out_if_another_set_would_give_away_a_few_rows(tmp_path):
    plain = MODELS["plain"]
    segment = shandy.weak_segments(plain, X, y).segments[0]
    is_held = []
    for n_fewer in (0, 2, 8):
        explorer = shandy.Explorer(plain, X, y, selection=segment.rows[n_fewer:], **SMALL)
        is_held.append(segment.rule in SharedFile(explorer, tmp_path, rows=[299]).texts())
    assert is_held == [True, False, True]


def test_a_rule_does_not_name_one_rows_value(tmp_path):
    table = pd.DataFrame({"pay": np.arange(48_000, 48_400), "z": np.arange(400) % 7})
    outcome = 10.0 * (table.pay > 48_313)

    def model(batch):
        return 0.01 * batch.z

    assert "48,313" in shandy.weak_segments(model, table, outcome).segments[0].rule
    file = SharedFile(shandy.Explorer(model, table, outcome, **SMALL), tmp_path, rows=[0])
    assert "48,313" not in file.texts()
    assert "pay > about 48,300" in file.texts()


STEPS = np.arange(400)
BOUNDS = {
    "48,313": (48_000 + STEPS, "about 48,300"),
    "2021-11-10 14:11:55": (
        pd.Timestamp("2021-01-01 14:11:55") + pd.to_timedelta(STEPS, "D"),
        "about 2021-11-09",
    ),
    "05:13:07": (pd.to_timedelta(60 * STEPS + 7, "s"), "about 05:15:00"),
    "-1 days 01:47:00": (pd.to_timedelta(STEPS - 1860, "min"), "about -1 days 01:45:00"),
}


@pytest.mark.parametrize("bound", BOUNDS)
def test_no_split_or_segment_names_one_rows_number_or_time(tmp_path, bound):
    values, rounded = BOUNDS[bound]
    table = pd.DataFrame({"v": values, "z": STEPS % 7})

    def model(batch):
        return 0.37 * batch.z * (batch.v > values[313])

    outcome = model(table) + 10.0 * (STEPS > 313)
    assert bound in shandy.ice(model, table, "z", split=True).split.groups[0].rule
    assert bound in shandy.weak_segments(model, table, outcome).segments[0].rule
    explorer = shandy.Explorer(model, table, outcome, feature="z", split=True, row=0, **SMALL)
    leaves = SharedFile(explorer, tmp_path, rows=[0]).leaves()
    rules = [text for key, text in leaves.items() if key.endswith("rule") and text]
    assert not any(bound in rule for rule in rules)
    assert {f"v ≤ {rounded}", f"v > {rounded}"} <= set(rules)


def test_only_the_page_carries_the_reports_code():
    static = Path(shandy.__file__).with_name("static")
    sizes = [(static / name).stat().st_size for name in ("explorer.js", "page/report.js")]
    assert sizes[0] < sizes[1] < 170_000


def test_actual_points_stay_in_place_on_a_column_with_few_bins(tmp_path):
    random = np.random.default_rng(0)
    gain = np.where(random.random(4000) < 0.9, 0, random.lognormal(8.5, 0.6, 4000).round())
    table = pd.DataFrame({"gain": gain})
    explorer = shandy.Explorer(
        lambda t: t.gain / 7, table, gain / 7 + 1, view={"actual.is_open": True}, **SMALL
    )
    request(explorer)
    live = [each["x"] for each in shown(explorer, "actual")["points"]]
    shared = [each["x"] for each in SharedFile(explorer, tmp_path).all("actual")[0]["points"]]
    assert len(live) > 2
    assert shared == pytest.approx(live, rel=0.05)


PEOPLE = pd.DataFrame(
    {
        "age": np.arange(400) % 60 + 18,
        "sex": ["Female", "Male", "Male"] * 133 + ["Other"],
        "pay": np.random.default_rng(0).permutation(400) * 1001 + 100_007,
    }
)


@pytest.mark.parametrize(
    ("selection", "keywords", "live", "shared"),
    [
        ("sex = female, age > 40", {}, "age ≥ 42 and sex = Female", "age ≥ 42 and sex = Female"),
        ("pay > 300,000", {}, "pay ≥ 300207", "pay ≥ about 300,000"),
        ("sex != Male", {}, "sex ≠ Male", "sex ≠ Male"),
        ("age > 40", {"columns": ["sex", "pay"]}, "age ≥ 41", None),
        (np.arange(400) % 7 == 0, {}, "", ""),
    ],
)
def test_a_selection_is_named_by_what_its_rows_share(tmp_path, selection, keywords, live, shared):
    explorer = shandy.Explorer(
        lambda t: t.age / 3 + (t.sex == "Male") * 40, PEOPLE, selection=selection, **SMALL
    )
    request(explorer)
    assert sorted(shown(explorer, "selection_name")["rule"].split(" and ")) == live.split(" and ")
    held = SharedFile(explorer, tmp_path, **keywords).all("selection_name")
    assert [sorted(each["rule"].split(" and ")) for each in held[:1]] == (
        [] if shared is None else [shared.split(" and ")]
    )


def test_lines_that_are_brushed_are_measured_against_the_other_drawn_rows():
    explorer = shandy.Explorer(truth, X, y, **SMALL)
    request(explorer, {"brush.asked": {"rows": list(range(30)), "among": list(range(100))}})
    table = shown(explorer, "headline")
    assert [each["count"] for each in table["lines"]] == [len(X), 30, 70]


@pytest.mark.parametrize("rare", ['55" screen for J. Doe', "for J. Doe " * 20, "e"])
def test_a_selections_name_holds_no_rare_level(tmp_path, rare):
    table = PEOPLE.assign(item=[rare, *np.resize(["red", "green", "blue", "grey", "teal"], 399)])
    for items, is_shared in ((["red", rare], False), (["red", "green"], True)):
        chosen = table.item.isin(items) & (table.age < 70)
        explorer = shandy.Explorer(lambda t: t.age / 3, table, row=100, selection=chosen, **SMALL)
        request(explorer)
        assert "item in (" in shown(explorer, "selection_name")["rule"]
        file = SharedFile(explorer, tmp_path)
        assert bool(file.all("selection_name")) == is_shared
        assert "Doe" not in file.texts()
