"""Text columns beside others: words and columns in one surrogate."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import shandy
from shandy.core.steps import run
from shandy.data.dataset import Dataset
from shandy.data.table.table import Table
from shandy.data.table.text.columns import prose_columns
from shandy.methods.lime import LimeParameters, compute_lime
from shandy.models.parameters import TableOptions
from shandy.models.table_model import TableModel
from tests import datasets

VALUES = {"free": 3.0, "prize": 2.0, "lunch": -1.5}
FILLERS = ["call", "me", "now", "the", "see", "you", "at", "home", "today", "soon"]
FIRST = "Your free prize is free, after lunch"
EXPECTED = {("message", word): value for word, value in VALUES.items()}


def messages(n_rows: int = 200) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice([*FILLERS, *VALUES], 6)) for _ in range(n_rows - 1)]
    return pd.DataFrame(
        {"message": [FIRST, *texts], "size": np.append(9.0, rng.random(n_rows - 1))}
    )


def worth(text: object) -> float:
    words = text.replace(",", " ").split() if isinstance(text, str) else []
    return sum(value for word, value in VALUES.items() if word in words)


def additive(X):
    if isinstance(X, np.ndarray):
        texts, sizes = X.T
    else:
        texts, sizes = (
            X[name].to_pylist() if isinstance(X, pa.Table) else X[name].to_list()
            for name in ("message", "size")
        )
    return np.array(list(map(worth, texts))) + 0.5 * np.array(sizes, dtype=float)


def assert_known(result, size_weight, tolerance=0.02):
    weights = result.weights.to_dict()
    for key in weights.keys() | EXPECTED.keys():
        expected = {**EXPECTED, "size": size_weight}.get(key, 0)
        assert weights[key] == pytest.approx(expected, abs=tolerance), key


def size_weight(X) -> float:
    return 0.5 * (9 - X["size"].mean())


@pytest.mark.parametrize("neighborhood", ["permute", "gaussian", "uniform", "quartile", "shapley"])
def test_words_and_numbers_are_on_one_scale(neighborhood):
    X = messages()
    result = shandy.lime(additive, X, 0, text_features=["message"], neighborhood=neighborhood)
    top = X["size"] > X["size"].sort_values().iloc[149]
    expected = {
        "gaussian": 0.5 * result.units["size"],
        "uniform": 0.5 * result.units["size"],
        "quartile": 0.5 * (X["size"][top].mean() - X["size"][~top].mean()),
    }.get(neighborhood, size_weight(X))
    assert_known(result, expected, 0.06)
    assert (result.prediction, result.row) == (8.0, 0)
    assert result.labels[("message", "free")] == "“free” in message"
    if neighborhood in ("permute", "shapley"):
        assert result.intercept + result.weights.sum() == pytest.approx(8, abs=0.03)


def test_highlights_cover_the_words_that_have_no_bar():
    result = shandy.lime(additive, messages(), 0, text_features="message", n_features=2)
    text = pickle.loads(pickle.dumps(result)).texts["message"]
    assert [text.text[start:end] for start, end, at in text.spans if at == 1] == ["free", "free"]
    assert text.all_weights["lunch"] == pytest.approx(-1.5, abs=0.02)
    assert list(result.weights.index) == ["size", ("message", "free")]
    assert result.others == pytest.approx(0.5, abs=0.2)


CONTAINERS = {
    "object": lambda X: X.astype({"message": object}),
    "string": lambda X: X.astype({"message": "string"}),
    "category": lambda X: X.astype({"message": "category"}),
    "arrow column": lambda X: X.astype({"message": pd.ArrowDtype(pa.string())}),
    "arrow": pa.Table.from_pandas,
    "dictionary": lambda X: pa.Table.from_pandas(X.astype({"message": "category"})),
    "polars": pl.from_pandas,
    "polars categorical": lambda X: pl.from_pandas(X).cast({"message": pl.Categorical}),
    "polars enum": lambda X: pl.from_pandas(X).cast(
        {"message": pl.Enum(X.message.dropna().unique().tolist())}
    ),
    "objects": lambda X: X.to_numpy(object),
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_every_container_with_gaps_and_a_typed_in_row(kind):
    frame = messages(100)
    frame.loc[5, "message"] = None
    X, kinds = CONTAINERS[kind](frame), set()

    def model(batch):
        dtype = batch["message"].dtype.name if isinstance(batch, pd.DataFrame) else None
        kinds.add((type(batch), dtype))
        return additive(batch)

    keywords = {"text_features": ["message"], "feature_names": ["message", "size"]}
    assert_known(shandy.lime(model, X, 0, **keywords), size_weight(frame))
    typed = {"message": "lunch is a prize and free", "size": 9.0}
    assert_known(shandy.lime(model, X, typed, **keywords), size_weight(frame))
    assert len(kinds) == 1


@pytest.mark.parametrize("empty", [None, "", "  "])
def test_a_row_with_no_words_keeps_one_bar_for_the_column(empty):
    X = messages()
    X.loc[0, "message"] = empty
    result = shandy.lime(additive, X, 0, text_features=["message"])
    assert not result.texts
    assert result.weights["message"] == pytest.approx(-X.message.map(worth).mean(), abs=0.1)


def test_a_title_and_a_body_of_other_scripts():
    X = pd.DataFrame(
        {"title": ["free मुफ़्त", "b"], "size": [1.0, 2.0], "body": ["<b>free</b> 免费 حر", "d"]}
    )

    def model(X):
        return (
            X.title.str.contains("free") * 1.0
            + X.title.str.contains("मुफ़्त") * 2.0
            - X.body.str.contains("free") * 3.0
            + X.body.str.contains("免") * 4.0
            + X.body.str.contains("حر") * 5.0
        )

    weights = shandy.lime(model, X, 0, text_features=["title", "body"], n_features=5).weights
    assert weights.round(6).to_dict() == {
        ("body", "حر"): 5,
        ("body", "免"): 4,
        ("body", "free"): -3,
        ("title", "मुफ़्त"): 2,
        ("title", "free"): 1,
    }


def test_a_long_text_in_bounded_batches():
    X, sizes = messages(20), []
    X.loc[0, "message"] = " ".join([FIRST, *(f"w{at % 700}" for at in range(5000))])

    def model(batch):
        sizes.append(batch.message.str.len().sum())
        found = (value * batch.message.str.contains(word) for word, value in VALUES.items())
        return sum(found) + 0.5 * batch["size"]

    result = shandy.lime(model, X, 0, text_features=["message"])
    assert_known(result, size_weight(X), 0.15)
    assert result.n_samples == 4096
    assert max(sizes) < 32e6


def test_masked_texts_do_not_become_levels():
    X = messages()
    options, parameters = TableOptions(), LimeParameters(text_features=["message"])
    model = TableModel(additive, Dataset(X, None, options), options, parameters)
    run(compute_lime(model, parameters))
    assert model.table.feature("message").encode(["new"]) == X.message.nunique()


def spam_model(X, y):
    words = TfidfVectorizer(norm=None, lowercase=False)  # so that each word adds its own part
    columns = [("words", words, "message"), ("size", StandardScaler(), ["size"])]
    return make_pipeline(ColumnTransformer(columns, sparse_threshold=0), LogisticRegression()).fit(
        X, y
    )


def assert_follows_coefficients(model, X, row):
    result = shandy.lime(
        model, X, row, text_features="message", response_method="decision_function", n_features=None
    )
    parts = model[0].transform(X.iloc[[row]])[0] * model[-1].coef_[0]
    by_word = dict(zip(model[0]["words"].get_feature_names_out(), parts, strict=False))
    for word, weight in result.texts["message"].all_weights.items():
        if word.isalpha():
            assert weight == pytest.approx(by_word.get(word, 0), abs=0.01), word
    assert result.weights["size"] == pytest.approx(parts[-1], abs=0.02)


def test_tfidf_and_a_number_with_a_linear_model():
    X = messages()
    assert_follows_coefficients(spam_model(X, additive(X) > 2), X, 0)


def test_real_messages():
    texts, labels = (each[:1000] for each in datasets.sms())
    X = pd.DataFrame({"message": texts, "size": texts.str.len()})
    assert_follows_coefficients(spam_model(X, labels), X, 8)
    assert prose_columns(Table.open(X)) == [0]


def test_test_rows_and_row_weights():
    X = messages()
    weights = np.where(np.arange(len(X)) == 0, 80, np.arange(len(X)) % 3)
    test = pd.DataFrame({"message": ["a lunch prize for free"], "size": [9.0]})
    keywords = {"text_features": "message", "X_test": test, "use_test": True}
    result = shandy.lime(additive, X, 0, sample_weight=weights, **keywords)
    assert_known(result, 0.5 * (9 - np.average(X["size"], weights=weights)), 0.05)
    odd_rows = np.arange(len(X)) % 2
    result = shandy.lime(
        additive, X, 0, sample_weight=odd_rows, neighborhood="quartile", **keywords
    )
    assert result.weights[("message", "free")] == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize("neighborhood", ["permute", "shapley"])
def test_a_budget_covers_the_bars_and_the_highlights(neighborhood):
    X, counts = messages(), []

    def model(batch):
        counts.append(len(batch))
        return additive(batch)

    keywords = {"text_features": "message", "neighborhood": neighborhood, "budget": 300}
    result = shandy.lime(model, X, 0, n_features=2, **keywords)
    assert result.texts["message"].all_weights["lunch"] == pytest.approx(-1.5, abs=0.15)
    assert sum(counts) <= 300
    counts.clear()
    shandy.lime_all(model, X, [0, 1, 2], **keywords)
    assert sum(counts) <= 300


def test_groups_and_fixed_columns():
    X = messages().assign(twice=lambda X: 2 * X["size"])
    keywords = {"text_features": "message", "n_features": None}
    for groups in ("auto", {"size & twice": ["size", "twice"]}):
        result = shandy.lime(additive, X, 0, feature_groups=groups, **keywords)
        assert result.weights["size & twice"] == pytest.approx(size_weight(X), abs=0.05)
        assert result.weights[("message", "free")] == pytest.approx(3, abs=0.05)
    assert_known(shandy.lime(additive, X, 0, fixed_features="size", **keywords), 0)
    whole = shandy.lime(additive, X, 0, fixed_features="message", **keywords)
    assert (whole.weights["message"], whole.texts) == (0, {})


def test_a_tree_and_the_view_of_samples():
    X = messages().assign(other=np.arange(200))
    keywords = {"text_features": "message", "surrogate": "tree"}
    result = shandy.lime(additive, X, 0, view_features=("size", "other"), **keywords)
    assert "“free” in message" in [rule.text for rule in result.rules]
    assert result.view.x.row == 9
    result = shandy.lime(additive, X, 0, view_features=("size", "message"), **keywords)
    assert result.view is None
    assert "cannot be drawn along a text" in result.notes[-1]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"text_features": "mesage"}, "There is no feature 'mesage'.*'message'"),
        ({"text_features": "size"}, "'size', which holds no strings"),
        ({"neighborhood": "nearest"}, "cannot take words out of a text"),
        ({"feature_groups": {"all": ["message", "size"]}}, "'all' holds a text column"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(shandy.ShandyError, match=message):
        shandy.lime(additive, messages(), 0, **{"text_features": "message", **keywords})


def test_a_model_that_does_not_read_the_text_gives_its_words_no_weight():
    X = messages()
    models = {"both": additive, "size": LinearRegression().fit(X[["size"]], X["size"])}
    results = shandy.lime(models, X, 0, text_features=["message"])
    assert_known(results["both"], size_weight(X))
    assert results["size"].weights[("message", "free")] == pytest.approx(0, abs=0.02)
    assert len(results.to_frame()) == 14
    results.to_altair().to_dict()


@pytest.mark.parametrize("neighborhood", ["permute", "shapley"])
def test_many_rows_get_the_weights_of_each(neighborhood):
    X = messages(30)
    X.loc[2, "message"] = ""
    keywords = {"text_features": "message", "neighborhood": neighborhood, "n_features": 3}
    every = shandy.lime_all(additive, X, [0, 1, 2], **keywords)
    for row in range(3):
        one = shandy.lime(additive, X, row, **keywords)
        weights = every.weights.iloc[row]
        assert weights[weights != 0].to_dict() == one.weights[one.weights != 0].to_dict()
        assert (every.intercepts[row], every.others[row]) == (one.intercept, one.others)
    assert every.reasons(2)["value"].tolist()[:2] == [9, True]
    every.to_altair().to_dict()


def test_only_sentences_look_like_prose():
    count = range(60)
    X = pd.DataFrame(
        {
            "message": messages(60).message,
            "chinese": [f"今天天气很好我们一起去公园散步吧然后吃饭{at}" for at in count],
            "shouted": [f"PLEASE CALL ME BACK ABOUT MY ORDER {at}" for at in count],
            "id": [f"3f2a-b{at}-c9e1-ab12-ffe0-dd31-aa02" for at in count],
            "name": [f"Braund, Mr. Owen Harris{at}" for at in count],
            "address": [f"{at} Long Acre Road, London" for at in count],
            "url": [f"https://example.org/a/b/c/d/e/{at}" for at in count],
            "level": ["some college but no degree at all", "never went to a school"] * 30,
            "number": count,
        }
    )
    assert prose_columns(Table.open(X)) == [0, 1, 2]
