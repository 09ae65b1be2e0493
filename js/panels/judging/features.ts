/** The tabs of "What matters?" and of "How does it act on average?". */
import { caption } from "../../lib/captions";
import { slider, toolbar } from "../../lib/controls";
import { div, fill, html } from "../../lib/dom";
import type { Store } from "../../lib/store";
import { tabbedCards } from "../../lib/tabs";
import { scoreList } from "../../views/judging/lists";
import { ActualChart } from "../../views/judging/means";
import { alePanel } from "../ale";
import { AXES_HELP, followAxes } from "../axes";
import { features } from "../linking";
import { featuresPanel } from "../ranking";
import { judged, tab, tabCard } from "./base";

const HELP = {
  losses:
    "How much the loss rises when a feature is shuffled, with its standard error. A feature with " +
    "a large effect and no rise on test rows is overfitted. Click one to open it.",
  pairs:
    "How much of a pair’s joint effect is not the sum of its two features’ own, in the output’s " +
    "units. H is that as a share of the joint effect. Click a pair to open it.",
  actual:
    "The mean outcome beside the mean prediction, for the rows in each bin. Where the prediction " +
    "leaves the interval, the model is off. Unlike ALE, both include what related features do. " +
    "The bars below count the rows, or add up their weights. Click a point to select its rows.",
};

export function rankingsPanel(store: Store): HTMLElement {
  const hasY = () => store.about.has_y;
  // Without y there is no bar until the pairs are chosen in the card's list of rankings.
  const hasPairs = () =>
    store.about.features.length > 1 && (hasY() || store.value("pairs.is_open"));
  return tabbedCards(store, "Effect", featuresPanel(store), [
    tab(store, "Loss", "losses", hasY, () => scoresCard(store, "losses")),
    tab(store, "Pairs", "pairs", hasPairs, () => scoresCard(store, "pairs")),
  ]);
}

function scoresCard(store: Store, slot: "losses" | "pairs"): HTMLElement {
  const list = html("div", { class: "features", role: "listbox", "aria-label": "Features" });
  const open = ([first, second]: number[]) => {
    const canOpen = store.isLive || (second === undefined && store.about.offered?.includes(first));
    if (canOpen) store.assign({ feature: second === undefined ? first : [first, second] });
  };
  return tabCard(store, {
    slot,
    name: "features",
    title: caption("ranking"),
    help: HELP[slot],
    body: div("scroller", list),
    reads: () => [...features(store), store.isPending(slot)],
    draw({ items }) {
      fill(list, scoreList(items, store.about.features, features(store), open));
      return !items.length && !store.isPending(slot) && "No two features interact.";
    },
  }).element;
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
  const { element, setTitle } = tabCard(store, {
    slot: "actual",
    name: "ale",
    title: caption("ALE", "this feature"),
    help: HELP.actual + AXES_HELP,
    body: chart,
    chart,
    controls: toolbar(store.isLive && slider(store, "ale.bins", () => store.get("ale")?.bins)),
    draw(view, selecting) {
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
