"""The rule of exported files: single rows only where counted, and else groups of five or more."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shandy
from tests.columns import COLUMNS
from tests.widgets.shared_files import SharedFile, differences

N = 403
COUNTED = [0, 1, 2]
EXPLANATIONS = ("lime", "pinned")


def people():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "pay": rng.lognormal(size=N),
            "age": rng.integers(18, 90, N),
            "ill": rng.choice(["yes", "no"], N, p=[0.2, 0.8]),
            "town": pd.Categorical(rng.choice(["Big", "Mid"], N), TOWNS, ordered=True),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**8, N), "s"),
        }
    )
    table.loc[100:103, "town"], table.loc[104:106, "town"] = "RARE-hamlet", "RARE-farm"
    table.loc[200:202, "pay"] = np.nan
    return table


TOWNS = ["Big", "Mid", "RARE-farm", "RARE-hamlet"]
X = people()


def model(rows):
    slope = 1 + 2 * (rows.ill == "yes") + 30 * (rows.town == "RARE-hamlet")
    days = (rows.day - pd.Timestamp("2020-01-01")).dt.total_seconds() / 1e8
    return (rows.pay.fillna(0) * slope + rows.age / 10 + (rows.town == "Mid") + days).to_numpy()


def outcome(table):
    return model(table) + np.sin(table.age.to_numpy() * 7.0)


WIDGETS = {
    "explorer": lambda X: shandy.Explorer(model, X, outcome(X), feature="pay", n_samples=256),
    "no y": lambda X: shandy.Explorer(model, X, feature="age", n_samples=256, color_by="town"),
    "selection": lambda X: shandy.Explorer(
        model, X, outcome(X), feature="town", n_samples=256, selection=X.age > 60
    ),
    "samples": lambda X: shandy.LimeExplainer(
        model, X, neighborhood="nearest", view_features=("pay", "town")
    ),
    "split": lambda X: shandy.IceExplainer(model, X, "pay", split=True, bands=True),
    "ramp": lambda X: shandy.IceExplainer(model, X, "day", color_by="pay", kind="centered"),
    "slopes": lambda X: shandy.IceExplainer(model, X, "town", kind="derivative"),
    "pdp pair": lambda X: shandy.IceExplainer(model, X, ("pay", "town")),
    "bins": lambda X: shandy.AleExplainer(model, X, "pay", binning="uniform", pdp=True),
    "ale pair": lambda X: shandy.AleExplainer(model, X, ("town", "pay")),
}


@pytest.fixture(scope="module", params=WIDGETS)
def made(request, tmp_path_factory):
    make = WIDGETS[request.param]
    return make, SharedFile(make(X), tmp_path_factory.mktemp("file"), rows=COUNTED)


def test_the_order_of_the_other_rows_makes_no_difference(made, tmp_path):
    make, file = made
    order = np.append(COUNTED, 3 + np.random.default_rng(1).permutation(N - 3))
    shuffled = SharedFile(make(X.iloc[order]), tmp_path, rows=COUNTED)
    # These draw at random by position: LIME its samples, the others their shuffles and halves.
    drawn = [*EXPLANATIONS, "losses", "segments"]
    assert differences(file.leaves(drawn), shuffled.leaves(drawn)) == []


def assert_no_small_group(file):
    for path, leaf in file.leaves().items():
        name = path.rpartition(".")[2]
        if name in ("counts", "selected_counts", "n_missing", "size", "count") and leaf is not None:
            assert not np.isin(leaf, [1, 2, 3, 4]).any(), path
        if path.endswith(("rows.positions", "plotted")):
            assert set(leaf) <= set(COUNTED), path
        assert not {N, N - len(COUNTED)} & set(np.shape(leaf)), path


def test_nothing_describes_one_to_four_other_rows(made):
    assert_no_small_group(made[1])


@pytest.mark.parametrize("kind", COLUMNS)
def test_every_kind_of_column(kind, tmp_path):
    table = pd.DataFrame({"x": COLUMNS[kind], "z": np.cos(np.arange(len(COLUMNS[kind])))})
    explorer = shandy.Explorer(
        lambda rows: rows.z + rows.x.isna(), table, feature="x", color_by="x", n_samples=32
    )
    if not kind.startswith("all "):
        explorer.feature = ("x", "z")
    file = SharedFile(explorer, tmp_path, rows=COUNTED)
    assert_no_small_group(file)
    lines, curve = file.one("ice", feature=0)["lines"], file.one("ale", feature=0)["curve"]
    if kind != "mostly missing":
        assert len(set(lines["axis"]["labels"])) == len(lines["average"]) - lines["has_missing"]
        assert len(curve["axis"]["positions"]) == len(curve["values"]) == curve["edges"][-1] + 1


def test_no_other_row_gives_a_value_or_a_rare_level(made):
    _, file = made
    others = X.drop(index=COUNTED)
    own = np.concatenate(
        [others.pay, others.day.astype("datetime64[ms]").astype("int64"), model(others)]
    )
    assert not np.isin(own, file.numbers()).any()
    assert "RARE" not in file.texts()
    assert f"{X.pay.max():.4g}" not in file.texts()


def test_an_outlier_does_not_set_an_axis(tmp_path):
    far = X.assign(pay=X.pay.mask(X.pay == X.pay.max(), 1e6))
    files = [SharedFile(shandy.IceExplainer(model, each, "pay"), tmp_path) for each in (X, far)]
    near, far = (file.one("ice")["lines"] for file in files)
    assert differences(near["histogram"], far["histogram"]) == []
    assert_array_equal(near["axis"]["positions"], far["axis"]["positions"])
    assert far["axis"]["positions"][-1] <= X.pay.nlargest(5).min()


@pytest.mark.parametrize("rows", [None, range(40), "all"])
def test_no_row_gives_away_a_hidden_column(tmp_path, rows):
    """Two tables with the same rows in all, but for who among equals is ill."""
    twins = pd.concat([X.assign(ill="yes"), X.assign(ill="no")], ignore_index=True)
    files = []
    for table in (twins, twins.assign(ill=twins.ill.to_numpy()[::-1])):
        explorer = shandy.Explorer(
            model, table, feature="pay", selection=table.ill == "yes", pinned=3, n_samples=256
        )
        files.append(SharedFile(explorer, tmp_path, rows=rows, columns=["pay", "age"]))
    assert differences(files[0].leaves(), files[1].leaves()) == []
    assert [column["title"] for column in files[0].one("table")["columns"]] == ["Row", "pay", "age"]
    assert "Big" not in files[0].texts()


@pytest.mark.parametrize("keywords", [{"split": True}, {"color_by": "ill"}])
def test_groups_do_not_name_a_hidden_column(tmp_path, keywords):
    ice = shandy.IceExplainer(model, X.assign(town=X.town[0]), "pay", **keywords)
    assert "yes" in SharedFile(ice, tmp_path).texts()
    assert "yes" not in SharedFile(ice, tmp_path, columns=["pay"]).texts()


@pytest.mark.parametrize("rows", [[7, 8, 9], range(2, N)])
def test_a_selection_is_left_out_if_it_or_the_rest_is_small(tmp_path, rows):
    file = SharedFile(shandy.IceExplainer(model, X, "age", selection=rows), tmp_path)
    assert file.one("selected")["count"] == 0
    assert [group["is_selected"] for group in file.one("ice")["lines"]["crowd"]["groups"]] == [
        False
    ]


def test_densities_and_means_are_those_of_the_lines(tmp_path):
    table = X[~X.town.str.startswith("RARE")]
    ice = shandy.IceExplainer(model, table, "pay", selection=table.ill == "yes")
    lines = SharedFile(ice, tmp_path).one("ice")["lines"]
    grid = lines["axis"]["positions"]
    curves = np.column_stack([model(table.assign(pay=value)) for value in grid])
    assert_allclose(lines["average"], curves.mean(axis=0))
    bars = lines["histogram"]
    counts = np.histogram(table.pay.dropna(), [*bars["left"], bars["right"][-1]])[0]
    assert_array_equal(bars["counts"], np.where(counts < 5, 0, counts))
    assert counts.sum() > 0.95 * len(table)
    origins = {None: 0, "mean": curves.mean(axis=1)[:, None], 0: curves[:, :1]}
    for density in lines["crowd"]["densities"][:3]:
        heights = np.linspace(density["low"], density["high"], density["counts"].shape[-1])
        if warp := density["warps"].get("auto"):  # the cells are even on the screen
            heights = np.interp(np.linspace(0, 1, len(heights)), warp["shares"], warp["knots"])
        for counts, ill in zip(density["counts"], ("no", "yes"), strict=True):
            expected = (curves - origins[density["center"]])[table.ill == ill]
            assert (counts.sum(axis=1) == len(expected)).all()
            ends = expected.min(axis=0), expected.max(axis=0)
            cell = np.interp(ends, heights, np.gradient(heights)).max(axis=0)
            assert (np.abs(counts @ heights / len(expected) - expected.mean(axis=0)) < cell).all()


def test_rare_levels_are_pooled_and_the_ranking_stays_whole(tmp_path):
    file = SharedFile(WIDGETS["explorer"](X), tmp_path)
    effects = shandy.ale_all(model, X)
    scores = {
        X.columns[item["feature"]]: item["importance"] for item in file.one("ranking")["items"]
    }
    assert scores == pytest.approx(effects.importance.to_dict())
    assert sorted(file.one("about")["offered"]) == list(range(5))
    curve, town = file.one("ale", feature=3)["curve"], effects["town"]
    assert curve["axis"]["labels"] == ["Big", "Mid", "(rare levels)"]
    assert_array_equal(curve["counts"], [*town.counts[:2], 7])
    assert_allclose(
        curve["values"], [*town.values[:2], np.average(town.values[2:], weights=[3, 4])]
    )


def test_a_shared_ale_curve_lies_on_the_live_one(tmp_path):
    ale = shandy.AleExplainer(model, X, "age")
    curve = SharedFile(ale, tmp_path).one("ale")["curve"]
    expected = np.interp(curve["axis"]["positions"], ale.result.grid, ale.result.values)
    assert_allclose(curve["values"], expected)
    assert curve["counts"].sum() == N


def test_the_scatter_counts_every_row_once(tmp_path):
    scatter = SharedFile(WIDGETS["explorer"](X), tmp_path).one("scatter")
    (crowd,) = scatter["crowd"]
    assert (len(scatter["x"]), crowd["counts"].sum()) == (20, N - 20)
    low, high = scatter["axes"][1]["positions"]
    others = np.delete(model(X), scatter["rows"]["positions"])
    warp = scatter["axes"][1]["warps"]["auto"]  # the cells are even on the screen
    heights = np.interp(crowd["y"] / 255, warp["shares"], warp["knots"])
    mean = np.average(heights, weights=crowd["counts"])
    assert mean == pytest.approx(others.mean(), abs=(high - low) / 255)


def test_all_rows_on_request(tmp_path):
    explorer = WIDGETS["explorer"](X)
    file = SharedFile(explorer, tmp_path, rows="all")
    lines = file.one("ice", feature=0)["lines"]
    curves = lines["offsets"][:, None] + lines["shapes"] * lines["step"]
    live = explorer.ice.result.curves
    assert_allclose(curves[:, :-1], live, atol=np.ptp(live) / 1000)
    assert len(file.one("scatter")["x"]) == len(lines["bars"]) == N
    assert "every plotted row" in file.sentence


def test_a_file_says_that_it_shows_test_rows(tmp_path):
    ale = shandy.AleExplainer(model, X, "age", X_test=X[:50])
    assert "test" not in SharedFile(ale, tmp_path).sentence
    ale.use_test = True
    assert SharedFile(ale, tmp_path).sentence.startswith("From 50 test rows.")


def test_too_few_rows_to_summarise(tmp_path):
    ice = shandy.IceExplainer(model, X[:3], "pay")
    with pytest.raises(shandy.ShandyError, match="rows='all'"):
        SharedFile(ice, tmp_path)
    assert len(SharedFile(ice, tmp_path, rows="all").one("ice")["lines"]["offsets"]) == 3
    view = SharedFile(shandy.IceExplainer(model, X[:7], "pay"), tmp_path).one("ice")
    assert (view["lines"], view["notes"]) == (
        None,
        ["Too few rows have a value of pay to share its chart."],
    )
