"""How figures and files space their axes, read off what Vega draws and what a file holds."""

import re

import numpy as np
import pandas as pd
import pytest
import vl_convert
from numpy.testing import assert_allclose

import shandy
from tests.columns import COLUMNS
from tests.widgets.shared_files import SharedFile, differences

N = 2000
rng = np.random.default_rng(0)
skewed = rng.lognormal(0, 1.3, N)
X = pd.DataFrame(
    {
        "normal": rng.normal(size=N),
        "price": 100 * skewed,
        "extreme": rng.lognormal(0, 3, N),
        "debt": -skewed,
        "both": rng.standard_cauchy(N),
        "gain": np.where(rng.random(N) < 0.9, 0, np.rint(1000 * skewed)),
        "coded": np.where(rng.random(N) < 0.01, -999, rng.normal(20, 3, N)),
        "date": pd.Timestamp("2024-06-01") - pd.to_timedelta(np.rint(50 * skewed), "D"),
        "wait": pd.to_timedelta(np.rint(200 * skewed), "s"),
    }
)


def model(table):
    return table["price"] * (1 + table["normal"] / 10)


def line_points(chart):
    """The pixels of each line that Vega draws."""
    paths = re.findall(
        r'mark-line[^>]*><path d="M([^"]*)"', vl_convert.vegalite_to_svg(chart.to_json())
    )
    return [np.array([each.split(",") for each in path.split("L")], float) for path in paths]


def row_shares(name, **keywords):
    """How far along a figure's axis each row lies."""
    result = shandy.ale(model, X, name)
    (points,) = line_points(result.to_altair(distribution=False, **keywords))
    rows = X[name] if X[name].dtype.kind == "f" else X[name].astype("int64")
    grid = (
        result.grid
        if X[name].dtype.kind == "f"
        else result.grid.astype(X[name].dtype).astype("int64")
    )
    assert_allclose(points[[0, -1], 0], [0, 480], atol=0.01)  # the tails are still there
    return np.interp(rows, grid, points[:, 0] / 480)


@pytest.mark.parametrize("name", X.columns[1:])
def test_the_bulk_of_a_long_tailed_column_gets_room(name):
    shares = row_shares(name)[X[name] != 0]
    linear = row_shares(name, feature_axis="linear")[X[name] != 0]
    assert np.ptp(np.quantile(linear, [0.05, 0.95])) < 0.3
    assert np.ptp(np.quantile(shares, [0.05, 0.95])) > 0.5


def test_an_ordinary_column_is_linear_and_the_other_spacings_are_what_they_say():
    def unit(values):
        return (values - values.min()) / np.ptp(values)

    assert_allclose(row_shares("normal"), unit(X.normal), atol=1e-4)
    assert_allclose(row_shares("price", feature_axis="linear"), unit(X.price), atol=1e-4)
    result = shandy.ale(model, X, "price")
    (points,) = line_points(result.to_altair(feature_axis="log"))
    assert_allclose(points[:, 0] / 480, unit(np.log(result.grid)), atol=0.002)
    assert_allclose(row_shares("price", feature_axis="rank"), unit(X.price.rank()), atol=0.04)
    with pytest.raises(ValueError, match="feature_axis cannot be 'logs': did you mean 'log'"):
        row_shares("price", feature_axis="logs")


def test_a_straight_effect_is_straight_over_the_bulk_and_fills_the_height():
    result = shandy.ale(lambda table: 3 * table["price"], X, "price")
    (points,) = line_points(result.to_altair())
    x, y = points[result.grid < X.price.quantile(0.85)].T
    assert_allclose(np.polyval(np.polyfit(x, y, 1), x), y, atol=0.1)
    assert np.ptp(y) > 0.4 * 260


def test_layers_with_other_rows_share_one_spacing_at_any_width():
    first, second = (shandy.ale(model, rows, "price") for rows in (X, X[:300]))
    layered = first.to_altair(distribution=False) + second.to_altair(distribution=False)
    one, other = line_points(layered.properties(width=300))
    assert_allclose(one[[0, -1], 0], [0, 300], atol=0.01)
    assert_allclose(other[:, 0], np.interp(second.grid, first.grid, one[:, 0]), atol=6)


@pytest.mark.parametrize("spacing", ["log", "rank"])
def test_every_kind_of_column_takes_every_spacing(spacing):
    for values in COLUMNS.values():
        table = pd.DataFrame({"x": values, "z": np.arange(len(values)) ** 3.0})
        result = shandy.ice(lambda rows: rows["z"], table, "x", sample_size=8, grid_size=5)
        assert "NaN" not in result.to_altair(feature_axis=spacing, output_axis=spacing).to_json(
            validate=False
        )


def test_a_file_is_spaced_like_the_widget_whatever_its_extremes(tmp_path):
    far = X.assign(both=X.both.mask(X.both.abs() >= X.both.abs().nlargest(3).min(), X.both * 7))
    widgets = [shandy.IceExplainer(model, each, "both") for each in (X, far)]
    files = [SharedFile(each, tmp_path) for each in widgets]
    near, far = ({at: x for at, x in file.leaves().items() if ".axis." in at} for file in files)
    assert differences(near, far) == []
    assert not np.isin(X.both, files[0].numbers()).any()
    warp = files[0].one("ice")["lines"]["axis"]["warps"]["auto"]
    assert np.ptp(np.interp(X.both.quantile([0.1, 0.9]), warp["knots"], warp["shares"])) > 0.35


def test_ice_and_ale_have_one_spacing_and_choosing_another_asks_nothing(tmp_path):
    calls = []
    explorer = shandy.Explorer(lambda table: calls.append(0) or model(table), X, feature="price")
    before = explorer.ice.result, explorer.ale.result, len(calls)
    explorer.feature_axis = "rank"
    assert (explorer.ice.result, explorer.ale.result, len(calls)) == before
    file, at = SharedFile(explorer, tmp_path, rows="all"), {"feature": 1}
    axes = file.one("ice", **at)["lines"]["axis"], file.one("ale", **at)["curve"]["axis"]
    assert_allclose(*(axis["warps"]["auto"]["knots"] for axis in axes))
    assert "feature_axis='rank'" in explorer.to_code()


def test_names_of_levels_that_agree_stay_distinct():
    kinds = ["claims", "sales", "legal", "audit", "support", "research", "marketing"]
    names = [f"Regional office of the northern district, {kind} division" for kind in kinds]
    result = shandy.ale(
        lambda table: table.office.str.len(), pd.DataFrame({"office": names * 9}), "office"
    )
    svg = vl_convert.vegalite_to_svg(result.to_altair().to_json())
    assert all(re.search(f">[^<]*{kind}[^<]*</t", svg) for kind in kinds)


def test_rare_claims_are_not_all_in_the_tail_of_their_rates(tmp_path):
    rates = 0.1 + 0.02 * X.normal
    claims = np.where(X.gain > 0, 1 + skewed, 0)
    explorer = shandy.Explorer(lambda table: 0.1 + 0.02 * table["normal"], X[["normal"]], claims)
    actual, predicted = SharedFile(explorer, tmp_path, rows="all").one("scatter")["axes"]
    assert actual["warps"]["auto"]["bulk"][1] > np.median(claims[claims > 0])
    assert_allclose(predicted["positions"], [rates.min(), rates.max()])


def test_a_compressed_axis_keeps_its_width_beside_other_charts():
    chart = shandy.ale(model, X, "price").to_altair(distribution=False)
    narrow = chart.properties(width=200)
    for joined in (chart | narrow, chart & narrow):
        assert_allclose([np.ptp(each[:, 0]) for each in line_points(joined)], [480, 200], atol=0.01)


@pytest.mark.parametrize("name", X.columns)
def test_a_chart_that_can_zoom_starts_as_the_plain_one(name):
    chart = shandy.ice(model, X, name, sample_size=3, grid_size=12).to_altair()
    plain = chart.to_json()
    zooming = chart.interactive().interactive()
    assert chart.to_json() == plain
    assert_allclose(line_points(zooming), line_points(chart), atol=0.01)
    labels = [
        sorted(re.findall(r">([^<]+)</t", vl_convert.vegalite_to_svg(each.to_json())))
        for each in (chart, zooming)
    ]
    assert labels[0] == labels[1]


def test_layers_come_before_the_zoom():
    chart = shandy.ale(model, X, "price").to_altair(distribution=False)
    for first, second in ((chart, chart.interactive()), (chart.interactive(), chart)):
        with pytest.raises(ValueError, match=r"\(a \+ b\)\.interactive\(\)"):
            first + second


def strip_of(result):
    strip = result.to_altair().vconcat[1]
    return pd.DataFrame((strip.data if len(strip.layer) == 1 else strip.layer[-1].data)["values"])


@pytest.mark.parametrize("n_rows", [2000, 50_000])
def test_the_strip_shows_the_rows_inside_a_bin(n_rows):
    random = np.random.default_rng(0)
    values = np.append(random.uniform(0, 1, n_rows * 3 // 4), random.uniform(2, 3, n_rows // 4))
    bars = strip_of(shandy.ale(lambda rows: rows[:, 0], values[:, None], 0, bins=2))
    counts = np.array(
        [((values >= a) & (values <= b)).sum() for a, b in zip(bars.x, bars.x2, strict=True)]
    )
    assert counts.sum() == n_rows
    assert not bars.x.between(1.05, 1.9).any()
    is_tall = counts > 0.1 * counts.max()  # the lowest bars are raised, so that they show
    assert_allclose(
        (bars.y / bars.y.max())[is_tall],
        counts[is_tall] / counts.max(),
        atol=2.5 / counts.max() ** 0.5,
    )


def test_a_column_with_few_values_has_a_bar_for_each_and_they_are_weighted():
    table = pd.DataFrame({"rooms": [1, 2, 2, 3, 7] * 20, "w": [1, 1, 2, 2, 1] * 20})
    bars = strip_of(shandy.ale(lambda rows: rows["rooms"] / 3, table, "rooms", sample_weight="w"))
    assert ((bars.x <= [1, 2, 3, 7]) & (bars.x2 >= [1, 2, 3, 7])).all()
    assert_allclose(bars.y / bars.y[0], [1, 3, 2, 1])


def test_long_names_are_wrapped_in_titles_and_not_cut():
    names = [f"customer_account_transaction_total_amount_last_{days}_days" for days in (7, 30)]
    table = X[["price", "normal"]].set_axis(names, axis=1)
    result = shandy.ale(lambda rows: rows.prod(axis=1), table, tuple(names), bins=4)
    assert all(name in "".join(result.to_altair().title.text) for name in names)
    assert "…" not in vl_convert.vegalite_to_svg(result.to_altair().to_json())


def test_a_rare_classs_probabilities_get_four_powers_of_ten_and_no_more():
    def rare(table):
        return 1 / (1 + np.exp(14 - 4.5 * table["normal"]))

    result = shandy.ice(rare, X[:200], "both", grid_size=2)
    chances, lines = result.curves[:, 0], line_points(result.to_altair())[:200]
    order, heights = np.argsort(chances), np.array([each[0, 1] for each in lines])
    assert chances.min() < 1e-9
    down = np.interp(chances.max() * np.array([1e-2, 1e-4]), chances[order], heights[order])
    assert 0.35 * 260 < down[0] < 0.55 * 260
    assert down[1] > 0.8 * 260


@pytest.mark.parametrize("step", [0.01, 1, 250])
def test_rounded_values_make_no_comb(step, tmp_path):
    table = pd.DataFrame({"x": np.arange(1000) % 100 * step})
    widget = shandy.AleExplainer(lambda rows: rows["x"] / 7, table, "x")
    assert_allclose(strip_of(widget.result).y, strip_of(widget.result).y[0])
    for rows in (None, "all"):
        curve = SharedFile(widget, tmp_path, rows=rows).all("ale")[0]["curve"]
        assert set(curve["histogram"]["counts"]) == {20}


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_the_strip_keeps_to_a_grid_that_ends_between_two_values():
    table = pd.DataFrame({"x": np.arange(1000) % 100 / 100})
    bars = strip_of(shandy.ale(lambda rows: rows["x"] / 7, table, "x", grid=[0.005, 0.5, 0.955]))
    assert_allclose([bars.x.min(), bars.x2.max()], [0.005, 0.955])
    assert_allclose(bars.y, bars.y[0])
