"""Small image and text models whose evidence is known."""

import numpy as np

PICTURES = np.random.default_rng(0).integers(0, 60, (3, 64, 64, 3), dtype=np.uint8)
PICTURES[0, :16, :16] = PICTURES[1, :16, 48:] = PICTURES[2, 48:, :16] = 255
CORNERS = ["top left", "top right", "bottom left", "bottom right"]
TEXTS = ["A great film with an awful ending, but great fun", "awful <img src=x onerror=alert(1)>"]


def _softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


def corners(batch):
    """Which corner is brightest."""
    ends = (slice(0, 16), slice(48, 64))
    return _softmax(
        np.stack([batch[:, i, j].mean(axis=(1, 2, 3)) for i in ends for j in ends], 1) / 60
    )


def mood(texts):
    return _softmax(np.array([[text.count("awful"), text.count("great")] for text in texts], float))
