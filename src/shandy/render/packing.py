"""State as JSON and one buffer, so that arrays stay compact and saved buffer paths stay fixed."""

import math
from typing import Any, TypedDict

import numpy as np


class Packet(TypedDict):
    json: Any
    buffer: bytes


def pack(state: Any) -> Packet:
    """Replace each array by its dtype, shape and place in the buffer."""
    buffer = bytearray()

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            envelope = {"$array": value.dtype.name, "shape": list(value.shape), "at": len(buffer)}
            buffer.extend(value.astype(value.dtype.newbyteorder("<"), copy=False).tobytes())
            return envelope
        if isinstance(value, dict):
            return {key: plain(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [plain(each) for each in value]
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, str):
            return value.encode(errors="replace").decode()  # JSON cannot carry lone surrogates
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return {"json": plain(state), "buffer": bytes(buffer)}
