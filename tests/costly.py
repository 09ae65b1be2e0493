"""A model that is paid by the input and fails on cue, and every way to ask it."""

import numpy as np
import pandas as pd

import shandy


def table(n_rows, n_columns):
    values = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    return pd.DataFrame(values, columns=[f"x{at}" for at in range(n_columns)])


def of_rows(rows):
    values = np.asarray(rows, dtype=float)
    return np.sin(values).sum(axis=1) + values[:, 0] * values[:, 1] + 2 * values[:, 2]


def share_of_rows(rows):
    share = 1 / (1 + np.exp(-of_rows(rows)))
    return np.column_stack([1 - share, share])


def of_texts(texts):
    return np.array([np.sin(len(text)) + ("free" in text) * ("win" in text) for text in texts])


def of_images(images):
    return np.sin(images.mean(axis=(1, 2, 3)) / 9) + images[:, :8, :8].mean(axis=(1, 2, 3)) / 50


X = table(1500, 4)
Y = of_rows(X) + X.x3.to_numpy() ** 2
TEXT = "you could win a free trip to the sea if only your name is drawn from this hat today"
IMAGE = np.random.default_rng(0).integers(0, 256, (32, 32, 3), dtype=np.uint8)
TILES = np.arange(32)[:, None] // 8 * 4 + np.arange(32) // 8


class RateLimit(Exception):
    pass


class Paid:
    """It counts the inputs that it answers, and refuses any call that would pass its quota."""

    def __init__(self, function=of_rows, quota=np.inf, failure=RateLimit):
        self.function, self.quota, self.failure = function, quota, failure
        self.count, self.sizes = 0, []

    def __call__(self, batch):
        if self.count + len(batch) > self.quota:
            raise self.failure("429, slow down")
        self.count += len(batch)
        self.sizes.append(len(batch))
        return self.function(batch)


def other(rows):
    return of_rows(rows) + (rows.x1 > 0)


FUNCTIONS = {
    "ice": (of_rows, lambda f, **more: shandy.ice(f, X, **more)),
    "ice of a pair": (of_rows, lambda f, **more: shandy.ice(f, X[:200], ("x0", "x1"), **more)),
    "interactions": (of_rows, lambda f, **more: shandy.interactions(f, X, **more)),
    "ale": (of_rows, lambda f, **more: shandy.ale(f, X, **more)),
    "ale of a pair": (of_rows, lambda f, **more: shandy.ale(f, X, ("x0", "x1"), **more)),
    "ale_all": (of_rows, lambda f, **more: shandy.ale_all(f, X, **more)),
    "lime": (of_rows, lambda f, **more: shandy.lime(f, X, 3, **more)),
    "lime_all": (of_rows, lambda f, **more: shandy.lime_all(f, X, range(6), **more)),
    "flip": (share_of_rows, lambda f, **more: shandy.flip(f, X, 3, **more)),
    "metrics": (of_rows, lambda f, **more: shandy.metrics(f, X, Y, **more)),
    "weak_segments": (of_rows, lambda f, **more: shandy.weak_segments(f, X, Y, **more)),
    "permutation": (of_rows, lambda f, **more: shandy.permutation_importance(f, X, Y, **more)),
    "actual": (of_rows, lambda f, **more: shandy.actual_vs_predicted(f, X, Y, "x0", **more)),
    "two models": (of_rows, lambda f, **more: shandy.ale({"g": other, "f": f}, X, "x0", **more)),
    "disagreement": (
        of_rows,
        lambda f, **more: shandy.disagreement({"f": f, "g": other}, X, **more),
    ),
    "lime_text": (of_texts, lambda f, **more: shandy.lime_text(f, TEXT, **more)),
    "lime_image": (
        of_images,
        lambda f, **more: shandy.lime_image(f, IMAGE, segments=TILES, **more),
    ),
}
WIDGETS = {
    "Lime": (of_rows, lambda f, **more: shandy.LimeExplainer(f, X, 3, **more)),
    "Ice": (of_rows, lambda f, **more: shandy.IceExplainer(f, X, **more)),
    "Ale": (of_rows, lambda f, **more: shandy.AleExplainer(f, X, **more)),
    "Explorer": (of_rows, lambda f, **more: shandy.Explorer(f, X, Y, **more)),
    "two models": (of_rows, lambda f, **more: shandy.Explorer({"g": other, "f": f}, X, **more)),
    "Text": (of_texts, lambda f, **more: shandy.LimeTextExplainer(f, [TEXT, TEXT[4:]], **more)),
    "Image": (
        of_images,
        lambda f, **more: shandy.LimeImageExplainer(
            f, [IMAGE, IMAGE[::-1]], segments=TILES, **more
        ),
    ),
}
