"""The state that travels to the browser. js/lib/wire.ts is generated from this package."""

# ruff: noqa: F403, F405

from typing import TypedDict

from shandy.widgets.wire.ale import *
from shandy.widgets.wire.arrays import *
from shandy.widgets.wire.effects import *
from shandy.widgets.wire.ice import *
from shandy.widgets.wire.lime import *
from shandy.widgets.wire.media import *
from shandy.widgets.wire.rows import *
from shandy.widgets.wire.runtime import *


class State(TypedDict):
    """Each is a synced trait, with an underscore before its name, of the widgets that show it."""

    status: Status
    link: Link
    about: About
    lime: LimeView
    pinned: LimeView
    overview: Overview
    fields: list[Field]
    flip: FlipView
    ice: IceView
    ice_marks: list[Mark]
    ice_added: AddedLines
    partners: list[Partner]
    ale: AleView
    ale_marks: AleMarks
    table: TablePage
    scatter: Scatter
    spot: U16
    selected: Selection
    ranking: Ranking
    gallery: Gallery
    picture: Picture
    passage: Passage
    overlay: Overlay
    probe: Probe
