"""Make the screenshot, the animation and the notebooks' saved outputs from the real widgets.

Notebooks can be named, to refresh only those: python -m scripts.pictures notebooks/text.ipynb
"""

import base64
import io
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image, ImageDraw

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"
WIDGET = "application/vnd.jupyter.widget-view+json"
SCALE = 2


def with_palette(png):
    """A bundle of lines takes a quarter of the room in 256 colours. Both are in base64."""
    smaller = io.BytesIO()
    Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB").quantize().save(smaller, "png")
    return base64.b64encode(smaller.getvalue()).decode()


def save_outputs(path):
    """Keep pictures and text. A widget's own output would be an error without its kernel."""
    notebook = NotebookClient(
        nbformat.read(path, 4), store_widget_state=False, record_timing=False
    ).execute()
    for cell in (each for each in notebook.cells if each.cell_type == "code"):
        for output in cell.outputs:
            data = output.get("data", {})
            data.pop(WIDGET, None)
            if "image/png" in data:
                data["image/png"] = with_palette(data["image/png"])
        cell.outputs = [
            each
            for each in cell.outputs
            if each.output_type == "execute_result" or each.get("name") == "stdout"
        ]
    notebook.metadata.pop("language_info")
    nbformat.write(notebook, path)


class Film:
    """Screenshots of a widget, with the pointer drawn in."""

    def __init__(self, root):
        self.root, self.frames, self.durations = root, [], []

    def shoot(self, pointer=None, milliseconds=1500):
        from tests.browser.hosts import settled

        self.root.page.wait_for_timeout(120)
        settled(self.root)
        frame = Image.open(io.BytesIO(self.root.screenshot())).convert("RGB")
        if pointer:
            box = self.root.bounding_box()
            x, y = SCALE * (pointer[0] - box["x"]), SCALE * (pointer[1] - box["y"])
            arrow = [(0, 0), (0, 32), (8, 25), (14, 37), (19, 35), (14, 23), (24, 23)]
            ImageDraw.Draw(frame).polygon([(x + a, y + b) for a, b in arrow], "black", "white", 2)
        self.frames.append(frame)
        self.durations.append(milliseconds)
        return frame

    def click(self, place):
        self.root.page.mouse.move(*place)
        self.shoot(place, 600)
        self.root.page.mouse.click(*place)
        self.shoot(place)

    def drag(self, start, end, steps=6):
        mouse = self.root.page.mouse
        mouse.move(*start)
        mouse.down()
        for step in range(1, steps + 1):
            place = [a + (b - a) * step / steps for a, b in zip(start, end, strict=True)]
            mouse.move(*place)
            self.shoot(place, 140)
        mouse.up()
        self.shoot(end, 1900)

    def save(self, path):
        width, height = self.frames[0].size
        first, *rest = (frame.resize((width * 2 // 3, height * 2 // 3)) for frame in self.frames)
        first.save(
            path, save_all=True, append_images=rest, duration=self.durations, loop=0, quality=82
        )


def film_explorer():
    from playwright.sync_api import expect, sync_playwright

    from tests.browser import hosts

    quickstart = nbformat.read(ROOT / "notebooks" / "quickstart.ipynb", 4)
    fit, show, *_ = (cell.source for cell in quickstart.cells if cell.cell_type == "code")
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        hosts.serve(hosts.LAB, Path(folder)) as server,
    ):
        page = hosts.launch_chromium(playwright).new_page(
            viewport={"width": 1220, "height": 1100}, device_scale_factor=SCALE
        )
        notebook = hosts.Notebook(page, server)
        page.evaluate("jupyterapp.shell.collapseLeft()")
        notebook.python(fit)
        root = notebook.show(show)
        expect(root.locator(".shandy-spark-line")).to_have_count(7)
        film = Film(root)
        film.shoot()
        film.click(hosts.point_in(root.locator("tbody td").first, 0.7, 0.5))
        page.mouse.move(0, 0)
        film.shoot(milliseconds=20).quantize(dither=Image.Dither.NONE).save(
            IMAGES / "explorer.png", optimize=True
        )
        film.click(hosts.point_in(root.locator(".shandy-bar").nth(1), 0.3, 0.5))
        lines, points = hosts.chart(root, "ice"), hosts.chart(root, "rows")
        film.click(hosts.point_in(lines, 0.6, 0.4))
        film.drag(hosts.point_in(points, 0.32, 0.08), hosts.point_in(points, 0.7, 0.35))
        film.drag(
            hosts.point_in(root.locator(".shandy-grip"), 0.5, 0.5), hosts.point_in(lines, 0.8, 0.5)
        )
        film.save(IMAGES / "explorer.webp")


if __name__ == "__main__":
    notebooks = [Path(name) for name in sys.argv[1:]]
    if not notebooks:
        IMAGES.mkdir(exist_ok=True)
        film_explorer()
        notebooks = [
            path
            for path in (ROOT / "notebooks").glob("*.ipynb")
            if "transformers" not in path.read_text(encoding="utf-8")
        ]
    for notebook_path in notebooks:
        save_outputs(notebook_path)
