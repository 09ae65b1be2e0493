"""Print the tables of docs/performance.md: python -m benchmarks [PART ...] [--only WORD]"""

import argparse
import os
import platform
import warnings
from importlib.metadata import version

from benchmarks import (
    browser,
    costly,
    effects,
    features,
    judging,
    local,
    networks,
    scale,
    sequences,
    wide,
    words,
)
from benchmarks.timing import print_table

PARTS = {
    "ice": effects.ice,
    "ale": effects.ale,
    "lime": local.next_row,
    "lime_all": local.all_rows,
    "shapley": local.shapley,
    "probability": local.probability,
    "quartile": local.quartile_rows,
    "text_column": words.text_column,
    "sequences": sequences.sequences,
    "torch": networks.torch_module,
    "wide": wide.wide_row,
    "segments": judging.segments,
    "permutation": judging.permutation,
    "features": features.features,
    "workers": features.workers,
    "costly": costly.costly,
    "large": scale.large,
    "growth": scale.growth,
    "start": scale.start,
    "browser": browser.browser,
}
PACKAGES = "numpy pandas numba scikit-learn lightgbm PyALE effector lime shap woodelf-explainer"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--only", default="", help="only the cases whose names hold this word")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {unknown.pop()}")
    warnings.simplefilter("ignore")
    packages = ", ".join(f"{name} {version(name)}" for name in PACKAGES.split())
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()},",
        packages,
    )
    for name in arguments.parts or PARTS:
        print(f"\n`python -m benchmarks {name}`\n")
        print_table(PARTS[name](arguments.only))


if __name__ == "__main__":
    main()
