"""The keywords of LIME."""

from dataclasses import dataclass
from typing import Any

from shandy.core.errors import ShandyError, shorten
from shandy.core.parameters import parameter
from shandy.core.rules import Choice, FeatureName, Flag, Number, Rule, Whole
from shandy.data.dataset import DatasetOptions
from shandy.methods.row import RowParameters
from shandy.models.parameters import ModelParameters, TableParameters

FEWEST_SAMPLES = 16
SURROGATES = {"lasso": "LASSO", "tree": "Tree"}
NEIGHBORHOODS = {
    "permute": "Keep or redraw",
    "gaussian": "Gaussian",
    "uniform": "Uniform",
    "nearest": "Nearest rows",
    "quartile": "Quartile bins",
    "shapley": "Shapley",
}


class Window(Whole):
    def _check(self, name: str, value: Any) -> Any:
        if isinstance(value, str) and value != "all":
            raise ShandyError(f"{name} must be a number of steps or 'all', not {shorten(value)!r}.")
        return value if isinstance(value, str) else super()._check(name, value)


@dataclass(frozen=True, kw_only=True, eq=False)
class SurrogateParameters(ModelParameters):
    """What LIME takes for tables, images and texts alike."""

    n_features: int | None = parameter(
        10,
        Whole(1, 1_000_000, slider=(1, 30), none="all"),
        "Features",
        "How many features get a weight of their own. None shows all.",
    )
    n_samples: int | None = parameter(
        None,
        Whole(FEWEST_SAMPLES, 1_048_576, slider=(256, 32_768), none="auto"),
        "Samples",
        "How many samples the surrogate is fitted on; in 'nearest', how many rows. By default, as "
        "many as steady weights need.",
    )
    kernel_width: float | None = parameter(
        None,
        Number(1e-9, 1e9, slider=(0.1, 10), none="auto"),
        "Kernel width",
        "A sample at distance d weighs exp(-d²/2w²). For tables w defaults to 0.75·sqrt(features).",
    )
    surrogate: str = parameter(
        "lasso",
        Choice(SURROGATES),
        "Surrogate",
        "'lasso' is a sparse linear model; 'tree' is a small regression tree.",
    )
    penalty: float | None = parameter(
        None,
        Number(0, 1, slider=(0, 1), none="off"),
        "Penalty",
        "Shrink the weights by this LASSO penalty, as a share of the smallest that erases them "
        "all. By default LASSO only picks the features, and a refit gives their weights.",
    )
    tree_depth: int = parameter(
        3, Whole(1, 12, slider=(1, 6)), "Tree depth", "The most rules on a path of the tree."
    )
    width_path: bool = parameter(
        False, Flag(), "Weights by width", "Also give the weights over a range of kernel widths."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class NeighborhoodParameters(SurrogateParameters, TableParameters):
    """What LIME takes for any row of a table."""

    neighborhood: str = parameter(
        "permute",
        Choice(NEIGHBORHOODS),
        "Neighbourhood",
        "'permute' keeps or redraws each feature; 'gaussian' and 'uniform' move numbers around "
        "the row; 'nearest' takes real rows; 'quartile' is the lime package's default; "
        "'shapley' gives weights that add up from the mean prediction to the row's.",
    )
    keep_probability: float = parameter(
        0.75,
        Number(0.01, 0.99, slider=(0.05, 0.95)),
        "Keep probability",
        "The chance that a sample keeps the row's value of a feature: of every feature in "
        "'permute', and of those that have no slope in 'gaussian' and 'uniform'.",
    )
    spread: float = parameter(
        0.5,
        Number(0.001, 100, slider=(0.05, 2)),
        "Spread",
        "The standard deviation of a move in 'gaussian' and 'uniform', as a share of the column's.",
    )
    feature_groups: Any = parameter(
        None, Rule(), "Feature groups", DatasetOptions.specs()["feature_groups"].doc
    )
    fixed_features: Any = parameter(
        None,
        Rule(),
        "Fixed features",
        "Columns that keep the row's values in every sample, to study the others.",
    )
    window: Any = parameter(
        None,
        Window(1, 1_000_000, none="auto"),
        "Weigh",
        "For sequences: how many steps of a variable share a weight, and are redrawn together from "
        "one real sequence. 'all' weighs whole variables. By default 1, unless sequences are long.",
    )
    text_features: Any = parameter(
        None,
        Rule(),
        "Text features",
        "Columns of text whose words are weighed one by one, beside the other columns. A word's "
        "key is (column, word).",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class LimeParameters(NeighborhoodParameters, RowParameters):
    view_features: Any = parameter(
        None,
        FeatureName(none="off"),
        "Neighbourhood view",
        "Two features' names: also give the samples and the surrogate over these two.",
    )
