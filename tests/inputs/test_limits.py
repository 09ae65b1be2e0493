"""A request past a stated limit is refused before any work, under a cap on memory and time."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SAYS = {
    "grid_size": "10,000",
    "grid": "10,000",
    "endless grid": "10,000",
    "sample_size": "10,000,000",
    "curves": "50,000,000",
    "surface": "50,000,000",
    "bins": "1,000",
    "edges": "1,001",
    "n_rows": "2,000",
    "n_samples": "1,048,576",
    "wide samples": "at most 134,217",
    "tree_depth": "to 12",
    "weights": "67,108",
    "rows": "out of range",
    "max_changes": "to 3",
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_requests_past_the_limits_are_refused():
    script = Path(__file__).with_name("past_limits.py")
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    printed = subprocess.check_output([sys.executable, script], timeout=60, env=environment)
    refusals = json.loads(printed)
    for name, limit in SAYS.items():
        assert refusals[name].startswith("ShandyError")
        assert limit in refusals[name]
