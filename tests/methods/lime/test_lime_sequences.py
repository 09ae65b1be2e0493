"""LIME's windows, its weights by step, and padding."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shandy

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 6, 2))
SLOPES = RNG.normal(size=(6, 2))
NAMES = {"feature_names": ["temp", "wind"]}
TERMS = (X[0] - X.mean(axis=0)) * SLOPES
LENGTHS = RNG.integers(2, 7, size=60)


def linear(batch):
    return (batch * SLOPES).sum(axis=(1, 2))


def padded(value, *, at_start=False):
    rows = np.where((np.arange(6) < LENGTHS[:, None])[..., None], X, value)
    return rows[:, ::-1] if at_start else rows


@pytest.mark.parametrize("neighborhood", ["permute", "shapley"])
def test_the_heat_map_has_every_step_however_few_bars_are_shown(neighborhood):
    asked = []

    def model(batch):
        asked.append(len(batch))
        return linear(batch)

    result = shandy.lime(model, X, n_features=2, neighborhood=neighborhood, **NAMES)
    assert_allclose(result.sequence.weights, TERMS.T, atol=0.03)
    assert_allclose(result.sequence.values, X[0].T)
    for variable, step in result.weights.index:
        assert result.sequence.weights.loc[variable, step] == result.weights[variable, int(step)]
    cost = sum(asked)
    shandy.lime(model, X, n_features=None, neighborhood=neighborhood)
    assert sum(asked) == 2 * cost


@pytest.mark.parametrize(
    ("keywords", "wanted"),
    [
        ({"window": "all"}, {"temp": TERMS[:, 0].sum(), "wind": TERMS[:, 1].sum()}),
        (
            {"window": 5, "fixed_features": "wind"},
            {("temp", 0): TERMS[0, 0], ("temp", range(1, 6)): TERMS[1:, 0].sum()},
        ),
        (
            {"window": 3, "feature_groups": {"air": ["temp", "wind"]}},
            {("air", range(3)): TERMS[:3].sum(), ("air", range(3, 6)): TERMS[3:].sum()},
        ),
    ],
)
def test_a_window_weighs_what_its_steps_add(keywords, wanted):
    keywords = {**keywords, **NAMES, "neighborhood": "shapley"}
    weights = shandy.lime(linear, X, **keywords).weights
    assert weights[weights != 0].to_dict() == pytest.approx(wanted)
    every = shandy.lime_all(linear, X, [0], **keywords).weights.iloc[0]
    assert every.to_dict() == pytest.approx(weights.to_dict())


@pytest.mark.parametrize("neighborhood", ["permute", "gaussian", "quartile", "shapley"])
def test_a_window_comes_from_one_real_sequence(neighborhood):
    real = {row.tobytes() for row in X[:, 3:, 1]}

    def model(batch):
        assert {row.tobytes() for row in batch[:, 3:, 1]} <= real
        return linear(batch)

    result = shandy.lime(model, X, window=3, neighborhood=neighborhood, **NAMES)
    assert "wind[3–5]" in result.label_names.tolist()


def test_long_sequences_start_in_windows():
    long = np.random.default_rng(1).normal(size=(40, 200, 3))
    result = shandy.lime(lambda batch: 2 * batch[:, -1, 0], long)
    assert (result.sequence.window, result.weights.index[0]) == (10, (0, range(190, 200)))
    assert result.weights.iloc[0] == pytest.approx(
        2 * (long[0, -1, 0] - long[:, -1, 0].mean()), rel=0.1
    )


@pytest.mark.parametrize("neighborhood", ["permute", "shapley"])
@pytest.mark.parametrize(("value", "at_start"), [(0, False), (np.nan, True), (-99, False)])
def test_samples_are_padded_like_the_row(value, at_start, neighborhood):
    rows, row = padded(value, at_start=at_start), int(np.argmax(LENGTHS == 4))
    batches = []

    def model(batch):
        is_blank = np.isnan(batch) | (batch == value)
        batches.append(is_blank)
        return np.where(is_blank, 0, batch).sum(axis=(1, 2))

    result = shandy.lime(model, rows, row, neighborhood=neighborhood, n_features=None)
    own = np.isnan(rows[row]) | (rows[row] == value)
    assert all((each == own).all() for each in batches[2:])  # the first two are probes
    assert (result.sequence.weights.isna().to_numpy() == own.T).all()
    assert (result.weights == 0).sum() == 4
    every = shandy.lime_all(model, rows, [0, row], neighborhood=neighborhood, n_features=None)
    assert every.weights.iloc[1].to_dict() == pytest.approx(result.weights.to_dict())


def test_zeros_that_are_values_are_not_padding():
    sparse, totals = X * (X > 0.5), np.cumsum(X > 0.8, axis=1).astype(float)
    for rows, keywords in [(sparse, {}), (totals, {}), (padded(0), {"padding": None})]:
        for row in range(3):
            assert (
                shandy.lime(linear, rows, row, **keywords).sequence.weights.notna().all(axis=None)
            )


def test_outputs_at_each_step_are_named():
    def forecast(batch):
        return batch[:, -3:] * [1, 10]

    result = shandy.lime(forecast, X, output=("gust", -1), output_names=["heat", "gust"], **NAMES)
    assert (result.output, result.output_title) == (("gust", 2), "Predicted gust at step 2")
    assert (result.weights.index[0], result.prediction) == (("wind", 5), 10 * X[0, 5, 1])
    assert shandy.lime(forecast, X, output=(1, 0)).output_title == "Predicted output 1 at step 0"
    with pytest.raises(shandy.ShandyError, match="2 outputs at each of 3 steps"):
        shandy.lime(forecast, X, output_names=list("abc"))


@pytest.mark.parametrize("shape", [(300, 48, 8), (100, 168, 12)])
def test_windows_of_a_linear_model_are_right_from_the_first_samples(shape):
    windows = np.random.default_rng(1).normal(size=shape)

    def model(batch):
        return 2 * batch[:, -1, 0] + batch[:, -12:, 1].mean(axis=1)

    result = shandy.lime(model, windows, 0, window=12, n_features=None)
    moves = windows[0] - windows.mean(axis=0)
    expected = np.zeros(shape[:0:-1])
    expected[0, -12:], expected[1, -12:] = 2 * moves[-1, 0], moves[-12:, 1].mean()
    assert result.n_samples == 1024
    np.testing.assert_allclose(result.sequence.weights, expected, atol=1e-3)
