"""The explainers for tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from shandy.core.errors import InputTypeError, refuse_unknown
from shandy.core.parameters import Parameters, parameter, takes
from shandy.core.rules import Rule
from shandy.data.dataset import Dataset
from shandy.methods.result import Result
from shandy.models.model import Model
from shandy.models.parameters import TableOptions, TableParameters
from shandy.models.several import open_alike
from shandy.widgets.code import Call
from shandy.widgets.explainer import STATIC, Explainer
from shandy.widgets.panels.ale.curve import ALE_CONTROLS, AleCurve
from shandy.widgets.panels.ale.marks import AleMarking
from shandy.widgets.panels.brush import BRUSH_CONTROLS, BrushedRows
from shandy.widgets.panels.comparing.disagreement import DISAGREEMENT
from shandy.widgets.panels.comparing.metrics import HeadlineRivals
from shandy.widgets.panels.comparing.overlays import AleRivals, IceRivals, LimeRivals, RankingRivals
from shandy.widgets.panels.comparing.rivals import CHOICE_CONTROLS, ModelNames
from shandy.widgets.panels.flip import FLIP_CONTROLS, FlipSearch
from shandy.widgets.panels.focus import FEATURE_CONTROLS, FOCUS_CONTROLS, DefaultFeature
from shandy.widgets.panels.header import HEADER_CONTROLS, Header
from shandy.widgets.panels.ice.controls import ICE_CONTROLS
from shandy.widgets.panels.ice.lines import IceLines
from shandy.widgets.panels.ice.marks import IceAdded, IceMarks
from shandy.widgets.panels.ice.partners import Partners
from shandy.widgets.panels.judging.base import JUDGING_CONTROLS
from shandy.widgets.panels.judging.means import ActualAlongFeature, Calibration
from shandy.widgets.panels.judging.metrics import GROUP_CONTROLS, GroupMetrics, Headline
from shandy.widgets.panels.judging.rankings import LossRanking, PairRanking
from shandy.widgets.panels.judging.segments import WeakSegments
from shandy.widgets.panels.lime.all_rows import ALL_ROWS_CONTROLS, AllRows
from shandy.widgets.panels.lime.bars import LIME_CONTROLS, LimeBars, PinnedBars
from shandy.widgets.panels.ranking import LIST_CONTROLS, RANKING_CONTROLS, FeatureRanking
from shandy.widgets.panels.ratios import RATIO_CONTROLS
from shandy.widgets.panels.rows.matching import Matches
from shandy.widgets.panels.rows.naming import SelectionName
from shandy.widgets.panels.rows.opening import (
    OPENING_CONTROLS,
    ColumnOrder,
    DefaultRow,
    LaterWorstRow,
    LeadingFeature,
    ScreenedFeature,
)
from shandy.widgets.panels.rows.output import OUTPUT_CONTROLS, DefaultOutput
from shandy.widgets.panels.rows.rules import RowsByRule
from shandy.widgets.panels.rows.scatter import SCATTER_CONTROLS, ScatterPoints, Spot
from shandy.widgets.panels.rows.scores import WorstRows
from shandy.widgets.panels.rows.table import (
    COLUMN_CONTROLS,
    TABLE_CONTROLS,
    WIDTH_CONTROLS,
    RowOrder,
    RowTable,
)
from shandy.widgets.panels.selection import SELECTION_CONTROLS, SelectedRows
from shandy.widgets.panels.spacing import SPACING_CONTROLS, ZOOM_CONTROLS
from shandy.widgets.panels.what_if import WHAT_IF_CONTROLS, Editor
from shandy.widgets.runtime.keywords import sort_keywords
from shandy.widgets.runtime.session import Session
from shandy.widgets.runtime.traits import traits_of
from shandy.widgets.runtime.view import Part, controls_of

_PANELS = {
    view.slot: traits_of(controls, result=view)
    for controls, view in (
        (LIME_CONTROLS, LimeBars),
        (ICE_CONTROLS, IceLines),
        (ALE_CONTROLS, AleCurve),
        (FLIP_CONTROLS, FlipSearch),
    )
}
_ROW = (HEADER_CONTROLS, CHOICE_CONTROLS, FOCUS_CONTROLS, Header, ModelNames)
_SELECTION = (SELECTION_CONTROLS, SelectedRows)
_FEATURE = (FEATURE_CONTROLS, RATIO_CONTROLS, SPACING_CONTROLS, ZOOM_CONTROLS, *_SELECTION)
_BRUSH = (BRUSH_CONTROLS, BrushedRows, RowsByRule)
_WHAT_IF = (WHAT_IF_CONTROLS, Editor)
_FLIP = (FLIP_CONTROLS, FlipSearch)

# The Explorer's cards. A new view is registered by adding it to its card.
_ROWS = (TABLE_CONTROLS, WIDTH_CONTROLS, COLUMN_CONTROLS, WorstRows, Matches, RowOrder, RowTable)
_SCATTER = (SCATTER_CONTROLS, ScatterPoints, Spot)
_LIME = (LIME_CONTROLS, LimeBars, PinnedBars, LimeRivals, ALL_ROWS_CONTROLS, AllRows)
_RANKING = (RANKING_CONTROLS, LIST_CONTROLS, FeatureRanking, RankingRivals)
_ICE = (ICE_CONTROLS, IceLines, IceMarks, IceAdded, IceRivals, Partners)
_ALE = (ALE_CONTROLS, AleCurve, AleMarking, AleRivals)
_ERRORS = (JUDGING_CONTROLS, Calibration, Headline, GROUP_CONTROLS, GroupMetrics, WeakSegments)
_OTHER_RANKINGS = (LossRanking, PairRanking)
_SHARED = (*_ROW, *_FEATURE, *_WHAT_IF, GROUP_CONTROLS)

# Each of these needs the one before: a row's class is the output, on which features are screened.
_DEFAULTS = (DefaultRow, OUTPUT_CONTROLS, DefaultOutput, ScreenedFeature)
_AFTER_RANKING = (OPENING_CONTROLS, LeadingFeature, ColumnOrder, LaterWorstRow)


@dataclass(frozen=True, kw_only=True, eq=False)
class ViewOptions(Parameters):
    view: Any = parameter(
        None,
        Rule(),
        "View",
        "How the cards start: the search, the sort, the scatter's axes and the open tabs, as in "
        "{'rows.search': 'age > 40', 'segments.is_open': True}. Copy code writes it.",
    )


def _view_values(view: Any, parts: Sequence[Part]) -> Mapping[str, Any]:
    if not isinstance(view, Mapping):
        raise InputTypeError("view must be a dict, as Copy code writes it.")
    copied = (each for each in controls_of(parts) if each.is_copied and not each.is_public)
    refuse_unknown(view, [key for each in copied for key in each.keys.values()])
    return view


def _keywords(*parts: Part) -> list[type[Parameters]]:
    return [
        *(each.kind for each in controls_of(parts) if each.is_public),
        TableOptions,
        ViewOptions,
    ]


class TableExplainer(Explainer):
    _panels: ClassVar[tuple[str, ...]] = ()
    """The prefixes of the settings whose traits are on attributes of the widget."""

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_") and not hasattr(type(self), name):
            for prefix in (each for each in self._panels if hasattr(_PANELS[each], name)):
                raise AttributeError(
                    f"{name} is a trait of .{prefix}; set {prefix}.{name} instead."
                )
        super().__setattr__(name, value)

    def _pictured_results(self) -> list[Result]:
        """With "All rows" open, also the largest sample of rows that is done."""
        stages = self._session.glimpse(AllRows) if AllRows in self._parts else None
        swarm = [max(stages, key=lambda each: len(each.rows))] if stages else []
        return [*super()._pictured_results(), *swarm]

    def _open_table(self, model: Any, X: Any, y: Any, keywords: dict[str, Any]) -> None:
        view = _view_values(keywords.pop("view", None) or {}, self._parts)
        options, values = sort_keywords(keywords, TableOptions, self._parts, self._panels)
        arguments = ("model", "X") if y is None else ("model", "X", "y")
        call = Call.of(type(self).__name__, arguments, options, self._panels)

        def read(parameters: TableParameters) -> Any:
            return open_alike(model, Dataset(X, y, options), options, parameters)

        self._open(read, {**values, **view}, call, keywords.get("layout"))

    def _attach(self, session: Session[Model[Any]]) -> None:
        super()._attach(session)
        for prefix in self._panels:
            panel = _PANELS[prefix]()
            panel._attach(session)
            setattr(self, prefix, panel)


class LimeExplainer(
    traits_of(*_ROW, *_SELECTION, *_WHAT_IF, *_LIME, result=LimeBars),  # type: ignore[misc]
    TableExplainer,
):
    _esm = STATIC / "lime.js"
    _parts = (*_BRUSH, *_ROW, *_SELECTION, *_WHAT_IF, *_LIME, *_FLIP)
    _shown = (LimeBars,)
    _panels = ("flip",)

    @takes(*_keywords(*_ROW, *_SELECTION, *_WHAT_IF, *_LIME))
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

        Examples
        --------
        >>> import pandas as pd, shandy
        >>> X = pd.DataFrame({"a": range(20), "b": [0, 1] * 10})
        >>> widget = shandy.LimeExplainer(lambda X: 2 * X.a + X.b, X, row=3)
        >>> widget.row = 4
        >>> float(widget.result.prediction)
        8.0
        """
        self._open_table(model, X, None, {**keywords, "row": row})


class IceExplainer(traits_of(*_ROW, *_FEATURE, *_ICE, result=IceLines), TableExplainer):  # type: ignore[misc]
    _esm = STATIC / "ice.js"
    _parts = (*_BRUSH, *_ROW, *_FEATURE, DefaultFeature, *_ICE)
    _shown = (IceLines,)

    @takes(*_keywords(*_parts))
    def __init__(self, model: Any, X: Any, feature: Any = None, **keywords: Any) -> None:
        """How each row's output changes along a feature, as a bundle of lines.

        Every keyword that can change is a trait, and ``result`` is the current `IceResult`.

        Parameters
        ----------
        model : estimator or callable
        X : table
        feature : name, or tuple of two names, optional
            The default is the most important feature.

        Examples
        --------
        >>> import pandas as pd, shandy
        >>> X = pd.DataFrame({"a": range(20), "b": [0, 1] * 10})
        >>> widget = shandy.IceExplainer(lambda X: 2 * X.a + X.b, X, "a")
        >>> widget.grid = [0, 5, 10]
        >>> widget.result.curves.shape  # rows by grid points
        (20, 3)
        """
        self._open_table(model, X, None, {**keywords, "feature": feature})


class AleExplainer(traits_of(*_ROW, *_FEATURE, *_ALE, result=AleCurve), TableExplainer):  # type: ignore[misc]
    _esm = STATIC / "ale.js"
    _parts = (*_BRUSH, *_ROW, *_FEATURE, DefaultFeature, *_ALE)
    _shown = (AleCurve,)

    @takes(*_keywords(*_parts))
    def __init__(self, model: Any, X: Any, feature: Any = None, **keywords: Any) -> None:
        """A feature's accumulated local effect, as a curve with its sampling error.

        Every keyword that can change is a trait, and ``result`` is the current `AleResult`.

        Parameters
        ----------
        model : estimator or callable
        X : table
        feature : name, or tuple of two names, optional
            The default is the most important feature.

        Examples
        --------
        >>> import pandas as pd, shandy
        >>> X = pd.DataFrame({"a": range(20), "b": [0, 1] * 10})
        >>> widget = shandy.AleExplainer(lambda X: 2 * X.a + X.b, X, "a")
        >>> widget.feature = "b"
        >>> widget.result.values.round(2).tolist()  # one for each grid point
        [-0.5, 0.5]
        """
        self._open_table(model, X, None, {**keywords, "feature": feature})


class Explorer(traits_of(*_SHARED), TableExplainer):  # type: ignore[misc]
    _esm = STATIC / "explorer.js"
    _parts = (
        *(*_DEFAULTS, *_BRUSH, *_ROW, *_FEATURE, *_WHAT_IF),
        *(*_ERRORS, HeadlineRivals, *DISAGREEMENT, *_ROWS, *_OTHER_RANKINGS, *_RANKING),
        *(*_LIME, *_ICE, *_ALE, ActualAlongFeature, *_SCATTER, *_FLIP),
        *(*_AFTER_RANKING, SelectionName),
    )
    _shown = (LimeBars, IceLines, AleCurve)
    _panels = tuple(_PANELS)

    lime: Any
    ice: Any
    ale: Any
    flip: Any

    @takes(*_keywords(*_SHARED))
    def __init__(
        self,
        model: Any,
        X: Any,
        y: Any = None,
        *,
        row: Any = None,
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
        model : estimator or callable, or a dict of them by name
            A fitted estimator or Pipeline, or a function from a batch like X to an array.
        X : table
            A pandas or polars DataFrame, an Arrow table, a NumPy array or a sparse matrix.
        y : array, Series or table, optional
            The true outcomes, by position. With them the worst predictions come first.
        row : int, Series or one-row table, optional
            The row to start on; by default the worst, or without y the first.
        feature : name, or tuple of two names, optional
            The feature to start on; by default the first in the ranking.

        Examples
        --------
        >>> import pandas as pd, shandy
        >>> X = pd.DataFrame({"a": range(20), "b": [0, 1] * 10})
        >>> explorer = shandy.Explorer(lambda X: 2 * X.a + X.b, X, y=2 * X.a)
        >>> explorer.row, explorer.lime.n_features = 4, 1
        >>> explorer.feature, list(explorer.lime.result.weights.index)
        ('a', ['a'])
        """
        self._open_table(model, X, y, {**keywords, "row": row, "feature": feature})
