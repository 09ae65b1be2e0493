"""The control variate makes weights steadier and leaves what they estimate alone."""

import itertools

import numpy as np
from numpy.testing import assert_allclose
from scipy.special import expit

import shandy

WORDS = [f"w{at}" for at in range(14)]
SLOPES = np.random.default_rng(0).normal(size=14) * 1.5


def score(texts):
    return np.array([[word in text.split() for word in WORDS] for text in texts]) @ SLOPES - 1


def explain(model, **keywords):
    return shandy.lime_text(model, " ".join(WORDS), n_features=None, **keywords)


def test_a_squashed_score_needs_under_half_the_samples_of_coin_flips():
    masks = np.array(list(itertools.product([0, 1], repeat=14)))
    roots = np.exp(-((1 - np.sqrt(masks.mean(axis=1))) ** 2) / (4 * 0.25**2))[:, None]
    system = np.column_stack([masks, np.ones(len(masks)), expit(masks @ SLOPES - 1)]) * roots

    def least_squares(rows):
        return np.linalg.lstsq(system[rows, :-1], system[rows, -1], rcond=None)[0][:-1]

    exact, rng = least_squares(slice(None)), np.random.default_rng(0)
    flips = [least_squares(rng.integers(len(masks), size=512)) for _ in range(8)]
    ours = [
        explain(lambda t: expit(score(t)), n_samples=256, random_state=seed) for seed in range(8)
    ]
    miss = np.sqrt(np.mean([(each.all_weights - exact) ** 2 for each in ours]))
    assert miss < 0.6 * np.sqrt(np.mean((np.array(flips) - exact) ** 2))
    assert 1 < np.sqrt(np.mean([each.errors**2 for each in ours])) / miss < 3
    assert ours[0].r2 < 0.9


def test_a_linear_model_is_still_recovered_exactly():
    result = explain(lambda texts: 0.5 + score(texts) / 50, n_samples=256)
    assert_allclose(result.all_weights, SLOPES / 50, atol=1e-9)
    assert_allclose(result.local_prediction, result.prediction)
