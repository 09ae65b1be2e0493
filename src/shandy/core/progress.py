"""A progress bar that leaves nothing behind, in a terminal or in a notebook."""

import html
import sys
from typing import Any


def is_in_notebook() -> bool:
    """Whether this is a Jupyter kernel, whose cells can show HTML."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class TerminalBar:
    def __init__(self, title: str) -> None:
        from tqdm import tqdm

        layout = "{desc} {bar} {percentage:.0f}%"
        self._bar = tqdm(total=100, desc=title, leave=False, bar_format=layout)

    def show(self, percent: int) -> None:
        self._bar.update(percent - self._bar.n)

    def close(self) -> None:
        self._bar.close()


class NotebookBar:
    """A plain output. A closed widget would read "model not found" once the page is reloaded."""

    def __init__(self, title: str) -> None:
        from IPython.display import DisplayHandle

        self._title, self._percent = html.escape(title), -1
        self._output: Any = DisplayHandle()  # type: ignore[no-untyped-call]

    def show(self, percent: int) -> None:
        if percent > self._percent:  # so there are a hundred messages at most
            send = self._output.update if self._percent >= 0 else self._output.display
            bar = f'<progress max="100" value="{percent}"></progress>'
            send({"text/html": f"<label>{self._title} {bar} {percent}%</label>"}, raw=True)
            self._percent = percent

    def close(self) -> None:
        self._output.update({"text/html": ""}, raw=True)


def progress_bar(title: str) -> TerminalBar | NotebookBar:
    return NotebookBar(title) if is_in_notebook() else TerminalBar(title)
