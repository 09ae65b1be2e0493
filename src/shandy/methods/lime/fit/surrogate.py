"""The one surrogate fit: ``Surrogate(samples, parameters).result(LimeResult, output=...)``."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from shandy.core.arrays import Bools, Floats, Ints
from shandy.data.labels import number_text
from shandy.methods.lime.fit.design import Design, Label, Samples
from shandy.methods.lime.fit.lasso import screen
from shandy.methods.lime.fit.linear import LinearFit
from shandy.methods.lime.fit.regression import Weighted, invert
from shandy.methods.lime.fit.tree import TreeFit
from shandy.methods.lime.parameters import FEWEST_SAMPLES, SurrogateParameters
from shandy.methods.lime.results import LimeResult, TreeRule

R = TypeVar("R", bound=LimeResult)

WIDE = 128
"""A design with more columns is screened before the fit."""
MOST_FITTED = 2048
PATH_WIDTHS = 2.0 ** np.linspace(-3, 2, 16)
"""As multiples of the default width."""
POOR_FIT = 0.25
POOR_MISS = 0.5
"""As a share of the largest bar."""
FEW_SAMPLES = 50
ROUNDING = 1e-8
FLAT = "The output is the same for every sample, so all weights are 0."


def unit_outputs(outputs: Floats) -> tuple[Floats, Floats]:
    """Along the last axis: the outputs from the first, within -1 to 1, and their unit.

    Outputs that differ by mere rounding become 0, with a unit of 0.
    """
    shifted = outputs - outputs[..., :1]
    unit = np.abs(shifted).max(axis=-1)
    is_flat = unit <= 16 * np.spacing(np.abs(outputs[..., 0]))
    shifted /= np.where(is_flat, np.inf, unit)[..., None]
    return shifted, unit * ~is_flat


def candidates(design: Design, width: float, outputs: Floats, count: int) -> Ints:
    """The columns that a fit of ``count`` features chooses from."""
    n_samples, n_columns = design.matrix.shape
    room = max(WIDE, min(count, MOST_FITTED, n_samples // 2))
    if FEWEST_SAMPLES <= n_samples < 2 * min(count, n_columns):  # leave some to tell the errors
        room = min(room, n_samples // 2)
    if n_columns <= room:
        return np.arange(n_columns)
    return screen(design, width, outputs, min(room, max(count, n_samples // 4)))


def miss_notes(r2: float, miss: float, bars: Floats, errors: Floats) -> list[str]:
    """For samples that redraw values, where even an additive model has a low R².

    The bars then mislead only if they miss the row's own prediction by far, and beyond their noise.
    """
    allowed = POOR_MISS * np.abs(bars).max(initial=0) + 2 * np.linalg.norm(errors)
    note = (
        f"The surrogate fits poorly: features act together here, and the bars miss the prediction "
        f"by {number_text(abs(miss), 2)}. Use neighborhood='shapley' for bars that add up to it."
    )
    return [note] if r2 < POOR_FIT and abs(miss) > allowed else []


class Surrogate:
    """A simple model of the samples. ``shown`` are positions in ``samples.names``, by weight."""

    def __init__(self, samples: Samples, parameters: SurrogateParameters) -> None:
        self._samples, self._parameters = samples, parameters
        design = samples.design
        self.width = parameters.kernel_width or design.default_width
        self._count = min(parameters.n_features or len(samples.names), len(samples.names))
        self._outputs, unit = unit_outputs(samples.outputs)
        self._unit = float(unit)
        self._noise = self._noise_at(self.width)
        steadied = self._outputs - self._noise
        self._columns = candidates(design, self.width, steadied, self._count)
        self._weighted = Weighted(design, self.width, self._columns if self._is_screened else None)
        self.sample_weights = self._weighted.weights
        self.mean = float(samples.outputs[0] + self._unit * (self.sample_weights @ steadied))
        self._fit = self._fit_to(self._weighted, steadied)
        chosen = self._columns[self._fit.is_shown]
        sizes = np.abs(self._fit.weights[self._fit.is_shown])
        spare = np.setdiff1d(np.arange(len(samples.names)), chosen, assume_unique=True)
        self.shown = np.append(chosen[np.argsort(-sizes, kind="stable")], spare)[: self._count]
        self.weights = self._for_shown(self._fit.weights) * self._unit

    def predict(self, matrix: Floats) -> Floats:
        """The surrogate's output for rows of a design."""
        return self.mean + self._unit * self._fit.predict(matrix[:, self._columns]) + self._gap()

    def intercept_and_others(self) -> tuple[float, float]:
        others = self._others()
        return self._local - others - float(self.weights[~self._are_slopes].sum()), others

    @cached_property
    def _local(self) -> float:
        return float(self.predict(self._samples.design.own[None])[0])

    @cached_property
    def _are_slopes(self) -> Bools:
        return self._for_shown(self._weighted.own == 0) * isinstance(self._fit, LinearFit) > 0

    @cached_property
    def _counts(self) -> tuple[float, int]:
        """How many samples the kernel leaves, and how many numbers are fitted to them."""
        return float(1 / (self.sample_weights**2).sum()), int(self._fit.is_shown.sum()) + 1

    def assess(self) -> tuple[Floats, Floats]:
        """The residuals of the unit outputs, and the standard errors of ``weights``."""
        samples, fit, (effective, n_fitted) = self._samples, self._fit, self._counts
        residuals, errors = fit.assess()
        if isinstance(fit, LinearFit) and self._noise.any():
            noise = self._weighted.center(self._noise)
            residuals, errors = residuals + noise, errors * samples.error_factor
            if samples.noise_left:
                errors = np.hypot(errors, samples.noise_left * fit.errors_from(noise))
        # Residuals understate the noise by what the fit has used up.
        inflation = effective / max(effective - n_fitted, 1) * (1 - samples.design.share_drawn)
        return residuals, self._for_shown(errors) * self._unit * inflation**0.5

    def result(self, kind: type[R], notes: Sequence[str] = (), **fields: Any) -> R:
        """``fields`` are ``output``, ``output_title``, and whatever else ``kind`` takes."""
        from scipy.special import stdtrit

        samples, design = self._samples, self._samples.design
        residuals, errors = self.assess()
        variance = self.sample_weights @ self._weighted.center(self._outputs) ** 2
        r2 = float(1 - self.sample_weights @ residuals**2 / variance) if variance > 0 else 1.0
        effective, n_fitted = self._counts
        half_widths = errors * stdtrit(max(design.blocks.max(), 1), 0.975)
        is_unclear = np.abs(self.weights) <= np.maximum(half_widths, ROUNDING * self._unit)
        is_unclear |= effective <= n_fitted and not design.is_exhaustive
        labels = [samples.label(position) for position in self.shown.tolist()]
        series = bar_series(
            [samples.names[position] for position in self.shown],
            labels,
            weights=self.weights,
            errors=errors,
            half_widths=half_widths,
            is_unclear=is_unclear,
            is_constant=self._are_constant(),
            is_slope=self._are_slopes,
            units=np.where(self._are_slopes, [label.unit for label in labels], np.nan),
        )
        index = series["weights"].index
        intercept, others = self.intercept_and_others()
        return kind(
            **series,
            others=others,
            n_others=len(samples.names) - self._count,
            intercept=intercept,
            local_prediction=self._local,
            prediction=samples.prediction,
            r2=r2,
            n_samples=len(samples.outputs),
            effective_samples=effective,
            kernel_width=self.width,
            notes=(*self._poor_fit(r2, others, errors), *self._notes(effective, n_fitted), *notes),
            rules=self._rules(),
            width_path=self._width_path(index) if self._parameters.width_path else None,
            **fields,
        )

    def _noise_at(self, width: float) -> Floats:
        is_useful = self._parameters.surrogate == "lasso" and self._unit
        noise = self._samples.noise(width) if is_useful else None
        return np.zeros_like(self._outputs) if noise is None else noise / self._unit

    def _fit_to(
        self, weighted: Weighted, values: Floats, is_shown: Bools | None = None
    ) -> LinearFit | TreeFit:
        outputs, parameters = weighted.center(values), self._parameters
        if not len(weighted.own):
            return LinearFit(weighted, outputs, 0, None)
        if parameters.surrogate == "tree":
            return TreeFit(weighted, outputs, self._count, parameters.tree_depth)
        is_pooled = not self._is_screened
        return LinearFit(weighted, outputs, self._count, parameters.penalty, is_shown, is_pooled)

    @property
    def _is_screened(self) -> bool:
        return len(self._columns) < len(self._samples.design.own)

    def _for_shown(self, by_column: Floats | Bools) -> Floats:
        by_name = np.zeros(len(self._samples.names))
        by_name[self._columns] = by_column
        return by_name[self.shown]

    def _left_out(self) -> Bools:
        """The columns with no bar that have a part in the prediction."""
        is_left = self._samples.design.own != 0
        is_left[self.shown[self.shown < len(is_left)]] = False
        return np.asarray(is_left)

    def _gap(self) -> float:
        """What keeping the features left out of a screened fit adds to their average part.

        Samples drop so many of them that their shared weight would be mostly noise; the instance,
        which drops none, fixes it instead.
        """
        is_refit = isinstance(self._fit, LinearFit) and self._parameters.penalty is None
        if not (self._is_screened and is_refit and self._left_out().any()):
            return 0.0
        fitted = self._fit.predict(self._weighted.own[None])[0]
        return float(self._samples.prediction - self.mean - self._unit * fitted)

    def _others(self) -> float:
        others = self._unit * float(self._fit.contributions[~self._fit.is_shown].sum())
        if gap := self._gap():
            is_left, matrix = self._left_out(), self._samples.design.matrix
            counts = np.count_nonzero(matrix, axis=1) - np.count_nonzero(
                matrix[:, ~is_left], axis=1
            )
            kept = self.sample_weights @ counts / is_left.sum()
            others += gap / (1 - kept) if kept < 1 else gap
        return others

    def _are_constant(self) -> Bools:
        matrix = self._samples.design.matrix
        is_constant = self.weights == 0
        doubtful = is_constant & (self.shown < matrix.shape[1])
        columns = matrix[:, self.shown[doubtful]]
        is_constant[doubtful] = (columns == columns[0]).all(axis=0)
        return np.asarray(is_constant)

    def _poor_fit(self, r2: float, others: float, errors: Floats) -> list[str]:
        samples = self._samples
        if samples.redraws_values:
            miss = self._local - samples.prediction
            return miss_notes(r2, miss, np.append(self.weights, others), errors)
        if r2 >= POOR_FIT:
            return []
        cure = samples.cure
        if isinstance(self._fit, TreeFit):
            cure = "Raise tree_depth."
        elif self._parameters.penalty:
            cure = "Lower the penalty."
        elif self._is_screened or self._r2_of_all() >= POOR_FIT:
            cure = "Many features share the effect; raise n_features."
        explained = f"it explains {max(r2, 0):.0%} of how the output varies nearby"
        return [f"The surrogate fits poorly: {explained}. {cure}"]

    def _r2_of_all(self) -> float:
        weighted, outputs = self._weighted, self._weighted.center(self._outputs)
        covariances = weighted.covariances(outputs)
        explained = covariances @ invert(weighted.gram()) @ covariances
        return float(explained / (weighted.weights @ outputs**2))

    def _notes(self, effective: float, n_fitted: int) -> list[str]:
        design, notes = self._samples.design, [] if self._unit else [FLAT]
        is_collapsed = effective < min(max(FEW_SAMPLES, 3 * n_fitted), len(design.matrix) / 4)
        if is_collapsed and not design.is_exhaustive:
            notes.append(
                f"The kernel is so narrow that only about {effective:,.0f} of the "
                f"{len(design.matrix):,} samples count. Raise kernel_width."
            )
        if len(self._columns) < min(self._count, len(design.own)):
            notes.append(
                f"Only the {len(self._columns):,} strongest features could be fitted; "
                "the rest are given as 0."
            )
        return notes

    def _rules(self) -> tuple[TreeRule, ...]:
        samples, rules = self._samples, []
        for split in self._fit.splits if isinstance(self._fit, TreeFit) else ():
            at = int(self._columns[split.column])
            words = samples.condition
            text = words(at, split.threshold) if words else samples.label(at).text
            mean = self.mean + self._unit * split.mean
            rules.append(TreeRule(samples.names[at], text, mean, split.share))
        return tuple(rules)

    def _width_path(self, index: "pd.Index[Any]") -> pd.DataFrame:
        design = self._samples.design
        columns = self._columns if self._is_screened else None
        widths = np.union1d(design.default_width * PATH_WIDTHS, [self.width])
        fits = (
            self._fit_to(
                Weighted(design, each, columns),
                self._outputs - self._noise_at(each),
                self._fit.is_shown,
            )
            for each in widths
        )
        weights = [self._for_shown(fit.weights) * self._unit for fit in fits]
        return pd.DataFrame(weights, index=pd.Index(widths, name="kernel_width"), columns=index)


def bar_series(names: list[Hashable], labels: list[Label], **arrays: Any) -> dict[str, Any]:
    """The Series of a `LimeResult`: those of the labels, and one for each of ``arrays``."""
    index = pd.Index(names, tupleize_cols=False)
    texts = {
        "labels": [label.text for label in labels],
        "label_prefixes": [label.prefix for label in labels],
        "label_names": [label.name for label in labels],
        "label_values": [label.value for label in labels],
    }
    arrays |= {name: np.array(each, dtype=object) for name, each in texts.items()}
    return {
        name: pd.Series(each, index, dtype=each.dtype, copy=False) for name, each in arrays.items()
    }
