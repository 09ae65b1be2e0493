"""Dummy columns are one feature without being declared, and unrelated flags are not."""

import numpy as np
import pandas as pd
import patsy
import polars as pl
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import shandy
from shandy.data.table.search.query import search
from shandy.data.table.table import Table

N = 400
_rng = np.random.default_rng(0)
RAW = pd.DataFrame(
    {
        "area": _rng.normal(size=N),
        "home_town": _rng.choice(["Ash", "New Bay", "New_Cove", "d.4"], N, p=[0.4, 0.3, 0.2, 0.1]),
        "home": _rng.choice(["flat", "house", "hut"], N),
    }
)
X = pd.get_dummies(RAW)


def _encoded(**keywords):
    encoder = OneHotEncoder(sparse_output=False, **keywords)
    both = make_column_transformer((encoder, ["home_town", "home"]), remainder="passthrough")
    return both.set_output(transform="pandas").fit_transform(RAW)


TABLES = {
    "plain": X,
    "dropped": pd.get_dummies(RAW, drop_first=True),
    "floats": pd.get_dummies(RAW, dtype=float),
    "nullable": pd.get_dummies(RAW, dtype="Int8", prefix_sep="="),
    "sparse columns": pd.get_dummies(RAW, sparse=True, dtype=int, prefix_sep="__"),
    "dots": pd.get_dummies(RAW, prefix_sep="."),
    "spaces": pd.get_dummies(RAW, prefix_sep=" - ", drop_first=True),
    "empty gap column": pd.get_dummies(RAW, dummy_na=True),
    "categories": X.astype(dict.fromkeys(X.columns[1:], "category")),
    "shuffled": X.sample(frac=1, axis=1, random_state=0),
    "polars": pl.from_pandas(RAW).to_dummies(["home_town", "home"]),
    "encoder": _encoded(),
    "encoder, dropped": _encoded(drop="first"),
    "patsy": patsy.dmatrix("0 + C(home_town) + home + area", RAW, return_type="dataframe"),
}


def price(batch):
    return batch["area"] + 2.0 * batch["home_town_New Bay"]


def features(table, **keywords):
    model = lambda batch: np.zeros(batch.shape[0])  # noqa: E731
    return set(shandy.lime(model, table, n_features=None, n_samples=16, **keywords).weights.index)


@pytest.mark.parametrize("kind", TABLES)
def test_every_method_gives_the_model_only_patterns_that_occur(kind):
    table = TABLES[kind]
    names = list(table.columns)
    towns = [at for at, name in enumerate(names) if "town" in name]
    bay = next(at for at in towns if "Bay" in names[at])
    real = {tuple(row) for row in np.array(table.to_numpy(), float)[:, towns]}

    def model(batch):
        assert list(batch.dtypes) == list(table.dtypes)
        numbers = np.array(batch.to_numpy(), float)
        assert {tuple(row) for row in numbers[:, towns]} <= real
        return 2 * numbers[:, bay]

    is_bay = RAW["home_town"] == "New Bay"
    result = shandy.lime(model, table, int(is_bay.argmax()))
    assert len(result.weights) == 3
    assert result.labels.iloc[0].endswith("home_town = New Bay")
    assert result.weights.iloc[0] == pytest.approx(2 - 2 * is_bay.mean(), abs=0.05)
    curves = shandy.ice(model, table, names[bay])
    levels = dict(zip(curves.axes[0].labels, curves.average, strict=True))
    first = "Ash" if any("Ash" in name for name in names) else "(none)"
    assert levels == {first: 0, "New Bay": 2, "New_Cove": 0, "d.4": 0}
    assert np.ptp(shandy.ale(model, table, names[bay]).values) == pytest.approx(2)
    assert shandy.flip(model, table, int(is_bay.argmin()), target=1).found


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("make", [np.array, sparse.csr_matrix, lambda rows: rows.astype(object)])
def test_unnamed_columns_are_recognised_by_their_values(make, drop_first):
    table = make(pd.get_dummies(RAW, drop_first=drop_first).to_numpy(float))
    last = 3 if drop_first else 4

    def model(batch):
        numbers = batch.toarray() if sparse.issparse(batch) else batch.astype(float)
        assert numbers[:, 1 : last + 1].sum(axis=1).max() <= 1
        return numbers[:, 0] + 3 * numbers[:, 2]

    towns, homes = f"columns 1 to {last}", f"columns {last + 1} to {table.shape[1] - 1}"
    assert set(shandy.lime(model, table).weights.index) == {0, towns, homes}
    curves = shandy.ice(model, table, 2)
    assert curves.axes[0].labels[:2] == ("column 1", "column 2")
    assert curves.average[1] - curves.average[0] == pytest.approx(3)


def test_flags_that_merely_never_meet_stay_apart():
    rows = np.arange(N)
    rare = {at: rows % 50 == at for at in range(3)}
    for names in (
        ["smoker", "pilot", "vegan"],
        ["is_a", "is_b", "is_c"],
        ["x0", "x1", "x2"],
        ["flag_a", "flag_b", "flag_c"],
        ["good day", "good dog", "good idea"],
    ):
        assert features(pd.DataFrame(rare).set_axis(names, axis=1)) == set(names)
    assert features(pd.DataFrame(rare).to_numpy()) == {0, 1, 2}
    numbered = pd.DataFrame({**rare, 3: rows}).add_prefix("f_")
    assert features(numbered) == set(numbered)
    ends = pd.DataFrame({"is_child": rows < 100, "is_retired": rows > 300})
    assert features(ends) == set(ends)
    meeting_once = pd.DataFrame({"tag_a": rows < 100, "tag_b": (rows > 300) | (rows == 97)})
    assert features(meeting_once) == set(meeting_once)


@pytest.mark.parametrize("seed", range(10))
def test_rare_flags_with_one_prefix_stay_apart(seed):
    flags = np.random.default_rng(seed).random((N, 2)) < 0.03
    assert len(features(pd.DataFrame(flags, columns=["dx_cancer", "dx_stroke"]))) == 2


def test_a_number_with_the_same_prefix_does_not_hide_dummies():
    raw = pd.DataFrame({"loan_size": RAW["area"], "loan": np.repeat(list("abc"), [332, 34, 34])})
    assert features(pd.get_dummies(raw, drop_first=True)) == {"loan_size", "loan"}


@pytest.mark.parametrize("order", "CF")
def test_a_block_is_found_among_many_rare_flags(order):
    rng = np.random.default_rng(0)
    block, flags = np.eye(100)[np.arange(N) % 100], rng.random((N, 100)) < 0.004
    table = np.array(np.column_stack([block, np.arange(N), flags]), order=order)
    assert "columns 0 to 99" in features(table)
    table[1, 1] = 2
    assert "columns 0 to 99" not in features(table)


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_standardised_dummies(dtype, drop_first):
    scaler = StandardScaler().set_output(transform="pandas")
    table = scaler.fit_transform(pd.get_dummies(RAW, drop_first=drop_first)).astype({"area": dtype})
    towns = table.filter(like="town")
    real = set(map(tuple, towns.to_numpy()))

    def model(batch):
        assert set(map(tuple, batch[towns.columns].to_numpy())) <= real
        return batch["home_town_New Bay"]

    assert set(shandy.lime(model, table).weights.index) == set(RAW)
    assert shandy.lime(model, table, table.iloc[3]).prediction == model(table)[3]
    curves = shandy.ice(model, table, "home_town", X_test=table[:50], use_test=True)
    assert np.ptp(curves.average) == pytest.approx(np.ptp(towns["home_town_New Bay"]))


def test_names_of_blocks():
    assert features(pd.get_dummies(RAW["home"])) == {"flat / house / hut"}
    assert features(pd.get_dummies(RAW[["home"]], prefix_sep="")) == {
        "homeflat / homehouse / homehut"
    }
    assert features(X.assign(home=1.0)) == {"area", "home", "home_town", "home (dummies)"}
    assert features(X.assign(home_town_hall=np.arange(N) % 2)) >= {"home_town", "home_town_hall"}
    nested = pd.concat({"home": pd.get_dummies(RAW["home"])}, axis=1)
    assert features(nested) == {"home, flat / home, house / home, hut"}
    assert features(X, feature_groups={}) == set(X)
    gappy = pd.get_dummies(RAW[["home"]].mask(RAW["area"] > 1), dummy_na=True)
    labels = shandy.ice(lambda batch: batch["home_nan"] * 1.0, gappy, "home").axes[0].labels
    assert labels == ("flat", "house", "hut", "missing")


def test_a_member_stands_for_its_group():
    member = "home_town_Ash"
    row = int((RAW["home_town"] == "Ash").argmax())
    assert list(shandy.ale_all(price, X, [member]).effects) == ["home_town"]
    assert features(X, categorical_features=[member, "home"]) == {"area", "home_town", "home"}
    by_town = shandy.ice(price, X, "area", color_by=member)
    assert (
        by_town.to_frame().shape == shandy.ice(price, X, "area", color_by="home").to_frame().shape
    )
    far = X["area"].max() + 1
    assert shandy.flip(price, X, row, target=far).found
    assert not shandy.flip(price, X, row, target=far, locked=member).found
    curves = shandy.ice(price, X, member, grid=["New Bay", member])
    assert curves.average[0] - curves.average[1] == pytest.approx(2)
    with pytest.raises(shandy.ShandyError, match="stands for dummy columns, and has no level 0"):
        shandy.ice(price, X, member, grid=[0, 1])
    with pytest.raises(shandy.ShandyError, match="are the feature 'home_town'"):
        shandy.ice(price, X, (member, "home_town_d.4"))


@pytest.mark.parametrize("dtype", [bool, float])
def test_typed_and_test_rows_reach_the_model_as_they_are(dtype):
    table = pd.get_dummies(RAW, dtype=dtype)
    by_level = {"area": 1.0, "home_town": "New Bay", "home": "home_hut"}
    assert shandy.lime(price, table, by_level).prediction == 3
    odd = table[RAW["home_town"] == "Ash"].assign(**{"home_town_New Bay": dtype(1)})
    test = pd.concat([odd[:5], table[:20]])
    for result in (
        shandy.lime(price, table, odd.iloc[0]),
        shandy.lime(price, table, 0, X_test=test, use_test=True),
    ):
        assert result.prediction == pytest.approx(price(odd).iloc[0])
        assert result.labels["home_town"] == "home_town = Ash + New Bay"
    curves = shandy.ice(price, table, "home", X_test=test, use_test=True)
    assert curves.average == pytest.approx(price(test).mean())


def test_a_member_names_its_group_in_the_explorer(tmp_path):
    row = int((RAW["home_town"] == "Ash").argmax())
    explorer = shandy.Explorer(price, X, row=row, feature="home_town_d.4")
    assert explorer.feature == "home_town"
    area = X["area"][row]
    for edits, label, prediction in [
        ({"home_town_New Bay": True, "home_town_Ash": False}, "New Bay", area + 2),
        ({"home_town": "d.4"}, "d.4", area),
        ({"home_town_Ash": 0}, "(none)", area),
        ({"home_town_d.4": 0}, "Ash", area),
    ]:
        explorer.edits = edits
        result = explorer.lime.result
        assert (result.labels["home_town"], result.prediction) == (
            f"home_town = {label}",
            prediction,
        )
    explorer.flip.locked = "home_hut"
    assert explorer.flip.locked == ("home",)
    explorer.to_html(tmp_path / "page.html", columns=["home_hut", "home_flat"])
    assert "New Bay" not in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("query", ["home = hut", "home_hut = True", "home_hut = 1", "hut"])
def test_search(query):
    found = search(Table.open(X, feature_groups=None), query, {})
    assert found.tolist() == np.flatnonzero(RAW["home"] == "hut").tolist()
