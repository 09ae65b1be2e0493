"""The user's texts: their words, and what is left when some are taken out."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shandy.core.arrays import Bools, Ints
from shandy.core.errors import InputTypeError, ShandyError, shorten
from shandy.data.media.items import Items

Span: TypeAlias = tuple[int, int]

MAX_CHARACTERS = 200_000
_UTF32 = "utf-32-le", "surrogatepass"

# \X alone would count back through a whole run of flags for each one.
GRAPHEME = r"(?>\p{Regional_Indicator}{1,2}[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]*|\X)"
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
LETTERS = rf"(?:(?=[\w--{UNSPACED}--\p{{Katakana}}--\p{{M}}--\p{{Cf}}])\X)++"
WORD = rf"""
    (?=\p{{Extended_Pictographic}}|\p{{Regional_Indicator}}|[0-9\#*]\uFE0F?\u20E3) {GRAPHEME}
  | (?:(?=[\p{{Katakana}}ーｰ])\X)+
  | \p{{Logical_Order_Exception}}? (?=[{UNSPACED}&&\w])\X      # a Thai vowel may lead its consonant
  | {LETTERS} (?:(?:['’\u00AD\u05F3\u05F4] | (?<=\d)[.,](?=\d)) {LETTERS})*+   # don't, 1,000.50
  | \X (*SKIP)(*FAIL)
"""


class Texts(Items):
    """One text or a collection."""

    def __init__(self, source: Any) -> None:
        super().__init__(
            [source] if isinstance(source, str) else source, "text", cache_megabytes=256
        )

    def __getitem__(self, index: int) -> str:
        text = self._item(index)
        if not isinstance(text, str):
            raise InputTypeError(
                f"The text at index {index:,} is {shorten(repr(text))}; pass a string."
            )
        return str(text)


@dataclass(frozen=True, eq=False)
class Words:
    """A text cut into words, each of which belongs to one feature.

    ``spans`` has a row for each word: its start and end in code points, and its feature's position
    in ``names``.
    """

    text: str
    spans: Ints
    names: tuple[str, ...]
    _by_mask_token: dict[str | None, tuple[NDArray[np.uint32], Ints]] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str, spans: list[Span], *, by_position: bool) -> "Words":
        names = [text[start:end] for start, end in spans]
        if by_position:
            names = list(_numbered(names))
        features = {name: at for at, name in enumerate(dict.fromkeys(names))}
        rows = [(*span, features[name]) for span, name in zip(spans, names, strict=True)]
        return cls(text, np.array(rows, dtype=np.intp), tuple(features))

    def variants(self, masks: Bools, mask_token: str | None) -> list[str]:
        """For each mask, the text with only the features that it keeps."""
        codes, switches = self._characters(mask_token)
        is_on = np.hstack([masks, ~masks, np.ones((len(masks), 1), dtype=bool)])
        texts = [codes.compress(each.take(switches)).tobytes().decode(*_UTF32) for each in is_on]
        return texts if self.text[0] == " " else [text.lstrip(" ") for text in texts]

    def _characters(self, mask_token: str | None) -> tuple[NDArray[np.uint32], Ints]:
        """The text with a token after each word, as code points, and when each of them is shown.

        With n features, i < n means while feature i is kept, n + i while it is hidden, 2n always.
        """
        if mask_token not in self._by_mask_token:
            text, count = self.text, len(self.names)
            pieces, switches, done = [], [], 0
            for start, end, feature in self.spans.tolist():
                # Some tokenizers read a double space as a token, so a word takes a spare one along.
                is_spare = text[done:start].endswith(" ") and not text[end : end + 1].strip()
                token = " " * is_spare + mask_token if mask_token else ""
                pieces += [text[done : start - is_spare], text[start - is_spare : end], token]
                switches += [2 * count, feature, count + feature]
                done = end
            pieces.append(text[done:])
            codes = np.frombuffer("".join(pieces).encode(*_UTF32), dtype="<u4")
            self._by_mask_token[mask_token] = (
                codes,
                np.repeat([*switches, 2 * count], list(map(len, pieces))),
            )
        return self._by_mask_token[mask_token]


def check_text(text: str) -> str:
    if not text.strip():
        raise ShandyError("The text is empty; give one with at least one word.")
    if len(text) > MAX_CHARACTERS:
        raise ShandyError(
            f"The text has {len(text):,} characters, past the limit of {MAX_CHARACTERS:,}; "
            "explain a part of it."
        )
    return text


def find_words(text: str, tokenizer: Callable[[str], Any] | None) -> list[Span]:
    """Where the words are, in order, with no overlap and no grapheme split."""
    if tokenizer is None:
        # A text such as ":-)" has no words, but can still be explained.
        return matches(WORD, text) or _whole_graphemes(text, matches(r"\S+", text))
    spans = _whole_graphemes(text, _token_spans(text, tokenizer))
    if not spans:
        raise ShandyError("The tokenizer found no words in the text; use another, or the default.")
    return spans


@cache
def _pattern(source: str) -> Any:
    import regex

    return regex.compile(source, regex.VERBOSE | regex.VERSION1)


def matches(source: str, text: str) -> list[Span]:
    return [match.span() for match in _pattern(source).finditer(text)]


def _token_spans(text: str, tokenizer: Any) -> Iterator[Span]:
    import regex

    if getattr(tokenizer, "is_fast", False):  # from Hugging Face
        encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        yield from encoded["offset_mapping"]
        return
    done = 0
    for token in tokenizer(text):
        if isinstance(token, tuple | list) and [isinstance(at, Integral) for at in token] == [1, 1]:
            yield token[0], token[1]
            continue
        word = str(token).strip()
        if not word:
            continue
        start = _pattern(r"\s*").match(text, done).end()
        if text.startswith(word, start):
            done = start + len(word)
            yield start, done
            continue
        # A tokenizer that skips words must not have "he" found inside "the".
        literal = regex.escape(word)
        nearby = regex.compile(
            rf"(?:\G|\b){literal}|{literal}(?!.*?\b{literal})", regex.I | regex.S
        )
        found = nearby.search(text, done)
        if found is None:
            raise ShandyError(
                f"The tokenizer gave {shorten(repr(word))}, which is not next in the text; it must "
                "give pieces of the text in order, or (start, end) pairs."
            )
        done = found.end()
        yield found.span()


def _whole_graphemes(text: str, spans: Iterable[Span]) -> list[Span]:
    edges = [0, *(end for _, end in matches(GRAPHEME, text))]
    whole: list[Span] = []
    for start, end in sorted(spans):
        if not 0 <= start <= end <= len(text):
            raise ShandyError(
                f"The tokenizer gave the span ({start}, {end}); spans must lie from 0 to "
                f"{len(text):,}."
            )
        word = text[start:end]
        if not word.strip():
            continue
        start = edges[bisect_right(edges, end - len(word.lstrip())) - 1]
        end = edges[bisect_left(edges, end - len(word) + len(word.rstrip()))]
        if whole and start < whole[-1][1]:
            start, end = whole[-1][0], max(end, whole.pop()[1])
        whole.append((start, end))
    return whole


def _numbered(words: list[str]) -> Iterator[str]:
    totals, seen = Counter(words), Counter[str]()
    for word in words:
        seen[word] += 1
        yield word if totals[word] == 1 else f"{word} ({seen[word]})"
