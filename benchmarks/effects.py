"""ICE beside scikit-learn, and ALE beside PyALE and effector."""

import logging
from functools import partial
from types import SimpleNamespace

import numpy as np
from sklearn.inspection import partial_dependence

import shandy
from benchmarks.cases import ONE_HOT, OTHERS, TREES, cases
from benchmarks.timing import best, duration, model_share, ratio, warm_best

ICE_GOAL, ALE_GOAL = 30, 10
SMALL_ROWS = 1000
BINS = 40


def require_agreement(ours, theirs, tolerance=1e-5):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * max(1, np.abs(theirs).max()))


def share(case, job):
    return model_share(job, case.predict) if case.kind in OTHERS else ""


def ice(only):
    for case in cases([*TREES, ONE_HOT, *OTHERS], only):
        X, feature = case.X, case.feature
        grid = np.linspace(X[feature].min(), X[feature].max(), 100)
        job = partial(shandy.ice, X=X, feature=feature, grid=grid)
        ours, result = warm_best(partial(job, case.model))
        peer, expected = best(
            partial(
                partial_dependence,
                case.model,
                X.iloc[result.rows],
                [feature],
                custom_values={feature: grid},
                kind="individual",
                method="brute",
            )
        )
        require_agreement(result.curves, expected["individual"][0])
        yield {
            **case.names,
            "shandy": duration(ours),
            "scikit-learn": duration(peer),
            **ratio(peer, ours, 2 if case.kind in OTHERS else ICE_GOAL),
            "In the model": share(case, job),
        }


def _pyale(case):
    from PyALE import ale

    logging.getLogger("PyALE._ALE_generic").setLevel(logging.ERROR)
    model = SimpleNamespace(predict=case.predict)
    options = {"feature_type": "continuous", "grid_size": BINS, "include_CI": False, "plot": False}
    return {name: ale(case.X, model, [name], **options)["eff"] for name in case.X}


def _effector(case):
    import effector

    schema = {"feature_types": ["continuous"] * case.X.shape[1]}
    effects = effector.ALE(case.X.to_numpy(), case.predict, nof_instances="all", schema=schema)
    bins = effector.axis_partitioning.Fixed(nof_bins=BINS, min_points_per_bin=0)
    effects.fit("all", binning_method=bins, centering=False)
    return effects


def _check_ale(case, by_pyale, by_effector):
    """Each peer has its own edges, so shandy is asked again with them."""
    X, feature = case.X, case.feature
    curve = by_pyale[feature]
    ours = shandy.ale(case.model, X, feature, grid=curve.index.to_numpy())
    require_agreement(np.diff(ours.values), np.diff(curve))
    # effector closes its bins on the left, and fills empty ones in its own way.
    edges = np.linspace(X[feature].min(), X[feature].max(), BINS + 1)
    ours = shandy.ale(case.model, X, feature, grid=edges)
    theirs = by_effector.eval(X.columns.get_loc(feature), edges, centering=False)
    near_edge = np.isclose(edges[:, None], X[feature].unique()).any(axis=1)
    near_edge[[0, -1]] = False
    is_alike = (ours.counts > 0) & ~near_edge[:-1] & ~near_edge[1:]
    require_agreement(np.diff(ours.values)[is_alike], np.diff(theirs)[is_alike], 1e-3)


def _ale_goal(case):
    """The peer to beat, and by how much."""
    if case.kind in OTHERS:
        return "effector", 1.5
    return ("effector", 3) if len(case.X) < SMALL_ROWS else ("PyALE", ALE_GOAL)


def ale(only):
    import effector  # noqa: F401
    import PyALE  # noqa: F401 (imported before the clock starts)

    for case in cases([*TREES, *OTHERS], only):
        job = partial(shandy.ale_all, X=case.X, bins=BINS)
        ours, _ = warm_best(partial(job, case.model))
        pyale, by_pyale = best(partial(_pyale, case))
        other, by_effector = best(partial(_effector, case))
        _check_ale(case, by_pyale, by_effector)
        peer, goal = _ale_goal(case)
        yield {
            **case.names,
            "shandy": duration(ours),
            "PyALE": duration(pyale),
            "effector": duration(other),
            "Against": peer,
            **ratio(pyale if peer == "PyALE" else other, ours, goal),
            "In the model": share(case, job),
        }
