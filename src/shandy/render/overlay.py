"""An image under the tints of its segments' weights."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from shandy.methods.lime.media.explaining import MediaResult
from shandy.methods.lime.media.image.compute import LimeImageResult
from shandy.render.theme import LOWERS, RAISES

BORDER = (150, 150, 150, 170)
"""Grey, so that it shows on white and on black."""


def fitted_size(result: LimeImageResult, longer_side: int) -> tuple[int, int]:
    height, width = result.picture.shape[:2]
    zoom = longer_side / max(height, width)
    return max(1, round(zoom * width)), max(1, round(zoom * height))


def strengths_of(result: MediaResult) -> Any:
    """Each segment's or word's weight, from -1 to 1."""
    values = result.all_weights.to_numpy()
    return values / (np.abs(values).max() or 1)


def overlay_url(result: LimeImageResult, longer_side: int) -> str:
    """The picture, paled so that its own colours are not read as weights, under their tints."""
    size, nearest = fitted_size(result, longer_side), Image.Resampling.NEAREST
    colored = Image.fromarray(result.picture).resize(size, nearest)
    muted = Image.blend(colored, colored.convert("L").convert("RGB"), 0.7)
    segments = np.asarray(Image.fromarray(result.picture_segments).resize(size, nearest))
    strengths = strengths_of(result)[:, None]
    tints = np.where(strengths > 0, ImageColor.getrgb(RAISES), ImageColor.getrgb(LOWERS))
    alphas = 200 * np.abs(strengths)
    tinted = np.hstack([tints, alphas]).astype(np.uint8)[segments]
    for axis in (0, 1):
        tinted[np.diff(segments.astype(int), axis=axis, prepend=-1) != 0] = BORDER
    tinted[-1] = tinted[:, -1] = BORDER
    overlay = Image.alpha_composite(muted.convert("RGBA"), Image.fromarray(tinted))
    file = io.BytesIO()
    overlay.convert("RGB").save(file, "JPEG", quality=88)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
