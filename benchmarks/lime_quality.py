"""Default LIME against the lime package's defaults, on real tables.

Run from the project's root: python -m benchmarks.lime_quality
"""

import warnings

import numpy as np
import pandas as pd
from lime.lime_tabular import LimeTabularExplainer
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import shandy
from tests import datasets

N_ROWS = 20
N_SEEDS = 10
N_SETS = 30
N_REDRAWS = 2000


def tables():
    """Name, X, y and whether y holds classes."""
    if datasets.SHARED.exists():
        yield "bike", *datasets.bike(), False
        yield "adult", *datasets.adult(), True
    X, y = datasets.penguins()
    X = X.assign(species=y).dropna()
    yield "penguins", X.drop(columns="body_mass_g"), X.body_mass_g, False
    yield "diabetes", *load_diabetes(return_X_y=True, as_frame=True), False
    yield "breast cancer", *load_breast_cancer(return_X_y=True, as_frame=True), True


def as_numbers(X):
    """The lime package needs an array, with levels as codes, and the places of those columns."""
    words = X.columns.difference(X.select_dtypes("number").columns)
    codes = {name: pd.factorize(X[name], use_na_sentinel=False)[0] for name in words}
    return X.assign(**codes).to_numpy(float), sorted(map(X.columns.get_loc, words))


def fit(X, y, is_classes, levels):
    if is_classes:
        model = HistGradientBoostingClassifier(categorical_features=levels or None, random_state=0)
        model.fit(X, y)
        return model, lambda batch: model.predict_proba(batch)[:, 1]
    model = HistGradientBoostingRegressor(categorical_features=levels or None, random_state=0)
    return model.fit(X, y), model.predict


def explain_by_peer(peer, predict, X, row):
    """Its prediction for the row, and what it says that redrawing each feature takes away."""
    explanation = peer.explain_instance(X[row], predict)
    weights = pd.Series(dict(explanation.local_exp[1])).reindex(range(X.shape[1]), fill_value=0)
    bins = peer.discretizer.discretize(X)
    # A redrawn value can land in the row's bin again.
    return explanation.local_pred[0], weights.to_numpy() * (bins != bins[row]).mean(axis=0)


def redraw_errors(predict, X, row, size, effects, rng):
    """For each set of claimed effects, its errors on random sets of ``size`` features."""
    errors = []
    for _ in range(N_SETS):
        chosen = rng.choice(X.shape[1], size, replace=False)
        batch = np.tile(X[row], (N_REDRAWS + 1, 1))
        batch[1:, chosen] = X[rng.integers(len(X), size=(N_REDRAWS, size)), chosen]
        outputs = predict(batch)
        errors.append([each[chosen].sum() - (outputs[0] - outputs[1:].mean()) for each in effects])
    return np.abs(errors).mean(axis=0)


def between_seeds(model, X, row, levels):
    """The weights' variation as a share of their length, and as a multiple of the errors."""
    results = [
        shandy.lime(model, X, row, n_features=None, categorical_features=levels, random_state=seed)
        for seed in range(N_SEEDS)
    ]
    weights = pd.DataFrame([each.weights for each in results])
    variation = np.linalg.norm(weights.std())
    reported = np.mean([each.errors @ each.errors for each in results]) ** 0.5
    # Exact weights have neither variation nor errors.
    return variation / np.linalg.norm(weights.mean()), variation / reported if reported else np.nan


def measure(frame, y, is_classes):
    X, levels = as_numbers(frame)
    model, predict = fit(X, y, is_classes, levels)
    peer = LimeTabularExplainer(X, "regression", categorical_features=levels, random_state=0)
    rng = np.random.default_rng(0)
    gaps, one, three, seeds, sizes = [], [], [], [], []
    for row in rng.choice(len(X), N_ROWS, replace=False):
        ours = shandy.lime(model, X, row, categorical_features=levels)
        local, effects = explain_by_peer(peer, predict, X, row)
        both = ours.weights.reindex(range(X.shape[1]), fill_value=0).to_numpy(), effects
        gaps.append(np.abs(np.array([ours.local_prediction, local]) - ours.prediction))
        one.append(redraw_errors(predict, X, row, 1, both, rng))
        three.append(redraw_errors(predict, X, row, 3, both, rng))
        seeds.append(between_seeds(model, X, row, levels))
        sizes.append(ours.n_samples)
    gap, one, three = (np.mean(each, axis=0) / predict(X).std() for each in (gaps, one, three))
    variation, calibration = np.transpose(seeds)
    return {
        "gap, shandy (sd)": f"{gap[0]:.3f}",
        "gap, lime (sd)": f"{gap[1]:.3f}",
        "gap smaller by": f"{gap[1] / gap[0]:.1f}x",
        "redraw 1: error smaller by": f"{one[1] / one[0]:.1f}x",
        "redraw 3: error smaller by": f"{three[1] / three[0]:.1f}x",
        "variation, mean": f"{variation.mean():.1%}",
        "variation, worst row": f"{variation.max():.1%}",
        "variation / errors": f"{calibration.min():.2f} to {calibration.max():.2f}",
        "samples, median": f"{np.median(sizes):,.0f}",
    }


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="lime")
    print(pd.DataFrame({name: measure(*table) for name, *table in tables()}).to_string())
