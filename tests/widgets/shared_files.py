"""Reads an exported file as its recipient could, with no help from shandy."""

import base64
import gzip
import json
import math
import re

import numpy as np


class SharedFile:
    def __init__(self, widget, folder, **keywords):
        path = folder / "shared.html"
        widget.to_html(path, **keywords)
        page = path.read_text(encoding="utf-8")
        raw = gzip.decompress(base64.b64decode(re.search(r'octet-stream">([^<]*)', page)[1]))
        head, buffer = raw.split(b"\0", 1)
        data = json.loads(head)
        self.sentence = re.search("<p>(.*?)</p>", page)[1]
        self.settings = data["status"]["values"]
        self.views = [
            (view["slot"], view["when"], unpack(view["json"], buffer[view["at"] :]))
            for view in data["views"]
        ]

    def all(self, slot, **when):
        found = (
            view for name, at, view in self.views if name == slot and when.items() <= at.items()
        )
        return [view for view in found if view is not None]

    def one(self, slot, **when):
        (view,) = self.all(slot, **when)
        return view

    def leaves(self, without=()):
        """Every array, number and text, by its path."""
        found = dict(_leaves(self.settings, "settings"))
        for slot, when, view in self.views:
            if slot not in without:
                found |= _leaves(view, f"{slot}{when}")
        return found

    def texts(self):
        return "\n".join(leaf for leaf in self.leaves().values() if isinstance(leaf, str))

    def numbers(self):
        leaves = self.leaves().values()
        return np.concatenate([np.ravel(x) for x in leaves if isinstance(x, np.ndarray | float)])


def differences(one, other):
    """The paths at which two files' leaves differ by more than rounding."""

    def is_same(left, right):
        if not isinstance(left, np.ndarray | float):
            return left == right
        is_alike = np.shape(left) == np.shape(right)
        return is_alike and np.allclose(left, right, rtol=1e-6, atol=1e-9, equal_nan=True)

    paths = one.keys() & other.keys()
    return sorted(
        (one.keys() ^ other.keys()) | {at for at in paths if not is_same(one[at], other[at])}
    )


def unpack(value, buffer):
    if isinstance(value, dict) and "$array" in value:
        flat = np.frombuffer(buffer, value["$array"], math.prod(value["shape"]), value["at"])
        return flat.reshape(value["shape"])
    if isinstance(value, dict):
        return {key: unpack(each, buffer) for key, each in value.items()}
    return [unpack(each, buffer) for each in value] if isinstance(value, list) else value


def _leaves(value, path):
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(each, f"{path}.{key}")
    else:
        yield path, value
