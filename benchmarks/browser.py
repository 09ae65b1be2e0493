"""The widgets in JupyterLab and Chromium, on the bike data with gradient boosting."""

import math
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.timing import duration
from tests.browser import hosts
from tests.datasets import SHARED

SETUP = "from tests import fitted; model, X, y = fitted.bike()"
EXPLORER = "import shandy; w = shandy.Explorer(model, X, y); w"
PDPILOT = """
import pdpilot
some = X.sample(2000, random_state=0)
data = pdpilot.partial_dependence(
    predict=model.predict, df=some, features=list(X), resolution=100, seed=0,
    compute_two_way_pdps=False, logging_level="ERROR",
)
pdpilot.PDPilotWidget(predict=model.predict, df=some, labels=y[some.index], pd_data=data)
"""
RUNS = ("imports included", "run again")
FINISHED = "document.querySelectorAll('.shandy .shandy-spark-line').length == 12"
SMOOTH = """
import numpy as np, shandy
wide = X.assign(hum=X.hum + np.linspace(0, 0.01, len(X))).sample({lines}, replace=True)
shandy.IceExplainer(model, wide, "hum", sample_size=None)
"""
CLICK = """async (root, at) => {
    const cell = root.querySelectorAll("tbody tr")[at].firstChild;
    const title = root.querySelector(".shandy-card-lime .shandy-title");
    const started = performance.now();
    cell.click();
    const isShown = () => title.textContent.includes(` ${cell.textContent}?`);
    while (!isShown()) await new Promise(requestAnimationFrame);
    return (performance.now() - started) / 1000;
}"""
RECORD_FRAMES = """() => {
    const frames = (window.frameTimes = []);
    const tick = (now) => {
        frames.push(now);
        if (window.frameTimes === frames) requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
}"""


@contextmanager
def fresh_kernel(browser, server):
    page = browser.new_page(viewport={"width": 1170, "height": 1100})
    notebook = hosts.Notebook(page, server)
    page.evaluate("jupyterapp.shell.collapseLeft()")
    notebook.python(f"import sys; sys.path += {sys.path!r}")  # the peers may lie anywhere
    notebook.python(SETUP)
    yield notebook
    notebook.close()
    page.close()


def time_to_paint(notebook, code, painted):
    started = time.perf_counter()
    notebook.run(code)
    notebook.page.wait_for_function(painted, timeout=120_000)
    return time.perf_counter() - started


def slow_frame(page, chart, *, pressed):
    """The 95th percentile of the time between frames while the pointer sweeps over a chart."""
    left, top = hosts.point_in(chart, 0.3, 0.3)
    right, bottom = hosts.point_in(chart, 0.9, 0.75)
    page.mouse.move(left, top)
    if pressed:
        page.mouse.down()
    page.evaluate(RECORD_FRAMES)
    for step in range(240):
        share = math.sin(step / 25) ** 2
        page.mouse.move(left + (right - left) * share, top + (bottom - top) * share)
    times = page.evaluate(
        "() => { const all = window.frameTimes; window.frameTimes = null; return all }"
    )
    page.mouse.up()
    return np.percentile(np.diff(times), 95) / 1000


def browser(_):
    def line(what, seconds, note=""):
        return {"In the browser": what, "Time": duration(seconds), "Beside": note}

    if not (SHARED / "bike_hour.csv.gz").exists():
        return
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        hosts.serve(hosts.LAB, Path(folder)) as server,
    ):
        chromium = hosts.launch_chromium(playwright)
        with fresh_kernel(chromium, server) as notebook:
            painted = "document.querySelector('.jp-OutputArea canvas')"
            peers = {what: time_to_paint(notebook, PDPILOT, painted) for what in RUNS}
        with fresh_kernel(chromium, server) as notebook:
            painted = "document.querySelector('.shandy[aria-busy=false] .shandy-bar')"
            for what, peer in peers.items():
                started = time.perf_counter()
                usable = time_to_paint(notebook, EXPLORER, painted)
                root = notebook.page.locator(".shandy")
                notebook.page.wait_for_function(FINISHED)
                finished = time.perf_counter() - started
                yield line(f"From the cell to a usable Explorer, {what}", usable)
                beside = f"PDPilot {duration(peer)}: {peer / finished:.1f}x"
                yield line(f"To the finished overview of all features, {what}", finished, beside)
            clicks = []
            for at in range(10):
                clicks.append(root.evaluate(CLICK, at))
                hosts.settled(root)
            yield line(
                "From a click on a row to its bars, median of 10",
                np.median(clicks),
                f"slowest {duration(max(clicks))}",
            )
            settled_cards = "!document.querySelector('.shandy [aria-busy]')"
            started = time.perf_counter()
            root.get_by_text("All rows", exact=True).last.click()
            notebook.page.wait_for_function(
                f"document.querySelector('.shandy-swarm') && {settled_cards}"
            )
            yield line(
                "From a click on All rows to 17,379 rows' weights", time.perf_counter() - started
            )
            for lines in (2000, 20_000):
                chart = hosts.chart(notebook.show(SMOOTH.format(lines=lines)), "ice")
                for gesture in ("Hover", "Brush"):
                    frame = slow_frame(notebook.page, chart, pressed=gesture == "Brush")
                    yield line(
                        f"{gesture} over {lines:,} lines of 100 points: 95% of frames within", frame
                    )
