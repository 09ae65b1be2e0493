"""Large tables, growth with the size of the job, and the cost of starting."""

import os
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor

import shandy
from benchmarks.timing import duration, warm_best

MEGABYTE = 2**20


def _fitted(n_rows, n_columns=20):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((n_columns, n_rows)).T).add_prefix("x")
    X["x1"] = pd.Categorical.from_codes(rng.integers(8, size=n_rows), list("abcdefgh"))
    some = X.head(5000)
    y = np.sin(6 * some["x0"]) * some["x2"] + some["x1"].cat.codes / 4 + some["x3"]
    return HistGradientBoostingRegressor(random_state=0).fit(some, y), X


def _measure(job):
    """The job's time, and the most memory that its arrays add."""
    seconds = warm_best(job)[0]
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / MEGABYTE


def _one_of_each(model, X):
    return shandy.ice(model, X, "x0"), shandy.ale(model, X, "x0"), shandy.lime(model, X, 0)


def large(only):
    model, X = _fitted(3_000_000)
    for name, asked in {"trees": model, "batches": lambda batch: model.predict(batch)}.items():
        if only in name:
            seconds, megabytes = _measure(partial(_one_of_each, asked, X))
            yield {
                "3,000,000 rows by 20 columns": f"ICE, ALE and LIME by {name}",
                "Time": duration(seconds),
                "Added memory": f"{megabytes:.0f} MB",
            }


def growth(only):
    usual = _fitted(100_000)
    jobs = {
        "Table rows, 100,000 (ICE, ALE and LIME)": lambda k: partial(
            _one_of_each, *_fitted(100_000 * k)
        ),
        "Columns, 20 (`ale_all`)": lambda k: partial(shandy.ale_all, *_fitted(5000, 20 * k)),
        "Columns, 20 (LIME at 4,096 samples)": lambda k: partial(
            shandy.lime, *_fitted(5000, 20 * k), n_samples=4096
        ),
        "ICE grid, 100": lambda k: partial(shandy.ice, *usual, "x0", grid_size=100 * k),
        "ICE rows, 2,000": lambda k: partial(shandy.ice, *usual, "x0", sample_size=2000 * k),
        "ALE rows, 10,000": lambda k: partial(shandy.ale, *usual, "x0", sample_size=10_000 * k),
        "LIME samples, 4,096": lambda k: partial(shandy.lime, *usual, n_samples=4096 * k),
    }
    for name, make in jobs.items():
        if only.lower() in name.lower():
            (time, memory), (more_time, more_memory) = _measure(make(1)), _measure(make(10))
            yield {
                "Ten times the": name,
                "Time": f"{duration(time)} to {duration(more_time)}",
                "Grows": f"{more_time / time:.1f}x",
                "Memory": f"{memory:.0f} to {more_memory:.0f} MB",
                "Grows too": f"{more_memory / memory:.1f}x",
            }


_TREES = """
import shandy, sklearn.tree
X = numpy.random.default_rng(0).random((200, 3))
model = sklearn.tree.DecisionTreeRegressor().fit(X, X[:, 0])
"""


def _in_new_process(before, timed, **environment):
    script = (
        f"import numpy, pandas, time\n{before}\nstarted = time.perf_counter()\n{timed}\n"
        "print(time.perf_counter() - started)"
    )
    command = [sys.executable, "-c", script]
    return float(subprocess.check_output(command, env=os.environ | environment))


def start(only):
    with tempfile.TemporaryDirectory() as folder:
        fresh = partial(_in_new_process, NUMBA_CACHE_DIR=folder)
        ice, ale = "shandy.ice(model, X, 0)", "shandy.ale_all(model, X)"
        jobs = {
            "`import shandy`, after NumPy and pandas": lambda: min(
                fresh("", "import shandy") for _ in range(3)
            ),
            "The first ICE of trees ever, which compiles": partial(fresh, _TREES, ice),
            "The first `ale_all` after that, which compiles": partial(fresh, _TREES + ice, ale),
            "The first ICE of trees in any later process": partial(fresh, _TREES, ice),
        }
        for name, job in jobs.items():
            if only.lower() in name.lower():
                yield {"In a new process": name, "Time": duration(job())}
