"""Weak segments beside sliceline, and permutation importance beside scikit-learn."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.inspection import permutation_importance

import shandy
from benchmarks.cases import OTHERS, TREES, cases, tables
from benchmarks.timing import best, duration, ratio, warm_best

N_ROWS, N_COLUMNS = 20_000, 20
KINDS = [*TREES, *OTHERS]
SHUFFLED_ROWS = 5000


def segments(only):
    """A planted segment of 1.5% of the rows, on three features, with triple the error."""
    from sliceline.slicefinder import Slicefinder

    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(size=(N_ROWS, N_COLUMNS))).add_prefix("x")
    is_planted = (X["x1"] > 0.75) & (X["x2"] < 0.25) & (X["x3"] > 0.75)
    errors = rng.normal(size=N_ROWS) * np.where(is_planted, 3, 1)

    def ours():
        return shandy.weak_segments(lambda X: X["x0"], X, X["x0"] + errors).segments[0].rows

    def theirs(n_bins):
        binned = X.apply(pd.qcut, q=n_bins, labels=False)
        finder = Slicefinder(alpha=0.95, k=5, max_l=3, min_sup=100, verbose=False)
        return np.flatnonzero(finder.fit(binned, errors**2).transform(binned)[:, 0])

    def match(rows):
        planted = np.flatnonzero(is_planted)
        return f"{len(np.intersect1d(rows, planted)) / len(np.union1d(rows, planted)):.0%}"

    seconds, rows = warm_best(ours)
    for n_bins in (4, 10):
        if only.lower() in (name := f"sliceline, {n_bins} bins"):
            peer, peer_rows = best(partial(theirs, n_bins))
            yield {
                "Peer": name,
                "Peer's time": duration(peer),
                "shandy": duration(seconds),
                **ratio(peer, seconds, 5),
                "Peer's match": match(peer_rows),
                "shandy's match": match(rows),
            }


def permutation(only):
    """Each at its defaults. The scatter is that of the importances over seeds, ours over theirs."""
    for case in cases(KINDS, only):
        if case.table not in list(tables())[:2]:
            continue
        X, y = case.X.head(SHUFFLED_ROWS), tables()[case.table][1].head(SHUFFLED_ROWS)
        scoring = "neg_log_loss" if y.dtype == bool else "neg_mean_squared_error"
        ours = partial(shandy.permutation_importance, case.model, X, y)
        theirs = partial(permutation_importance, case.model, X, y, scoring=scoring, random_state=0)
        (peer, found), seconds = best(theirs), warm_best(ours)[0]
        scatter = pd.DataFrame([ours(random_state=seed).importance for seed in range(5)]).var()
        peer_scatter = found.importances.var(axis=1, ddof=1) / found.importances.shape[1]
        yield {
            **case.names,
            "scikit-learn": duration(peer),
            "shandy": duration(seconds),
            **ratio(peer, seconds, 5 if case.kind in TREES else 1.5),
            "Scatter": f"{np.sqrt(scatter.sum() / peer_scatter.sum()):.2f}",
        }
