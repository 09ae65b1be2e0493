"""lime_all equals lime row by row, however it is run."""

import os
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression

import shandy
from shandy.methods.lime import NeighborhoodParameters, compute_lime_all
from shandy.methods.lime.fit.patterns import weighted_products
from shandy.models.table_model import TableModel
from tests.datasets import penguins


def penguin_model(X):
    body = X.body_mass_g.fillna(0) / 1000
    return body * (X.sex == "male") + X.bill_length_mm.fillna(40) / 5 + (X.island == "Dream")


def assert_equal_to_lime(model, X, rows, **keywords):
    result = shandy.lime_all(model, X, rows, **keywords)
    for at, row in enumerate(rows):
        single = shandy.lime(model, X, row, **keywords)
        expected = single.weights.reindex(result.weights.columns, fill_value=0)
        np.testing.assert_allclose(result.weights.iloc[at], expected, rtol=1e-7, atol=1e-9)
        assert result.outputs.iloc[at] == single.output
        assert result.intercepts.iloc[at] == pytest.approx(single.intercept, abs=1e-8)
        assert result.others.iloc[at] == pytest.approx(single.others, abs=1e-8)
    return result


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"neighborhood": "gaussian", "n_features": 3},
        {"neighborhood": "nearest"},
        {"neighborhood": "quartile"},
        {"neighborhood": "quartile", "n_features": 3, "n_samples": 1500},
        {"neighborhood": "quartile", "penalty": 0.2, "n_features": 2, "kernel_width": 0.5},
        {"neighborhood": "quartile", "kernel_width": 0.2, "n_samples": 1024},
        {"neighborhood": "quartile", "surrogate": "tree", "n_samples": 1024},
    ],
    ids=str,
)
def test_rows_equal_lime(keywords):
    X = penguins()[0].assign(same=1)
    assert_equal_to_lime(penguin_model, X, [300, 3, 0, 170, 3], **keywords)


def test_each_row_explains_its_predicted_class():
    X, y = load_wine(return_X_y=True)
    X /= X.std(axis=0)
    model = LogisticRegression(max_iter=1000).fit(X, y)
    result = assert_equal_to_lime(model, X, range(0, 178, 25), neighborhood="quartile")
    assert (result.output, result.output_title) == (None, "Probability of the predicted class")


def test_quartile_predicts_once_for_a_table_with_ids():
    X, sizes = penguins()[0], []
    X = X.assign(tag=[f"p{at}" for at in range(len(X))]).set_axis(X.index[::-1])

    def model(batch):
        sizes.append(len(batch))
        return penguin_model(batch)

    keywords = {"neighborhood": "quartile", "n_samples": 2048}
    result = shandy.lime_all(model, X, **keywords)
    assert sum(sizes) < 2100
    assert result.weights.index.equals(X.index)
    single = shandy.lime(model, X, 333, **keywords).weights
    np.testing.assert_allclose(result.weights.iloc[333][single.index], single, atol=1e-9)


def test_importance_and_the_pick():
    X = pd.DataFrame({"a": np.repeat([-1.0, 0, 2], [30, 20, 10]), "b": np.arange(60.0)})
    result = pickle.loads(pickle.dumps(shandy.lime_all(lambda X: X.a, X)))
    expected = {"a": (X.a - X.a.mean()).abs().mean(), "b": 0}
    assert result.importance.to_dict() == pytest.approx(expected, abs=0.02)
    picks = result.pick(3)
    assert dict(zip(X.a[picks.index], picks * 60, strict=True)) == {-1: 30, 0: 20, 2: 10}
    assert result.to_frame().shape == (120, 3)
    assert "60 rows" in repr(result)


class Traveller:
    """Leaves a line in a file each time it is unpacked."""

    def __init__(self, log):
        self.log = log

    def __setstate__(self, state):
        self.__dict__.update(state)
        with self.log.open("a") as file:
            print(os.getpid(), file=file)

    def __call__(self, X):
        return X[:, 0] * X[:, 1]


def test_workers_get_the_model_once_and_agree(tmp_path):
    X, model = np.random.default_rng(0).normal(size=(24, 3)), Traveller(tmp_path / "log")
    spread = shandy.lime_all(model, X, n_jobs=2)
    pd.testing.assert_frame_equal(spread.weights, shandy.lime_all(model, X).weights)
    workers = model.log.read_text().split()
    assert len(workers) == len(set(workers) - {str(os.getpid())}) > 0


def test_a_dask_cluster_agrees():
    from distributed import Client

    X = np.random.default_rng(0).normal(size=(24, 3))
    model = lambda X: X[:, 0] * X[:, 1]  # noqa: E731
    cluster = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1"}
    with Client(dashboard_address=None, **cluster), joblib.parallel_config(backend="dask"):
        spread = shandy.lime_all(model, X, n_jobs=-1)
    pd.testing.assert_frame_equal(spread.weights, shandy.lime_all(model, X).weights)


@pytest.mark.parametrize(("rows", "message"), [([], "from 1 to"), ([9], "out of range")])
def test_bad_rows_are_refused(rows, message):
    with pytest.raises(ValueError, match=message):
        shandy.lime_all(lambda X: X[:, 0], np.eye(3), rows)


@pytest.mark.parametrize("n_columns", [1, 6, 7, 20])
def test_products_from_patterns_are_the_plain_products(n_columns):
    rng = np.random.default_rng(0)
    columns, (outputs, weights) = rng.random((n_columns, 500)) < 0.3, rng.random((2, 500))
    columns[-1] = n_columns > 6
    terms = np.vstack([columns, np.ones(500), outputs])
    found = weighted_products(columns, outputs, weights)
    np.testing.assert_allclose(found, terms * weights @ terms[:-1].T, rtol=1e-12)


def test_rows_with_rare_values_or_a_new_value_equal_lime():
    X = np.random.default_rng(0).normal(size=(5000, 4))
    X[:, 2], X[:, 3] = np.arange(5000) < 10, 1
    test = np.array([[3, 0, 0, 1], [-3, 1, 0, 1], [1, 1, 0, 2], [0, 1, 1, 1]] * 10, dtype=float)

    def model(X):
        return X[:, 1] * X[:, 3] + 500 * X[:, 2] * (X[:, 0] > 2.9)

    assert_equal_to_lime(model, X, range(40), X_test=test, use_test=True)


def test_a_block_of_rows_shares_its_calls_and_comes_as_a_draft():
    X, calls = np.random.default_rng(0).normal(size=(512, 4)), []
    opened = TableModel.open(
        lambda X: calls.append(1) or X.sum(axis=1), X, {}, NeighborhoodParameters
    )
    drafts = [each.draft() for each in compute_lime_all(*opened) if each.draft]
    assert len(calls) < 100
    assert [len(each.rows) for each in drafts] == list(range(32, 512, 32))
    final = shandy.lime_all(lambda X: X.sum(axis=1), X)
    pd.testing.assert_frame_equal(drafts[2].weights, final.weights[:96])


def test_reasons_are_the_largest_weights_with_the_rows_values():
    X = pd.DataFrame(
        {"a": [0, 2, 4], "b": [9.0, 0, 0], "c": ["u", "v", None], "d": [1, 2, 3], "e": [3, 4, 5]},
        index=["p", "q", "q"],
    )
    result = shandy.lime_all(
        lambda X: X.a + X.b + 1.5 * (X.c == "v") + X.d / 10,
        X,
        neighborhood="shapley",
        feature_groups={"de": ["d", "e"]},
    )
    pd.testing.assert_frame_equal(result.values, X)
    reasons = result.reasons(2)
    assert reasons.index.tolist() == ["p", "p", "q", "q", "q", "q"]
    assert reasons["rank"].tolist() == [1, 2] * 3
    assert reasons.feature.tolist() == ["b", "a", "b", "c", "b", "a"]
    assert reasons.value.tolist() == [9, 0, 0, "v", 0, 4]
    np.testing.assert_allclose(reasons.weight, [6, -2, -3, 1, -3, 2])
    raising = result.reasons(9, "for")
    assert raising.value.tolist() == [9, "v", 4, (3, 5)]
    assert set(result.reasons(9, "against").direction) == {"against"}
