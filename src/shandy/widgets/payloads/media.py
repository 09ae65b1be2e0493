"""Pictures and texts as views."""

import base64
import io

import numpy as np
from PIL import Image

from shandy.core.cache import Cache, fingerprint
from shandy.data.media.images import Picture
from shandy.methods.lime.media.image.compute import LimeImageResult
from shandy.methods.lime.media.text.compute import LimeTextResult
from shandy.widgets import wire

EXACT_PIXELS = 128 * 128


def _encoded(picture: Picture) -> bytes:
    """Small pictures are shown enlarged, where lossy encoding would show."""
    file = io.BytesIO()
    is_small = picture.shape[0] * picture.shape[1] <= EXACT_PIXELS
    Image.fromarray(picture).save(file, "WEBP", lossless=is_small, quality=88, method=1)
    return file.getvalue()


def thumbnail_url(picture: Picture) -> str:
    return "data:image/webp;base64," + base64.b64encode(_encoded(picture)).decode()


def picture_view(result: LimeImageResult, cache: Cache) -> wire.Picture:
    def encoded(picture: Picture) -> wire.U8:
        key = ("encoded", fingerprint(picture))
        return cache.get(key, lambda: np.frombuffer(_encoded(picture), dtype=np.uint8))

    segments = result.picture_segments.ravel()
    starts = np.append(0, np.flatnonzero(segments[1:] != segments[:-1]) + 1)
    height, width = result.picture_segments.shape
    return {
        "width": width,
        "height": height,
        "image": encoded(result.picture),
        "fill": encoded(result.hidden_picture),
        "run_segments": segments[starts].astype(np.uint16),
        "run_lengths": np.diff(starts, append=len(segments)).astype(np.uint32),
    }


def passage_view(result: LimeTextResult) -> wire.Passage:
    """Cut here, because Python and JavaScript count characters differently."""
    pieces, features, done = [], [], 0
    for start, end, feature in result.spans.tolist():
        pieces += [result.text[done:start], result.text[start:end]]
        features += [-1, feature]
        done = end
    return {"pieces": [*pieces, result.text[done:]], "features": [*features, -1]}
