"""A torch module on a table, passed as it is and in a hand-written function. It needs torch."""

from functools import partial
from importlib.util import find_spec

import numpy as np

import shandy
from benchmarks.timing import duration, warm_best


def torch_module(only):
    if not find_spec("torch"):
        return
    import torch

    X = np.random.default_rng(0).normal(size=(2000, 20))
    module = torch.nn.Sequential(torch.nn.Linear(20, 64), torch.nn.ReLU(), torch.nn.Linear(64, 1))

    @torch.no_grad()
    def by_hand(batch):
        return module(torch.as_tensor(batch, dtype=torch.float32)).numpy()

    for method in (shandy.lime, shandy.ice, shandy.ale):
        if only in method.__name__:
            yield {
                "2,000 × 20": f"`{method.__name__}`",
                "The module": duration(warm_best(partial(method, module, X, 0))[0]),
                "In a function": duration(warm_best(partial(method, by_hand, X, 0))[0]),
            }
