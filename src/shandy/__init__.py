"""Explain any fitted model with LIME, ICE and ALE."""

import importlib
from typing import TYPE_CHECKING, Any

from shandy.core.errors import ModelError, ShandyError
from shandy.methods.ale import AleAllResult, AleResult, ale, ale_all
from shandy.methods.comparing.comparison import Comparison, compares
from shandy.methods.comparing.disagreement import DisagreementResult, disagreement
from shandy.methods.diagnostics.actual import (
    ActualVsPredictedResult,
    CalibrationResult,
    actual_vs_predicted,
)
from shandy.methods.diagnostics.metrics import MetricsResult, metrics
from shandy.methods.diagnostics.permutation import PermutationResult, permutation_importance
from shandy.methods.diagnostics.segments import SegmentsResult, weak_segments
from shandy.methods.flip import FlipResult, flip
from shandy.methods.ice import IceResult, InteractionResult, ice, interactions
from shandy.methods.lime import LimeAllResult, LimeResult, lime, lime_all
from shandy.methods.lime.media.image.compute import LimeImageResult, lime_image
from shandy.methods.lime.media.text.compute import LimeTextResult, lime_text
from shandy.models.resuming import resumable

if TYPE_CHECKING:
    from shandy.widgets.media import LimeImageExplainer, LimeTextExplainer
    from shandy.widgets.tables import AleExplainer, Explorer, IceExplainer, LimeExplainer


def _for_tables(function: Any) -> Any:
    """It takes a dict of models too."""
    return _public(compares(function))


def _public(function: Any) -> Any:
    wrapped = resumable(function)
    wrapped.__module__ = __name__  # where pickle finds it
    return wrapped


ale, ale_all, ice, interactions = map(_for_tables, (ale, ale_all, ice, interactions))
lime, lime_all, flip, metrics = map(_for_tables, (lime, lime_all, flip, metrics))
weak_segments, actual_vs_predicted = map(_for_tables, (weak_segments, actual_vs_predicted))
permutation_importance = _for_tables(permutation_importance)
disagreement, lime_image, lime_text = map(_public, (disagreement, lime_image, lime_text))

__version__ = "0.1.0"
__all__ = [
    "ActualVsPredictedResult",
    "AleAllResult",
    "AleExplainer",
    "AleResult",
    "CalibrationResult",
    "Comparison",
    "DisagreementResult",
    "Explorer",
    "FlipResult",
    "IceExplainer",
    "IceResult",
    "InteractionResult",
    "LimeAllResult",
    "LimeExplainer",
    "LimeImageExplainer",
    "LimeImageResult",
    "LimeResult",
    "LimeTextExplainer",
    "LimeTextResult",
    "MetricsResult",
    "ModelError",
    "PermutationResult",
    "SegmentsResult",
    "ShandyError",
    "actual_vs_predicted",
    "ale",
    "ale_all",
    "disagreement",
    "flip",
    "ice",
    "interactions",
    "lime",
    "lime_all",
    "lime_image",
    "lime_text",
    "metrics",
    "permutation_importance",
    "weak_segments",
]


def __getattr__(name: str) -> Any:
    # A script that calls only functions must not pay for ipywidgets.
    if name not in __all__:
        raise AttributeError(f"module 'shandy' has no attribute {name!r}")
    module = "media" if name in ("LimeImageExplainer", "LimeTextExplainer") else "tables"
    return getattr(importlib.import_module(f"shandy.widgets.{module}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
