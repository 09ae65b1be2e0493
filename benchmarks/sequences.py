"""LIME on sequences beside the lime package's RecurrentTabularExplainer, on one small RNN."""

from functools import partial

import numpy as np
from lime.lime_tabular import RecurrentTabularExplainer

import shandy
from benchmarks.timing import best, duration, model_share, ratio, warm_best

SHAPES = [(300, 12, 3), (2000, 48, 8), (300, 500, 20)]
HIDDEN = 16
LONG_STEPS = 100
"""From here lime takes so long that it runs once, and needs no warming up."""


def _network(n_variables):
    rng = np.random.default_rng(0)
    inward = rng.normal(size=(n_variables, HIDDEN)) / n_variables**0.5
    onward, outward = rng.normal(size=(HIDDEN, HIDDEN)) / 6, rng.normal(size=HIDDEN)

    def predict(batch):
        state = np.zeros((len(batch), HIDDEN))
        for step in range(batch.shape[1]):
            state = np.tanh(0.3 * batch[:, step] @ inward + state @ onward)
        return state @ outward

    return predict


def _by_lime(predict, X):
    names = [str(at) for at in range(X.shape[2])]
    explainer = RecurrentTabularExplainer(X, "regression", feature_names=names, random_state=0)
    return explainer.explain_instance(X[1], predict)


def sequences(only):
    """Whole calls with each library's defaults, from the array to one row's weights."""
    for shape in SHAPES:
        if only not in (name := " × ".join(f"{size:,}" for size in shape)):
            continue
        X = np.random.default_rng(1).normal(size=shape).astype("float32")
        predict, job = _network(shape[2]), partial(shandy.lime, X=X, row=1)
        ours, result = warm_best(partial(job, predict))
        peer = (warm_best if shape[1] < LONG_STEPS else best)(partial(_by_lime, predict, X))[0]
        yield {
            "Rows × steps × variables": name,
            "Steps a bar": result.sequence.window,
            "Samples": f"{result.n_samples:,}",
            "`shandy.lime`": duration(ours),
            "lime": duration(peer),
            **ratio(peer, ours, 2),
            "In the model": model_share(job, predict),
        }
