"""LIME on tables: closed forms, the lime package, and the honesty of its errors."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_diabetes, load_iris
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import shandy
from shandy.core.steps import run
from shandy.data.table.donors import SCRAMBLES
from shandy.methods.lime import LimeParameters, compute_lime
from shandy.methods.lime.parameters import NEIGHBORHOODS
from shandy.methods.lime.samplers.sobol import uniforms
from shandy.models.table_model import TableModel


def table(n=2000, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "a": rng.normal(size=n),
            "b": rng.uniform(0, 100, n),
            "count": rng.integers(0, 24, n),
            "kind": rng.choice(["x", "y", "z"], n),
        }
    )


def terms(X):
    return pd.DataFrame(
        {"a": X.a**2, "b": 0.03 * X.b, "count": np.sin(X["count"]), "kind": 2.0 * (X.kind == "y")}
    )


def additive(X):
    return terms(X).sum(axis=1)


def tangled(X):
    return additive(X) + X.a * (X.kind == "x") * X.b / 30


class Counting:
    def __init__(self, function):
        self.function, self.batches = function, []

    def __call__(self, X):
        self.batches.append(X)
        return self.function(X)


@pytest.mark.parametrize("n_rows", [2000, 100_000])
@pytest.mark.parametrize("keep", [0.75, 0.3])
def test_permute_recovers_the_terms_of_an_additive_model(keep, n_rows):
    X = table(n_rows)
    result = shandy.lime(additive, X, 5, keep_probability=keep, n_samples=8192)
    truth = terms(X).iloc[5] - terms(X).mean()
    np.testing.assert_allclose(result.weights, truth[result.weights.index], atol=0.03)
    assert result.intercept == pytest.approx(additive(X).mean(), abs=0.05)
    assert result.local_prediction == pytest.approx(result.prediction, abs=0.03)
    assert result.labels["count"] == f"count = {X['count'][5]}"
    assert result.weights.abs().is_monotonic_decreasing


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(1, 40), st.integers(1, 12), st.integers(0, 1000))
def test_the_bars_add_up_to_a_linear_models_prediction(n_columns, n_features, seed):
    rng = np.random.default_rng(seed)
    X, slopes = rng.normal(size=(200, n_columns)), rng.normal(size=n_columns)
    result = shandy.lime(lambda X: X @ slopes, X, 3, n_features=n_features)
    total = result.intercept + result.weights.sum() + result.others
    assert total == pytest.approx(result.local_prediction)
    assert total == pytest.approx(X[3] @ slopes, abs=0.12 * np.linalg.norm(slopes))
    assert len(result.weights) + result.n_others == n_columns


@pytest.mark.parametrize("neighborhood", ["gaussian", "uniform", "nearest"])
def test_slopes_are_those_of_a_linear_model(neighborhood):
    X = table().assign(day=pd.Timestamp("2020") + pd.to_timedelta(np.arange(2000), unit="D"))

    def model(X):
        return 2 * X.a - 0.1 * X.b + X["count"] + (X.day - pd.Timestamp("2020")).dt.days / 100

    result = shandy.lime(model, X, 900, neighborhood=neighborhood)
    slopes = (result.weights / result.units)[["a", "b", "count", "day"]]
    np.testing.assert_allclose(slopes, [2, -0.1, 1, 0.01 / 86_400_000], rtol=1e-6)
    assert result.units["b"] == pytest.approx(X.b.std(ddof=0))
    assert list(result.labels[["b", "day"]]) == ["b (per 28.5)", "day (per 577 days)"]
    assert not result.is_slope["kind"]
    assert result.local_prediction == pytest.approx(result.prediction)


@pytest.mark.parametrize("neighborhood", ["gaussian", "uniform"])
def test_moves_have_the_stated_spread_around_the_row(neighborhood):
    X, model = table(), Counting(lambda X: X.a**2)
    row = X.iloc[[0]].assign(a=0.8)
    result = shandy.lime(model, X, row, neighborhood=neighborhood, spread=0.2)
    assert model.batches[-1].a.std() == pytest.approx(0.2 * X.a.std(), rel=0.02)
    assert result.weights["a"] / result.units["a"] == pytest.approx(1.6, rel=0.01)
    assert (result.row, result.row_label) == (None, "")


def test_a_rare_count_still_moves():
    X = table().assign(rare=2 * (np.arange(2000) < 10))
    result = shandy.lime(lambda X: 3.0 * X.rare, X, 50, neighborhood="gaussian")
    assert result.weights["rare"] / result.units["rare"] == pytest.approx(3)


def test_nearest_takes_the_nearest_real_rows():
    X, model = table()[["a", "b"]], Counting(lambda X: X.a * X.b)
    result = shandy.lime(model, X, 7, neighborhood="nearest", n_samples=50)
    distances = (((X - X.iloc[7]) / X.std()) ** 2).sum(axis=1)
    assert set(model.batches[-1].a) == set(X.a[distances.nsmallest(50).index])
    assert result.n_samples == 50


def test_quartile_agrees_with_the_lime_package():
    from lime.lime_tabular import LimeTabularExplainer

    X, y = load_diabetes(return_X_y=True)
    X = np.delete(X, 1, axis=1)  # the only column that is not continuous
    model = HistGradientBoostingRegressor(max_iter=20).fit(X, y)
    peer = LimeTabularExplainer(X, mode="regression", random_state=0)
    for row in (0, 1):
        theirs = [peer.explain_instance(X[row], model.predict).local_exp[1] for _ in range(4)]
        mean = pd.DataFrame(map(dict, theirs)).mean().sort_index()
        ours = shandy.lime(model, X, row, neighborhood="quartile").weights.sort_index()
        assert ours @ mean / np.linalg.norm(ours) / np.linalg.norm(mean) > 0.99
        assert np.linalg.norm(ours) == pytest.approx(np.linalg.norm(mean), rel=0.1)


def test_quartile_bins_and_their_labels():
    X = pd.DataFrame({"x": np.arange(101), "top": np.where(np.arange(101) < 4, 2, 9)})
    model = Counting(lambda X: X.x + 100.0 * (X.top == 9))
    results = [shandy.lime(model, X, row, neighborhood="quartile") for row in (0, 50, 76)]
    assert [each.labels["x"] for each in results] == ["x ≤ 25", "25 < x ≤ 50", "x > 75"]
    assert results[1].label_prefixes["x"] == "25 < "
    assert results[2].weights["x"] == pytest.approx(88 - 37.5, rel=0.02)
    assert results[2].weights["top"] == pytest.approx(100, rel=0.05)
    assert set(pd.concat(model.batches).top) == {2, 9}


def test_a_level_that_the_table_lacks():
    X = table()
    row = X.iloc[[0]].assign(kind="new")
    model = lambda X: X.a + (X.kind == "new")  # noqa: E731
    assert shandy.lime(model, X, row).weights["kind"] == pytest.approx(1, abs=0.03)
    binned = shandy.lime(model, X, row, neighborhood="quartile")
    assert any("No sample has kind = new" in note for note in binned.notes)


@pytest.mark.parametrize(
    ("neighborhood", "n_rows"),
    [("permute", 2000), ("permute", 40_000), ("gaussian", 2000), ("quartile", 2000)],
)
def test_errors_match_the_variation_between_seeds(neighborhood, n_rows):
    X = table(n_rows).assign(kind=lambda X: X.kind.astype("category"))
    results = [
        shandy.lime(tangled, X, 1, neighborhood=neighborhood, random_state=seed)
        for seed in range(16)
    ]
    weights = pd.DataFrame([each.weights for each in results])
    variation = np.linalg.norm(weights.std())
    reported = np.mean([each.errors @ each.errors for each in results]) ** 0.5
    assert 1 / 1.5 < variation / reported < 1.5
    assert variation < 0.05 * np.linalg.norm(weights.mean())


def test_sampling_stops_at_the_first_steady_doubling():
    X = table()
    result = shandy.lime(tangled, X, 1, neighborhood="quartile")
    assert result.n_samples in (2048, 4096, 8192, 16384)
    for n_samples, is_steady in ((result.n_samples, True), (result.n_samples // 2, False)):
        flat = shandy.lime(
            tangled, X, 1, neighborhood="quartile", n_samples=n_samples, kernel_width=1e9
        )
        assert (np.linalg.norm(flat.errors) < 0.04 * np.linalg.norm(flat.weights)) == is_steady


@pytest.mark.parametrize("neighborhood", ["permute", "quartile", "gaussian"])
def test_a_narrow_miss_of_the_aim_is_no_warning_and_a_wide_one_is(neighborhood):
    X, kinds = table(), set()
    for n_samples in (32, 64, 128, 256, 512, 1024, 2048):
        result = shandy.lime(tangled, X, 1, neighborhood=neighborhood, n_samples=n_samples)
        share = np.linalg.norm(result.errors) / np.linalg.norm(result.weights)
        assert any("are rough" in note for note in result.notes) == (share > 0.1)
        kinds.add(np.digitize(share, [0.04, 0.1]))
    assert kinds >= {1, 2}


def test_view_settings_never_call_the_model_and_history_changes_nothing():
    X, model = table(), Counting(tangled)
    opened, first = TableModel.open(model, X, {"row": 1}, LimeParameters)
    run(compute_lime(opened, LimeParameters(row=1, n_samples=32_768)))
    n_calls = len(model.batches)
    views = {"kernel_width": 0.7, "n_features": 2, "surrogate": "tree", "view_features": ["a", "b"]}
    for name, value in views.items():
        run(compute_lime(opened, LimeParameters(row=1, **{name: value})))
    again = run(compute_lime(opened, first))
    assert len(model.batches) == n_calls
    pd.testing.assert_series_equal(
        again.weights, shandy.lime(tangled, X, 1, batch_size=300).weights
    )


def test_drafts_are_the_results_of_fewer_samples():
    X = table()
    opened, parameters = TableModel.open(tangled, X, {"n_samples": 3000}, LimeParameters)
    point = opened.data.train.points(np.array([9]))[0]
    drafts = [step.draft for step in compute_lime(opened, parameters, point) if step.draft]
    assert [draft().n_samples for draft in drafts] == [1024, 2048]
    expected = shandy.lime(tangled, X, 9, n_samples=1024).weights
    pd.testing.assert_series_equal(drafts[0]().weights, expected)


@pytest.mark.parametrize("neighborhood", NEIGHBORHOODS)
def test_column_order_units_labels_and_constants_change_nothing(neighborhood):
    X = table()
    other = X.assign(b=X.b * 1e-12, same=3, gap=np.nan).iloc[:, ::-1]
    other.index = [f"r{at % 9}" for at in range(len(X))]
    plain = shandy.lime(tangled, X, 4, neighborhood=neighborhood)
    result = shandy.lime(
        lambda X: tangled(X.assign(b=X.b * 1e12)), other, 4, neighborhood=neighborhood
    )
    np.testing.assert_allclose(result.weights[plain.weights.index], plain.weights, atol=1e-9)
    assert (result.weights[["same", "gap"]] == 0).all()
    assert result.labels["same"] == "same = 3 (constant)"
    assert result.labels["gap"] == "gap = missing (constant)"
    assert result.row_label == "r4"


def test_the_default_output_is_the_predicted_class():
    X, y = load_iris(return_X_y=True, as_frame=True)
    model = LogisticRegression(max_iter=500).fit(X, np.array(["s", "ve", "vi"])[y])
    result = shandy.lime(model, X, 120)
    assert result.output == "vi"
    assert result.prediction == pytest.approx(model.predict_proba(X)[120, 2])
    scores = shandy.lime(model, X, 120, output="s", response_method="decision_function")
    truth = model.coef_[0] * (X.iloc[120] - X.mean())
    np.testing.assert_allclose(scores.weights[truth.index], truth, atol=0.1)


def test_test_rows_are_explained_with_values_from_x():
    X, held_out = table(), table(5, seed=1).assign(b=500.0)
    result = shandy.lime(additive, X, 2, X_test=held_out, use_test=True)
    assert result.weights["b"] == pytest.approx(0.03 * (500 - X.b.mean()), rel=0.01)


@pytest.mark.parametrize("surrogate", ["lasso", "tree"])
@pytest.mark.parametrize("x1", [-0.3, 0.8])
def test_the_view_finds_the_boundary_of_a_forest(surrogate, x1):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 2)), columns=["x1", "x2"])
    forest = RandomForestClassifier(10, random_state=0).fit(X, X.x1 > 0)
    keywords = {"neighborhood": "gaussian", "surrogate": surrogate, "view_features": ("x1", "x2")}
    result = shandy.lime(forest, X, {"x1": x1, "x2": 0.2}, **keywords)
    view = result.view
    assert abs(result.weights["x2"]) < 0.05 * abs(result.weights["x1"])
    crossings = view.x.grid[(view.surface > view.level).argmax(axis=0)]
    np.testing.assert_allclose(crossings, 0, atol=0.13)
    shown = pd.DataFrame({"x1": view.x.samples, "x2": view.y.samples})
    np.testing.assert_allclose(view.predictions, forest.predict_proba(shown)[:, 1])


def test_tree_rules_are_in_the_columns_own_terms():
    X = table()
    row = X.iloc[[0]].assign(count=13, kind="y")
    model = lambda X: 1.0 * (X["count"] > 11) * (X.kind == "y")  # noqa: E731
    result = shandy.lime(model, X, row, neighborhood="uniform", surrogate="tree")
    assert {rule.text for rule in result.rules} == {"count > 11", "kind = y"}
    assert result.intercept + result.weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("neighborhood", NEIGHBORHOODS)
@pytest.mark.parametrize("surrogate", ["lasso", "tree"])
@pytest.mark.parametrize("values", [[1.0], [1.0, 1.0], [1.0, 4.0]])
def test_the_smallest_tables(neighborhood, surrogate, values):
    keywords = {"neighborhood": neighborhood, "surrogate": surrogate, "width_path": True}
    result = shandy.lime(lambda X: 2 * X[:, 0], np.array(values)[:, None], 0, **keywords)
    assert result.local_prediction == pytest.approx(2, abs=0.4)
    assert (result.weights[0] == 0) == (len(set(values)) == 1)
    assert np.isfinite(pickle.loads(pickle.dumps(result)).errors).all()


def test_two_thousand_columns():
    X = np.random.default_rng(0).normal(size=(300, 2000))
    X[0, [5, 900, 1999]] = 2
    result = shandy.lime(lambda X: 3 * X[:, 5] - 2 * X[:, 900] + X[:, 1999], X, 0, n_samples=2048)
    truth = np.array([3, -2, 1]) * (2 - X[:, [5, 900, 1999]].mean(axis=0))
    assert list(result.weights.index[:3]) == [5, 900, 1999]
    np.testing.assert_allclose(result.weights.iloc[:3], truth, atol=0.3)
    assert abs(result.others) < 1


def test_a_wide_sparse_table_takes_bounded_memory():
    rng = np.random.default_rng(0)
    cells = np.arange(20_000).repeat(5), rng.integers(8000, size=100_000)
    X = sparse.csr_matrix((np.ones(100_000), cells), shape=(20_000, 8000))
    slopes = np.zeros(8000)
    slopes[X[0].indices[:2]] = 5, -3
    tracemalloc.start()
    result = shandy.lime(lambda X: X @ slopes, X, 0, n_features=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(result.weights, [5, -3], rtol=0.05)
    assert peak < 300e6  # dense, it takes 1,280 MB


def test_the_stretches_of_the_sequence_fit_together():
    ends = [1024, 2048, 4096, 8192, 16_384, 32_768, 65_536, 98_304, 131_072]
    stretches = [uniforms(1, 2, slice(*each)) for each in zip([0, *ends], ends, strict=False)]
    first = np.concatenate(stretches)[::SCRAMBLES]
    assert len(np.unique((first[:, 1] * len(first)).astype(int))) == len(first)


@pytest.mark.parametrize("n_columns", [3, 300])
def test_each_scramble_is_stratified_in_every_column(n_columns):
    points = uniforms(7, n_columns, slice(1024, 2048))
    np.testing.assert_array_equal(points[64:128], uniforms(7, n_columns, slice(1088, 1152)))
    for scramble in range(SCRAMBLES):
        own = points[scramble::SCRAMBLES]
        strata = np.sort((own * len(own)).astype(int), axis=0)
        assert (strata == np.arange(len(own))[:, None]).all()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"row": 2000}, "out of range"),
        ({"neighborhood": "gauss"}, "did you mean 'gaussian'"),
        ({"keep_probability": 1}, "keep_probability must be from"),
        ({"n_samples": 10**8}, "n_samples must be from"),
        ({"view_features": "a"}, "two different names"),
        ({"view_features": ("a", "cont")}, "did you mean 'count'"),
    ],
)
def test_refusals_come_before_any_prediction(keywords, message):
    model = Counting(additive)
    with pytest.raises(ValueError, match=message):
        shandy.lime(model, table(), **keywords)
    assert not model.batches


def test_a_design_past_the_memory_limit_is_refused():
    with pytest.raises(ValueError, match="set n_samples to at most 134,217"):
        shandy.lime(lambda X: X[:, 0], np.eye(2, 2000) + np.arange(2)[:, None] * 2, n_samples=10**6)
