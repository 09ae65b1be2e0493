import pytest
from playwright.sync_api import sync_playwright

from tests.browser.hosts import LAB, Notebook, launch_chromium, serve

SETUP = """
import time, ipywidgets, numpy as np, pandas as pd, shandy
from tests import fitted
from tests.widgets.helpers import Model, X, truth, y
from tests.widgets.media import CORNERS, PICTURES, TEXTS, corners, mood
from tests.widgets.moody import Moody
"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker runs all browser tests, so that they share a server and a browser."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("browser"))


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    with serve(LAB, tmp_path_factory.mktemp("lab")) as server:
        yield server


def new_page(browser, **options):
    page = browser.new_page(viewport={"width": 1170, "height": 1300}, **options)
    page.problems = []
    # The hosts have errors of their own; the widgets' code runs from blob URLs.
    page.on(
        "pageerror",
        lambda error: "blob:" in (error.stack or "") and page.problems.append(error.stack),
    )
    page.on(
        "dialog",
        lambda dialog: (dialog.type == "alert" and page.problems.append("alert"), dialog.accept()),
    )
    return page


@pytest.fixture
def page(browser):
    page = new_page(browser, device_scale_factor=2)
    yield page
    page.context.close()
    assert not page.problems


@pytest.fixture(scope="module")
def open_notebook(browser, lab):
    notebook = Notebook(new_page(browser, permissions=["clipboard-read", "clipboard-write"]), lab)
    notebook.page.evaluate("jupyterapp.shell.collapseLeft()")
    yield notebook
    notebook.close()
    notebook.page.context.close()


@pytest.fixture
def notebook(open_notebook):
    """JupyterLab with a kernel that the tests of one module share."""
    open_notebook.python(SETUP)
    yield open_notebook
    open_notebook.run("ipywidgets.Widget.close_all()")
    problems, open_notebook.page.problems = open_notebook.page.problems, []
    assert not problems
