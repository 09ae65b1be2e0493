"""What numba compiles and keeps, and what answers without it."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import sys, numpy as np, shandy
from sklearn.tree import DecisionTreeRegressor
{before}
X = np.arange(20.0)[:, None]
curves = shandy.ice(DecisionTreeRegressor().fit(X, X[:, 0]), X, 0).curves
assert np.allclose(curves, X.T)
print("shandy.models.trees.kernels" in sys.modules)
"""


def _walks_in_a_new_process(before, **environment):
    command = [sys.executable, "-c", SCRIPT.format(before=before)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout.strip() == "True"


def test_batches_answer_where_numba_is_absent():
    assert not _walks_in_a_new_process("sys.modules['numba'] = None")


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_of_compiled_code_is_replaced(tmp_path, suffix):
    assert _walks_in_a_new_process("", NUMBA_CACHE_DIR=str(tmp_path))
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:20])
    assert _walks_in_a_new_process("", NUMBA_CACHE_DIR=str(tmp_path))
    assert file.stat().st_size > 20


def test_batches_answer_where_numba_cannot_compile():
    _walks_in_a_new_process("import numba; numba.njit = lambda *_, **__: 1 / 0")


@pytest.mark.parametrize(("method", "spared"), [("ice", "layer_walk"), ("ale", "grid_walk")])
def test_a_first_chart_compiles_one_walk(method, spared):
    script = f"""
import numpy as np, shandy
from sklearn.tree import DecisionTreeRegressor
from shandy.models.trees import kernels
X = np.random.default_rng(0).random((600, 3))
assert shandy.{method}(DecisionTreeRegressor().fit(X, X[:, 1]), X, 1).feature == 1
assert not kernels.{spared}.cache_info().currsize
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_compiled_code_goes_to_the_home_folder_if_the_package_is_read_only(tmp_path):
    read_only = f"""
import tempfile
make = tempfile.TemporaryFile
def refuse(dir=None, **more):
    if not str(dir).startswith({str(tmp_path)!r}):
        raise PermissionError(dir)
    return make(dir=dir, **more)
tempfile.TemporaryFile = refuse
"""
    assert _walks_in_a_new_process(read_only, HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path))
    assert list(tmp_path.rglob("*grid_walk*.nbc"))
