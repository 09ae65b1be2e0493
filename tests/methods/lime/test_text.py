from types import SimpleNamespace

import numpy as np
import pytest

import shandy
from shandy.core.steps import run
from shandy.methods.lime.media.text.compute import cut_text
from shandy.methods.lime.media.text.parameters import TextParameters
from shandy.models.media_models import TextModel
from tests.datasets import sms


def sentiment(texts):
    return [text.count("good") - 3 * text.count("bad") for text in texts]


def words_of(result):
    return [result.text[start:end] for start, end, _ in result.spans]


def test_a_short_text_is_enumerated_and_has_its_closed_form():
    text = "good cast,\ngood plot, bad end"
    result = shandy.lime_text(sentiment, text)
    assert result.n_samples == 2**5
    assert result.weights[:2].to_dict() == pytest.approx({"bad": -3, "good": 2})
    assert not result.errors.any()
    each = shandy.lime_text(sentiment, text, by_position=True).weights
    assert each[["good (1)", "good (2)"]].tolist() == pytest.approx([1, 1])
    assert shandy.lime_text(sentiment, "good").weights["good"] == pytest.approx(1)


@pytest.mark.parametrize(
    "words",
    [
        ["फ़िल्म", "अच्छी", "ভালো"],
        ["فيلمٌ", "رائع"],
        ["don't", "👍🏽", "👨‍👩‍👧", "🇫🇷", "1,000.50"],
    ],
)
def test_words_and_graphemes_stay_whole(words):
    assert words_of(shandy.lime_text(sentiment, " ".join(words))) == words


def test_unspaced_scripts_and_own_tokenizers():
    assert words_of(shandy.lime_text(sentiment, "电影好ดี")) == ["电", "影", "好", "ดี"]
    for tokens in (["电影", "好"], [(0, 2), (2, 3)]):
        result = shandy.lime_text(sentiment, "电影好", tokenizer=lambda _, given=tokens: given)
        assert words_of(result) == ["电影", "好"]
    with pytest.raises(shandy.ShandyError, match="not next in the text"):
        shandy.lime_text(sentiment, "a b", tokenizer=lambda _: ["c"])


def test_a_word_planted_among_5000_is_found_in_bounded_batches():
    sizes = []
    text = " ".join(f"w{at % 600}" for at in range(5000)) + " bad"
    result = shandy.lime_text(lambda texts: sizes.append(len(texts)) or sentiment(texts), text)
    assert result.weights[:1].to_dict() == pytest.approx({"bad": -3})
    assert max(sizes) <= 256


def test_each_distinct_text_is_predicted_once():
    seen = []
    shandy.lime_text(lambda t: seen.extend(t) or sentiment(t), "a a a a", by_position=True)
    assert sorted(seen[2:]) == ["", "a", "a a", "a a a"]


def test_hiding_words_of_an_edited_text_with_a_mask_token():
    keywords = {"text": "a good film", "mask_token": "bad"}
    opened, parameters = TextModel.open(sentiment, ["other"], keywords, TextParameters)
    assert run(run(cut_text(opened, parameters)).predict_without(["a", "film"])).tolist() == [-5]


@pytest.mark.parametrize(
    ("text", "message"),
    [(" \n", "empty"), ([], "no texts"), ([None], "pass a string"), ("a" * 200_001, "limit")],
    ids=["blank", "none", "gap", "long"],
)
def test_refusals(text, message):
    with pytest.raises(shandy.ShandyError, match=message):
        shandy.lime_text(sentiment, text)


def test_top_words_agree_with_lime_on_spam():
    from lime.lime_text import LimeTextExplainer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    texts, labels = sms()
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)).fit(texts, labels)
    shared = []
    for text in texts[labels == "spam"][:5]:
        peer = LimeTextExplainer(random_state=0).explain_instance(text, model.predict_proba)
        top = shandy.lime_text(model, text).weights.index[:5]
        shared.append(top.isin([word for word, _ in peer.as_list()[:5]]).mean())
    assert np.mean(shared) >= 0.8


def test_a_pipeline_is_explained_on_the_words_that_it_reads():
    class Tokenizer:
        model_max_length, pad_token_id, truncation_side = 3, 0, "right"

        def __call__(self, text, truncation, max_length):
            return {"input_ids": text.split()[:max_length]}

    class Pipeline:
        task, tokenizer = "text-classification", Tokenizer()
        model = SimpleNamespace(config=SimpleNamespace(id2label={0: "no", 1: "yes"}))

        def __call__(self, texts, top_k, batch_size, truncation, max_length):
            scores = [0.2 + 0.5 * ("good" in text.split()[:max_length]) for text in texts]
            return [[{"label": "yes", "score": s}, {"label": "no", "score": 1 - s}] for s in scores]

    result = shandy.lime_text(Pipeline(), "a good film with good cast")
    assert result.output == "yes"
    assert result.all_weights.to_dict() == pytest.approx({"a": 0, "good": 0.5, "film": 0}, abs=1e-9)
    assert "first 3 of the 6 words" in result.notes[-1]


@pytest.mark.torch
def test_distilbert_pipeline():
    from transformers import pipeline

    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    classifier = pipeline("text-classification", model=name)
    result = shandy.lime_text(classifier, "This film was dreadful", tokenizer=classifier.tokenizer)
    assert (result.output, result.weights.index[0]) == ("POSITIVE", "dreadful")
    long = shandy.lime_text(classifier, "good " * 600 + "dreadful")
    assert "first 510 of the 601 words" in long.notes[-1]
