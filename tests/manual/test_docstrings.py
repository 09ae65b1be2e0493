"""Every public function and class has an example in its docstring, and every example runs."""

import doctest
import importlib
import inspect
from pathlib import Path

import ipywidgets
import pytest

import shandy

SOURCE = Path(shandy.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(SOURCE.rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", shandy.__all__)
def test_a_public_name_has_an_example(name):
    public = getattr(shandy, name)
    docs = [public.__doc__, public.__init__.__doc__ if inspect.isclass(public) else ""]
    assert any("Examples\n--------\n" in inspect.cleandoc(doc or "") for doc in docs)
    assert any(">>> " in (doc or "") for doc in docs)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # With no globals, an example must import all that it uses, as a user would have to.
    failed, attempted = doctest.testmod(
        importlib.import_module(module),
        globs={},
        verbose=False,
        optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE,
    )
    ipywidgets.Widget.close_all()
    assert attempted
    assert not failed
