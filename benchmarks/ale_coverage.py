"""How often ALE's 95% band holds the true curve: python -m benchmarks.ale_coverage"""

import numpy as np
import pandas as pd

import shandy


def correlated(rng, n_rows):
    """For x·z with E[z | x] = 0.7x, the effect of x is 0.35x²."""
    x = rng.uniform(-2, 2, n_rows)
    table = pd.DataFrame({"x": x, "z": 0.7 * x + rng.normal(size=n_rows)})
    return table, lambda grid: 0.35 * grid**2


def skewed(rng, n_rows):
    """Local effects that are skewed, and spread more as x grows."""
    x = rng.uniform(0, 2, n_rows)
    table = pd.DataFrame({"x": x, "z": (0.5 + x) * rng.exponential(size=n_rows)})
    return table, lambda grid: 0.5 * grid + grid**2 / 2


def levels(rng, n_rows):
    x = pd.Categorical(rng.choice(5, n_rows, p=[0.4, 0.3, 0.05, 0.15, 0.1]), ordered=True)
    return pd.DataFrame({"x": x, "z": 1 + rng.normal(size=n_rows)}), lambda grid: 1.0 * grid


SCENES = {"correlated": correlated, "skewed": skewed, "levels": levels}


def coverage(scene, n_rows, repeats):
    """The share of grid points, over fresh tables, at which the band holds the truth."""
    hits = []
    for seed in range(repeats):
        table, effect = SCENES[scene](np.random.default_rng(seed), n_rows)
        result = shandy.ale(lambda t: t["x"].astype(float) * t["z"], table, "x")
        truth = result.local.centre(effect(result.grid))
        hits.extend((result.lower <= truth) & (truth <= result.upper))
    return np.mean(hits)


if __name__ == "__main__":
    for scene in SCENES:
        shares = (f"{n:,} rows {coverage(scene, n, 1000):.1%}" for n in (60, 300, 3000))
        print(f"{scene:12}", *shares, sep="   ")
