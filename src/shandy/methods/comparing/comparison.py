"""What a function gives for a dict of models."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, Generic, TypeVar

import pandas as pd

from shandy.core.errors import (
    InputTypeError,
    ShandyError,
    UnknownName,
    refuse_unknown,
    shorten,
    suggestion,
)
from shandy.core.rules import one_or_many
from shandy.data.dataset import Dataset
from shandy.data.labels import number_text
from shandy.methods.diagnostics.actual import ActualVsPredictedResult
from shandy.methods.diagnostics.metrics import MetricsResult
from shandy.methods.effects import EffectResult
from shandy.methods.flip import FlipResult
from shandy.methods.lime import LimeAllResult
from shandy.methods.result import Result
from shandy.models import several
from shandy.models.parameters import TableOptions, TableParameters, split_keywords
from shandy.models.table_model import TableModel

R = TypeVar("R", bound=Result)


class Comparison(Result, Mapping[str, R], Generic[R]):
    """A mapping from names to results of one kind, with one table and one chart for all.

    A function that is given a dict of models returns one. Make your own to compare anything else,
    such as the training rows with the test rows.

    Parameters
    ----------
    results : mapping from str to result

    Examples
    --------
    >>> import numpy as np, shandy
    >>> X = np.array([[0.0], [1], [2]])
    >>> both = shandy.ale({"line": lambda X: X[:, 0], "bend": lambda X: X[:, 0] ** 2}, X, 0)
    >>> both["line"].values.round(2).tolist()
    [-1.0, 0.0, 1.0]
    >>> both.to_frame()["model"].unique().tolist()
    ['line', 'bend']
    """

    _results: Mapping[str, R]

    def __init__(self, results: Mapping[str, R]) -> None:
        several.check_names(results, "result")
        first = next(iter(results.values()))
        if not isinstance(first, Result) or len(set(map(type, results.values()))) > 1:
            raise InputTypeError(
                "A comparison takes results of one function; compare like with like."
            )
        axes = (each for each in results.values() if isinstance(each, EffectResult))
        if len({each.feature for each in axes}) > 1:
            raise ShandyError("These results are of different features; name the same in each.")
        vars(self).update(
            output=first.output, output_title=first.output_title, _results=dict(results)
        )

    def __getitem__(self, name: str) -> R:
        if name not in self._results:
            raise UnknownName(f"There is no {shorten(repr(name))}: {suggestion(name, self)}")
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def to_frame(self) -> pd.DataFrame:
        """The results' own tables, one under another, with the name in a first column, "model"."""
        frames = [result.to_frame() for result in self.values()]
        if not all(isinstance(frame.index, pd.RangeIndex) for frame in frames):
            frames = [frame.reset_index(allow_duplicates=True) for frame in frames]
        whole = pd.concat(frames, ignore_index=True)
        names = [name for name, frame in zip(self, frames, strict=True) for _ in range(len(frame))]
        whole.insert(0, "model_" if "model" in whole else "model", names)
        return whole

    def __repr__(self) -> str:
        plain = {
            name: each
            for name, each in self.items()
            if isinstance(each, MetricsResult) and each.by is None
        }
        if not plain:
            parts = (f"{name}:\n{textwrap.indent(repr(each), '  ')}" for name, each in self.items())
            return "\n".join(parts)
        columns = {name: each.values for name, each in plain.items()}
        columns |= {f"{name} (test)": each.test.values for name, each in plain.items() if each.test}
        table = pd.DataFrame(columns).to_string(float_format=number_text)
        notes = dict.fromkeys(note for each in plain.values() for note in each.all_notes)
        return "\n".join([f"Metrics of {self.output_title}", table, *notes])


def compares(function: Callable[..., Result]) -> Callable[..., Any]:
    """Let a function of a table's model take a dict of models, and give a `Comparison`."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def for_any(*arguments: Any, **keywords: Any) -> Result:
        if not several.are_several(arguments[0] if arguments else keywords.get("model")):
            return function(*arguments, **keywords)
        refuse_unknown(keywords, signature.parameters)
        given = signature.bind(*arguments, **keywords).arguments
        return _compare(function, given, has_y="y" in signature.parameters)

    for_any.__module__ = "shandy"  # where pickle finds it
    return for_any


def open_call(given: Mapping[str, Any]) -> tuple[dict[str, TableModel], Dataset]:
    """The models of a call with these arguments, and the data that they share."""
    shared = (TableOptions.specs() | TableParameters.specs()).keys() & given.keys()
    keywords = {name: given[name] for name in shared - {"random_state"} if given[name] is not None}
    options, parameters = split_keywords(keywords, TableOptions, TableParameters)
    data = Dataset(given["X"], given.get("y"), options)
    return several.open_several(given["model"], data, options, parameters), data


def _compare(function: Callable[..., R], given: dict[str, Any], *, has_y: bool) -> Comparison[R]:
    """What is left open, the feature or one of many classes, the first model decides for all."""
    given = {key: list(each) if isinstance(each, Iterator) else each for key, each in given.items()}
    if "random_state" in given:  # None, or a generator, must give all the same seed
        given["random_state"] = TableParameters(random_state=given["random_state"]).random_state
    models, data = open_call(given)
    if (first := next(iter(models.values()))).budget.allowance < 0:
        function(**given | {"model": first})  # it refuses, and knows the least budget
    if not has_y:  # otherwise each is judged on the scale of y
        several.check_comparable(models, given.get("output"))
    is_output_open = given.get("output") is None
    given["output"] = several.shared_output(models, given.get("output"))
    widened, results = several.on_same_columns(models, data), dict[str, R]()
    for name, own in models.items():
        model = own if _takes_all_named(own, given) else widened[name]
        with several.blaming(name):
            # A regressor that is judged beside a classifier has no class of that name.
            alone = {"output": None} if is_output_open and len(model.outputs) == 1 else {}
            result = results[name] = function(**given | {"model": model} | alone)
        if given.get("feature") is None and isinstance(
            result, EffectResult | ActualVsPredictedResult
        ):
            names = tuple(axis.name for axis in result.axes)
            given["feature"] = names if len(names) > 1 else names[0]
        is_by_row = isinstance(result, FlipResult | LimeAllResult)
        if model.outputs.follows_prediction and not (has_y or is_by_row):
            given["output"] = result.output
    return Comparison(results)


def _takes_all_named(model: TableModel, given: Mapping[str, Any]) -> bool:
    """Whether the call names no feature that is only context for this model."""
    keys = ("feature", "features", "view_features", "fixed_features", "text_features")
    named = [given.get(key) for key in keys]
    named += [*(given.get("limits") or ())]
    names = [name for each in named if each is not None for name in (each, *one_or_many(each))]
    find = model.table.schema.context_name
    return all(find(name) is None for name in names if isinstance(name, Hashable))
