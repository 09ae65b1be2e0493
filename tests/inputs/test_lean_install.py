"""Some platforms have no numba, pyarrow or vl-convert."""

import subprocess
import sys

SCRIPT = """
import sys

class Absent:
    def find_spec(self, name, *_):
        if name in ("numba", "pyarrow", "vl_convert"):
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Absent())

from xml.etree import ElementTree
import numpy as np, pandas as pd, pytest, shandy
from sklearn.tree import DecisionTreeRegressor

X = pd.DataFrame({"x": np.arange(600) % 20, "z": np.arange(600) % 7})
model = DecisionTreeRegressor().fit(X, 2 * X.x)
explorer = shandy.Explorer(model, X, 2 * X.x)
assert np.allclose(explorer.ice.result.curves, 2 * np.arange(20))
assert np.allclose(np.ptp(explorer.ale.result.values), 38)
assert explorer.lime.result.weights.index[0] == "x"

picture = ElementTree.fromstring(explorer._repr_mimebundle_()[0]["image/svg+xml"])
assert "ICE: x" in "".join(picture.itertext())
explorer.to_html("explorer.html")
chart = explorer.ale.result.to_altair()
chart.save("chart.html")
with pytest.raises((ImportError, ValueError), match="vl-convert"):
    chart.save("chart.png")
"""


def test_the_core_works_without_them(tmp_path):
    command = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert not done.returncode, done.stderr
    assert {each.name for each in tmp_path.iterdir()} == {"explorer.html", "chart.html"}
