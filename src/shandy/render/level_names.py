"""Names of levels that fit a figure, and can still be told apart."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import chain, takewhile
from operator import and_

GAP = "…"


def shorten_apart(names: Sequence[str], limit: int) -> list[str]:
    """A name that is too long loses the words that most others share, and at last its middle.

    It keeps as many words as fit, and names that differ stay different.
    """
    words = {name: _words(name) for name in names}
    holders: dict[str, int] = defaultdict(int)  # a bit for each name that has the word
    for at, own in enumerate(words.values()):
        for word in own:
            holders[word] |= 1 << at
    long = {name: own for name, own in words.items() if len(name) > limit}
    # A word that all names have goes from all or from none, so that they are shortened alike.
    gone = {
        word
        for own in long.values()
        for word in set(own) - set(_thinned(own, holders, limit, set()))
        if holders[word].bit_count() == len(words)
    }
    short = {name: name for name in words}
    for name, own in long.items():
        short[name] = _cut(_joined(_thinned(own, holders, limit, gone)), limit)
    _part_twins(short, limit)
    return [short[name] for name in names]


def left_out(names: Sequence[str], shortened: Sequence[str]) -> list[str]:
    """What the gaps stand for, in their order, if that is the same in every shortened name."""
    found = set()
    for name, short in zip(names, shortened, strict=True):
        if name != short:
            match = re.fullmatch("(.+?)".join(map(re.escape, short.split(GAP))), name, re.DOTALL)
            found.add(tuple(map(str.strip, match.groups())) if match else ())
    return list(found.pop()) if len(found) == 1 else []


def _thinned(own: list[str], holders: dict[str, int], limit: int, gone: set[str]) -> list[str]:
    """With gaps for shared words. One that leads up to a rarer word, as in "tier 3", goes last."""

    def alike(words: list[str]) -> int:
        return reduce(and_, (holders[word] for word in words if word != GAP), -1)

    counts, whole = [holders[word].bit_count() for word in own], alike(own)
    leads = [count > after for count, after in zip(counts, [*counts[1:], counts[-1]], strict=True)]
    kept = [GAP if word in gone else word for word in own]
    for at in sorted(range(len(own)), key=lambda at: (-counts[at], leads[at], -at)):
        if counts[at] == 1 or len(_joined(kept)) <= limit:
            break
        fewer = [*kept[:at], GAP, *kept[at + 1 :]]
        if re.search(r"\w", own[at]) and alike(fewer) == whole:
            kept = fewer
    return own if set(kept) == {GAP} else kept


def _cut(text: str, limit: int) -> str:
    half = max(1, (limit - 1) // 2)
    return text if len(text) <= limit else _joined([text[:half], GAP, text[-half:]])


def _part_twins(short: dict[str, str], limit: int) -> None:
    """Names that were cut to one text begin where they differ, and at last get a number."""
    for names in _twins(short):
        shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
        start = max(0, len(list(shared)) - limit // 4)
        for name in names:
            short[name] = GAP * bool(start) + _cut(name[start:], limit - bool(start))
    for number, name in enumerate(chain(*_twins(short)), 1):
        short[name] = f"{_cut(short[name], limit - len(f'#{number}'))}#{number}"


def _twins(short: dict[str, str]) -> list[list[str]]:
    """The shortened names that share a text with another name."""
    groups = defaultdict(list)
    for name, text in short.items():
        groups[text].append(name)
    shared = (names for names in groups.values() if len(names) > 1)
    return [[name for name in names if name != short[name]] for names in shared]


def wrap_whole(names: Sequence[str], width: int, most: int = 3) -> list[list[str]] | None:
    """Each name's lines, if all fit without a broken word."""
    lines = [textwrap.wrap(name, max(1, width), break_long_words=False) or [name] for name in names]
    fits = all(len(each) <= most and max(map(len, each)) <= width for each in lines)
    return lines if fits else None


def break_name(name: str, width: float, size: Callable[[str], float] = len) -> list[str]:
    """Lines that join to the whole name. They may end after an underscore too.

    ``size`` gives a letter's width.
    """
    lines, used = [""], 0.0
    for word in _words(name):
        is_too_long = sum(map(size, word.rstrip())) > width
        for piece in word if is_too_long else [word]:
            if lines[-1] and piece.strip() and used + sum(map(size, piece.rstrip())) > width:
                lines.append("")
                used = 0
            lines[-1] += piece
            used += sum(map(size, piece))
    return lines


def _words(name: str) -> list[str]:
    """Each keeps the separators that follow it. A short remark in brackets is one word."""
    return re.findall(r"\([^()]{1,24}\)[\s_/-]*|[^\s_/-]+[\s_/-]*|[\s_/-]+", name)


def _joined(words: list[str]) -> str:
    return re.sub(f" ?{GAP}+", GAP, "".join(words))
