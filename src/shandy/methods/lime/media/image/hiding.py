"""Images with some of their segments hidden."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Bools, Floats
from shandy.core.errors import shorten
from shandy.data.media.images import Image
from shandy.methods.lime.media.image.segments import Segments
from shandy.models.media_models import model_input

GREY = "#808080"
BATCH_PIXELS = 2**20
USUAL_BATCH = 32


class HiddenImages:
    """The parts are the segments that hiding changes; ``varies`` marks them."""

    def __init__(self, image: Image, segments: Segments, fill: str, form: str) -> None:
        self._image, self._numbers, self._form = image, segments.numbers, form
        self._filled = _filled(image, segments, fill)
        self.picture = image.picture(pixels=self._filled)
        self.key = (image.key, segments.key, fill)
        self.input_bytes = image.nbytes
        self.most_in_batch = max(USUAL_BATCH, BATCH_PIXELS // segments.positions.size)
        self.varies = np.zeros(len(segments.numbers), dtype=bool)
        for differs in np.moveaxis(image.channels_last(self._filled != image.pixels), -1, 0):
            self.varies[segments.positions[differs]] = True
        self.count = int(self.varies.sum())
        # A mask spreads over runs of pixels several times faster than over single ones.
        flat = segments.positions.ravel()
        starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
        side_by_side = 1 if image.is_channels_first else image.pixels.size // flat.size
        self._run_segments = flat[starts]
        self._run_lengths = np.diff(starts, append=flat.size) * side_by_side

    def variants(self, masks: Bools) -> list[bytes]:
        return [mask.tobytes() for mask in masks]

    def inputs(self, variants: Sequence[bytes]) -> Any:
        pixels = self._image.pixels
        is_hidden = np.zeros((len(variants), len(self.varies)), dtype=bool)
        is_hidden[:, self.varies] = [~np.frombuffer(each, dtype=bool) for each in variants]
        spread = pixels.shape[1:] if self._image.is_channels_first else pixels.shape
        stack = np.empty((len(variants), *pixels.shape), pixels.dtype)
        for sample, mask in zip(stack, is_hidden, strict=True):
            sample[...] = pixels
            where = mask[self._run_segments].repeat(self._run_lengths).reshape(spread)
            np.copyto(sample, self._filled, where=where)
        return model_input(self._image, stack, self._form)

    def describe(self, variant: bytes) -> str:
        hidden = self._numbers[self.varies][~np.frombuffer(variant, dtype=bool)]
        return f"the image with segments {shorten(str(hidden.tolist()))} hidden"


def _filled(image: Image, segments: Segments, fill: str) -> NDArray[Any]:
    """The image with every segment hidden."""
    filled = np.empty_like(image.pixels)
    planes, targets = image.channels_last(image.pixels), image.channels_last(filled)
    for channel in range(planes.shape[2]):
        if fill == "mean":
            means = _means(planes[..., channel], segments.positions)
            targets[..., channel] = _rounded(means, filled.dtype)[segments.positions]
        elif fill == "blur":
            blurred = _blurred(planes[..., channel], len(segments.numbers))
            targets[..., channel] = _rounded(blurred, filled.dtype)
        else:
            red, green, blue = bytes.fromhex((GREY if fill == "grey" else fill)[1:])
            targets[..., channel] = _rounded(image.colour((red, green, blue)), filled.dtype)[
                channel
            ]
    return filled


def _means(plane: NDArray[Any], positions: NDArray[np.uint16]) -> Floats:
    flat, values = positions.ravel().astype(np.intp), plane.ravel().astype(np.float64)
    counts = np.bincount(flat)
    # Summed from one of the segment's own values, the mean of a flat one is exactly that value.
    origins = np.empty(len(counts))
    origins[flat] = values
    values -= origins[flat]
    return origins + np.bincount(flat, values) / counts


def _blurred(plane: NDArray[Any], n_segments: int) -> NDArray[np.floating[Any]]:
    """A Gaussian blur whose deviation is half the side of a typical segment."""
    import PIL.Image
    from scipy.ndimage import gaussian_filter

    deviation = (plane.size / n_segments) ** 0.5 / 2
    factor = max(1, int(deviation / 4))
    small = np.asarray(PIL.Image.fromarray(plane.astype(np.float32)).reduce(factor))
    soft = PIL.Image.fromarray(gaussian_filter(small, deviation / factor))
    return np.asarray(soft.resize(plane.shape[::-1], PIL.Image.Resampling.BILINEAR))


def _rounded(values: NDArray[np.floating[Any]], dtype: np.dtype[Any]) -> NDArray[Any]:
    return (values if dtype.kind == "f" else values.round()).astype(dtype)
