"""Real tables and the models fitted to them. Bike and adult need ../shared/data."""

from dataclasses import dataclass
from functools import cache, cached_property

import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR
from xgboost import XGBClassifier, XGBRegressor

from tests import datasets

MOST_ROWS = 20_000
"""ALE's default sample, so that shandy and its peers use the same rows."""
SVM_ROWS = 100

# A regressor, a classifier and their keywords; otherwise each library's defaults.
TREES = {
    "HistGradientBoosting": (
        ensemble.HistGradientBoostingRegressor,
        ensemble.HistGradientBoostingClassifier,
        {"random_state": 0},
    ),
    "LightGBM": (LGBMRegressor, LGBMClassifier, {"verbose": -1}),
    "XGBoost": (XGBRegressor, XGBClassifier, {}),
    "random forest": (
        ensemble.RandomForestRegressor,
        ensemble.RandomForestClassifier,
        {"random_state": 0, "n_jobs": -1},
    ),
}
OTHERS = {
    "neural net": (MLPRegressor, MLPClassifier, {"max_iter": 10, "random_state": 0}),
    "SVM": (SVR, SVC, {}),
    "linear": (Ridge, LogisticRegression, {}),
}
ONE_HOT = "one-hot Pipeline"


@cache
def tables():
    """By name: X, y, and a feature with at least 100 distinct values where there is one."""
    found = {}
    if datasets.SHARED.exists():
        X, y = datasets.adult()
        found["bike"] = (*datasets.bike(), "hum")
        found["adult"] = (X.head(MOST_ROWS), y.head(MOST_ROWS) == ">50K", "fnlwgt")
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    found["breast cancer"] = (
        X.rename(columns=lambda name: name.replace(" ", "_")),
        y == 1,
        "worst_area",
    )
    found["diabetes"] = (*load_diabetes(return_X_y=True, as_frame=True), "bmi")
    return found


@dataclass(frozen=True)
class Case:
    table: str
    kind: str

    @property
    def names(self):
        return {"Model": self.kind, "Table": self.table}

    @property
    def feature(self):
        return tables()[self.table][2]

    @cached_property
    def X(self):
        """The peers need numbers, so levels are coded unless the model encodes them itself."""
        X = tables()[self.table][0]
        words = X.select_dtypes(exclude="number")
        if self.kind == ONE_HOT:
            return X.astype(dict.fromkeys(X.columns.difference(words.columns), float))
        return X.assign(**{name: pd.factorize(words[name])[0] for name in words}).astype(float)

    @cached_property
    def model(self):
        X, y = self.X, tables()[self.table][1]
        *kinds, keywords = (TREES | OTHERS).get(self.kind, TREES["HistGradientBoosting"])
        model = kinds[y.dtype == bool](**keywords)
        if self.kind == ONE_HOT:
            encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
            words = make_column_selector(dtype_exclude="number")
            model = make_pipeline(
                make_column_transformer((encoder, words), remainder="passthrough"), model
            )
        if self.kind in OTHERS:
            model = make_pipeline(StandardScaler(), model)
        if self.kind == "SVM":
            X, y = X.head(SVM_ROWS), y.head(SVM_ROWS)
        model.fit(X, y)
        if self.kind == "random forest":  # only the fit is worth the threads
            model.n_jobs = None
        return model

    def predict(self, batch):
        """The output that shandy explains by default, for a frame or an array."""
        if hasattr(self.model, "predict_proba"):
            return self.model.predict_proba(batch)[:, 1]
        return getattr(self.model, "decision_function", self.model.predict)(batch)


@cache
def case(table, kind):
    made = Case(table, kind)
    made.predict(made.X.head(2))  # fit the model before any clock starts
    return made


def cases(kinds, only):
    """Each kind of model on every table that it suits."""
    for kind in kinds:
        for table, (X, _, _) in tables().items():
            suits = kind != ONE_HOT or X.select_dtypes(exclude="number").shape[1]
            if suits and only.lower() in f"{kind} {table}".lower():
                yield case(table, kind)
