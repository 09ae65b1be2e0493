"""Real notebook servers on this machine, and a Chromium to drive them."""

import ast
import base64
import io
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import Error, expect

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_MS = 90_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
JUPYTER = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port={port}",
    "--IdentityProvider.token={token}",
    "--expose-app-in-browser",
]
LAB = [
    "jupyterlab",
    *JUPYTER,
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]

expect.set_options(timeout=20_000)


def launch_chromium(playwright):
    """Chromium on PATH, or else Playwright's own. With neither, this fails."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path, args=QUIET)


class Server:
    def __init__(self, folder, port, token):
        self.folder, self.token = folder, token
        self.url = f"http://127.0.0.1:{port}"


@contextmanager
def serve(command, folder):
    """Run ``python -m command`` in a folder, with private settings."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = Server(folder, port, secrets.token_hex(8))
    private = [
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        "JUPYTER_RUNTIME_DIR",
        "IPYTHONDIR",
        "XDG_CONFIG_HOME",
        "XDG_STATE_HOME",
    ]
    environment = {
        **os.environ,
        **{name: str(folder / ".private" / name) for name in private},
        "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'src'}",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "MARIMO_SKIP_UPDATE_CHECK": "1",
    }
    overrides = folder / ".private/JUPYTER_CONFIG_DIR/labconfig/default_setting_overrides.json"
    overrides.parent.mkdir(parents=True, exist_ok=True)
    overrides.write_text('{"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}')
    arguments = [each.format(port=port, token=server.token) for each in command]
    log = folder / ".server.log"
    with log.open("w") as output:
        process = psutil.Popen(
            [sys.executable, "-m", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while not _is_listening(port):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield server
    finally:
        kill_tree(process)


def kill_tree(process):
    for each in [*psutil.Process(process.pid).children(recursive=True), process]:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    process.wait()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def write_notebook(path, cells):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, path)


class Notebook:
    """An open notebook in JupyterLab or Notebook 7."""

    PANEL = "window.jupyterapp?.shell.currentWidget"

    def __init__(self, page, server, route="doc/workspaces/{name}/tree/{name}.ipynb"):
        self.page = page
        name = secrets.token_hex(4)
        self.path = server.folder / f"{name}.ipynb"
        write_notebook(self.path, [""])
        page.goto(f"{server.url}/{route.format(name=name)}?token={server.token}")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        is_idle = f"{self.PANEL}?.sessionContext?.session?.kernel?.status === 'idle'"
        self.page.wait_for_function(is_idle, timeout=TIMEOUT_MS)

    def command(self, name, arguments=None):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments or {}],
        )

    def run(self, code):
        """Run code as the notebook's only cell."""
        errors = self.page.evaluate(
            f"""async (code) => {{
                const {{ content }} = {self.PANEL};
                content.activeCellIndex = 0;
                content.activeCell.model.sharedModel.setSource(code);
                await jupyterapp.commands.execute("notebook:run-cell");
                content.activeCell.inputHidden = true;
                const outputs = content.activeCell.model.outputs.toJSON();
                return outputs.flatMap((each) => each.traceback ?? []);
            }}""",
            code,
        )
        assert not errors, "\n".join(errors)

    def show(self, code):
        """Run code that displays a widget, and give its root once it is up to date."""
        self.run(code)
        root = self.page.locator(".shandy").first
        settled(root)
        return root

    def python(self, code, expression="None"):
        """Run code beside the notebook's cells, and give the value of an expression."""
        reply = self.page.evaluate(
            f"""async ([code, value]) => {{
                const {{ kernel }} = {self.PANEL}.sessionContext.session;
                const request = {{ code, user_expressions: {{ value }}, stop_on_error: false }};
                return (await kernel.requestExecute(request).done).content;
            }}""",
            [code, f"repr({expression})"],
        )
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        value = reply["user_expressions"]["value"]
        assert value["status"] == "ok", "\n".join(value["traceback"])
        return ast.literal_eval(ast.literal_eval(value["data"]["text/plain"]))

    def value(self, expression):
        return self.python("", expression)

    def close(self):
        self.page.evaluate(f"async () => {{ await {self.PANEL}.sessionContext.shutdown() }}")


def settled(root):
    expect(root).to_have_attribute("aria-busy", "false", timeout=60_000)


def point_in(locator, across, down):
    """The place on the page at these shares of an element's width and height."""
    for _ in range(5):
        try:
            locator.scroll_into_view_if_needed()
        except Error as error:
            if "not attached" not in error.message:  # else a redraw has just replaced it
                raise
        else:
            if box := locator.bounding_box():
                return box["x"] + across * box["width"], box["y"] + down * box["height"]
    raise AssertionError(f"{locator} is replaced again and again.")


def drag(page, start, end, steps=6):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=steps)
    page.mouse.up()


def card(root, name):
    return root.locator(f".shandy-card-{name}")


def chart(root, name):
    return card(root, name).locator(".shandy-surface:visible").first


def drag_slider(slider, share):
    drag(slider.page, point_in(slider, 0.5, 0.5), point_in(slider, share, 0.5))


def open_more(element):
    for summary in element.locator(".shandy-more:not([open]) > summary").all()[::-1]:
        summary.click()


def pixels(canvas):
    """A canvas's pixels: height by width by RGBA."""
    url = canvas.evaluate("(canvas) => canvas.toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))
