"""Weak segments beside two searches, and permutation importance beside scikit-learn."""

from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from sklearn.inspection import permutation_importance

import shandy
from benchmarks.cases import OTHERS, TREES, cases, tables
from benchmarks.timing import best, duration, ratio, warm_best

KINDS = [*TREES, *OTHERS]
SHUFFLED_ROWS = 5000


def segments(only):
    """A planted segment of 1.5% of the rows, on three features, with triple the error.

    sliceline runs out of memory on the full table. pysubgroup pins NumPy 1 but runs on 2, so it
    is measured only where it was installed by hand, with --no-deps.
    """
    runs = [("sliceline", _sliceline, 4, 5000, 8)]
    if find_spec("pysubgroup"):
        runs += [("pysubgroup", _pysubgroup, n_bins, 20_000, 20) for n_bins in (4, 10)]
    for name, search, n_bins, n_rows, n_columns in runs:
        if only.lower() not in name:
            continue
        rng = np.random.default_rng(0)
        X = pd.DataFrame(rng.uniform(size=(n_rows, n_columns))).add_prefix("x")
        is_planted = (X["x1"] > 0.75) & (X["x2"] < 0.25) & (X["x3"] > 0.75)
        errors = rng.normal(size=n_rows) * np.where(is_planted, 3, 1)
        seconds, ours = warm_best(partial(_shandy, X, errors))
        peer, theirs = best(partial(search, X, errors**2, n_bins))
        yield {
            "Peer": f"{name}, {n_bins} bins",
            "Table": f"{n_rows:,} by {n_columns}",
            "Peer's time": duration(peer),
            "shandy": duration(seconds),
            **ratio(peer, seconds, 5),
            "Peer's match": _match(theirs, is_planted),
            "shandy's match": _match(ours, is_planted),
        }


def _shandy(X, errors):
    result = shandy.weak_segments(lambda X: X["x0"], X, X["x0"] + errors)
    return X.index.isin(result.segments[0].rows)


def _sliceline(X, losses, n_bins):
    from sliceline.slicefinder import Slicefinder

    binned = X.apply(pd.qcut, q=n_bins, labels=False)
    finder = Slicefinder(alpha=0.95, k=5, max_l=3, min_sup=len(X) // 200, verbose=False)
    return finder.fit(binned, losses).transform(binned)[:, 0] > 0


def _pysubgroup(X, losses, n_bins):
    import pysubgroup as ps

    table, selectors = X.assign(loss=losses), ps.create_selectors(X, nbins=n_bins)
    goal = (ps.NumericTarget("loss"), selectors, ps.StandardQFNumeric(0.5))
    task = ps.SubgroupDiscoveryTask(table, *goal, result_set_size=5, depth=3)
    return ps.BeamSearch().execute(task).results[0][1].covers(table)


def _match(is_found, is_planted):
    return f"{(is_found & is_planted).sum() / (is_found | is_planted).sum():.0%}"


def permutation(only):
    """Each at its defaults. The scatter is that of the importances over seeds, ours over theirs."""
    for case in cases(KINDS, only):
        if case.table not in list(tables())[:2]:
            continue
        X, y = case.X.head(SHUFFLED_ROWS), tables()[case.table][1].head(SHUFFLED_ROWS)
        scoring = "neg_log_loss" if y.dtype == bool else "neg_mean_squared_error"
        if y.dtype == bool and not hasattr(case.model, "predict_proba"):
            scoring = "accuracy"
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
