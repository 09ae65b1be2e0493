"""Find rows by what someone types: a label, a level, a position or conditions on columns.

Names and levels may hold commas, signs and the word "and". So the query is cut at every place
that could end a term, and the longest run of pieces that makes sense is taken as one.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Ints
from shandy.core.errors import ShandyError, did_you_mean, shorten, suggestion
from shandy.data.labels import MISSING
from shandy.data.table.feature import Feature
from shandy.data.table.search.comparisons import (
    QUOTED,
    compare,
    contains,
    has_level_with,
    levels_of,
    unquoted,
)
from shandy.data.table.table import Table

SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "==": "=", "is": "=", "is not": "!="}
MOST_PIECES = 30
"""Of one term."""
MOST_SUGGESTED = 2000
"""Levels that are compared with a misspelt word, which is done at every keystroke."""
_SIGN = re.compile(
    r"[<>!=]=|<>|[<>=≤≥≠]|(?<=\s)(?:is\s+not|is|not\s+in|in|contains|between)(?![^\s(\[{])", re.I
)
_AND = r"[,;]|&+|\s+and(?:\s+|$)"
_OR = r"\|+|\s+or(?:\s+|$)"


class Term(NamedTuple):
    """The rows that meet one part of a query, and the column that it names, if any."""

    column: Feature | None
    is_met: Bools


def search(table: Table, query: str, more: Mapping[str, Feature]) -> Ints:
    """The rows that meet every term. The columns in ``more`` are searched too."""
    return rows_meeting(table, Query(table, more).terms(query))


def rows_meeting(table: Table, terms: list[Term]) -> Ints:
    is_met = [np.ones(table.n_rows, dtype=bool), *(term.is_met for term in terms)]
    return np.flatnonzero(np.all(is_met, axis=0))


def _spans(text: str, separator: str) -> list[tuple[int, int]]:
    """Where the pieces between separators start and end. A quoted text is never cut."""
    found = re.finditer(rf"(?<!\w)(?:{QUOTED})(?!\w)|(?P<cut>{separator})", text, re.I | re.S)
    ends = [0, *(end for each in found if each["cut"] for end in each.span()), len(text)]
    return list(zip(ends[::2], ends[1::2], strict=True))


def _pieces(text: str, separator: str) -> list[str]:
    return [text[start:end].strip() for start, end in _spans(text, separator)]


def _has_levels(column: Feature) -> bool:
    return column.column.codec.scale == "category"


def _among(column: Feature, listed: str) -> Bools:
    """A level may hold commas and "or" too, so the longest run of pieces that is one is taken."""
    spans, found = _spans(listed, r",|(?<=\s)or(?=\s|$)"), []
    most = MOST_PIECES if _has_levels(column) else 1
    while spans:
        for count in range(min(len(spans), most), 0, -1):
            try:
                found.append(
                    compare(column, "=", listed[spans[0][0] : spans[count - 1][1]].strip())
                )
                break
            except ShandyError:
                if count == 1:
                    raise
        spans = spans[count:]
    return np.asarray(np.any(found, axis=0))


def _as_list(column: Feature, sign: str, text: str) -> Bools:
    """Values with no brackets, where ", missing" is a condition unless this column has gaps."""
    for piece in _pieces(text, ",")[1:]:
        if piece.casefold() == MISSING and not compare(column, "=", piece).any():
            raise ShandyError(f"{column.title} has no gaps.")
    return np.asarray(_among(column, text.rstrip(",")) == (sign == "="))


def _compare_to_any(column: Feature, sign: str, text: str) -> Bools:
    try:
        return compare(column, sign, text)
    except ShandyError:
        if sign in ("=", "!=") and "," in text:
            return _as_list(column, sign, text)
        raise


def _refuse_part_of_level(listed: Feature | None, word: str) -> None:
    """The "Bach" of "degree = Masters, Bach" continues the list, and is no second condition."""
    if listed and _has_levels(listed) and has_level_with(listed, word).any():
        compare(listed, "=", word)


class Query:
    """Reads queries on one table. Its own columns hide others of the same name.

    Columns that are ``computed`` take part only in conditions that name them.
    """

    def __init__(
        self, table: Table, more: Mapping[str, Feature], computed: Mapping[str, Feature] = {}
    ) -> None:
        groups = table.schema.groups.values()  # a condition may name a dummy column
        dummies = [Feature(each, 0, table.source) for group in groups for each in group.members]
        own = {each.title: each.unweighted for each in [*dummies, *table.columns]}
        self._table, self._given = table, {**more, **own}
        self.columns = {**computed, **self._given}
        self._folded = {name.strip().casefold(): each for name, each in self.columns.items()}

    def terms(self, query: str) -> list[Term]:
        spans, terms = _spans(query, _AND), list[Term]()
        while spans:
            start = spans[0][0]
            texts = [query[start:end].strip() for _, end in spans[:MOST_PIECES]]
            count, term = self._longest(texts)
            if query[:start].endswith(",") and texts[0] and not term.column:
                _refuse_part_of_level(terms[-1].column, texts[0])
            terms.append(term)
            spans = spans[count:]
        return terms

    def _refuse_misspelt(self, word: str) -> None:
        """As in "city = Rome, Olso", where no rows would pass for an answer."""
        if self._column(word) or re.fullmatch(rf"(is )?{MISSING}", word, re.I):
            return
        columns = filter(_has_levels, self._given.values())
        levels = islice((level for each in columns for level in levels_of(each)), MOST_SUGGESTED)
        if cure := did_you_mean(word, levels):
            raise ShandyError(f"No label or level contains {shorten(repr(word))}: {cure}")

    def _longest(self, texts: list[str]) -> tuple[int, Term]:
        """The longest of these ever longer texts that is a term, and its number of pieces."""
        refusal, is_list = None, re.search(r"\sin\s*[(\[{][^)\]}]*$", texts[0], re.I)
        for count in range(len(texts) if texts[0] else 1, 1, -1):
            text = texts[count - 1]
            try:
                term = self._term(text)
            except ShandyError as problem:
                # The first piece ends inside a list, or inside a column's name.
                is_whole = (
                    text.endswith((")", "]", "}")) if is_list else not any(self._readings(texts[0]))
                )
                refusal = problem if is_whole and any(self._readings(text)) else refusal
                continue
            if term.column or term.is_met.any():
                return count, term
        if refusal:
            raise refusal
        return 1, self._term(texts[0])

    def _term(self, text: str) -> Term:
        if re.fullmatch(r"#\d+", text):
            return Term(None, np.arange(self._table.n_rows) == int(text[1:]))
        if (inner := re.fullmatch(r"\((.+)\)", text)) and any(self._readings(inner[1])):
            return self._term(inner[1])
        refusal = None
        for column, sign, value in self._readings(text):
            if not value:  # it is still being typed
                return Term(None, np.ones(self._table.n_rows, dtype=bool))
            try:
                return Term(column, self._meets(column, sign, value))
            except ShandyError as problem:
                refusal = refusal or problem
        if refusal:
            raise refusal
        if term := self._range(text):
            return term
        return self._words(text)

    def _words(self, text: str) -> Term:
        """A text that is no condition: a label or a level, several of them, or "age missing"."""
        if (is_met := self._mentions(text)).any():
            return Term(None, is_met)
        gaps = re.fullmatch(rf"(.+?)( not)? {MISSING}", text, re.I)
        if gaps and (column := self._column(gaps[1])):
            return Term(column, compare(column, "!=" if gaps[2] else "=", MISSING))
        if refusal := self._unknown(text):
            raise refusal
        for each in filter(None, _pieces(re.sub(r"^\((.+)\)$", r"\1", text), _OR)):
            if not (mentions := self._mentions(each)).any():
                if len(_spans(each, _AND)) > 1:  # so that it is read as several terms
                    raise ShandyError(f"No label or level contains {shorten(repr(each))}.")
                self._refuse_misspelt(each)
            is_met |= mentions
        return Term(None, is_met)

    def _column(self, text: str) -> Feature | None:
        names = (text.strip(), unquoted(text.strip()))
        exact = (self.columns.get(name) for name in names)
        loose = (self._folded.get(name.strip().casefold()) for name in names)
        return next(filter(None, [*exact, *loose]), None)

    def _readings(self, text: str) -> Iterator[tuple[Feature, str, str]]:
        """Each way to read a column, a sign and a value; the longest name first."""
        for found in reversed(list(_SIGN.finditer(text))):
            if column := self._column(text[: found.start()]):
                sign = " ".join(found[0].lower().split())
                yield column, SPELLINGS.get(sign, sign), text[found.end() :].strip()

    def _meets(self, column: Feature, sign: str, text: str) -> Bools:
        if sign in ("in", "not in"):
            is_list = text[0] in "([{" and text[-1] in ")]}"
            is_in = _among(column, text[1:-1]) if is_list else compare(column, "=", text)
            return np.asarray(is_in == (sign == "in"))
        if sign == "between":
            if len(ends := _pieces(text, r"\s+and\s+")) != 2:
                raise ShandyError("between needs two values; type “age between 30 and 40”.")
            return compare(column, ">=", ends[0]) & compare(column, "<=", ends[1])
        first, *others = _pieces(text, _OR)
        if not others and sign != "contains":
            return _compare_to_any(column, sign, text)
        try:
            is_met = compare(column, sign, text)
            if sign != "contains" or is_met.any():
                return is_met
            if len(_spans(text, _AND)) > 1:
                raise ShandyError(f"No {column.title} contains {shorten(repr(text))}.")
        except ShandyError:
            if not others:
                raise
            if sign in ("=", "!=") and _has_levels(column):
                with suppress(ShandyError):  # the others may be conditions of their own
                    return _as_list(column, sign, text)
        is_met = _compare_to_any(column, sign, first)
        for other in filter(None, others):
            named, own_sign, value = next(self._readings(other), (column, "", other))
            if named is not column:
                raise ShandyError("“or” joins values of one column; search for one at a time.")
            also = _compare_to_any(column, own_sign or sign, value)
            is_met = is_met & also if (sign, own_sign) == ("!=", "") else is_met | also
        return is_met

    def _range(self, text: str) -> Term | None:
        """As in "30 < age <= 40"."""
        found = re.fullmatch(r"([^,]+?|[\d,.]+)\s*(<=?|≤)(.+?)(<=?|≤)(.+)", text)
        if not (found and (column := self._column(found[3]))):
            return None
        below, above = (SPELLINGS.get(sign, sign) for sign in found.group(2, 4))
        is_above = compare(column, below.replace("<", ">"), found[1].strip())
        return Term(column, is_above & compare(column, above, found[5].strip()))

    def _unknown(self, text: str) -> ShandyError | None:
        """Why a text that has a sign and is no level cannot be a condition."""
        sign = _SIGN.search(text)
        if not sign or (sign[0][0].isalpha() and not text.endswith(MISSING)):
            return None
        if not (name := unquoted(text[: sign.start()].strip())):
            return ShandyError(f"Put a column’s name before {shorten(repr(text))}.")
        cure = suggestion(name, self.columns)
        return ShandyError(f"There is no column {shorten(repr(name))}: {cure}")

    def _mentions(self, typed: str) -> Bools:
        """Rows whose label or one of whose levels contains the text."""
        index, text = self._table.source.index, unquoted(typed)
        found = np.full(len(index), not text)
        if not text:
            return found
        if index.dtype.kind not in "iu":
            found |= contains(pd.Series(index.to_flat_index()), typed)
        elif text.isdecimal():
            found |= np.asarray(index == int(text))
        for column in self._given.values():
            if _has_levels(column):
                found |= has_level_with(column, typed)
            if typed.casefold() in (MISSING, f"is {MISSING}") and column.summary.n_missing:
                found |= np.isnan(column.coordinates())
        return found
