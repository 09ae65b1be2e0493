"""The light colours of palette.json, which also gives the browser its light and dark ones."""

import json
from importlib.resources import files

_PALETTE = json.loads(files("shandy.render").joinpath("palette.json").read_bytes())
_LIGHT: dict[str, str] = {role: light for role, (light, _) in _PALETTE["roles"].items()}

PAPER, INK, MUTED = _LIGHT["paper"], _LIGHT["ink"], _LIGHT["muted"]
WASH, RULE, EDGE = _LIGHT["wash"], _LIGHT["rule"], _LIGHT["edge"]
"""Greys, from the palest: backgrounds, grids and axes."""
RAISES, LOWERS = _LIGHT["up"], _LIGHT["down"]
LINE, ROW = _LIGHT["line"], _LIGHT["row"]
"""Any row, and the row that is explained."""
GROUPS = tuple(color for role, color in _LIGHT.items() if role.startswith("group"))
RAMP: tuple[str, ...] = tuple(_PALETTE["ramp"])
"""Low to high values of a feature. Lightness rises evenly, so it needs no colour vision."""
