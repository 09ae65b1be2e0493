"""The batched path: right answers from few, bounded batches of distinct rows."""

import os
import threading
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest

import shandy
from shandy.core.errors import ModelError
from shandy.core.steps import run
from shandy.models.changes import Change
from shandy.models.execution import batching, repeats, sweeps
from tests.models.paths import ask, random_changes

_rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "small": _rng.integers(0, 4, 200),
        "word": _rng.choice(["a", "bb", "ccc"], 200),
        "gappy": _rng.choice([0.5, 1.5, np.nan], 200),
    }
)
ROWS = np.arange(200)


def formula(batch):
    return batch["small"] ** 2 * batch["word"].str.len() + batch["gappy"].fillna(-7)


def recorded():
    """The question, and the batches that reach the model after it has been probed."""
    batches = []
    asked = ask(lambda batch: batches.append(batch.copy()) or formula(batch), X)
    batches.clear()
    return asked, batches


@pytest.mark.parametrize("batch_size", [None, 7])
@pytest.mark.parametrize("is_wide", [False, True])
def test_sweeps_equal_row_by_row_predictions(monkeypatch, batch_size, is_wide):
    if is_wide:
        monkeypatch.setattr(repeats, "COMPARED_FEATURES", 0)
        monkeypatch.setattr(sweeps, "MERGED_CELLS", 100)
    asked, rows = ask(formula, X, batch_size=batch_size), ROWS[::20]
    changes = random_changes(asked.table, rows)
    for change, answer in zip(changes, run(asked.sweep(changes, 0)), strict=True):
        for setting in range(change.size):
            points = np.array(asked.table.points(rows))
            points[:, change.features] = change.settings[:, setting]
            np.testing.assert_array_equal(answer[:, setting], formula(asked.table.batch(points)))


def test_changes_share_one_batch_in_which_no_row_repeats():
    asked, batches = recorded()
    run(asked.sweep(random_changes(asked.table, ROWS), 0))
    (batch,) = batches
    assert not batch.duplicated().any()


def test_rows_that_differ_only_in_the_swept_feature_are_predicted_once():
    asked, batches = recorded()
    run(asked.sweep([Change(ROWS, (0,), np.array([[[0.0], [3.0], [0.0]]]))], 0))
    assert sum(map(len, batches)) == 2 * len(X[["word", "gappy"]].drop_duplicates())


def test_a_thousand_classes_stay_within_the_memory_bound():
    table, slopes = _rng.random((1000, 2)), np.arange(1000.0)
    tracemalloc.start()
    result = shandy.ice(lambda batch: batch[:, :1] * slopes, table, 0, output=3, grid_size=50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(result.average, 3 * result.grid)
    assert peak < 150 * 2**20  # all the answers would take 400 MB


@pytest.fixture
def eager_workers(monkeypatch):
    monkeypatch.setattr(batching, "WORKER_START_SECONDS", 0)
    monkeypatch.setattr(batching, "SHIPPING_SECONDS", 0)


def witness():
    """A model that answers with a row's sum, and with who worked it out on which copy of itself."""

    class Witness:
        def __init__(self):
            self.copy = 0

        def __reduce__(self):
            return type(self), (), {"copy": None}

        def __call__(self, batch):
            assert type(batch) is np.ndarray
            self.copy = self.copy or int.from_bytes(os.urandom(4))
            sums = batch.sum(axis=1)
            batch[:] = 0
            return np.column_stack([sums, 0 * sums + os.getpid(), 0 * sums + self.copy])

    return Witness()


def assert_shared_among_workers(n_jobs):
    table = _rng.random((4000, 3))
    asked = ask(witness(), table, n_jobs=n_jobs)
    sums, processes, copies = run(asked.predict_rows(np.arange(4000))).T
    np.testing.assert_array_equal(sums, table.sum(axis=1))
    assert set(processes) - {os.getpid()}
    assert len(set(copies)) == len(set(processes))


def test_workers_share_the_batches_and_unpack_the_model_once(eager_workers):
    assert_shared_among_workers(2)


def test_a_fast_model_starts_no_workers():
    asked = ask(witness(), _rng.random((500, 3)), n_jobs=2)
    assert set(run(asked.predict_rows(np.arange(500)))[:, 1]) == {os.getpid()}


def test_a_fault_in_a_worker_names_its_input(eager_workers):
    table = np.arange(4000.0)[:, None]
    asked = ask(lambda batch: np.where(batch == 3001, np.nan, batch), table, n_jobs=2)
    with pytest.raises(ModelError, match=r"NaN for .*3,?001"):
        run(asked.predict_rows(np.arange(4000)))


def test_a_model_that_cannot_be_sent_stays_here(eager_workers):
    lock, table = threading.Lock(), _rng.random((900, 1))
    asked = ask(lambda batch: batch + lock.locked(), table, n_jobs=2)
    with pytest.warns(UserWarning, match="cannot be sent"):
        np.testing.assert_array_equal(run(asked.predict_rows(np.arange(900))), table)


def test_a_dask_cluster_gives_equal_results(eager_workers):
    from distributed import Client, LocalCluster

    table = _rng.random((300, 3))

    def model(batch):
        return batch[:, 0] * batch[:, 1] + batch[:, 2]

    def explain(**keywords):
        effects = shandy.ale_all(model, table, **keywords)
        weights = shandy.lime_all(model, table, range(6), **keywords).weights
        return np.concatenate([*(each.values for each in effects.values()), weights.stack()])

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        assert_shared_among_workers(None)
        on_cluster = explain(n_jobs=-1)
    np.testing.assert_allclose(on_cluster, explain(), rtol=1e-12)
