"""Names of levels that fit a figure, and can still be told apart."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence

GAP = "…"


def shorten_apart(names: Sequence[str], limit: int) -> list[str]:
    """A name that is too long loses the words that most others share, and at last its middle."""
    words = list(map(_words, names))
    sharers = Counter(word for each in words for word in set(each))

    def shortened(own: list[str]) -> str:
        kept = [*own]
        for at in sorted(range(len(own)), key=lambda at: (-sharers[own[at]], -at)):
            # A word that all names have goes in any case, so that they are shortened alike.
            is_needed = len(_joined(kept)) > limit or sharers[own[at]] == len(names)
            if is_needed and sharers[own[at]] > 1 and re.search(r"\w", own[at]):
                kept[at] = GAP
        text, half = _joined(kept if set(kept) != {GAP} else own), (limit - 1) // 2
        return text if len(text) <= limit else text[:half] + GAP + text[-half:]

    return [
        name if len(name) <= limit else shortened(own)
        for name, own in zip(names, words, strict=True)
    ]


def wrap_whole(names: Sequence[str], width: int, most: int = 3) -> list[list[str]] | None:
    """Each name's lines, if all fit without a broken word."""
    lines = [textwrap.wrap(name, max(1, width), break_long_words=False) or [name] for name in names]
    fits = all(len(each) <= most and max(map(len, each)) <= width for each in lines)
    return lines if fits else None


def break_name(name: str, width: int) -> list[str]:
    """Lines that join to the whole name. They may end after an underscore too."""
    lines = [""]
    for word in _words(name):
        for start in range(0, len(word), width + 1):
            piece = word[start : start + width + 1]
            if lines[-1] and len(lines[-1] + piece.rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return lines


def _words(name: str) -> list[str]:
    """Each keeps the separators that follow it. A short remark in brackets is one word."""
    return re.findall(r"\([^()]{1,24}\)[\s_/-]*|[^\s_/-]+[\s_/-]*|[\s_/-]+", name)


def _joined(words: list[str]) -> str:
    return re.sub(f" ?{GAP}+", GAP, "".join(words))
