"""One HTML file with a widget's code and views, which needs no server and no network."""

import base64
import gzip
import html
import json
import zlib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from shandy.render.packing import pack

UNTITLED = "What drives this model’s predictions"
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:"
)


def _bundle(name: str) -> str:
    return files("shandy").joinpath(f"static/{name}.js").read_text(encoding="utf-8")


def report_code() -> str:
    """The Explorer with the report below it, which no live widget needs."""
    return _bundle("page/report")


class OfflinePage:
    """Its data are compressed and encoded, so no text of a user's is ever read as markup."""

    def __init__(self, code: str, name: str, title: str | None) -> None:
        """``name`` is the widget's, and ``title`` the user's."""
        self._code, self._name, self._title = code, name, title
        self._views: list[dict[str, Any]] = []
        self._buffer = bytearray()

    def add(self, when: Mapping[str, Any], views: Mapping[str, Any]) -> None:
        """Views to show while each setting in ``when`` has that value."""
        for slot, view in views.items():
            packet = pack(view)
            place = {"at": len(self._buffer), "size": len(packet["buffer"])}
            self._views.append({"slot": slot, "when": dict(when), "json": packet["json"], **place})
            self._buffer += packet["buffer"]

    def mark(self) -> tuple[int, int]:
        return len(self._views), len(self._buffer)

    def undo(self, mark: tuple[int, int]) -> None:
        del self._views[mark[0] :], self._buffer[mark[1] :]

    @property
    def size(self) -> int:
        """A little more than the bytes that the file has so far."""
        return len(zlib.compress(self._data({}, {}), 1)) * 4 // 3

    def html(self, status: Mapping[str, Any], absent: Mapping[str, str], contents: str) -> str:
        """``contents`` tells the reader what the file holds."""
        data = base64.b64encode(gzip.compress(self._data(status, absent), 6, mtime=0)).decode()
        host = _bundle("offline")
        title = html.escape(self._title or "").encode(errors="replace").decode()
        return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title or f"{self._name} · shandy"}</title>
<style>
body {{ max-width: 1400px; margin: 16px auto; padding: 0 16px }}
h1 {{ margin: 0; font: 600 20px system-ui, sans-serif; overflow-wrap: anywhere }}
main > p {{ margin: 4px 0 12px; font: 13px/1.4 system-ui, sans-serif; opacity: 0.75 }}
</style>
</head>
<body data-shandy-page>
<main><h1 dir="auto">{title or UNTITLED}</h1><p>{html.escape(contents)}</p></main>
<script id="shandy-data" type="application/octet-stream">{data}</script>
<script type="module">{host}</script>
</body>
</html>
"""

    def _data(self, status: Mapping[str, Any], absent: Mapping[str, str]) -> bytes:
        page = {
            "code": self._code,
            "status": pack(status)["json"],
            "views": self._views,
            "absent": absent,
        }
        return json.dumps(page, separators=(",", ":")).encode() + b"\0" + self._buffer
