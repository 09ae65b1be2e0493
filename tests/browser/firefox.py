"""A stock Firefox, which Playwright cannot drive, through WebDriver BiDi."""

import itertools
import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest
from websockets.sync.client import connect

from tests.browser.hosts import TIMEOUT_MS, kill_tree


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self._ask("session.new", capabilities={})
        self._tab = self._ask("browsingContext.getTree")["contexts"][0]["context"]

    def open(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def wait_for(self, expression):
        """The value of a JavaScript expression, once it is truthy."""
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while True:
            answer = self._ask(
                "script.evaluate",
                expression=f"JSON.stringify({expression})",
                target={"context": self._tab},
                awaitPromise=False,
            )
            if value := json.loads(answer.get("result", {}).get("value", "null")):
                return value
            assert time.monotonic() < deadline, (expression, answer)
            time.sleep(0.1)

    def drag(self, query, start, end):
        """With the real pointer, between two places given as shares of an element's size."""
        element = f"document.querySelector({query!r})"
        box = self.wait_for(
            f"({element}.scrollIntoView({{block: 'center'}}), {element}.getBoundingClientRect())"
        )
        first, last = (
            {
                "type": "pointerMove",
                "x": round(box["x"] + across * box["width"]),
                "y": round(box["y"] + down * box["height"]),
            }
            for across, down in (start, end)
        )
        moves = [
            first,
            {"type": "pointerDown", "button": 0},
            last,
            {"type": "pointerUp", "button": 0},
        ]
        mouse = {"type": "pointer", "id": "mouse", "actions": moves}
        self._ask("input.performActions", context=self._tab, actions=[mouse])

    def click(self, query):
        self.drag(query, (0.5, 0.5), (0.5, 0.5))

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(TIMEOUT_MS / 1000))
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def launch_firefox(profile):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        pytest.skip("Firefox is not on PATH")
    profile.mkdir()
    # Firefox calls its makers' services unless it cannot look them up.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    flags = ["--headless", "--width=1300", "--height=1100", "--remote-debugging-port=0"]
    process = subprocess.Popen(
        [path, *flags, "--profile", profile], stderr=subprocess.PIPE, text=True
    )
    try:
        url = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
        with connect(f"{url}/session", proxy=None) as socket:
            yield Firefox(socket)
    finally:
        kill_tree(process)
