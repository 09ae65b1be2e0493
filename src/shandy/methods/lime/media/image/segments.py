"""Cutting an image into segments."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from shandy.core.arrays import Floats, Ints
from shandy.core.cache import cached, fingerprint
from shandy.core.errors import ShandyError
from shandy.data.media.images import DISPLAY_SIDE, Image, Images, fitted, resample
from shandy.methods.lime.media.image.parameters import MAX_SEGMENTS, ImageParameters

SLIC_SIDE = 400
QUICKSHIFT_SIDE = 200
FEWEST_PIXELS = 4
COMPACTNESSES = (15, 40, 120, 1000)


@dataclass(frozen=True)
class Segments:
    """``labels`` is ``numbers[positions]``; ``shown`` is ``positions`` at the display's size."""

    key: bytes
    """It alone tells whether two are equal."""
    numbers: Ints = field(compare=False)
    labels: NDArray[np.integer[Any]] = field(compare=False)
    positions: NDArray[np.uint16] = field(compare=False)
    shown: NDArray[np.uint16] = field(compare=False)


def segment(images: Images, parameters: ImageParameters) -> Segments:
    index, given = parameters.index, parameters.segments
    if given is None:
        return _found(images, index, parameters.segmentation, parameters.n_segments)
    if callable(given):
        # A callable that cannot be a key, such as a dataclass, has a bound method that can.
        given = _drawn_by(
            images, index, given if type(given).__hash__ is not None else given.__call__
        )
    labels = np.ascontiguousarray(given)
    _check_labels(labels, images[index].size)
    return _given(images, labels.astype(np.intp))


@cached
def _found(images: Images, index: int, method: str, count: int) -> Segments:
    image = images[index]
    return _segments(image.key + f"{method} {count}".encode(), _cut(image, method, count))


@cached
def _drawn_by(images: Images, index: int, function: Callable[[Any], Any]) -> NDArray[Any]:
    return np.asarray(function(images[index].pixels.copy()))


@cached
def _given(_: Images, labels: Ints) -> Segments:
    return _segments(fingerprint(labels), labels)


def _check_labels(labels: NDArray[Any], size: tuple[int, int]) -> None:
    if labels.shape != size:
        raise ShandyError(
            f"segments has shape {labels.shape} but the image is {size[0]} by {size[1]}; give one "
            "label per pixel."
        )
    kind = labels.dtype.kind
    if kind not in "biuf" or (kind == "f" and np.modf(labels)[0].any()) or np.isinf(labels).any():
        raise ShandyError("segments has labels that are not whole numbers; number the segments.")


def _segments(key: bytes, labels: NDArray[np.integer[Any]]) -> Segments:
    codes, numbers = pd.factorize(labels.ravel(), sort=True)
    if len(numbers) > 2 * MAX_SEGMENTS:
        raise ShandyError(
            f"There are {len(numbers):,} segments, past the limit of {2 * MAX_SEGMENTS:,}; "
            "merge some."
        )
    positions = codes.astype(np.uint16).reshape(labels.shape)
    shown = resample(positions, fitted((labels.shape[0], labels.shape[1]), DISPLAY_SIDE))
    return Segments(key, numbers.astype(np.intp), labels, positions, shown)


def _cut(image: Image, method: str, count: int) -> NDArray[np.int32]:
    if method == "grid":
        labels = _grid(image.size, count)
    else:
        # A small copy gives the same regions as the whole image, in far less time.
        picture = image.picture(SLIC_SIDE if method == "slic" else QUICKSHIFT_SIDE) / 255
        count = min(count, max(1, picture[..., 0].size // FEWEST_PIXELS))
        labels = (_slic if method == "slic" else _quickshift)(picture, count)
    from_zero = pd.factorize(labels.ravel())[0].astype(np.int32)
    return resample(from_zero.reshape(labels.shape), image.size)


def _grid(size: tuple[int, int], count: int) -> Ints:
    height, width = size
    rows = int(np.clip(round((count * height / width) ** 0.5), 1, min(height, count)))
    columns = int(np.clip(round(count / rows), 1, width))
    return np.arange(rows * columns).reshape(rows, columns)


def _slic(picture: Floats, count: int) -> Ints:
    from skimage.segmentation import slic

    spacing = (picture[..., 0].size / count) ** 0.5
    # On a noisy image the clusters scatter and get merged, unless place outweighs colour.
    for compactness in COMPACTNESSES:
        labels: Ints = slic(picture, count, compactness, sigma=min(1, spacing / 16), start_label=0)
        if labels.max() + 1 >= 0.6 * count:
            break
    return labels


def _quickshift(picture: Floats, count: int) -> Ints:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from skimage.segmentation import quickshift

    size = picture[..., 0].size
    kernel_size = np.clip((size / count) ** 0.5 / 7, 1, 4)
    _, parents, lengths = quickshift(picture, 0.2, kernel_size, np.inf, return_tree=True, rng=0)
    # Each pixel links to a denser one. Cutting the longest links leaves ``count`` trees.
    linked = np.argsort(np.ravel(lengths), kind="stable")[: size - count]
    links = coo_array((np.ones(len(linked)), (linked, np.ravel(parents)[linked])), (size, size))
    labels: Ints = connected_components(links, directed=False)[1]
    return labels.reshape(picture.shape[:2])
