"""Small tables and models for widget tests, and a stand-in for the browser's requests."""

import base64
import gzip
import itertools
import json
import re

import numpy as np
import pandas as pd

_rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "a": _rng.normal(size=300),
        "b": _rng.integers(0, 10, 300),
        "g": _rng.choice(["ash", "elm", "oak"], 300),
    },
    index=[f"id{at}" for at in range(300)],
)
_serials = itertools.count(1)


def truth(table):
    return (3 * table.a + table.b * (table.g == "oak")).to_numpy()


y = truth(X) + np.linspace(0, 3, 300)


class Model:
    """Three classes. It counts its calls, and can be refitted, broken or slowed."""

    classes_ = np.array([1, 2, 3])

    def __init__(self):
        self.calls, self.slope, self.trouble = 0, 1.0, None

    def predict_proba(self, table):
        self.calls += 1
        if self.trouble:
            self.trouble(table)
        scores = np.exp(np.outer(self.slope * truth(table), [-0.3, 0, 0.3]) + np.array([0, 0.3, 0]))
        return scores / scores.sum(axis=1, keepdims=True)


def shown(widget, slot):
    return widget.get_state()[f"_{slot}"]["json"]


def request(widget, changes=None, *, finish=True, on=None):
    """Send changes as the front end does, and then ask for steps while there is work.

    ``on`` is a status and a slot: the view that the changes were made on.
    """
    gestures = [{"changes": changes, "seen": on and on[0]["answers"][on[1]]}] if changes else []
    content = {"client": "test", "serial": next(_serials), "gestures": gestures}
    widget._handle_msg(
        {"content": {"data": {"method": "custom", "content": content}}, "buffers": []}
    )
    while finish and shown(widget, "status")["has_work"]:
        request(widget, finish=False)
    return shown(widget, "status")


def state_bytes(widget):
    """All the synced state, as a notebook would save it."""
    state = widget.get_state()
    buffers = [
        value["buffer"] for value in state.values() if isinstance(value, dict) and "buffer" in value
    ]
    return json.dumps(state, default=lambda _: "").encode() + b"".join(buffers)


def file_bytes(path):
    """An exported file with its data unpacked."""
    page = path.read_text(encoding="utf-8")
    (packed,) = re.findall(r'id="shandy-data"[^>]*>([^<]*)<', page)
    return page.encode() + gzip.decompress(base64.b64decode(packed))
