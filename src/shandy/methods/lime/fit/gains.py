"""Shapley values and their errors, from the gains along sampled paths."""

import numpy as np

from shandy.core.arrays import Floats, Ints

CONTROLLED_PAIRS = 64
"""Fewer are too few to fit the control variates."""
BINS = 8
RIDGE = 0.01
"""Stops a control that hardly varies in the sample from being carried far beyond it."""
FAR = 3
"""Standard deviations from the background's mean output."""


def order_lenders(answers: Floats, seed: int, most_far: int) -> tuple[Ints, int]:
    """The background rows in turn, and how many of them lead because their outputs lie far out.

    A few such rows can decide a weight, and a random sample that missed them would look steady.
    """
    distances = np.abs(answers - answers.mean())
    n_far = min(most_far, int((distances > FAR * answers.std()).sum()))
    far = np.argsort(-distances, kind="stable")[:n_far]
    shuffled = np.random.default_rng(seed).permutation(len(answers))
    return np.append(far, shuffled[~np.isin(shuffled, far)]), n_far


def mean_gains(
    gains: Floats, totals: Floats, columns: Floats, answers: Floats, n_far: int
) -> tuple[Floats, Floats]:
    """Weights that add up to ``totals``, and their standard errors: each rows by bars.

    ``gains`` is rows by pairs of paths by bars. ``columns`` (by bar) and ``answers`` are the
    background's values and outputs, in the order of `order_lenders`, which the pairs follow.
    """
    n_rows, n_pairs, n_bars = gains.shape
    n_passes, weights = n_pairs // len(answers), gains.mean(axis=1)
    # How far each pair pulls each weight: the squares add up to the weight's variance.
    if n_passes > 1:  # every background row counts alike, so only the orders were sampled
        by_pass = gains.reshape(n_rows, n_passes, -1, n_bars)
        spread = (by_pass - by_pass.mean(axis=1, keepdims=True)).reshape(gains.shape)
        pulls = spread / n_pairs * np.sqrt(n_passes / (n_passes - 1))
    else:  # each far row stands for itself, and the other pairs for all the other rows
        far, rest = np.split(gains, [n_far], axis=1)
        count, share = n_pairs - n_far, 1 - n_far / len(answers)
        if n_pairs >= CONTROLLED_PAIRS:
            means, pulls = _controlled(rest, _controls(columns[n_far:], answers[n_far:])[:, :count])
        else:
            means = rest.mean(axis=1)
            pulls = (rest - means[:, None]) / np.sqrt(count * (count - 1))
        weights = share * means + far.sum(axis=1) / len(answers)
        far_pulls = (far - far.sum(axis=1, keepdims=True) / max(1, n_far)) / len(answers)
        pulls = np.concatenate([far_pulls, share * pulls], axis=1)
    # What is missing from the total goes to the least certain weights.
    doubts = (pulls**2).sum(axis=1) + (1e-12 * weights) ** 2
    doubts[~doubts.any(axis=1)] = 1
    shares, missing = doubts / doubts.sum(axis=1, keepdims=True), totals - weights.sum(axis=1)
    together = pulls.sum(axis=2, keepdims=True)
    variances = ((pulls - together * shares[:, None]) ** 2).sum(axis=1)
    # A shortfall beyond three standard errors means that the samples missed a background row
    # that matters, so it is added to the errors.
    unmet = np.maximum(missing**2 - 9 * (together**2).sum(axis=(1, 2)), 0)
    return weights + shares * missing[:, None], np.sqrt(variances + shares * unmet[:, None])


def _controls(columns: Floats, answers: Floats) -> Floats:
    """Bars by background rows by numbers that foretell a gain, each with a mean of 0.

    They are the bar's value and its bin in that row, and the row's output.
    """
    ranks = np.array([np.searchsorted(np.sort(column), column) for column in columns.T])
    is_in = (ranks * BINS // len(answers))[..., None] == np.arange(BINS)
    values = np.where(np.isfinite(columns), columns, 0).T
    controls = np.dstack([is_in, values, np.broadcast_to(answers, values.shape)])
    controls -= controls[:, :1]  # so that a constant becomes exactly 0
    controls -= controls.mean(axis=1, keepdims=True)
    deviations = controls.std(axis=1, keepdims=True)
    return np.asarray(controls / np.where(deviations > 0, deviations, 1))


def _controlled(gains: Floats, controls: Floats) -> tuple[Floats, Floats]:
    """Regress each bar's gains on its controls: the intercept is their mean over the background."""
    terms = np.dstack([np.ones(controls.shape[:2]), controls])
    across = terms.swapaxes(1, 2)
    ridge = np.diag([0] + [RIDGE] * controls.shape[2])
    solver = np.linalg.solve(across @ terms + ridge, across)
    by_bar = np.ascontiguousarray(gains.T)
    coefficients = solver @ by_bar
    leverages = np.einsum("bpt,btp->bp", terms, solver)
    pulls = (by_bar - terms @ coefficients) * (solver[:, 0] / (1 - leverages))[..., None]
    return coefficients[:, 0].T, pulls.T
