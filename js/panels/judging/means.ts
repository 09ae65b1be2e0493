/** Actual against predicted means: along a feature, and as calibration. */

import { caption } from "../../lib/captions";
import { slider, toolbar, when } from "../../lib/controls";
import { div, fill, set, span } from "../../lib/dom";
import { percent } from "../../lib/format";
import type { Store } from "../../lib/store";
import { tabbedCards } from "../../lib/tabs";
import type { CalibrationView } from "../../lib/wire";
import { confusion } from "../../views/judging/lists";
import { ActualChart, CalibrationChart } from "../../views/judging/means";
import { alePanel } from "../ale/curve";
import { AXES_HELP, followAxes, withUsed } from "../spacing";
import { errorsCard, judged, tab, tabCard } from "./base";

const CALIBRATION_HELP =
  "Each point is about a tenth of the rows, with its 95% interval. On the diagonal, " +
  "probabilities are right. With two classes, drag across the chart to set the threshold. " +
  "Click a point or a count to select its rows.";

const ACTUAL_HELP =
  "The mean outcome beside the mean prediction, for the rows in each bin. Where the prediction " +
  "leaves the interval, the model is off. Unlike ALE, both include what related features do. " +
  "The bars below count the rows, or add up their weights. Click a point to select its rows.";

export function calibrationCard(store: Store): HTMLElement {
  const cut = (threshold: number) => store.assign({ threshold });
  const curve = new CalibrationChart(store.isLive ? cut : undefined);
  const chart = div("chart", curve.surface.element);
  const counts = div("scroller");
  const rates = span("rates muted");
  const view = () => judged(store, "calibration");
  const threshold = () =>
    view()?.takes_threshold ? (store.value("threshold") ?? view()?.threshold ?? null) : null;
  store.watch(
    () => [threshold()],
    (at) => curve.showThreshold(at),
  );
  const control =
    store.isLive &&
    when(
      store,
      () => view()?.takes_threshold,
      slider(store, "threshold", () => threshold() ?? undefined),
    );
  const body = div("calibration", chart, counts);
  return tabCard(store, {
    ...errorsCard(store),
    slot: "calibration",
    help: CALIBRATION_HELP,
    body,
    chart,
    controls: toolbar(control, div("grow"), rates),
    draw(shown, selecting) {
      set(chart, { hidden: !shown.points.length });
      curve.show(shown, selecting);
      fill(counts, confusion(shown, selecting));
      return void fill(rates, precisionAndRecall(shown));
    },
  }).element;
}

function precisionAndRecall({ cells }: CalibrationView): string {
  if (cells.length !== 2) return "";
  const [, alarms, misses, hits] = cells.flat().map(({ count }) => count ?? NaN);
  const rate = (others: number) => (hits + others ? percent(hits / (hits + others)) : "–");
  return `Precision ${rate(alarms)} · Recall ${rate(misses)}`;
}

export function averagePanel(store: Store): HTMLElement {
  return tabbedCards(store, "Effect", alePanel(store), [
    tab(store, "Actual", "actual", () => store.about.has_y, actualCard),
  ]);
}

function actualCard(store: Store): HTMLElement {
  const means = new ActualChart();
  const chart = div("chart", means.surface.element);
  followAxes(store, means.surface);
  const bins = () => store.get("ale")?.bins;
  const used = () => {
    const points = store.isPending("actual") ? undefined : judged(store, "actual")?.points;
    return points && [points.filter(({ x }) => x !== null).length];
  };
  const { element, setTitle } = tabCard(store, {
    slot: "actual",
    name: "ale",
    title: caption("ALE", "this feature"),
    help: ACTUAL_HELP + AXES_HELP,
    body: chart,
    chart,
    controls: toolbar(store.isLive && withUsed(store, slider(store, "ale.bins", bins), bins, used)),
    draw(view, selecting) {
      means.model = store.value("model_name");
      means.show(view, selecting);
      return !view.points.length && "There are too few rows to compare.";
    },
  });
  store.watch(
    () => [judged(store, "actual")],
    (view) => view && setTitle(caption("ALE", view.axis.title)),
  );
  return element;
}
