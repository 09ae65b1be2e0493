"""The explainers for tables."""

from typing import Any, ClassVar

from shandy.core.parameters import takes
from shandy.data.dataset import Dataset
from shandy.models.parameters import TableOptions, TableParameters
from shandy.models.table_model import TableModel
from shandy.widgets.code import Call
from shandy.widgets.controllers.ale import AleController
from shandy.widgets.controllers.brush import BrushController
from shandy.widgets.controllers.focus import FocusController, SelectionController
from shandy.widgets.controllers.header import HeaderController
from shandy.widgets.controllers.ice import IceController
from shandy.widgets.controllers.lime import LimeController
from shandy.widgets.controllers.ranking import RankingController
from shandy.widgets.controllers.rows import RowsController
from shandy.widgets.controllers.scatter import ScatterController
from shandy.widgets.controllers.what_if import FlipController, WhatIfController
from shandy.widgets.explainer import STATIC, Explainer
from shandy.widgets.runtime.keywords import sort_keywords
from shandy.widgets.runtime.traits import traits_of

_PANELS = {
    kind.prefix: traits_of(kind, result=kind.prefix)
    for kind in (LimeController, IceController, AleController, FlipController)
}
_LIME = (HeaderController, FocusController, WhatIfController, LimeController)
_ICE = (HeaderController, FocusController, SelectionController, IceController)
_ALE = (HeaderController, FocusController, SelectionController, AleController)


class TableExplainer(Explainer):
    _panels: ClassVar[tuple[str, ...]] = ()
    """The controllers whose traits are on attributes of the widget."""

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and not hasattr(type(self), name):
            for prefix in (each for each in self._panels if hasattr(_PANELS[each], name)):
                raise AttributeError(
                    f"{name} is a trait of .{prefix}; set {prefix}.{name} instead."
                )
        super().__setattr__(name, value)

    def _open_table(self, model: Any, X: Any, y: Any, keywords: dict[str, Any]) -> None:
        options, values = sort_keywords(keywords, TableOptions, self._controllers, self._panels)
        arguments = ("model", "X") if y is None else ("model", "X", "y")
        call = Call.of(type(self).__name__, arguments, options, self._panels)

        def read(parameters: TableParameters) -> TableModel:
            return TableModel(model, Dataset(X, y, options), options, parameters)

        self._open(read, values, call, keywords.get("layout"))
        for prefix in self._panels:
            panel = _PANELS[prefix]()
            panel._attach(self._session)
            setattr(self, prefix, panel)


class LimeExplainer(traits_of(*_LIME, result="lime"), TableExplainer):  # type: ignore[misc]
    _esm = STATIC / "lime.js"
    _controllers = (*_LIME, FlipController)
    _shown = ("lime",)
    _panels = ("flip",)

    @takes(*(each.kind for each in _LIME), TableOptions)
    def __init__(self, model: Any, X: Any, row: Any = 0, **keywords: Any) -> None:
        """Why the model gave one row its prediction, as signed bars.

        Every keyword that can change is a trait, and ``result`` is the current `LimeResult`.
        ``flip`` has the traits and the result of the search for the smallest flipping change.

        Parameters
        ----------
        model : estimator or callable
        X : table
        row : int, Series or one-row table
            A position in X, or the row itself.
        """
        self._open_table(model, X, None, {**keywords, "row": row})


class IceExplainer(traits_of(*_ICE, result="ice"), TableExplainer):  # type: ignore[misc]
    _esm = STATIC / "ice.js"
    _controllers = (BrushController, *_ICE)
    _shown = ("ice",)

    @takes(*(each.kind for each in _ICE), TableOptions)
    def __init__(self, model: Any, X: Any, feature: Any = None, **keywords: Any) -> None:
        """How each row's output changes along a feature, as a bundle of lines.

        Every keyword that can change is a trait, and ``result`` is the current `IceResult`.

        Parameters
        ----------
        model : estimator or callable
        X : table
        feature : name, or tuple of two names, optional
            The default is the most important feature.
        """
        self._open_table(model, X, None, {**keywords, "feature": feature})


class AleExplainer(traits_of(*_ALE, result="ale"), TableExplainer):  # type: ignore[misc]
    _esm = STATIC / "ale.js"
    _controllers = _ALE
    _shown = ("ale",)

    @takes(*(each.kind for each in _ALE), TableOptions)
    def __init__(self, model: Any, X: Any, feature: Any = None, **keywords: Any) -> None:
        """A feature's accumulated local effect, as a curve with its sampling error.

        Every keyword that can change is a trait, and ``result`` is the current `AleResult`.

        Parameters
        ----------
        model : estimator or callable
        X : table
        feature : name, or tuple of two names, optional
            The default is the most important feature.
        """
        self._open_table(model, X, None, {**keywords, "feature": feature})


_SHARED = (HeaderController, FocusController, SelectionController, WhatIfController)


class Explorer(traits_of(*_SHARED), traits_of(IceController, only={"feature"}), TableExplainer):  # type: ignore[misc]
    _esm = STATIC / "explorer.js"
    _controllers = (
        BrushController,
        *_SHARED,
        RowsController,
        LimeController,
        IceController,
        AleController,
        ScatterController,
        FlipController,
        RankingController,
    )
    _shown = ("lime", "ice", "ale")
    _panels = (*_shown, "flip")

    lime: Any
    ice: Any
    ale: Any
    flip: Any

    @takes(*(each.kind for each in _SHARED), TableOptions)
    def __init__(
        self,
        model: Any,
        X: Any,
        y: Any = None,
        *,
        row: Any = 0,
        feature: Any = None,
        **keywords: Any,
    ) -> None:
        """The rows, LIME, ICE and ALE in linked views: click a row to see why.

        ``row``, ``feature``, ``output`` and ``selection`` are traits that all views share. Each
        method's own traits and ``result`` are under ``lime``, ``ice``, ``ale`` and ``flip``; its
        keywords can be given here too, or for it alone as in ``ale={"sample_size": 5000}``.
        ``grid`` is ICE's. ``spread`` is ALE's if it is True or False, and otherwise LIME's.

        Parameters
        ----------
        model : estimator or callable
            A fitted estimator or Pipeline, or a function from a batch like X to an array.
        X : table
            A pandas or polars DataFrame, an Arrow table, a NumPy array or a sparse matrix.
        y : array, Series or table, optional
            The true outcomes, by position. With them the worst predictions come first.
        row : int, Series or one-row table
            The row to start on.
        feature : name, or tuple of two names, optional
            The feature to start on; by default the most important.
        """
        self._open_table(model, X, y, {**keywords, "row": row, "feature": feature})
