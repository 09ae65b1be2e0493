"""Edits to the row, the pinned row, and the search for the smallest flipping change."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from shandy.core.errors import InputTypeError, ShandyError
from shandy.core.parameters import parameter
from shandy.core.rules import Flag, Rule, one_or_many
from shandy.core.steps import Steps
from shandy.data.table.feature import Feature
from shandy.data.table.grids import frequent_levels
from shandy.methods.flip import FlipParameters, FlipResult, compute_flip
from shandy.models.parameters import TableParameters
from shandy.widgets import wire
from shandy.widgets.controllers.base import (
    POINT_KEYS,
    Changes,
    TableController,
    Translation,
    at_once,
    pick,
)
from shandy.widgets.controllers.focus import Focus
from shandy.widgets.runtime.job import Job
from shandy.widgets.runtime.settings import keys_of

DIGITS = 7
MOST_OPTIONS = 60
COMMON = 5
"""A level is suggested only if this many rows have it: a rarer one could identify someone."""


@dataclass(frozen=True, kw_only=True, eq=False)
class WhatIfSettings(TableParameters):
    what_if: bool = parameter(False, Flag(), "What if", "Show the editor for the row's values.")
    edits: Any = parameter(
        None,
        Rule(),
        "Edits",
        "Maps features to values that replace the row's own. X is not changed.",
    )
    pinned: Any = parameter(None, Rule(), "Pinned row", "The position of a row to compare with.")
    pinned_edits: Any = parameter(
        None, Rule(), "Pinned edits", "Like edits, for the pinned row. A new pinned row drops them."
    )


class WhatIfController(TableController[WhatIfSettings]):
    prefix = ""
    kind = WhatIfSettings
    resets: ClassVar = dict.fromkeys(("pinned", "use_test"), ("pinned_edits",))

    def jobs(self) -> list[Job]:
        keys = (*POINT_KEYS, "pinned", "pinned_edits", "use_test")
        return [
            Job(
                "fields",
                keys,
                at_once(self._fields),
                is_wanted=lambda: self.session.settings["what_if"],
            )
        ]

    def settle(self, changed: set[str]) -> Changes:
        settings, plain = self.session.settings, Changes()
        if "pinned" in changed and settings["pinned"] is not None:
            plain["pinned"] = self.table.position(settings["pinned"], "pinned")
        for key, row in (("edits", settings["row"]), ("pinned_edits", settings["pinned"])):
            if key in changed:
                plain[key] = self._real_edits(key, row)
        return plain

    def _real_edits(self, key: str, row: Any) -> dict[Any, Any]:
        """Those that differ from the row's own values."""
        edits = self.session.settings[key]
        if not isinstance(edits, Mapping | None):
            raise InputTypeError(f"{key} must map features to their new values.")
        if not edits:
            return {}
        if row is None:
            raise ShandyError("pinned_edits needs its row; set pinned first.")
        edits = self.table.by_feature(edits, self.table.locate(row)[0])
        focus = Focus.of(self.table, row, edits)
        is_kept = focus.point.view(np.uint64) == focus.original.view(np.uint64)
        return {name: value for name, value in edits.items() if not is_kept[self.position(name)]}

    def translations(self) -> Mapping[str, Translation]:
        def as_seen(key: str) -> Callable[[Any], Any]:
            return lambda is_on: self.session.seen[key] if is_on else None

        return {
            "edits": Translation(lambda _: None, lambda _: {}),
            "pinned": Translation(lambda row: row, as_seen("row")),
            "pinned_edits": Translation(lambda _: None, as_seen("edits")),
        }

    def actions(self) -> Mapping[str, Callable[[Any], Changes]]:
        def edit(feature: Feature, text: Any) -> Changes:
            (value,) = feature.values(np.array([feature.parse(str(text))]))
            return {"edits": {**self.session.settings["edits"], feature.name: value}}

        edits = {f"edit.{each.position}": partial(edit, each) for each in self.table.features}
        return {**edits, "do.reset": lambda _: {"edits": {}}}

    def _fields(self) -> list[wire.Field]:
        settings = self.session.settings
        focus = Focus.current(self.table, settings)
        pinned = None
        if settings["pinned"] is not None:
            pinned = Focus.of(self.table, settings["pinned"], settings["pinned_edits"]).point
        return [
            {
                "value": feature.label(focus.point[at], DIGITS),
                "original": feature.label(focus.original[at], DIGITS)
                if feature.name in settings["edits"]
                else None,
                "pinned": None if pinned is None else feature.label(pinned[at], DIGITS),
                "options": _options(feature),
            }
            for at, feature in enumerate(self.session.model.data.train.features)
        ]


def _options(feature: Feature) -> list[str]:
    if not feature.is_categorical:
        return []
    levels, counts = feature.distinct()
    frequent = frequent_levels(feature, MOST_OPTIONS)
    return feature.labels(np.intersect1d(frequent, levels[counts >= COMMON]))


@dataclass(frozen=True, kw_only=True, eq=False)
class FlipSettings(FlipParameters):
    visible: bool = parameter(False, Flag(), "Search", "Search now, and show the outcome.")


class FlipController(TableController[FlipSettings]):
    prefix = "flip"
    kind = FlipSettings
    resets: ClassVar = dict.fromkeys((*POINT_KEYS, "use_test"), ("flip.visible",))

    def jobs(self) -> list[Job]:
        self._search = Job(
            "flip",
            (*keys_of("flip", FlipParameters), "edits"),
            self._find,
            lambda result: wire.FlipView(found=bool(result.changes), sentence=result.sentence),
            is_wanted=lambda: self.session.settings["flip.visible"],
        )
        return [self._search]

    def settle(self, changed: set[str]) -> Changes:
        if "flip.locked" not in changed:
            return {}
        names = () if self.parameters.locked is None else one_or_many(self.parameters.locked)
        return {"flip.locked": tuple(self.table.feature(name).name for name in names)}

    def translations(self) -> Mapping[str, Translation]:
        labels = self.outputs.labels if self.outputs.are_classes else ()
        return {
            "flip.locked": Translation(
                lambda names: [self.position(name) for name in names],
                lambda positions: tuple(pick(self.table.names, each) for each in positions),
            ),
            "flip.target": Translation(
                lambda target: labels.index(target) if target in labels else target,
                lambda target: pick(labels, target) if labels and target is not None else target,
            ),
        }

    def actions(self) -> Mapping[str, Callable[[Any], Changes]]:
        def apply(_: Any) -> Changes:
            """Only the outcome that was on show, so a second click finds none."""
            settings, seen = self.session.settings, self.session.seen
            if not (self._search.is_done(settings) and self._search.is_done(seen)):
                return {}
            changes = {each.feature: each.after for each in self._search.result.changes}
            return {"edits": {**settings["edits"], **changes}}

        return {"do.flip": apply}

    def _find(self) -> Steps[FlipResult]:
        focus = Focus.current(self.table, self.session.settings)
        return compute_flip(
            self.session.model, self.parameters, focus.point if focus.is_edited else None
        )
