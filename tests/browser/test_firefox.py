"""A short run in Firefox: live with a kernel, and as an exported file."""

import shandy
from tests.browser.firefox import launch_firefox
from tests.browser.hosts import serve, write_notebook
from tests.widgets.helpers import X, truth, y

CODE = (
    "import shandy; from tests.widgets.helpers import X, truth, y\n"
    "shandy.Explorer(truth, X, y, feature='a')"
)
ROOT = "document.querySelector('.shandy[aria-busy=false]')"
HAS_LINES = (
    "(({width, height} = canvas = document.querySelector('.shandy-card-ice canvas')), "
    "canvas.getContext('2d').getImageData(0, 0, width, height).data.some(Boolean))"
)


def use_explorer(firefox):
    firefox.wait_for(f"{ROOT}.querySelectorAll('.shandy-spark-line').length === 3")
    firefox.wait_for(HAS_LINES)
    firefox.click(".shandy tbody td [title=id299]")
    firefox.wait_for(f"{ROOT}.textContent.includes('Why row id299?')")
    firefox.click(".shandy-feature [title=b]")
    firefox.wait_for(f"{ROOT}.textContent.includes('How does b act on average?')")


def test_an_explorer(tmp_path):
    shandy.Explorer(truth, X, y, feature="a").to_html(tmp_path / "file.html")
    write_notebook(tmp_path / "app.ipynb", [CODE])
    command = ["voila", "app.ipynb", "--no-browser", "--Voila.ip=127.0.0.1", "--port={port}"]
    with launch_firefox(tmp_path / "profile") as firefox, serve(command, tmp_path) as server:
        firefox.open((tmp_path / "file.html").as_uri())
        use_explorer(firefox)
        firefox.open(server.url)
        use_explorer(firefox)
        firefox.drag(".shandy-card-rows .shandy-surface", (0.98, 0.03), (0.6, 0.85))
        count = firefox.wait_for(f"Number({ROOT}.textContent.match(/(\\d+) rows selected/)[1])")
        assert 0 < count < len(X) / 2
