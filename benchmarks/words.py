"""LIME for a table with a text column."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import shandy
from benchmarks.timing import duration, model_share, warm_best

VOCABULARY = 8000


def text_column(only):
    """One row, with TF-IDF of a text and its length in a logistic regression."""
    for n_words, n_rows in ((25, 5000), (200, 2000), (2000, 200)):
        if only.lower() not in (name := f"{n_words:,} words"):
            continue
        X, model = _fitted(n_words, n_rows)
        explain = partial(shandy.lime, X=X, row=0, text_features=["text"])
        seconds, result = warm_best(partial(explain, model))
        yield {
            "Text": name,
            "Different words": f"{len(result.texts['text'].all_weights):,}",
            "Samples": f"{result.n_samples:,}",
            "shandy": duration(seconds),
            "In the model": model_share(explain, model.predict_proba),
        }


def _fitted(n_words, n_rows):
    """Words are as frequent as in a real language, by Zipf's law."""
    rng, ranks = np.random.default_rng(0), np.arange(1, VOCABULARY + 1)
    drawn = rng.choice(ranks, (n_rows, n_words), p=1 / ranks / (1 / ranks).sum())
    texts = pd.Series([" ".join(f"w{rank}" for rank in line) for line in drawn])
    X = pd.DataFrame({"text": texts, "length": texts.str.len()})
    scores = rng.normal(size=VOCABULARY + 1)[drawn].sum(axis=1)
    columns = [("words", TfidfVectorizer(), "text"), ("length", StandardScaler(), ["length"])]
    model = make_pipeline(ColumnTransformer(columns), LogisticRegression())
    return X, model.fit(X, scores > np.median(scores))
