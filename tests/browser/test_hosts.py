"""Other hosts, saved notebooks and exported files."""

import json
import re

import nbformat
import pytest
from playwright.sync_api import expect

import shandy
from tests.browser.hosts import (
    JUPYTER,
    Notebook,
    card,
    chart,
    drag,
    pixels,
    point_in,
    serve,
    settled,
    write_notebook,
)
from tests.widgets.helpers import X, truth, y
from tests.widgets.media import CORNERS, PICTURES, TEXTS, corners, mood

CODE = "import shandy; from tests.widgets.helpers import X, truth, y; shandy.Explorer(truth, X, y)"


def use_explorer(page):
    root = page.locator(".shandy")
    settled(root)
    root.get_by_title("id298").click()
    expect(root).to_contain_text("Why row id298?")
    expect(card(root, "features").locator(".shandy-spark-line")).to_have_count(3)
    assert pixels(chart(root, "ice").locator("canvas")).any()


def test_notebook_7(page, tmp_path):
    with serve(["notebook", *JUPYTER], tmp_path) as server:
        Notebook(page, server, "notebooks/{name}.ipynb").run(CODE)
        use_explorer(page)


def test_voila(page, tmp_path):
    with_bar = "import shandy.core.steps; shandy.core.steps.PATIENCE = -1; "
    write_notebook(tmp_path / "app.ipynb", [with_bar + CODE])
    command = ["voila", "app.ipynb", "--no-browser", "--Voila.ip=127.0.0.1", "--port={port}"]
    with serve(command, tmp_path) as server:
        page.goto(server.url, timeout=90_000)
        use_explorer(page)
        assert not re.search("model not found|Explaining", page.locator("body").inner_text())


def test_marimo(page, tmp_path):
    cell = "".join(f"    {line}\n" for line in CODE.split("; "))
    (tmp_path / "app.py").write_text(
        f"import marimo\napp = marimo.App()\n\n@app.cell\ndef _():\n{cell}    return\n"
    )
    command = ["marimo", "run", "app.py", "--headless", "--host=127.0.0.1", "--port={port}"]
    with serve(command, tmp_path) as server:
        page.goto(server.url)
        use_explorer(page)


def test_a_notebook_saved_with_its_state_reopens_with_no_kernel(page, lab):
    notebook = Notebook(page, lab)
    notebook.show(CODE)
    use_explorer(page)
    notebook.command("@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    page.wait_for_function(
        "jupyterapp.commands.isToggled('@jupyter-widgets/jupyterlab-manager:saveWidgetState')"
    )
    notebook.command("docmanager:save")
    notebook.command("@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    notebook.close()
    saved = nbformat.read(notebook.path, 4)
    assert 100_000 < len(json.dumps(saved.metadata.widgets)) < 2_000_000
    assert "image/png" in saved.cells[0].outputs[-1].data
    page.reload()
    root = page.locator(".shandy")
    expect(root).to_contain_text("Why row id298?", timeout=60_000)
    expect(chart(root, "ice")).to_contain_text("mean")


def open_export(page, widget, path, **keywords):
    widget.to_html(path, **keywords)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    root = page.locator(".shandy")
    settled(root)
    assert all(url.startswith(("file:", "blob:", "data:")) for url in requests)
    return root


def test_an_exported_explorer(page, tmp_path):
    root = open_export(
        page, shandy.Explorer(truth, X, y, feature="a"), tmp_path / "file.html", rows="all"
    )
    expect(root.locator("input[type=range]")).to_have_count(0)
    expect(root.locator("tbody tr")).to_have_count(20)
    canvas = chart(root, "ice").locator("canvas")
    assert pixels(canvas).shape[1] == 2 * canvas.bounding_box()["width"]

    root.get_by_title("id298").click()
    expect(root).to_contain_text("Why row id298?")
    card(root, "features").get_by_text("b", exact=True).click()
    expect(card(root, "ale")).to_contain_text("How does b act")
    expect(chart(root, "ice")).to_contain_text("row id298")
    root.get_by_label("Curves").select_option("centered")
    page.mouse.move(*point_in(chart(root, "ice"), 0.96, 0.12))
    expect(root.locator(".shandy-tooltip:visible")).to_contain_text("b = 9 → 9.00")
    drag(page, point_in(chart(root, "ice"), 0.96, 0.1), point_in(chart(root, "ice"), 0.8, 0.4))
    expect(root).to_contain_text(f"{(X.g == 'oak').sum()} rows selected")
    page.mouse.click(*point_in(chart(root, "rows"), 0.45, 0.55))
    expect(root).to_contain_text("does not hold that row’s record")
    page.emulate_media(color_scheme="dark")
    expect(root).to_have_attribute("data-theme", "dark")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: shandy.LimeExplainer(truth, X, X.iloc[3]), "a = 0.1049"),
        (lambda: shandy.IceExplainer(truth, X, "b", split=True), "g = oak"),
        (lambda: shandy.AleExplainer(truth, X, ("b", "g")), "How do b and g interact?"),
        (lambda: shandy.LimeImageExplainer(corners, PICTURES, output_names=CORNERS), "top left"),
        (lambda: shandy.LimeTextExplainer(mood, TEXTS, index=1), TEXTS[1]),
    ],
)
def test_every_widget_exports(page, tmp_path, make, words):
    root = open_export(page, make(), tmp_path / "file.html")
    expect(root).to_contain_text(words)
    expect(root.get_by_label("Seed")).to_have_count(0)  # as all that needs a kernel
