"""The README's commands, on any system: `python scripts/tasks.py demo`, or `test`.

`install GROUP` only prepares the environment. The Makefile calls all three.
"""

import os
import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*arguments):
    process = subprocess.Popen([PYTHON, *arguments], cwd=ROOT)
    while process.returncode is None:
        # Ctrl+C reaches the child too, and JupyterLab asks before it stops.
        with suppress(KeyboardInterrupt):
            process.wait()
    if process.returncode:
        sys.exit(process.returncode)


def install(group):
    """A dependency group, with the package itself, unless they are up to date."""
    stamp = VENV / f".{group}"
    if stamp.exists() and stamp.stat().st_mtime >= (ROOT / "pyproject.toml").stat().st_mtime:
        return
    print(f"Installing the group {group!r} into {VENV.name}", flush=True)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    python("-m", "pip", "install", "--quiet", "pip>=25.1")  # the first to know groups
    python("-m", "pip", "install", "--quiet", "--editable", ".", "--group", group)
    stamp.touch()


match sys.argv[1:]:
    case ["install", group]:
        install(group)
    case ["demo"]:
        install("demo")
        as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        python("-m", "jupyterlab", *as_root, "notebooks/quickstart.ipynb")
    case ["test"]:
        install("test")
        python("scripts/get_browser.py")
        os.environ["PYTHONUTF8"] = "1"  # or Windows reads the tests' files in its own code page
        python("-m", "pytest", "-n", "2", "--dist", "loadgroup")
    case _:
        sys.exit(__doc__)
