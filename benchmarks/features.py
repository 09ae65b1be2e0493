"""The times of everything that has no peer."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import shandy
from benchmarks.cases import case, tables
from benchmarks.timing import best, duration, warm_best

KINDS = ["HistGradientBoosting", "random forest", "neural net"]


def _open(model, X):
    shandy.Explorer(model, X).close()


def _export(model, X):
    explorer = shandy.Explorer(model, X)
    with tempfile.TemporaryDirectory() as folder:
        explorer.to_html(Path(folder) / "page.html")
    explorer.close()


def features(only):
    table = next(iter(tables()))
    X, feature = case(table, KINDS[0]).X, tables()[table][2]
    pair = (feature, X.columns[3])
    target = float(np.quantile(tables()[table][1].astype(float), 0.8))
    jobs = {
        "ICE of the most important feature": shandy.ice,
        "ICE with split": partial(shandy.ice, feature=pair[1], split=True),
        "2-D partial dependence": partial(shandy.ice, feature=pair),
        "Interaction partners": partial(shandy.interactions, feature=pair[1]),
        "ALE of one feature": partial(shandy.ale, feature=feature),
        "2-D ALE": partial(shandy.ale, feature=pair),
        "Flip search": partial(shandy.flip, row=0, target=target),
        "`lime_all`, 20 rows": partial(shandy.lime_all, rows=range(20)),
        "ICE and its Altair chart": lambda *both: shandy.ice(*both, feature).to_altair().to_dict(),
        "Opening an Explorer": _open,
        "The same, and `to_html`": _export,
    }
    for name, job in jobs.items():
        if only.lower() in name.lower():
            times = (warm_best(partial(job, case(table, kind).model, X))[0] for kind in KINDS)
            yield {f"Job, on {table}": name, **dict(zip(KINDS, map(duration, times), strict=True))}


def _slow(batch):
    """A model that keeps one core busy for 20 microseconds a row."""
    until = time.process_time() + 2e-5 * len(batch)
    while time.process_time() < until:
        pass
    return batch.sum(axis=1)


def workers(only):
    X = np.random.default_rng(0).normal(size=(5000, 10))
    jobs = {
        "`ale_all`, slow model": partial(shandy.ale_all, _slow, X),
        "`lime_all` of 60 rows, slow model": partial(shandy.lime_all, _slow, X, range(60)),
        "`ale_all`, fast model": partial(shandy.ale_all, partial(np.sum, axis=1), X),
    }
    for name, job in jobs.items():
        if only.lower() in name.lower():
            one, two = best(job)[0], warm_best(partial(job, n_jobs=2))[0]
            yield {"Job": name, "One process": duration(one), "`n_jobs=2`": duration(two)}
