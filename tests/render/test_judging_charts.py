"""The charts that judge a model are drawn, and users' text in them stays text."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

import shandy

NAME, LEVEL = 'a."b"', "<i>x</i>"
RNG = np.random.default_rng(0)
X = pd.DataFrame({NAME: pd.Categorical(RNG.choice([LEVEL, "y", None], 900)), "z": RNG.random(900)})
Y = (X["z"] > 0.5) ^ (X[NAME].eq(LEVEL) & (RNG.random(900) < 0.4))


@pytest.mark.parametrize(
    ("function", "keywords", "text"),
    [
        ("metrics", {"by": NAME, "X_test": X[:99], "y_test": Y[:99]}, "&lt;i&gt;x"),
        ("metrics", {}, "900 rows"),
        ("weak_segments", {}, "&lt;i&gt;x"),
        ("actual_vs_predicted", {"feature": NAME}, "&lt;i&gt;x"),
        ("actual_vs_predicted", {"feature": "z"}, "Calibration"),
        ("permutation_importance", {}, "Rise in log loss"),
    ],
)
def test_chart_is_drawn(function, keywords, text, tmp_path):
    model = HistGradientBoostingClassifier(max_iter=30, categorical_features="from_dtype").fit(X, Y)
    getattr(shandy, function)(model, X, Y, **keywords).save(tmp_path / "chart.svg")
    assert text in (tmp_path / "chart.svg").read_text(encoding="utf-8")
