/** "Where is the model wrong?", and the header's metrics. */

import { labelled, type Options, select, toolbar, when } from "../../lib/controls";
import { div, fill, set } from "../../lib/dom";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import { tabbedCards } from "../../lib/tabs";
import { headline, metricTable } from "../../views/judging/metrics";
import { disagreementTab } from "../comparing/disagreement";
import { headlineTable } from "../comparing/metrics";
import { featureOptions } from "../focus";
import { rowsPanel } from "../rows/table";
import { errorsCard, judged, tab, tabCard } from "./base";
import { calibrationCard } from "./means";
import { segmentsCard } from "./segments";

const GROUPS_HELP =
  "Each metric has its 95% interval below it. Bias is predicted minus actual. Choose a feature " +
  "to measure each of its groups, and click a group to select its rows.";
const GROUPS_HINT = "Choose a column below to compare its groups.";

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
  // Several models need columns of their own, on a second line of the header if there is no room.
  const models = store.get("models")?.length ?? 1;
  const each = store.about.has_test ? 300 : 108;
  if (models > 1) metrics.style.flexBasis = `${44 + each * models}px`;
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
    ...errorsCard(store),
    slot: "groups",
    help: GROUPS_HELP,
    body,
    controls: store.isLive && toolbar(labelled("By", by)),
    draw(table, selecting) {
      const hint = store.isLive && !table.lines.some((each) => each.is_group) && GROUPS_HINT;
      return void fill(body, metricTable(table, selecting), hint && div("reason", hint));
    },
  }).element;
}
