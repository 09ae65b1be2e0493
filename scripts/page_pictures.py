"""Make the picture at the top of each manual page, from that page's first example.

Pages can be named, to refresh only those: python -m scripts.page_pictures lime ice
"""

import io
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.browser import hosts
from tests.manual.test_docs import PLAIN, examples

DOCS = Path(__file__).parents[1] / "docs"


class Scene(NamedTuple):
    """``code`` shows a widget. Each click is a role and a name."""

    code: str
    clicks: tuple[tuple[str, str], ...] = ()
    width: int = 1200


FIRST_LINE = ("line", "")
SCENES = {
    "lime": Scene("shandy.LimeExplainer(model, X, 42)"),
    "flip": Scene(
        "shandy.LimeExplainer(model, X, 42)",
        (("button", "What if"), ("button", "Find the smallest flip")),
    ),
    "ice": Scene("shandy.IceExplainer(model, X, 'dose', color_by='form')"),
    "ale": Scene("shandy.AleExplainer(model, X, 'area', pdp=True)"),
    "judging": Scene(
        "shandy.Explorer(model, X_test, y_test)", (("tab", "Segments"), FIRST_LINE), width=1400
    ),
    "comparing": Scene(
        "shandy.Explorer(models, X, y, feature='age')",
        (("tab", "Disagreement"), FIRST_LINE),
        width=1400,
    ),
    "images": Scene("shandy.LimeImageExplainer(eye_contrast, photo)"),
    "text": Scene("shandy.LimeTextExplainer(model, 'fine acting in a dull, dull film')"),
    "sequences": Scene("shandy.LimeExplainer(model, windows, 0, feature_names=names)"),
    "costly": Scene("shandy.LimeExplainer(endpoint, X, 0, budget=200)"),
    "models": Scene("shandy.AleExplainer(model, X, 'bmi', response_method='decision_function')"),
    "sharing": Scene("explorer.to_html('report.html', title='Diabetes progression'); explorer"),
}


def shoot(notebook, name, scene):
    page = notebook.page
    page.set_viewport_size({"width": scene.width, "height": 1200})
    notebook.python(examples(DOCS / f"{name}.md", PLAIN)[0])
    root = notebook.show(scene.code)
    for role, label in scene.clicks:
        lines = root.locator(".shandy-line:not(.shandy-whole):has(.shandy-rule):visible")
        (root.get_by_role(role, name=label) if label else lines).first.click()
        page.wait_for_timeout(300)
        hosts.settled(root)
    page.mouse.move(0, 0)
    page.wait_for_timeout(300)
    if name != "sharing":
        return root.screenshot()
    report = page.context.browser.new_page(
        viewport={"width": 1000, "height": 800}, device_scale_factor=2
    )
    report.goto(notebook.path.with_name("report.html").as_uri())
    report.locator(".shandy-report").evaluate("(report) => report.scrollIntoView()")
    report.wait_for_timeout(1000)
    return report.screenshot()


def make(names):
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        hosts.serve(hosts.LAB, Path(folder)) as server,
    ):
        page = hosts.launch_chromium(playwright).new_page(device_scale_factor=2)
        notebook = hosts.Notebook(page, server)
        page.evaluate("jupyterapp.shell.collapseLeft()")
        for name in names:
            picture = Image.open(io.BytesIO(shoot(notebook, name, SCENES[name])))
            picture.save(DOCS / "images" / f"{name}.webp", quality=85)


if __name__ == "__main__":
    make(sys.argv[1:] or SCENES)
