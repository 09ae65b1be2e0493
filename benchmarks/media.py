"""LIME for images and texts beside the lime package: python -m benchmarks.media [JOB ...]

The jobs are sms, resnet, overhead and distilbert; all but the first need torch and transformers.
"""

import sys
import time

import numpy as np
from lime.lime_image import LimeImageExplainer
from lime.lime_text import LimeTextExplainer

import shandy
from tests.datasets import sms

RESNET = "microsoft/resnet-18"
DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
REVIEW = "The plot is thin, but the acting is wonderful and I never once felt bored."
SIDE = 224
SEEDS = range(4)


class Metered:
    """A model that counts its inputs and its time."""

    def __init__(self, predict):
        self.predict_batch, self.inputs, self.seconds = predict, 0, 0.0

    def __call__(self, batch):
        answer, seconds = timed(self.predict_batch, batch)
        self.inputs += len(batch)
        self.seconds += seconds
        return answer


def timed(function, *arguments, **keywords):
    started = time.perf_counter()
    return function(*arguments, **keywords), time.perf_counter() - started


def table(title, header, *rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def spread(weights):
    """The length of the weights' deviation between seeds."""
    return np.sqrt(np.var(weights, axis=0, ddof=1).sum())


def unsteadiness(weights):
    return spread(weights) / np.linalg.norm(np.mean(weights, axis=0))


def error_ratio(results, weights):
    return np.sqrt(np.mean([(each.errors**2).sum() for each in results])) / spread(weights)


def sms_job():
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    texts, labels = sms()
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)).fit(texts, labels)
    chosen = texts[labels == "spam"][:5].tolist()
    shandy.lime_text(model, chosen[0])
    ours, theirs = Metered(model.predict_proba), Metered(model.predict_proba)
    seconds, varied, ratios = np.zeros(2), [], []
    for text in chosen:
        results, peers = [], []
        for seed in SEEDS:
            result, own = timed(shandy.lime_text, ours, text, n_features=None, random_state=seed)
            explain = LimeTextExplainer(random_state=seed).explain_instance
            peer, other = timed(explain, text, theirs, num_features=1000)
            seconds += own, other
            results.append(result)
            peers.append([weight for _, weight in sorted(peer.as_list())])
        weights = [each.all_weights for each in results]
        varied.append([unsteadiness(weights), unsteadiness(peers)])
        ratios.append(error_ratio(results, weights))
    runs, varied = len(chosen) * len(SEEDS), np.mean(varied, axis=0)
    table(
        f"{len(chosen)} spam messages, TF-IDF and logistic regression, {len(SEEDS)} seeds",
        ["", "shandy", "lime"],
        ["Model inputs", ours.inputs // runs, theirs.inputs // runs],
        ["Milliseconds", *(1000 * seconds / runs).round()],
        ["Variation between seeds", *(f"{each:.1%}" for each in varied)],
        ["Reported error / variation", f"{np.mean(ratios):.2f}", ""],
    )


def resnet_job():
    for photo in ("chelsea", "coffee"):
        compare_on(photo)


def compare_on(photo):
    import torch
    from skimage import data, transform
    from transformers import AutoModelForImageClassification

    from shandy.data.media.images import IMAGENET_MEAN, IMAGENET_STD

    network = AutoModelForImageClassification.from_pretrained(RESNET).eval()
    image = transform.resize(getattr(data, photo)(), (SIDE, SIDE))

    @torch.inference_mode()
    def predict(batch):
        inputs = torch.as_tensor((batch - IMAGENET_MEAN) / IMAGENET_STD).float()
        return network(inputs.permute(0, 3, 1, 2)).logits.softmax(1).numpy()

    ours, theirs = Metered(predict), Metered(predict)
    results = [
        shandy.lime_image(ours, image, n_features=None, fill="mean", random_state=seed)
        for seed in SEEDS
    ]
    segments, output = results[0].segments, results[0].output
    peers = []
    for seed in SEEDS:
        peer = LimeImageExplainer(random_state=seed).explain_instance(
            image, theirs, (output,), None, None, batch_size=50, segmentation_fn=lambda _: segments
        )
        peers.append([weight for _, weight in sorted(peer.local_exp[output])])
    weights = [each.all_weights for each in results]
    table(
        f"ResNet-18 on {photo}, the same {len(weights[0])} segments, {len(SEEDS)} seeds",
        ["", "shandy", "lime"],
        ["Model inputs", ours.inputs // len(SEEDS), theirs.inputs // len(SEEDS)],
        ["Variation between seeds", f"{unsteadiness(weights):.1%}", f"{unsteadiness(peers):.1%}"],
        ["Reported error / variation", f"{error_ratio(results, weights):.2f}", ""],
    )


def overhead_job():
    from skimage import data
    from transformers import pipeline

    classifier = pipeline("image-classification", model=RESNET)
    kind = type(classifier)
    meter = Metered(None)

    class Timed(kind):
        def __call__(self, images, **keywords):
            meter.predict_batch = lambda batch: kind.__call__(self, batch, **keywords)
            return meter(images)

    classifier.__class__ = Timed
    result, seconds = timed(shandy.lime_image, classifier, data.chelsea())
    table(
        "The ResNet-18 pipeline on a photo of 451 by 300, first call",
        ["Class", "Model inputs", "Seconds", "Outside the pipeline"],
        [result.output, meter.inputs, f"{seconds:.1f}", f"{1 - meter.seconds / seconds:.1%}"],
    )


def distilbert_job():
    from transformers import pipeline

    classifier = pipeline("text-classification", model=DISTILBERT)

    def predict(texts):
        answers = classifier(texts, top_k=None, batch_size=32)
        by_label = [sorted(answer, key=lambda each: each["label"]) for answer in answers]
        return np.array([[each["score"] for each in answer] for answer in by_label])

    result, own = timed(shandy.lime_text, classifier, REVIEW)
    peer, other = timed(LimeTextExplainer(random_state=0).explain_instance, REVIEW, predict)
    table(
        "The DistilBERT pipeline on one review",
        ["", "shandy", "lime"],
        ["Seconds", f"{own:.1f}", f"{other:.1f}"],
        [
            "Top words",
            *(", ".join(list(w)[:3]) for w in (result.weights.index, dict(peer.as_list()))),
        ],
    )


JOBS = {
    "sms": sms_job,
    "resnet": resnet_job,
    "overhead": overhead_job,
    "distilbert": distilbert_job,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        JOBS[name]()
