"""Long names keep what fits, stay apart, and can be read in full in a figure."""

import numpy as np
import pandas as pd
import pytest
import vl_convert

import shandy
from shandy.render.level_names import left_out, shorten_apart
from shandy.render.theme import PAPER
from tests.render.test_figures import marks, texts

PLANS = [f"Enterprise subscription plan with support, tier {at}" for at in range(12)]


@pytest.mark.parametrize(
    ("limit", "start", "omitted"),
    [
        (36, "Enterprise subscription plan…tier ", "with support,"),
        (18, "Enterprise…tier ", "subscription plan with support,"),
        (10, "…tier ", "Enterprise subscription plan with support,"),
    ],
)
def test_as_many_words_stay_as_fit(limit, start, omitted):
    short = shorten_apart(PLANS, limit)
    assert short == [f"{start}{at}" for at in range(12)]
    assert left_out(PLANS, short) == [omitted]


@pytest.mark.parametrize("limit", [6, 12, 20])
@pytest.mark.parametrize(
    "names",
    [
        [
            f"{a} amount of the {b} period"
            for a in ("smallest", "largest")
            for b in ("last", "next")
        ],
        [f"{'a' * 30}{at}{'b' * 30}" for at in range(12)],
        ["the first and then the second", "the second and then the first"],
    ],
)
def test_names_that_differ_stay_different(names, limit):
    short = shorten_apart(names, limit)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= limit


@pytest.mark.parametrize("method", [shandy.ice, shandy.ale])
def test_a_figure_says_what_its_labels_leave_out(method):
    table = pd.DataFrame({"plan": PLANS * 10})
    chart = method(lambda t: t["plan"].str.len(), table, "plan").to_altair()
    assert texts(vl_convert.vegalite_to_svg(chart.to_dict())) >= {
        "Enterprise subscription plan…tier 10",
        "plan (… stands for “with support,”)",
    }


@pytest.mark.parametrize("distribution", [True, False])
def test_a_rare_level_has_a_hollow_point_even_with_no_effect(distribution):
    table = pd.DataFrame({"g": np.repeat(["a", "b", "c"], [500, 3, 500])})
    result = shandy.ale(lambda t: t["g"].map({"a": -1.0, "b": 0.0, "c": 1.0}), table, "g")
    chart = result.to_altair(distribution=distribution)
    (hollow,) = (dot for dots in marks(chart, "symbol") for dot in dots if dot["fill"] == PAPER)
    assert hollow["y"] == pytest.approx(130, abs=2)
    assert "Levels with a hollow point rest on under 10 rows." in " ".join(chart.title.subtitle)
