"""How to ask torch modules and Keras models, without needing their libraries."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from shandy.core.cache import MEGABYTE
from shandy.data.table.sources import is_sparse
from shandy.models.adapters.wrappers import is_a, is_scikit
from shandy.models.outputs import Response

KERAS_BATCH_BYTES = MEGABYTE
KERAS_BATCHES = 32, 2048
"""The first is Keras' own batch size, at which most of the time goes to its loop."""
_DTYPE_WORDS = ("type", "long", "not implemented for")
"""One of them is in each of torch's complaints about a dtype."""


def is_module(model: Any) -> bool:
    return is_a(model, "torch", "Module") and not is_a(model, "keras", "Model")


class ModuleCall:
    """Gives a torch module tensors on its device, with floats in its dtype."""

    def __init__(self, module: Any) -> None:
        self._module = module
        self._integers: tuple[str, ...] = ("as given", "long", "float")
        """Embeddings need integers and other layers floats, which only a first call can tell."""

    def __call__(self, batch: Any) -> Any:
        errors = []
        for integers in self._integers:
            try:
                answer = _evaluate(self._module, partial(self._forward, integers), batch)
            except (RuntimeError, IndexError) as error:
                errors.append(error)
                if not any(word in str(error).lower() for word in _DTYPE_WORDS):
                    break
            else:
                self._integers = (integers,)
                return _numbers(answer)
        raise errors[-1]

    def _forward(self, integers: str, batch: Any) -> Any:
        module = self._module
        if not isinstance(batch, Mapping):
            return module(self._tensor(batch, integers))
        inputs = {key: self._tensor(each, integers) for key, each in batch.items()}
        names = _parameters(module.forward)
        required = [
            name
            for name, each in names.items()
            if each.default is each.empty and each.kind == each.POSITIONAL_OR_KEYWORD
        ]
        takes_any = any(each.kind == each.VAR_KEYWORD for each in names.values())
        if inputs.keys() >= set(required) and (takes_any or inputs.keys() <= names.keys()):
            return module(**inputs)
        return module(inputs) if len(required) == 1 else module(*inputs.values())

    def _tensor(self, values: Any, integers: str) -> Any:
        import torch

        held = [*self._module.parameters(), *self._module.buffers()]
        floats = next((each.dtype for each in held if each.is_floating_point()), None)
        if not torch.is_tensor(values):
            values = np.ascontiguousarray(values.toarray() if is_sparse(values) else values)
            values = torch.tensor(values.astype(np.float64) if values.dtype == object else values)
        dtype = values.dtype
        are_pixels = dtype == torch.uint8 and values.ndim > 2  # their scale is the user's to choose
        if values.is_floating_point() or (integers == "float" and not are_pixels):
            dtype = floats or (dtype if values.is_floating_point() else torch.get_default_dtype())
        elif integers == "long" and dtype != torch.bool:
            dtype = torch.long
        return values.to(held[0].device if held else values.device, dtype)


def quietly(model: Any, method: str) -> Callable[[Any], Any]:
    """The method, with no progress bar from Keras and with a torch module in evaluation mode."""
    call: Callable[..., Any] = getattr(model, method)
    if is_module(model):
        return partial(_evaluate, model, call)
    if is_a(model, "keras", "Model"):
        return partial(_predict_keras, call)
    return (
        partial(call, verbose=0)
        if not is_scikit(model) and "verbose" in _parameters(call)
        else call
    )


def binary_keras_scale(model: Any) -> Response | None:
    """What the one output of a Keras model is, if it was fitted to tell two classes apart."""
    loss = getattr(model, "loss", None) if is_a(model, "keras", "Model") else None
    name = loss if isinstance(loss, str) else getattr(loss, "__name__", type(loss).__name__)
    is_binary = name.lower() == "bce" or ("binary" in name.lower() and "entropy" in name.lower())
    with suppress(AttributeError, ValueError):  # a subclassed model does not state its shape
        if is_binary and tuple(model.output_shape[1:]) == (1,):
            return "log-odds" if getattr(loss, "from_logits", False) else "probability"
    return None


def _predict_keras(predict: Callable[..., Any], batch: Any) -> Any:
    inputs = batch.values() if isinstance(batch, Mapping) else [batch]
    row_bytes = sum(4 * np.prod(np.shape(each)[1:]) for each in inputs)
    size = int(np.clip(KERAS_BATCH_BYTES // row_bytes, *KERAS_BATCHES))
    wanted, names = {"verbose": 0, "batch_size": size}, _parameters(predict)
    return predict(batch, **{name: each for name, each in wanted.items() if name in names})


def _parameters(call: Any) -> Mapping[str, inspect.Parameter]:
    if schema := getattr(call, "schema", None):  # TorchScript
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return {each.name: inspect.Parameter(each.name, kind) for each in schema.arguments[1:]}
    with suppress(TypeError, ValueError):
        return inspect.signature(call).parameters
    return {}


def _evaluate(module: Any, call: Callable[[Any], Any], batch: Any) -> Any:
    import torch

    # Tensors that a module keeps from `inference_mode` could not be trained with later.
    with _in_evaluation_mode(module), torch.no_grad():
        return call(batch)


@contextmanager
def _in_evaluation_mode(module: Any) -> Iterator[None]:
    """Without it dropout adds noise, and batch norms learn from samples."""
    training = [each for each in module.modules() if getattr(each, "training", False)]
    try:
        for each in training:
            each.training = False
        yield
    finally:
        for each in training:
            each.training = True


def _numbers(answer: Any) -> Any:
    """A module's logits, or its first answer where it also gives a state, as an LSTM does."""
    answer = getattr(answer, "logits", answer)
    if isinstance(answer, Mapping):
        return {key: each.cpu().double().ravel().numpy() for key, each in answer.items()}
    return answer[0] if isinstance(answer, tuple) else answer
