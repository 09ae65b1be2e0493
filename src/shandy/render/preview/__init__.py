"""A plain picture of results, for hosts that show no widgets.

It is written as SVG here, because starting Altair and Vega would delay the first display.
"""

import base64
from collections.abc import Sequence

from shandy.methods.effects import EffectResult
from shandy.methods.lime import LimeAllResult, LimeResult
from shandy.methods.lime.media.image.compute import LimeImageResult
from shandy.methods.result import Result
from shandy.render.preview.effects import effect_panel
from shandy.render.preview.layout import (
    HEIGHT,
    MARGIN,
    SIZE,
    WIDTH,
    text_at,
)
from shandy.render.preview.lime import Lead, bars_panel, beeswarm_panel, heat_map_panel, image_panel
from shandy.render.spacing import Spacing
from shandy.render.theme import PAPER


def preview(
    results: Sequence[Result], spacing: Spacing, note: str = "", lead: Lead | None = None
) -> dict[str, str]:
    """A MIME bundle with the results side by side, and any note below them."""
    panels = [panel for result in results for panel in _panels(result, spacing, lead)]
    body = "".join(
        f'<g transform="translate({WIDTH * at})">{each}</g>' for at, each in enumerate(panels)
    )
    height = HEIGHT + 18 * bool(note)
    body += text_at(MARGIN, height - 7, note) * bool(note)
    markup = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH * len(panels)}" height="{height}" '
        f'font-family="Liberation Sans, Arial, sans-serif" font-size="{SIZE}">'
        f'<rect width="100%" height="100%" fill="{PAPER}"/>{body}</svg>'
    )
    try:
        import vl_convert
    except ImportError:  # it has no build for some platforms; more hosts show a PNG than an SVG
        return {"image/svg+xml": markup}
    return {"image/png": base64.b64encode(vl_convert.svg_to_png(markup)).decode()}


def _panels(result: Result, spacing: Spacing, lead: Lead | None = None) -> list[str]:
    if isinstance(result, EffectResult):
        return [effect_panel(result, spacing)]
    if isinstance(result, LimeAllResult):
        return [beeswarm_panel(result)]
    assert isinstance(result, LimeResult)
    bars = bars_panel(result, lead or Lead("", []))
    if result.sequence:
        return [bars, heat_map_panel(result.sequence)]
    return [image_panel(result), bars] if isinstance(result, LimeImageResult) else [bars]
