"""What type checkers and editors see of the wheel, from a project outside the checkout."""

import dataclasses
import inspect
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import jedi
import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder

import shandy

pytestmark = pytest.mark.xdist_group("editors")

ROOT = Path(__file__).parents[2]
PUBLIC = {name: getattr(shandy, name) for name in shandy.__all__}
CALLABLES = [
    name
    for name, each in PUBLIC.items()
    if not dataclasses.is_dataclass(each) and not name.endswith("Error")
]
START = """\
from typing import Any, assert_type
import numpy as np
import shandy
m: Any = None
X: Any = None
explorer = shandy.Explorer(m, X)
class Own:
    def predict(self, rows: Any) -> list[float]: return []
"""
RIGHT = """\
assert_type(shandy.ice(m, X, "age", grid_size=5, kind="centered"), shandy.IceResult)
assert_type(shandy.lime(m, X, random_state=np.random.default_rng()), shandy.LimeResult)
assert_type(shandy.ale({"a": m, "b": m}, X, "age"), shandy.Comparison[shandy.AleResult])
assert_type(shandy.lime({"a": Own(), "b": np.exp}, X)["a"], shandy.LimeResult)
assert_type(shandy.metrics(Own(), X, X), shandy.MetricsResult)
assert_type(shandy.flip(lambda rows: rows.age, X), shandy.FlipResult)
assert_type(explorer.lime.result, shandy.LimeResult)
assert_type(explorer.flip.result, shandy.FlipResult)
assert_type(explorer.lime.n_samples, int | None)
assert_type(explorer.random_state, int)
assert_type(shandy.AleExplainer(m, X).result, shandy.AleResult)
assert_type(shandy.LimeTextExplainer(m, "a text").result, shandy.LimeTextResult)
assert_type(shandy.__version__, str)
assert_type(explorer.to_code(), str)
shandy.Explorer(m, X, grid_size=5, spread=0.2, ale={"bins": 5}, layout={"width": "50%"})
shandy.lime_image(m, X, fill=(0, 0, 0))
shandy.ale(m, X, "age", sample_weight="exposure", budget=500, multipliers=True).multipliers
shandy.lime(m, X, text_features="note", window=4).sequence
shandy.ice(m, X).to_altair(feature_axis="log")
assert_type(explorer.budget, int | None)
assert_type(explorer.ale.multipliers, bool)
explorer.feature_axis = "rank"
explorer.lime.window = "all"
explorer.lime.text_features = ["note"]
shandy.ModelError().resume()
explorer.random_state = None
explorer.ice.observe(print, "result")
"""
WRONG = {
    'shandy.ice(m, X, gridsize="many")': "call-overload",
    'shandy.ice(m, X, grid_size="many")': "call-overload",
    'shandy.ice(m, X, kind="centred")': "call-overload",
    'shandy.lime({"a": m}, X).weights': "attr-defined",
    'shandy.ice(m, X, budget="small")': "call-overload",
    'shandy.ice(m, X).to_altair(feature_axis="logs")': "arg-type",
    'explorer.feature_axis = "logs"': "assignment",
    "shandy.nonsense()": "attr-defined",
    "shandy.Explorer(m, X, gridsize=5)": "call-arg",
    'explorer.ice.grid_size = "many"': "assignment",
    "explorer.lime.nonsense": "attr-defined",
    "explorer.lime.result.nonsense": "attr-defined",
    "explorer.ale.result = explorer.ale.result": "misc",
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def editor(installed, tmp_path_factory):
    """Gives Jedi's view of a script that ends in some code."""
    project = jedi.Project(tmp_path_factory.mktemp("project"), sys_path=[str(installed), *sys.path])
    return lambda code: jedi.Script(START + code, project=project)


def test_the_wheel_has_the_version(installed):
    assert (installed / f"shandy-{shandy.__version__}.dist-info").is_dir()


def test_mypy_rejects_the_mistakes_and_nothing_else(installed, tmp_path):
    lines = [*START.splitlines(), *RIGHT.splitlines(), *WRONG]
    (tmp_path / "script.py").write_text("\n".join(lines))
    printed = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "script.py"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
    ).stdout
    errors = re.findall(r"script.py:(\d+): error: .*\[(.*)\]", printed)
    assert {lines[int(at) - 1]: code for at, code in errors} == WRONG, printed


@pytest.mark.parametrize("name", CALLABLES)
def test_every_keyword_is_offered_and_documented(editor, name):
    function = PUBLIC[name].__init__ if inspect.isclass(PUBLIC[name]) else PUBLIC[name]
    keywords = inspect.signature(function).parameters.keys() - {"self"}
    offered = {each.name for each in editor(f"shandy.{name}(").complete()}
    assert {f"{keyword}=" for keyword in keywords} <= offered
    (hover,) = editor(f"shandy.{name}").help()
    assert hover.docstring(raw=True) == inspect.getdoc(function)


@pytest.mark.parametrize("path", ["explorer", "explorer.lime", "explorer.ice", "explorer.ale"])
def test_every_trait_is_offered_and_documented(editor, path):
    explorer = shandy.Explorer(lambda X: X[:, 0], np.random.default_rng(0).normal(size=(20, 2)))
    traits = eval(path, {"explorer": explorer}).traits()
    explorer.close()
    documented = {name for name in traits if traits[name].help and not name.startswith("_")}
    assert documented <= {each.name for each in editor(f"{path}.").complete()}
    (hover,) = editor(f"{path}.batch_size").help()
    assert hover.docstring(raw=True) == traits["batch_size"].help


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("shandy.ModelError().", "resume"),
        ("shandy.ale(m, X).", "multipliers"),
        ("explorer.lime.result.", "sequence"),
        ("explorer.lime.result.", "texts"),
    ],
)
def test_results_and_errors_offer_their_attributes(editor, code, name):
    assert name in {each.name for each in editor(code).complete()}
