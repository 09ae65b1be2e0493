"""The control variate of "permute": steadier weights, with the same limit."""

from itertools import product

import numpy as np
import pytest
from scipy.special import expit

import shandy


def two_classes(score):
    return lambda X: np.column_stack([expit(-score(X)), expit(score(X))])


def limit(model, X, row, keep):
    """Each feature's mean output kept less redrawn, over every sample that there can be."""
    choices = np.array(list(product(range(len(X) + 1), repeat=X.shape[1])))
    is_kept = choices == len(X)
    outputs = model(np.take_along_axis(np.vstack([X, X[row]]), choices, axis=0))[:, 1]
    chances = np.where(is_kept, keep, (1 - keep) / len(X)).prod(axis=1)
    return np.array(
        [
            np.average(outputs[kept], weights=chances[kept])
            - np.average(outputs[~kept], weights=chances[~kept])
            for kept in is_kept.T
        ]
    )


@pytest.mark.parametrize("width", [0.7, 3])
@pytest.mark.parametrize("interaction", [0, 1])
def test_weights_have_the_enumerated_limit_and_true_errors(width, interaction):
    X = np.random.default_rng(0).normal(size=(7, 5))
    model = two_classes(lambda X: X @ [2, -1, 1, 0.5, 3] + interaction * X[:, 0] * X[:, 1])
    truth = limit(model, X, 0, 0.75 / (0.75 + 0.25 * np.exp(-0.5 / width**2)))
    results = [
        shandy.lime(model, X, kernel_width=width, n_samples=1024, random_state=seed)
        for seed in range(30)
    ]
    misses = np.array([each.weights.sort_index() - truth for each in results])
    assert 0.6 < np.linalg.norm(misses) / np.linalg.norm([each.errors for each in results]) < 1.5
    assert np.linalg.norm(misses.mean(axis=0)) < 0.015 * np.linalg.norm(truth)


def test_thirty_features_of_a_classifier_are_steady_early():
    X = np.random.default_rng(0).normal(size=(500, 30))
    model = two_classes(lambda X: X.sum(axis=1) / 2)
    assert max(shandy.lime(model, X, row).n_samples for row in range(5)) <= 2048


def test_an_additive_model_is_steady_at_once():
    X = np.random.default_rng(0).normal(size=(500, 12))
    result = shandy.lime(lambda X: X.sum(axis=1), X, n_features=None)
    assert result.n_samples == 1024
    np.testing.assert_allclose(result.weights.sort_index(), X[0] - X.mean(axis=0), atol=0.03)
