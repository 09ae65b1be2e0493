"""The surrogate fit on plain designs, against scikit-learn, statsmodels and closed forms."""

import itertools
import pickle

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LinearRegression, lars_path_gram

from shandy.methods.lime.fit.design import Design, Label, Samples
from shandy.methods.lime.fit.lasso import lasso
from shandy.methods.lime.fit.surrogate import Surrogate
from shandy.methods.lime.parameters import SurrogateParameters
from shandy.methods.lime.results import LimeResult


def masks(n, p, seed=0):
    return np.random.default_rng(seed).random((n, p)) < 0.75


def design_of(matrix, **more):
    n, p = matrix.shape
    return Design(
        matrix=matrix,
        own=np.ones(p),
        squared_distances=(~matrix).sum(axis=1).astype(float),
        blocks=np.arange(n) % 8,
        default_width=0.75 * p**0.5,
        **more,
    )


def explain(design, outputs, prediction=0.0, **keywords):
    samples = Samples(
        design=design,
        outputs=outputs,
        prediction=prediction,
        names=range(len(design.own)),
        label=lambda at: Label(f"x{at}", " = 1"),
    )
    surrogate = Surrogate(samples, SurrogateParameters(**keywords))
    return surrogate.result(LimeResult, output=0, output_title="Prediction")


def noisy(matrix, seed=1):
    rng = np.random.default_rng(seed)
    return matrix @ rng.normal(size=matrix.shape[1]) + rng.normal(size=len(matrix))


def test_all_features_equal_weighted_least_squares_with_clustered_errors():
    import statsmodels.api as sm

    design = design_of(masks(800, 6))
    outputs = noisy(design.matrix)
    weights = np.exp(-design.squared_distances / (2 * 1.3**2))
    peer = sm.WLS(outputs, sm.add_constant(design.matrix.astype(float)), weights).fit(
        cov_type="cluster", cov_kwds={"groups": design.blocks}
    )
    result = explain(design, outputs, kernel_width=1.3)
    np.testing.assert_allclose(result.weights.sort_index(), peer.params[1:], rtol=1e-8)
    np.testing.assert_allclose(result.errors.sort_index(), peer.bse[1:], rtol=0.01)
    np.testing.assert_allclose(result.half_widths / result.errors, 2.3646, rtol=1e-4)
    assert (result.intercept, result.r2) == pytest.approx((peer.params[0], peer.rsquared))
    assert result.effective_samples == pytest.approx(weights.sum() ** 2 / (weights**2).sum())


@pytest.mark.parametrize("penalty", [0.02, 0.3, 0.9, 1.0])
def test_a_penalty_equals_scikit_learn(penalty):
    design = design_of(masks(500, 9))
    outputs, weights = noisy(design.matrix), design.weights(2.0)
    centred = design.matrix - weights @ design.matrix
    deviations = np.sqrt(weights @ centred**2)
    top = np.abs((weights * outputs) @ centred / deviations).max()
    peer = Lasso(alpha=penalty * top, tol=1e-13).fit(centred / deviations, outputs, weights)
    result = explain(design, outputs, kernel_width=2.0, penalty=penalty)
    np.testing.assert_allclose(result.weights.sort_index(), peer.coef_ / deviations, atol=1e-8)


def test_the_path_follows_scikit_learn_where_columns_leave_it():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 40, 8)) @ rng.normal(size=(60, 8, 8))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    gram, covariances = X.transpose(0, 2, 1) @ X, np.einsum("rnp,n->rp", X, rng.normal(size=40))
    ours = lasso(gram, covariances, most=9, penalty=0.01).coefficients
    n_drops = 0
    for G, b, found in zip(gram, covariances, ours, strict=True):
        low = 0.01 * np.abs(b).max()
        path = lars_path_gram(b, G, n_samples=1, method="lasso", alpha_min=low)[2]
        n_drops += ((path[:, :-1] != 0) & (path[:, 1:] == 0)).any()
        np.testing.assert_allclose(found, path[:, -1], atol=1e-6)
    assert n_drops > 5


def test_features_left_out_share_one_bar():
    design = design_of(masks(4000, 30))
    truth = np.r_[5, -4, 3, np.full(27, 0.2)]
    result = explain(design, 7 + design.matrix @ truth, n_features=3)
    np.testing.assert_allclose(result.weights, truth[:3], rtol=1e-8)
    assert (result.others, result.n_others, result.intercept) == pytest.approx((5.4, 27, 7))
    assert result.local_prediction == pytest.approx(7 + truth.sum())


@pytest.mark.parametrize("n_features", [5, None])
def test_more_features_than_samples(n_features):
    design = design_of(masks(600, 5000))
    truth = np.zeros(5000)
    truth[[4000, 7, 123]] = 3, -2, 1
    result = explain(design, design.matrix @ truth, truth.sum(), n_features=n_features)
    assert result.weights.iloc[:3].to_dict() == pytest.approx({4000: 3, 7: -2, 123: 1})
    assert len(result.weights) == (n_features or 5000)
    assert result.is_unclear.iloc[3:].all()
    assert result.others == pytest.approx(0, abs=1e-6)


def test_many_small_features_of_a_wide_design_add_up():
    design = design_of(masks(2000, 1000))
    truth = np.r_[5, np.full(999, 0.01)]
    result = explain(design, design.matrix @ truth, truth.sum(), n_features=1)
    assert (result.weights[0], result.others) == pytest.approx((5, 9.99), rel=0.02)
    assert result.intercept == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("keywords", [{}, {"penalty": 0.1}, {"surrogate": "tree"}])
@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_weights_follow_the_scale_of_the_output(scale, offset, keywords):
    design = design_of(masks(500, 14))
    outputs = noisy(design.matrix)
    plain = explain(design, outputs, **keywords)
    scaled = explain(design, outputs * scale + offset, **keywords)
    assert list(scaled.weights.index) == list(plain.weights.index)
    np.testing.assert_allclose(scaled.weights / scale, plain.weights, atol=1e-6)
    np.testing.assert_allclose(scaled.errors / scale, plain.errors, atol=1e-6)


def test_duplicate_and_constant_columns():
    matrix = masks(400, 4)
    matrix[:, 1], matrix[:, 2] = matrix[:, 0], True
    result = explain(design_of(matrix), 2.0 * matrix[:, 0] + 0.5 * matrix[:, 3])
    np.testing.assert_allclose(result.weights.sort_index(), [1, 1, 0, 0.5], atol=1e-4)
    assert result.weights[2] == 0
    assert list(result.is_constant[result.is_constant].index) == [2]


@pytest.mark.parametrize("keywords", [{"n_features": 2}, {"penalty": 0.1}, {"surrogate": "tree"}])
def test_a_constant_output(keywords):
    result = explain(design_of(masks(100, 4)), np.full(100, 0.3), 0.3, **keywords)
    assert (result.weights == 0).all()
    assert result.local_prediction == 0.3
    assert "same for every sample" in result.notes[0]


@pytest.mark.parametrize("width", [0.1, 0.04])
def test_a_narrow_kernel_gives_the_effects_of_single_changes(width):
    matrix = masks(400, 4)
    result = explain(design_of(matrix), matrix.all(axis=1) + 1.0 * matrix[:, 0], kernel_width=width)
    np.testing.assert_allclose(result.weights.sort_index(), [2, 1, 1, 1], rtol=1e-6)


def test_a_collapsed_sample_and_a_poor_fit_are_said():
    design = design_of(masks(400, 40))
    collapsed = explain(design, noisy(design.matrix), kernel_width=1e-9)
    assert np.isfinite(collapsed.to_frame()[["weight", "error"]]).all(axis=None)
    assert "Raise kernel_width" in collapsed.notes[-1]
    assert collapsed.is_unclear.all()
    assert "fits poorly" in explain(design, np.random.default_rng(5).normal(size=400)).notes[0]


def test_an_enumeration_with_base_weights_has_no_error():
    matrix = np.array(list(itertools.product([False, True], repeat=3)))
    base, outputs = 3.0 ** matrix.sum(axis=1), matrix.all(axis=1) * 1.0
    design = design_of(matrix, base_weights=base, share_drawn=1)
    result = explain(design, outputs, kernel_width=1e9)
    peer = LinearRegression().fit(matrix, outputs, base)
    np.testing.assert_allclose(result.weights.sort_index(), peer.coef_)
    assert (result.errors == 0).all()


def test_the_tree_gives_the_rules_on_the_path():
    matrix = masks(4000, 5)
    result = explain(design_of(matrix), 1.0 * (matrix[:, 1] & matrix[:, 3]), surrogate="tree")
    assert {rule.text for rule in result.rules} == {"x1 = 1", "x3 = 1"}
    assert result.rules[-1].mean == pytest.approx(1) == result.local_prediction
    weights = design_of(matrix).weights(result.kernel_width)
    assert result.rules[-1].share == pytest.approx(weights @ (matrix[:, 1] & matrix[:, 3]))
    assert result.intercept == pytest.approx(result.rules[-1].share)


def test_the_width_path_equals_refits():
    design = design_of(masks(600, 5))
    outputs = noisy(design.matrix) ** 2
    result = pickle.loads(pickle.dumps(explain(design, outputs, width_path=True)))
    np.testing.assert_allclose(result.width_path.loc[result.kernel_width], result.weights)
    for width, weights in result.width_path.iloc[::5].iterrows():
        refit = explain(design, outputs, kernel_width=width).weights
        np.testing.assert_allclose(weights, refit[weights.index])
    assert "x0 = 1" in repr(result)
