"""The picture that stands in for a widget in a notebook that was saved without widget state.

JupyterLab always prefers an output's widget to its picture, and writes "model not found" if the
widget is gone. So a second output holds only styles, which paint the picture over that message.
They match nothing while the widget lives, or in a host that shows the first output's own picture.
"""

import base64
import uuid
from collections.abc import Mapping

from shandy.render.preview.layout import HEIGHT

NOTE = "A picture of the widget as it opened. Run the cell to use it."


def stand_in(picture: Mapping[str, str]) -> str:
    """HTML for the output just before the widget's. ``picture`` is a MIME bundle of one image."""
    ((kind, data),) = picture.items()
    if kind != "image/png":
        data = base64.b64encode(data.encode()).decode()
    mark = f"shandy-{uuid.uuid4().hex[:8]}"
    own = f".jp-OutputArea-child:has(.{mark})"
    # A live widget has children. One that is lost or still loading has only its message.
    lost = f"{own} + .jp-OutputArea-child > .lm-Panel.jp-OutputArea-output:not(:has(*), :empty)"
    return f"""<div class="{mark}"><style>
{own} {{ display: none !important }}
{lost} {{ font-size: 0 }}
{lost}::before {{
  content: ""; display: block; height: {HEIGHT}px;
  background: url(data:{kind};base64,{data}) 0 0 / contain no-repeat
}}
{lost}::after {{
  content: "{NOTE}"; display: block; font: 12px/2 system-ui, sans-serif;
  color: var(--jp-ui-font-color2)
}}
</style></div>"""
