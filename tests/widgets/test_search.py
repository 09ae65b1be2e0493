"""The search field, and the selection that it leads to."""

import re

import numpy as np
import pandas as pd
import pytest

import shandy
from tests.widgets.helpers import request, shown

N = 240
_rng = np.random.default_rng(0)
T = pd.DataFrame(
    {
        "age": _rng.integers(18, 80, N),
        "sex": _rng.choice(["Female", "Male"], N),
        "city": _rng.choice(["Washington, D.C.", "Trinidad and Tobago", 'The "Bay"', "Oslo"], N),
        "net pay ($)": np.where(_rng.random(N) < 0.1, np.nan, _rng.uniform(0, 3000, N)),
        "bmi>30": _rng.random(N) < 0.3,
        "size": pd.Categorical(_rng.choice(["S", "M", "L"], N), ["S", "M", "L", "XL"], True),
        "share": (_rng.integers(0, 10, N) / 10).astype("float32"),
        "day": pd.date_range("2020-01-01", periods=N, freq="7h", tz="Europe/Oslo"),
        "wait": pd.to_timedelta(_rng.integers(0, 100, N), unit="h"),
        "shop, note": _rng.choice(np.array(["rock and roll", "jazz", None]), N),
    }
)
PAY, NOTE, DATE = T["net pay ($)"], T["shop, note"], T.day.dt.strftime("%Y-%m-%d")
INCOME = pd.Series(np.where(T.age + _rng.normal(0, 9, N) > 50, ">50K", "<=50K"), name="income")
WEIGHT = _rng.integers(1, 5, N)


class Classifier:
    classes_ = np.array(["<=50K", ">50K"])

    def predict_proba(self, table):
        chance = (table.age.to_numpy() + 0.5) / 100
        return np.column_stack([1 - chance, chance])


@pytest.fixture(scope="module")
def explorer():
    return shandy.Explorer(
        Classifier(), T, INCOME, context_features=["shop, note"], sample_weight=WEIGHT, n_samples=64
    )


QUERIES = {
    "<=50K": INCOME == "<=50K",
    ">50K, age<30": (INCOME == ">50K") & (T.age < 30),
    "sex=Female,age>40": (T.sex == "Female") & (T.age > 40),
    "SEX == female AND age ≥ 40 & age != 50": (T.sex == "Female") & (T.age >= 40) & (T.age != 50),
    "Predicted = >50K": T.age >= 50,
    "predicted=>50K and income=<=50K": (T.age >= 50) & (INCOME == "<=50K"),
    "Predicted != Actual": (T.age >= 50) != (INCOME == ">50K"),
    "Error > 0": (T.age >= 50) != (INCOME == ">50K"),
    "P(>50K) > 0.7": T.age >= 70,
    "Weight >= 3": WEIGHT >= 3,
    "missing": PAY.isna() | NOTE.isna(),
    "net pay ($) is missing": PAY.isna(),
    "net pay ($) is not missing": PAY.notna(),
    "net pay ($) > 1,000, age < 30": (PAY > 1000) & (T.age < 30),
    "`net pay ($)` < 1e2 or missing": (PAY < 100) | PAY.isna(),
    "age = missing": T.age < 0,
    "Washington, D.C.": T.city == "Washington, D.C.",
    "city = Washington, D.C., age > 40": (T.city == "Washington, D.C.") & (T.age > 40),
    "city != Trinidad and Tobago and sex is male": ~T.city.str.contains("Tob") & (T.sex == "Male"),
    "city = 'Washington, D.C.' or Oslo": T.city.isin(["Washington, D.C.", "Oslo"]),
    "city = Oslo, Washington, D.C., age > 40": T.city.isin(["Washington, D.C.", "Oslo"])
    & (T.age > 40),
    "city != Oslo, Trinidad and Tobago": ~T.city.isin(["Oslo", "Trinidad and Tobago"]),
    "day = 2020-01-05, 2020-01-07": DATE.isin(["2020-01-05", "2020-01-07"]),
    "day = January 5, 2020": DATE == "2020-01-05",
    "wait = 1 h, 2 h": T.wait.isin(pd.to_timedelta([1, 2], "h")),
    "age=30,40,": T.age.isin([30, 40]),
    "sex = Male, Oslo": (T.sex == "Male") & (T.city == "Oslo"),
    'city = The "Bay"': T.city == 'The "Bay"',
    'city not in (Oslo, "Washington, D.C.")': ~T.city.isin(["Washington, D.C.", "Oslo"]),
    "city contains o, age > 70": T.city.str.lower().str.contains("o") & (T.age > 70),
    "bmi>30 = true": T["bmi>30"],
    "size > S": T["size"] > "S",
    "size = XL": T.age < 0,
    "share <= 0.3": T.share < 0.35,
    "30 < age <= 40": (T.age > 30) & (T.age <= 40),
    "age between 30 and 40 and sex = Male": T.age.between(30, 40) & (T.sex == "Male"),
    "age < 20 or age > 70.5": (T.age < 20) | (T.age > 70),
    "day = 2020-01-05": DATE == "2020-01-05",
    "day > 2020-01, age > 40": (DATE >= "2020-02") & (T.age > 40),
    "day <= Jan 5, 2020": DATE <= "2020-01-05",
    "day >= 2020-01-01 06:00+00:00": T.index >= 1,
    "wait > 2 days": T.wait > pd.Timedelta(days=2),
    "shop, note = rock and roll": NOTE == "rock and roll",
    "city in (Oslo, Washington, D.C.)": T.city.isin(["Washington, D.C.", "Oslo"]),
    "city not in {Washington, D.C., Oslo} and age > 40": (
        ~T.city.isin(["Washington, D.C.", "Oslo"]) & (T.age > 40)
    ),
    "(net pay ($) ≤ 500 or missing) and age > 40": ~(PAY > 500) & (T.age > 40),
    "net pay ($) > 1.5k": PAY > 1500,
    "net pay ($) missing": PAY.isna(),
    "net pay ($) not missing": PAY.notna(),
    "(oslo or tobago), age > 40": T.city.isin(["Trinidad and Tobago", "Oslo"]) & (T.age > 40),
    "bmi>30 = no": ~T["bmi>30"],
    "oslo or tobago": T.city.isin(["Trinidad and Tobago", "Oslo"]),
    "wait > 0": T.wait > pd.Timedelta(0),
    "sex = Female, missing": (T.sex == "Female") & (PAY.isna() | NOTE.isna()),
    "sex != Male, missing": (T.sex == "Female") & (PAY.isna() | NOTE.isna()),
    "shop, note = jazz, missing": NOTE != "rock and roll",
    "age = 30, 40 or 50": T.age.isin([30, 40, 50]),
    "age != 30 or 40, 50": ~T.age.isin([30, 40, 50]),
    "size = S, XL, or L": T["size"] != "M",
    "size = S, L or": T["size"] != "M",
    "oslo or tobago, Female": T.city.isin(["Trinidad and Tobago", "Oslo"]) & (T.sex == "Female"),
    "sex = Male, age >": T.sex == "Male",
}


@pytest.mark.parametrize("query", QUERIES)
def test_a_query_finds_and_selects_the_rows_that_pandas_does(explorer, query):
    wanted = np.flatnonzero(QUERIES[query]).tolist()
    request(explorer, {"rows.search": query}, finish=True)
    table = shown(explorer, "table")
    assert (table["total"], shown(explorer, "matches")["count"]) == (len(wanted),) * 2, table[
        "note"
    ]
    assert shown(explorer, "matches")["plotted"]["shape"] == [len(wanted)]
    request(explorer, {"brush.rule": query})
    assert explorer.selection == wanted
    assert shown(explorer, "selected")["weight"] == WEIGHT[wanted].sum()


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("sex > Female", "The levels of sex have no order"),
        ("agee > 4", "There is no column 'agee': did you mean 'age'?"),
        ("sex = Femal", "sex has no level 'Femal': did you mean 'Female'?"),
        ("age > old", "age cannot be 'old'; type a number."),
        ("day > soon", "type a date such as"),
        ("wait > 48", "type a duration with its unit"),
        ("shop, note = blues", "shop, note has no level 'blues'"),
        ("city in (Oslo, Rome)", "city has no level 'Rome'"),
        ("city = Trinidad and Tobago, Olso", "contains 'Olso': did you mean 'Oslo'?"),
        ("femael, age > 40", "contains 'femael': did you mean 'Female'?"),
        ("city = Oslo, Trinidad", "city has no level 'Trinidad'"),
        ("tobago or Olso", "did you mean 'Oslo'?"),
        ("> 7", "Put a column’s name before '> 7'."),
        ("age > 70 or sex = Male", "“or” joins values of one column"),
    ],
)
def test_other_queries_get_a_message(explorer, query, words):
    assert request(explorer, {"rows.search": query})["error"] is None
    assert words in shown(explorer, "table")["note"]
    explorer.selection = [1]
    with pytest.raises(shandy.ShandyError, match=re.escape(words)):
        explorer.selection = query
    assert explorer.selection == [1]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("city = Portland, OR or Rome", [0, 1]),
        ("city = Rome or Portland, OR, pay > 1,500", [1]),
        ("city != Rome or This or that", [0, 3]),
        ("city = Rome or city = Oslo", [1, 3]),
        ("pay = 1,000 or 2,000", [0, 1]),
    ],
)
def test_a_level_may_hold_the_word_that_joins_values(query, wanted):
    cities = ["Portland, OR", "Rome", "This or that", "Oslo"]
    table = pd.DataFrame({"city": cities, "pay": [1000, 2000, 1, 0]})
    explorer = shandy.Explorer(lambda t: t.pay, table, n_samples=64)
    explorer.selection = query
    assert explorer.selection == wanted


@pytest.mark.parametrize("query", ["missing", "#1234", "rate"])
def test_a_gap_a_position_or_a_name_is_no_misspelt_level(query):
    table = pd.DataFrame({"hobby": ["fishing", "1234", "race"], "rate": [1, 2, 3]})
    explorer = shandy.Explorer(lambda t: t.rate, table, n_samples=64)
    request(explorer, {"rows.search": "fishing"}, finish=True)
    request(explorer, {"rows.search": query}, finish=True)
    assert shown(explorer, "table")["total"] == 0
    assert "did you mean" not in (shown(explorer, "table")["note"] or "")


def test_errors_are_searched_in_all_rows_that_the_other_terms_leave():
    big, sizes = pd.DataFrame({"a": np.arange(50_000.0)}), []

    def model(batch):
        sizes.append(len(batch))
        return batch.a

    explorer = shandy.Explorer(model, big, big.a + big.a % 1000, n_samples=64)
    request(explorer)
    sizes.clear()
    explorer.selection = "Error > 997, a >= 48,000"
    assert explorer.selection == [48_998, 48_999, 49_998, 49_999]
    assert sum(sizes) < 3000


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (1332.7, "00:22:12"),
        (-600.4, "-00:10:00"),
        (-93_600.5, "-1 days 02:00:00"),
        (5.1234, "00:00:05.123"),
    ],
)
def test_a_duration_is_found_and_edited_as_the_table_shows_it(seconds, text):
    table = pd.DataFrame({"lag": pd.to_timedelta([seconds, -79_200, 7], "s")})
    explorer = shandy.Explorer(lambda t: t.lag.dt.total_seconds(), table, row=2, what_if=True)
    assert request(explorer, {"rows.search": f"lag = {text}"})["error"] is None
    assert [row["cells"][-1] for row in shown(explorer, "table")["rows"]] == [text]
    request(explorer, {"edit.0": text})
    assert 0 <= abs(seconds) - np.sign(seconds) * explorer.lime.result.prediction < 1
