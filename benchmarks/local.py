"""LIME beside the lime package, shap and woodelf: whole calls, finished answers, both warm."""

import itertools
from functools import partial

import numpy as np
import shap
from lime.lime_tabular import LimeTabularExplainer
from woodelf import WoodelfExplainer

import shandy
from benchmarks.cases import TREES, cases
from benchmarks.timing import best, duration, model_share, ratio, warm_best

BOOSTED = ["HistGradientBoosting", "LightGBM", "XGBoost"]
KINDS = ["HistGradientBoosting", "XGBoost", "random forest", "neural net"]
NEXT_ROWS = 20
LARGE_TABLE = 10_000
"""The goals for all rows are set for tables of at least this many."""
SLOW_ROWS = 1000
"""Of a slow job on a large table, only this many rows are timed."""


def _lime_peer(case):
    """A function from a row's position to the lime package's weights, by column."""
    matrix = case.X.to_numpy()
    explainer = LimeTabularExplainer(matrix, mode="regression", random_state=0)

    def explain(row, **keywords):
        found = explainer.explain_instance(matrix[row], case.predict, **keywords)
        return dict(found.as_map()[1])

    return explain


def next_row(only):
    """The mean over rows that the widget has not seen, since some need many more samples."""
    for case in cases(KINDS, only):
        peer = warm_best(partial(_lime_peer(case), 1))[0]
        widget = shandy.LimeExplainer(case.model, case.X)
        rows, counts = itertools.count(1), []

        def step(widget=widget, rows=rows, counts=counts):
            for widget.row in itertools.islice(rows, NEXT_ROWS):
                counts.append(widget.result.n_samples)

        ours = warm_best(step)[0] / NEXT_ROWS
        widget.close()
        job = partial(shandy.lime, X=case.X, row=1)
        yield {
            **case.names,
            "Samples": f"{np.mean(counts):,.0f}" if any(counts) else "exact",
            "Final bars": duration(ours),
            "`shandy.lime`": duration(warm_best(partial(job, case.model))[0]),
            "lime": duration(peer),
            **ratio(peer, ours, 10 if case.kind in TREES else 2),
            "In the model": "" if case.kind in TREES else model_share(job, case.predict),
        }


def quartile_rows(only):
    for case in cases(KINDS, only):
        explain, width = _lime_peer(case), case.X.shape[1]
        peer = warm_best(partial(explain, 1))[0]
        rows = np.arange(min(len(case.X), 2000))
        job = partial(shandy.lime_all, case.model, case.X, neighborhood="quartile")
        ours = warm_best(partial(job, rows))[0] / len(rows)
        weights = job([1], n_features=None).weights[case.X.columns].to_numpy()[0]
        by_column = explain(1, num_features=width)
        theirs = np.array([by_column[column] for column in range(width)])
        yield {
            **case.names,
            "shandy, per row": duration(ours),
            "lime, per row": duration(peer),
            **ratio(peer, ours, 50),
            "Cosine": f"{weights @ theirs / np.linalg.norm(weights) / np.linalg.norm(theirs):.2f}",
        }


def _per_row(job, n_rows):
    """Seconds a row, and the answer. ``job`` takes a count of rows; a few warm it up."""
    job(min(n_rows, 8))
    seconds, answer = best(partial(job, n_rows))
    return seconds / n_rows, answer


def _margin(case):
    """The scale on which the peers explain a boosted classifier."""
    return {"response_method": "decision_function"} if hasattr(case.model, "classes_") else {}


def _ours(case, **keywords):
    return lambda count: shandy.lime_all(case.model, case.X, np.arange(count), **keywords)


def _shap(case, n_rows, background=None, **keywords):
    """shap's cost is the same for each row, so few are timed, and its setting up is left out."""
    masker = background is not None and shap.maskers.Independent(background, len(background))
    explainer = shap.TreeExplainer(case.model, masker or None, **keywords)
    return _per_row(
        lambda count: explainer.shap_values(case.X[:count], check_additivity=False), n_rows
    )


def _woodelf(case, background=None):
    def explain(count):
        return WoodelfExplainer(case.model, background).shap_values(case.X[:count], verbose=False)

    return _per_row(explain, len(case.X))[0]


def _large_cases(kinds, only):
    return (case for case in cases(kinds, only) if len(case.X) >= LARGE_TABLE)


def _line(case, ours, name, peer, goal):
    times = {"shandy, per row": duration(ours), "Peer": name, "Peer, per row": duration(peer)}
    return {**case.names, **times, **ratio(peer, ours, goal)}


def all_rows(only):
    for case in _large_cases(TREES, only):
        if case.kind in BOOSTED:
            ours = _per_row(_ours(case, **_margin(case)), len(case.X))[0]
            yield _line(case, ours, "shap", _shap(case, SLOW_ROWS)[0], 30)
            yield _line(case, ours, "woodelf", _woodelf(case), 3)
        else:
            yield _line(case, _per_row(_ours(case), SLOW_ROWS)[0], "shap", _shap(case, 8)[0], 30)


def shapley(only):
    for case in _large_cases(BOOSTED, only):
        job = _ours(case, neighborhood="shapley", n_features=None, **_margin(case))
        ours, result = _per_row(job, len(case.X))
        background = case.X.iloc[result.background]
        by_shap, values = _shap(case, 16, background)
        peer, name = min((by_shap, "shap"), (_woodelf(case, background), "woodelf"))
        miss = (
            np.abs(result.weights.to_numpy()[: len(values)] - values).max() / np.abs(values).max()
        )
        yield _line(case, ours, name, peer, 2) | {"Largest difference from shap": f"{miss:.0e}"}


def probability(only):
    """shap gets its default background of 100 rows. Noise is the spread between two seeds."""
    for case in _large_cases(BOOSTED, only):
        if not hasattr(case.model, "predict_proba"):
            continue
        ours, result = _per_row(_ours(case, n_features=None), SLOW_ROWS)
        other = _ours(case, n_features=None, random_state=1)(SLOW_ROWS).weights
        shares = ((result.weights - other) ** 2).sum(axis=1) / 2 / (other**2).sum(axis=1)
        background = case.X.sample(100, random_state=0)
        peer = _shap(case, 200, background, model_output="probability")[0]
        yield _line(case, ours, "shap", peer, 2) | {"Noise": f"{shares.mean() ** 0.5:.1%}"}
