/** "Where is the model wrong?", and the header's metrics. */
import { labelled, type Options, select, slider, toolbar, when } from "../../lib/controls";
import { div, fill, set, span } from "../../lib/dom";
import { percent } from "../../lib/format";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import { tabbedCards } from "../../lib/tabs";
import type { CalibrationView } from "../../lib/wire";
import { confusion, segmentList } from "../../views/judging/lists";
import { CalibrationChart } from "../../views/judging/means";
import { headline, metricTable } from "../../views/judging/metrics";
import { disagreementTab, headlineTable } from "../comparing/disagreement";
import { featureOptions, selectionChip } from "../linking";
import { rowsPanel } from "../rows";
import { judged, tab, tabCard } from "./base";

const GROUPS_HELP =
  "Each metric has its 95% interval below it. Bias is predicted minus actual. Choose a feature " +
  "to measure each of its groups, and click a group to select its rows.";
const SEGMENTS_HELP =
  "Rules on up to three features for rows with a high loss or a steady bias, which is predicted " +
  "minus actual. Each was found on half of the rows and confirmed on the other half. Click one " +
  "to select its rows and explain the worst of them.";
const CALIBRATION_HELP =
  "Each point is about a tenth of the rows, with its 95% interval. On the diagonal, " +
  "probabilities are right. With two classes, drag across the chart to set the threshold. " +
  "Click a point or a count to select its rows.";

const shared = (store: Store) => ({
  name: "rows",
  title: "Where is the model wrong?",
  foot: selectionChip(store),
});

export function errorsPanel(store: Store) {
  const hasY = () => store.about.has_y;
  const hasClasses = () =>
    hasY() && (store.about.are_classes || judged(store, "headline")?.has_classes);
  const element = tabbedCards(store, "Rows", rowsPanel(store), [
    tab(store, "Groups", "groups", hasY, groupsCard),
    tab(store, "Segments", "segments", hasY, segmentsCard),
    tab(store, "Calibration", "calibration", hasClasses, calibrationCard),
    disagreementTab(store),
  ]);
  const metrics = set(div("headline"), { role: "group", "aria-label": "Metrics" });
  store.watch(
    () => [
      judged(store, "headline"),
      store.isPending("headline_rivals") ? null : store.get("headline_rivals"),
    ],
    (table, rivals) => fill(metrics, table && headline(headlineTable(store, table, rivals))),
  );
  return {
    metrics: when(store, hasY, pending(store, metrics, "headline")),
    card: when(store, () => !store.value("what_if"), element),
  };
}

function groupsCard(store: Store): HTMLElement {
  const body = div("scroller");
  const { features, context } = store.about;
  const others = context.map((name, at): Options[0] => [features.length + at, name]);
  const options = (): Options => [[null, "none"], ...featureOptions(store), ...others];
  const by = select(
    store,
    () => [options(), store.value("groups.by")],
    (at) => store.assign({ "groups.by": at }),
  );
  return tabCard(store, {
    ...shared(store),
    slot: "groups",
    help: GROUPS_HELP,
    body,
    controls: store.isLive && toolbar(labelled("By", by)),
    draw: (table, selecting) => void fill(body, metricTable(table, selecting)),
  }).element;
}

function segmentsCard(store: Store): HTMLElement {
  const body = div("scroller");
  return tabCard(store, {
    ...shared(store),
    slot: "segments",
    help: SEGMENTS_HELP,
    body,
    draw(list, selecting) {
      const select = (key: string) => {
        selecting.select?.(key);
        const row = list.segments.find((each) => each.key === key)?.worst_row;
        store.assign({ row }, "segments");
      };
      fill(body, segmentList(list, { ...selecting, select: selecting.select && select }));
      return !list.segments.length && "No rule marks out rows with clearly larger errors.";
    },
  }).element;
}

function calibrationCard(store: Store): HTMLElement {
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
    ...shared(store),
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
