"""The user's images: the arrays that the model gets, and the pictures that people see."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Floats
from shandy.core.cache import cached, fingerprint
from shandy.core.errors import InputTypeError, ShandyError, shorten
from shandy.data.media.items import Items

Picture: TypeAlias = NDArray[np.uint8]
"""Height by width by red, green and blue."""

MAX_PIXELS = 64_000_000
DISPLAY_SIDE = 640
THUMBNAIL_SIDE = 96
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])
IMAGENET_STD = np.array([0.229, 0.224, 0.225])


@dataclass(frozen=True, eq=False)
class Image:
    """``pixels`` keeps the user's shape, and the user's ``dtype`` if NumPy has it."""

    pixels: NDArray[Any]
    is_tensor: bool = False
    dtype: Any = None

    def as_given(self, stack: NDArray[Any]) -> Any:
        """Arrays like ``pixels``, as the user's kind of array and in its dtype."""
        if not self.is_tensor:
            return stack.astype(self.dtype or stack.dtype, copy=False)
        import torch

        return torch.from_numpy(stack).to(self.dtype)

    @property
    def nbytes(self) -> int:
        return self.pixels.nbytes

    @property
    def is_channels_first(self) -> bool:
        return self.pixels.ndim == 3 and self.pixels.shape[0] < self.pixels.shape[2]

    @cached_property
    def key(self) -> bytes:
        return fingerprint(self.pixels) + f"{self.pixels.dtype.str} {self.dtype}".encode()

    @property
    def size(self) -> tuple[int, int]:
        """Height and width."""
        height, width, _ = self.channels_last(self.pixels).shape
        return height, width

    def channels_last(self, pixels: NDArray[Any]) -> NDArray[Any]:
        """A view of an array shaped like this image, as height by width by channels."""
        return np.moveaxis(pixels, 0, -1) if self.is_channels_first else np.atleast_3d(pixels)

    @cached_property
    def levels(self) -> tuple[Floats, Floats]:
        """The values of black and of white in each channel."""
        black, white = _levels(self.channels_last(self.pixels))
        each = np.ones(self.channels_last(self.pixels).shape[2])
        return black * each, white * each

    def colour(self, red_green_blue: tuple[int, int, int]) -> Floats:
        """An opaque colour in this image's own channels and units."""
        black, white = self.levels
        shares = np.array(red_green_blue) / 255
        own = np.full(len(black), shares.mean())
        if len(own) >= 3:
            own[:3] = shares
        if len(own) in (2, 4):
            own[-1] = 1
        return np.asarray(black + own * (white - black))

    def rgb(self, pixels: NDArray[Any], *, see_through: bool = False) -> Picture:
        """An array shaped like this image as 8-bit colour, with or without regard to alpha."""
        planes = self.channels_last(pixels)
        black, white = self.levels
        if planes.dtype != np.uint8 or (white != 255).any():
            scaled = ((planes - black) / (white - black)).clip(0, 1)
            planes = (255 * scaled).round().astype(np.uint8)
        count = planes.shape[2]
        colours = planes[..., :3] if count >= 3 else planes[..., :1].repeat(3, axis=2)
        # A fourth channel that is zero all over is padding, not transparency.
        if see_through and count in (2, 4) and planes[..., -1].any():
            opacity = planes[..., -1:] / np.float32(255)
            colours = (colours * opacity + 255 * (1 - opacity)).round().astype(np.uint8)
        return np.ascontiguousarray(colours)

    def picture(self, side: int = DISPLAY_SIDE, pixels: NDArray[Any] | None = None) -> Picture:
        """This image, or an array like it, with at most ``side`` pixels on its long side."""
        import PIL.Image

        pixels = self.pixels if pixels is None else pixels
        height, width = fitted(self.size, side)
        # Thinning first keeps the colour arithmetic on a huge image small.
        step = slice(None, None, max(1, min(self.size[0] // height, self.size[1] // width) // 2))
        thinned = pixels[:, step, step] if self.is_channels_first else pixels[step, step]
        whole = PIL.Image.fromarray(self.rgb(thinned, see_through=True))
        return np.array(whole.resize((width, height), PIL.Image.Resampling.HAMMING))


class Images(Items):
    """One image or a collection. Each is opened when it is first needed."""

    def __init__(self, source: Any) -> None:
        super().__init__(
            [source] if _is_one_image(source) else source, "image", cache_megabytes=1536
        )

    @cached
    def __getitem__(self, index: int) -> Image:
        return _open(self._item(index))

    def name(self, index: int) -> str:
        item = self._item(index)
        return Path(item).name if isinstance(item, str | os.PathLike) else f"Image {index}"

    @cached
    def thumbnail(self, index: int) -> Picture:
        return _open(self._item(index), THUMBNAIL_SIDE).picture(THUMBNAIL_SIDE)


def fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    """A height and width, shrunk if need be so that neither is over ``side``."""
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def resample(plane: NDArray[Any], size: tuple[int, int]) -> NDArray[Any]:
    """Stretch or shrink the first two axes to ``size``, taking the nearest value."""
    for axis, new in enumerate(size):
        nearest = (2 * np.arange(new) + 1) * plane.shape[axis] // (2 * new)
        plane = plane.take(nearest, axis=axis)
    return plane


def _is_one_image(source: Any) -> bool:
    if isinstance(source, str | os.PathLike) or hasattr(source, "getbands"):
        return True
    if isinstance(source, list) and source and isinstance(source[0], list):
        source = np.asarray(source)
    shape: Any = getattr(source, "shape", ())
    if len(shape) != 3:
        return len(shape) == 2 and not hasattr(source, "columns")
    first, middle, last = shape
    has_bands_last = last <= 16 and 2 * last < min(first, middle)
    return bool(last <= 4 or first in (1, 3, 4) or has_bands_last)


def _open(item: Any, enough_side: int | None = None) -> Image:
    """``enough_side`` lets a JPEG file be decoded at a fraction of its size."""
    if isinstance(item, str | os.PathLike):
        image = Image(_read(Path(item).expanduser(), enough_side))
    elif hasattr(item, "getbands"):
        image = Image(_upright_pixels(item))
    else:
        image = _copy(
            item if hasattr(item, "shape") and hasattr(item, "dtype") else np.asarray(item)
        )
    pixels = image.pixels
    if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
        raise ShandyError("The image has NaN or infinite pixels; fill them in first.")
    pixels.flags.writeable = False
    return image


def _copy(array: Any) -> Image:
    shape, is_tensor = tuple(array.shape), hasattr(array, "detach")
    if len(shape) in (2, 3) and 0 not in shape:
        _check_size(*Image(np.broadcast_to(0, shape)).size)
        # NumPy has no bfloat16 or float8 of its own, and float32 holds their values exactly.
        is_narrow = re.search("bfloat|float8", str(array.dtype))
        values = array.detach().cpu() if is_tensor else array
        values = (values.float() if is_narrow else values).numpy() if is_tensor else values
        pixels = np.array(values, np.float32 if is_narrow else None, order="C")
        if pixels.dtype.kind in "biuf":
            return Image(pixels, is_tensor, array.dtype if is_narrow or is_tensor else None)
    raise InputTypeError(
        f"An array of shape {shape} and dtype {array.dtype} is no image; pass numbers "
        "shaped height by width, with any channels first or last."
    )


def _check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ShandyError(
            f"The image has {height * width:,} pixels, past the limit of {MAX_PIXELS:,}; "
            "shrink it first."
        )


def _read(path: Path, enough_side: int | None) -> NDArray[Any]:
    import PIL.Image

    try:
        with PIL.Image.open(path) as opened:
            if enough_side:
                opened.draft(None, (enough_side, enough_side))
            return _upright_pixels(opened)
    except (OSError, PIL.Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or shorten(str(error), 120).rstrip(".")
        raise ShandyError(
            f"{shorten(repr(str(path)), 120)} cannot be opened ({cause}); pass the path of an "
            "image file on this computer."
        ) from error


def _upright_pixels(opened: Any) -> NDArray[Any]:
    from PIL import ImageOps

    _check_size(opened.height, opened.width)
    upright = ImageOps.exif_transpose(opened)
    if upright.mode in ("1", "LA"):
        upright = upright.convert("L" if upright.mode == "1" else "RGBA")
    elif upright.mode in ("P", "PA"):  # straight to RGB, Pillow warns of a transparent palette
        upright = upright.convert("RGBA").convert("RGB")
    elif upright.mode != "RGBA" and len(upright.getbands()) > 1:
        upright = upright.convert("RGB")
    pixels = np.asarray(upright)
    return pixels.astype(pixels.dtype.newbyteorder("="))


def _levels(planes: NDArray[Any]) -> tuple[Floats | float, Floats | float]:
    """Guess black and white from the dtype and the values that occur."""
    low, high = float(planes.min()), float(planes.max())
    if planes.dtype == np.uint8 and not 1 <= high < 32:
        return 0, 255
    if low >= -0.05 and high <= 1.05:  # resampling overshoots a little
        return 0, 1 if high > 0.05 or high <= 0 else high
    if low >= 0 and planes.dtype.kind != "f":
        # The depth in bits that holds the values; digits are often stored as 0 to 16 itself.
        return 0, 255 if 64 <= high <= 255 else max(high, 2 ** int(high - 1).bit_length() - 1)
    if low >= -1 and high <= 1:
        return -1, 1
    if low >= 0 and 64 <= high <= 255:
        return 0, 255
    if low < 0 and planes.shape[2] == 3:
        black, white = -IMAGENET_MEAN / IMAGENET_STD, (1 - IMAGENET_MEAN) / IMAGENET_STD
        if ((planes >= black - 0.05) & (planes <= white + 0.05)).all():
            return black, white
    return (low, high) if low < high else (low - 1, high + 1)
