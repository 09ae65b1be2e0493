"""Several models on one table: opened together, with outputs and columns that match."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from shandy.core.arrays import Floats
from shandy.core.errors import InputTypeError, ShandyError, shorten
from shandy.data.dataset import Dataset
from shandy.data.table.sources import open_source
from shandy.models.adapters.adapter import Adapter
from shandy.models.adapters.inputs import input_names
from shandy.models.budget import Meter
from shandy.models.execution.predictor import Batch, Predictor
from shandy.models.outputs import Outputs
from shandy.models.parameters import OutputOptions, TableParameters
from shandy.models.table_model import TableModel


def are_several(model: Any) -> bool:
    """Whether it is a dict of models, and not an estimator that is also a mapping."""
    return isinstance(model, Mapping) and not (callable(model) or hasattr(model, "predict"))


def check_names(named: Mapping[Any, Any], what: str) -> None:
    if not named:
        raise ShandyError(f"The dict of {what}s is empty; give at least one, under its name.")
    for name in named:
        if not isinstance(name, str) or not name:
            raise InputTypeError(f"A {what} is named {shorten(repr(name))}; name each by a string.")


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """A refusal says which model it is about."""
    try:
        yield
    except ShandyError as refusal:
        refusal.args = (f"Model {shorten(repr(name), 30)}: {refusal}",)
        raise


def open_several(
    estimators: Mapping[str, Any],
    data: Dataset,
    options: OutputOptions,
    parameters: TableParameters,
) -> dict[str, TableModel]:
    """Beside a classifier of two classes, a model with one output answers for the second."""
    check_names(estimators, "model")
    models = {
        name: TableModel(each, data, options, parameters) for name, each in estimators.items()
    }
    # All keep back as much, so that they plan alike. Each may be probed twice more.
    dearest = max((model.budget for model in models.values()), key=lambda each: each.n_probes)
    outputs = {}
    for name, model in models.items():
        model.budget = replace(dearest, n_probes=dearest.n_probes + 2)
        if model.budget.allowance >= 0:  # else the method will name the least budget
            with blaming(name):
                outputs[name] = model.outputs
    binary = next((each for each in outputs.values() if each.are_classes and len(each) == 2), None)
    for name, own in outputs.items():
        if binary and len(own) == 1 and _may_be_probability(models[name]):
            models[name] = models[name].as_probability_of(binary.labels[1])
    return models


def _may_be_probability(model: TableModel) -> bool:
    assert model.predictor
    answers = model.predictor.probe_answers
    is_share = model.outputs.response == "prediction" and 0 <= answers.min() <= answers.max() <= 1
    return bool(is_share) or model.outputs.response in ("probability", "log-odds")


def leading_outputs(models: Mapping[str, TableModel]) -> Outputs:
    """The outputs of the model that has the most. A user's ``output`` is looked up in them."""
    return max((model.outputs for model in models.values()), key=len)


def shared_output(models: Mapping[str, TableModel], output: Any) -> Hashable:
    """The label that ``output`` means for all. None stays, where each row has its own default."""
    lead = leading_outputs(models)
    if output is None and (lead.follows_prediction or len(lead) == 1):
        return None
    return lead.labels[lead.find(output)]


def position_of(label: Hashable, model: TableModel) -> int:
    """Comparable models that have one output may each have their own name for it."""
    return 0 if len(model.outputs) == 1 else model.outputs.find(label)


def label_in(model: TableModel, label: Hashable) -> Hashable:
    return model.outputs.labels[position_of(label, model)]


def check_comparable(models: Mapping[str, TableModel], output: Any) -> None:
    """Refuses models whose numbers for ``output`` cannot stand on one axis."""
    lead, label = leading_outputs(models), shared_output(models, output)
    first = next(name for name, model in models.items() if len(model.outputs) == len(lead))
    for name, model in models.items():
        own = model.outputs
        if own.response != lead.response:
            raise ShandyError(
                f"Model {shorten(first, 30)!r} is on the scale {lead.response!r} and model "
                f"{shorten(name, 30)!r} on {own.response!r}; choose a response_method that gives "
                "both the same, or explain each alone."
            )
        if len(lead) > 1 and label not in own.labels and set(own.labels) != set(lead.labels):
            raise ShandyError(
                f"Model {shorten(first, 30)!r} has the outputs {shorten(repr(lead.labels))} and "
                f"model {shorten(name, 30)!r} has {shorten(repr(own.labels))}; name one that both "
                "have as output, or give them the same output_names."
            )


def on_same_columns(models: Mapping[str, TableModel], data: Dataset) -> dict[str, TableModel]:
    """Each with all the features that any of them takes. Those that it ignores have no effect."""
    if len({model.data for model in models.values()}) == 1:
        return dict(models)
    inputs = [input_names(model.estimator) for model in models.values()]
    takes_all = not all(model.data.train.schema.taken for model in models.values())
    names = [] if takes_all or not all(inputs) else [name for each in inputs for name in each]
    wide = data.for_inputs(list(dict.fromkeys(names)))
    return {name: own if own.data is wide else own.widened(wide) for name, own in models.items()}


def open_alike(
    model: Any, data: Dataset, options: OutputOptions, parameters: TableParameters
) -> TableModel | dict[str, TableModel]:
    """One model, or several `on_same_columns`."""
    if not are_several(model):
        return TableModel(model, data, options, parameters)
    return on_same_columns(open_several(model, data, options, parameters), data)


class Difference(TableModel):
    """One model's output less another's, as a model. Both must be `on_same_columns`."""

    def __init__(
        self, pair: Mapping[str, TableModel], output: Hashable, parameters: TableParameters
    ) -> None:
        one, other = pair.values()
        own = TableParameters.shared_with(
            parameters,
            response_method="predict",
            threshold=None,
            use_test=one.table is one.data.test,
        )
        positions = [position_of(output, each) for each in (one, other)]
        sides = [(_detached(each), at) for each, at in zip((one, other), positions, strict=True)]
        super().__init__(
            Adapter(partial(_subtract, sides), "prediction"), one.data, OutputOptions(), own
        )
        self._identity = (id(one.estimator), id(other.estimator), output)
        self.meter = Meter(parts=(one.meter, other.meter))
        self.budget = one.budget
        self._is_local = one.is_local and other.is_local
        self._title = f"{one.outputs.title(positions[0])}: {' − '.join(pair)}"

    def _open(self) -> Predictor:
        predictor = super()._open()
        predictor.outputs = _Titled((self._title,), "prediction", are_classes=False)
        predictor.is_local = self._is_local
        return predictor


def _detached(model: TableModel) -> Predictor:
    assert model.predictor  # its outputs have been read
    return model.predictor.detached()


class _Titled(Outputs):
    def title(self, position: int) -> str:
        return str(self.labels[position])


def _subtract(sides: Sequence[tuple[Predictor, int]], data: Any) -> Floats:
    """Each side is a predictor and the position of its output."""
    batch = Batch(data, open_source(data).n_rows, lambda at: f"input {at} of a batch")
    one, other = (predictor(batch)[:, at] for predictor, at in sides)
    return np.asarray(one - other)
