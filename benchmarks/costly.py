"""How many inputs a model that may be paid for is given."""

import tempfile
from pathlib import Path

import shandy
from tests.costly import Paid, of_rows, table
from tests.widgets.helpers import request

CASES = {
    "2,000 rows": (2000, False, None),
    "100,000 rows with y": (100_000, True, None),
    "100,000 rows with y, budget=10,000": (100_000, True, 10_000),
}


def costly(only):
    for name, (n_rows, has_y, budget) in CASES.items():
        if only not in name:
            continue
        model, X = Paid(), table(n_rows, 13)
        explorer = shandy.Explorer(model, X, of_rows(X) + X.x3 if has_y else None, budget=budget)
        shown = model.count
        request(explorer)
        finished = model.count
        with tempfile.TemporaryDirectory() as folder:
            explorer.to_html(Path(folder) / "explorer.html")
        explorer.close()
        yield {
            "Explorer on a function of 13 columns": name,
            "Inputs until it is shown": f"{shown:,}",
            "Until it is finished": f"{finished:,}",
            "More for an export": f"{model.count - finished:,}",
        }
