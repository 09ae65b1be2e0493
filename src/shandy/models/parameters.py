"""The keywords that every method takes."""

from dataclasses import dataclass
from typing import Any

from shandy.core.parameters import Parameters, parameter
from shandy.core.rules import Choice, Flag, Rule, Seed, Whole, Workers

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


@dataclass(frozen=True, kw_only=True, eq=False)
class OutputOptions(Parameters):
    """Fixed when the model is opened."""

    output_names: Any = parameter(
        None, Rule(), "Output names", "A name for each of the model's outputs or classes."
    )


@dataclass(frozen=True, kw_only=True, eq=False)
class TableOptions(OutputOptions):
    """Fixed when the table is opened."""

    categorical_features: Any = parameter(
        None,
        Rule(),
        "Categorical features",
        "Numeric columns to treat as levels, by name, by position or as a mask. Strings, "
        "categories, booleans and columns of 0 and 1 always are.",
    )
    feature_names: Any = parameter(None, Rule(), "Feature names", "A name for each column of X.")
    feature_groups: Any = parameter(
        None,
        Rule(),
        "Feature groups",
        "Maps a new feature's name to the dummy columns that encode it. By default such columns "
        "are recognised; {} groups nothing.",
    )
    X_test: Any = parameter(None, Rule(), "Test rows", "Held-out rows with the columns of X.")
    y_test: Any = parameter(None, Rule(), "Test targets", "The targets of X_test.")
