"""Log-odds for a model that gives only probabilities, some of which may be exactly 0 or 1."""

from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.models.adapters.wrappers import is_a, last_step

LEAST_SHARE = 1e-12
"""Below this, 1 minus a probability is mostly rounding."""
LEAST_VOTE = 1e-3
"""No votes at all count as this share at most."""
_MEMBERS = ("estimators_", "calibrated_classifiers_", "calibrators")


def log_odds(shares: Floats, floor: float, *, add_up: bool) -> Floats:
    """Probabilities stay ``floor`` away from 0 and 1, so that the result is finite."""
    rest = 1 - shares
    # Near 1 a probability has lost its digits, which those of its rivals still have.
    if add_up and shares.shape[-1] == 2:
        rest = shares[..., ::-1]
    elif add_up:
        is_small = shares <= 0.5
        rest = np.where(is_small, rest, (shares * is_small).sum(axis=-1, keepdims=True))
    return np.asarray(np.log(shares.clip(floor, 1 - floor) / rest.clip(floor, 1 - floor)))


def least_share(model: Any) -> float:
    """What to take for a probability of 0: less than any other that the model gives."""
    return float(np.clip(_least_vote(model) / 2, LEAST_SHARE, LEAST_VOTE))


def _least_vote(model: Any) -> float:
    """For a model that counts rows or votes, its least probability above 0; else 0."""
    model = last_step(model)
    if is_a(model, "sklearn", "DecisionTreeClassifier"):
        shares = model.tree_.value
    elif is_a(model, "sklearn", "IsotonicRegression"):
        shares = model.y_thresholds_
    elif is_a(model, "sklearn", "KNeighborsClassifier"):
        return float(1 / model.n_neighbors) if model.weights == "uniform" else 0.0
    else:
        lists = (getattr(model, name, None) for name in _MEMBERS)
        members = next((each for each in lists if isinstance(each, list)), [])
        return min(map(_least_vote, members), default=0.0) / max(1, len(members))
    return float(shares.min(where=shares > 0, initial=1))
