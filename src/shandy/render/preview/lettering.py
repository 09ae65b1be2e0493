"""How wide text is in Arial, so that a picture can be laid out with no font at hand."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from shandy.render.level_names import GAP, break_name, shorten_apart

_EMS = {
    letter: width
    for width, letters in {
        0.23: "'ijl",
        0.28: " !,./:;I[\\]ft·|",
        0.34: "()-`r{}²",
        0.5: '"*^Jcksvxyz',
        0.56: "#$0123456789?L_abdeghnopqu≤",
        0.61: "+<=>~×−FTZ",
        0.67: "&ABEKPSVXY",
        0.78: "CDHNRUwGOQ",
        0.84: "Mm",
        1.02: "%W@…",
    }.items()
    for letter in letters
}
BOLD = 1.12
LONGEST = 160
"""More letters than any place in a picture holds."""


def _ems(letter: str) -> float:
    if letter in _EMS:
        return _EMS[letter]
    return (
        1.05 if unicodedata.east_asian_width(letter) == "W" else 0.85 if letter.isupper() else 0.7
    )


def text_width(text: str, size: float) -> float:
    return size * sum(map(_ems, text))


class Room(NamedTuple):
    """A place for ``n_lines`` of ``width`` pixels, in type of some ``size``."""

    width: float
    size: float
    n_lines: int = 1

    def fit(self, write: Callable[[int], Sequence[str]]) -> list[list[str]]:
        """The lines of each text that ``write`` gives, at the most letters with which all fit."""
        limit = LONGEST
        while True:
            texts = [self._wrap(text) for text in write(limit)]
            if limit <= 4 or all(len(lines) <= self.n_lines for lines in texts):
                return list(map(self._clip, texts))
            limit -= max(1, limit // 12)

    def names(self, names: Sequence[str]) -> list[list[str]]:
        return self.fit(lambda limit: shorten_apart(names, limit))

    def _wrap(self, text: str) -> list[str]:
        return [line.strip() for line in break_name(text, self.width / self.size, _ems)]

    def _clip(self, lines: list[str]) -> list[str]:
        if len(lines) <= self.n_lines:
            return lines
        return [*lines[: self.n_lines - 1], lines[self.n_lines - 1][:-4] + GAP]
