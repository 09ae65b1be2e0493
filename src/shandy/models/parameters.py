"""The keywords that every method takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from shandy.core.errors import refuse_unknown
from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Choice, Flag, Number, Rule, Seed, Whole, Workers
from shandy.data.dataset import DatasetOptions

RESPONSE_METHODS = {
    "auto": "Default",
    "predict_proba": "Probability",
    "decision_function": "Link scale",
    "predict": "Prediction",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelParameters(Parameters):
    output: Any = parameter(
        None,
        Rule(),
        "Output",
        "A class label, or an output's name or position. The default is the second of two "
        "classes; of more, the predicted class in LIME and the first in ICE and ALE.",
    )
    response_method: str = parameter(
        "auto",
        Choice(RESPONSE_METHODS),
        "Scale",
        "'auto' is predict_proba, else decision_function, else predict. 'decision_function' is "
        "the model's link scale: its margin or log-odds, or the log for a count, a cost or a "
        "logged target.",
    )
    random_state: int = parameter(
        0, Seed(0, 2**32 - 1), "Seed", "Seeds all sampling. None draws a new seed."
    )
    budget: int | None = parameter(
        None,
        Whole(1, 10**15, none="no limit"),
        "Budget",
        "The most inputs that one request gives the model, probes included. A smaller budget "
        "buys fewer samples, and so wider errors. Of several models, each gets this many.",
    )
    batch_size: int | None = parameter(
        None,
        Whole(1, 10**9, none="auto"),
        "Batch size",
        "The most inputs in one call to the model. By default batches are bounded in bytes.",
    )
    n_jobs: int | None = parameter(
        None, Workers(none="one"), "Workers", "How many joblib workers share slow work."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class TableParameters(ModelParameters):
    use_test: bool = parameter(False, Flag(), "Test rows", "Explain the rows of X_test, not of X.")
    threshold: float | None = parameter(
        None,
        Number(0, 1, none="the model's own"),
        "Threshold",
        "Of two classes, the probability from which the second is predicted. The default is the "
        "model's own decision.",
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class OutputOptions(Parameters):
    """Fixed when the model is opened."""

    output_names: Any = parameter(
        None, Rule(), "Output names", "A name for each of the model's outputs or classes."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class TableOptions(DatasetOptions, OutputOptions):
    """Fixed when a model is opened on a table."""


Live = TypeVar("Live", bound=ModelParameters)
Fixed = TypeVar("Fixed", bound=OutputOptions)


def split_keywords(
    keywords: Mapping[str, Any], fixed: type[Fixed], live: type[Live]
) -> tuple[Fixed, Live]:
    """A user's keywords as those that are fixed at the start and those that may change."""
    refuse_unknown(keywords, fixed.specs() | live.specs())
    return (
        fixed(**{name: keywords[name] for name in keywords.keys() & fixed.specs().keys()}),
        live(**{name: keywords[name] for name in keywords.keys() & live.specs().keys()}),
    )
