"""What a widget must know of the code that the user runs beside it."""

import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from IPython.core.getipython import get_ipython


class Cells:
    def __init__(self) -> None:
        self.have_run = False
        """Whether a cell has run, and so may have refitted the model, since this was cleared."""
        self._thread = threading.get_ident()
        self._config = _scikit_config()
        self._shell: Any = None

    def watch(self, listener: Callable[[], None]) -> None:
        self._listener = listener
        self._shell = get_ipython()
        if self._shell:
            self._shell.events.register("post_run_cell", self._after_cell)

    def close(self) -> None:
        if self._shell:
            self._shell.events.unregister("post_run_cell", self._after_cell)
        self._shell = None

    def surroundings(self) -> AbstractContextManager[Any]:
        """scikit-learn's config is per thread, and a host may handle clicks on one of its own."""
        self._note_config()
        if threading.get_ident() == self._thread or not self._config:
            return nullcontext()
        context: AbstractContextManager[Any] = sys.modules["sklearn"].config_context(**self._config)
        return context

    def _after_cell(self, _: object) -> None:
        self.have_run = True
        self._note_config()
        self._listener()

    def _note_config(self) -> None:
        if threading.get_ident() == self._thread:
            self._config = _scikit_config()


def _scikit_config() -> dict[str, Any]:
    return dict(sys.modules["sklearn"].get_config()) if "sklearn" in sys.modules else {}
