/** The tabs of "What matters?". */

import { caption } from "../../lib/captions";
import { div, fill, html } from "../../lib/dom";
import type { Store } from "../../lib/store";
import { tabbedCards } from "../../lib/tabs";
import { scoreList } from "../../views/judging/lists";
import { features } from "../focus";
import { featuresPanel } from "../ranking";
import { tab, tabCard } from "./base";

const HELP = {
  losses:
    "How much the loss rises when a feature is shuffled, with its standard error. A feature with " +
    "a large effect and no rise on test rows is overfitted. Click one to open it.",
  pairs:
    "How much of a pair’s joint effect is not the sum of its two features’ own, in the output’s " +
    "units. H is that as a share of the joint effect. Click a pair to open it.",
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
