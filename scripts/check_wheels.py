"""Check that a plain `pip install .` needs no compiler on Macs and on Windows."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product

PYTHONS = ("3.11", "3.13", "3.14")
PLATFORMS = (
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "aarch64-pc-windows-msvc",
)
COMPILE = (sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--no-python-downloads")


def lacks_wheels(python, platform):
    resolve = (*COMPILE, "--python-version", python, "--python-platform", platform)
    # pip takes the newest version even if it has no wheel, so choose first, then ask for wheels.
    chosen = subprocess.check_output([*resolve, "pyproject.toml"])
    wheels = [*resolve, "--only-binary", ":all:", "-"]
    done = subprocess.run(wheels, input=chosen, stdout=subprocess.DEVNULL, check=False)
    return done.returncode and f"Python {python} on {platform}"


with ThreadPoolExecutor(4) as pool:
    found = [pool.submit(lacks_wheels, *each) for each in product(PYTHONS, PLATFORMS)]
if lacking := [each.result() for each in found if each.result()]:
    sys.exit(f"A dependency has no wheel for {', '.join(lacking)}; give it a marker.")
