"""Print the path of the newest Python on this machine. If all are too old, have uv fetch one."""

import os
import subprocess
import sys
from pathlib import Path

AT_LEAST = (3, 13)
"""The newest scikit-learn and XGBoost are not built for the oldest Python that shandy supports."""
WANTED = ".".join(map(str, AT_LEAST))


def output(*command):
    """What a command prints; nothing if it fails, as a shim for a version not in use does."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if done.returncode else done.stdout.strip()


def version(python):
    """Empty for a pre-release, for which libraries have no wheels yet."""
    numbers = output(python, "--version").removeprefix("Python ").split(".")
    return tuple(map(int, numbers)) if all(each.isdigit() for each in numbers) else ()


on_path = [each for folder in os.get_exec_path() for each in Path(folder).glob("python3.*[0-9]")]
# Version managers keep their Pythons side by side, and put only one on PATH.
beside = Path(sys.base_prefix).parent.glob("*/bin/python3")
newest = max((each for each in [*on_path, *beside] if os.access(each, os.X_OK)), key=version)
if version(newest) < AT_LEAST:
    uv = (sys.executable, "-m", "uv", "python")
    output(*uv, "install", "--no-bin", WANTED)
    newest = output(*uv, "find", "--managed-python", WANTED)
if not newest:
    sys.exit(f"There is no Python {WANTED} or later, and uv could not fetch one; put one on PATH.")
print(newest)
