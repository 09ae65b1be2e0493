"""Ask one model the same questions by its trees and by batches."""

import numpy as np

from shandy.core.steps import run
from shandy.models.changes import Change
from shandy.models.execution.predictor import Batch
from shandy.models.execution.sweeps import sweep_in_batches
from shandy.models.parameters import TableParameters
from shandy.models.table_model import TableModel
from shandy.models.trees.path import TreePath

EVERY = slice(None)


def ask(model, X, **keywords):
    opened, _ = TableModel.open(model, X, keywords, TableParameters)
    assert opened.outputs  # so that the probe is behind it
    return opened


def random_changes(table, rows, seed=0):
    """A grid and per-row settings for every feature, and both kinds for a pair."""
    rng = np.random.default_rng(seed)
    points = table.points(np.arange(table.n_rows))

    def change(features, n_rows, size):
        draws = [rng.choice(points[:, at], (n_rows, size)) for at in features]
        return Change(rows, features, np.stack(draws, axis=-1))

    singles = [(at,) for at in range(points.shape[1])]
    pairs = [(0, len(singles) - 1)] if len(singles) > 1 else []
    return [
        *(change(features, 1, 9) for features in singles + pairs),
        *(change(features, len(rows), int(rng.integers(1, 4))) for features in singles + pairs),
    ]


def assert_paths_agree(model, X, tolerance=1e-10, seed=0, **keywords):
    """Fails too if the trees decline to answer."""
    asked = ask(model, X, **keywords)
    runner, table = asked._runner, asked.table
    rows = table.sample(60, seed)
    changes = random_changes(table, rows, seed)
    points = np.random.default_rng(seed).permuted(table.points(rows), axis=0)

    def build(places):
        return Batch(table.batch(points[places]), len(points[places]), str)

    path = TreePath(runner, table)
    walked = [
        *run(path.sweep(changes, EVERY)),
        run(path.predict(len(points), points.__getitem__, build, EVERY, check_once=False)),
    ]
    batched = [
        *run(sweep_in_batches(runner, table, "train", changes, EVERY)),
        run(runner.run(len(points), build, 8)),
    ]
    for ours, theirs in zip(walked, batched, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * np.abs(batched[0]).max())
