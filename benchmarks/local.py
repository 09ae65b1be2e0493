"""LIME beside the lime package, both at their defaults."""

import itertools
from functools import partial

import numpy as np
from lime.lime_tabular import LimeTabularExplainer

import shandy
from benchmarks.cases import cases
from benchmarks.timing import best, duration, model_share, ratio, warm_best

KINDS = ["HistGradientBoosting", "XGBoost", "random forest", "neural net"]
ROWS = range(1, 4)
FIRST_SAMPLES = 1024
"""A widget shows its first bars after this many."""
STEADY_SAMPLES = 4096


def _peer(case):
    """A function from a row's position to the lime package's weights, by column."""
    matrix = case.X.to_numpy()
    explainer = LimeTabularExplainer(matrix, mode="regression", random_state=0)

    def explain(row, **keywords):
        found = explainer.explain_instance(matrix[row], case.predict, **keywords)
        return dict(found.as_map()[1])

    return explain


def _next_row_seconds(case, **keywords):
    """The best time for rows that a widget has not seen, and the most samples that one took."""
    widget = shandy.LimeExplainer(case.model, case.X, **keywords)
    rows, counts = itertools.count(1), []

    def step():
        for _ in ROWS:
            widget.row = next(rows)
            counts.append(widget.result.n_samples)

    seconds = best(step)[0] / len(ROWS)
    widget.close()
    return seconds, int(np.median(counts))


def next_row(only):
    for case in cases(KINDS, only):
        peer = best(partial(_peer(case), 1))[0]
        final, n_samples = _next_row_seconds(case)
        first = _next_row_seconds(case, n_samples=FIRST_SAMPLES)[0]
        job = partial(shandy.lime, X=case.X, row=1)
        yield {
            **case.names,
            "Samples": f"{n_samples:,}",
            "First bars": duration(first),
            "Final bars": duration(final),
            "`shandy.lime`": duration(best(partial(job, case.model))[0]),
            "lime": duration(peer),
            **ratio(peer, final if n_samples <= STEADY_SAMPLES else first, 3),
            "In the model": model_share(job, case.predict) if case.kind == "neural net" else "",
        }


def many_rows(only):
    for case in cases(KINDS, only):
        explain, width = _peer(case), case.X.shape[1]
        peer = best(partial(explain, 1))[0]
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
