"""Run as a script: asks past each limit under a cap on memory, and prints every refusal."""

import itertools
import json
import resource

import numpy as np

import shandy

MEMORY = 3 * 2**30
LONG = np.random.default_rng(0).normal(size=(100_000, 2))
WIDE = np.random.default_rng(0).normal(size=(20, 2000))


def model(batch):
    assert len(batch) <= 32, "work began before the refusal"
    return batch[:, 0]


REQUESTS = {
    "grid_size": lambda: shandy.ice(model, LONG, 0, grid_size=10_001),
    "grid": lambda: shandy.ice(model, LONG, 0, grid=range(10**10)),
    "endless grid": lambda: shandy.ice(model, LONG, 0, grid=itertools.count()),
    "sample_size": lambda: shandy.ice(model, LONG, 0, sample_size=10**7 + 1),
    "curves": lambda: shandy.ice(model, LONG, 0, sample_size=None, grid_size=10_000),
    "surface": lambda: shandy.ice(model, LONG, (0, 1), grid=(range(10_000), range(10_000))),
    "bins": lambda: shandy.ale(model, LONG, 0, bins=1001),
    "edges": lambda: shandy.ale(model, LONG, 0, grid=range(1002)),
    "n_rows": lambda: shandy.interactions(model, LONG, 0, n_rows=2001),
    "n_samples": lambda: shandy.lime(model, LONG, n_samples=2**20 + 1),
    "wide samples": lambda: shandy.lime(model, WIDE, n_samples=2**20),
    "tree_depth": lambda: shandy.lime(model, LONG, tree_depth=13),
    "weights": lambda: shandy.lime_all(model, WIDE, np.zeros(100_000, dtype=int)),
    "rows": lambda: shandy.lime_all(model, LONG, range(10**10)),
    "max_changes": lambda: shandy.flip(model, LONG, 0, max_changes=4),
}

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    refusals = {}
    for name, request in REQUESTS.items():
        try:
            request()
        except shandy.ShandyError as error:
            refusals[name] = f"{type(error).__name__}: {error}"
    print(json.dumps(refusals))
