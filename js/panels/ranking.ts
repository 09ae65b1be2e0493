import { upTo } from "../lib/arrays";
import { caption } from "../lib/captions";
import { card, notes } from "../lib/card";
import { flag, type Options, select, toolbar } from "../lib/controls";
import { button, div, fill, html, set } from "../lib/dom";
import { count } from "../lib/format";
import { fitNames } from "../lib/names";
import { pending } from "../lib/pending";
import type { Store } from "../lib/store";
import { curveScale, featureItem } from "../views/effects/ranking";
import { rivalsOf } from "./comparing/rivals";
import { chooseFeature, features } from "./focus";

const HELP =
  "Each small curve is a feature’s ALE, all on one scale, with a long tail compressed on grey. Importance is how far that curve moves " +
  "the output across the rows. Heterogeneity is how far single rows depart from it, a sign of " +
  "interactions. Click a feature to open it; press + or Shift-click for its joint effect with the " +
  "current one.";
const BATCH = 60;
const NAME_WIDTH = 150;

export function featuresPanel(store: Store): HTMLElement {
  const list = html("div", {
    class: "features",
    role: "listbox",
    "aria-label": "Features",
    "aria-multiselectable": true,
  });
  const score = () => store.value("features.order");
  const limit = () => store.local<number>("featureLimit") ?? BATCH;
  const rest = button("", () => store.setLocal("featureLimit", limit() + BATCH));
  const scroller = div("scroller", list, rest);
  const remarks = notes();
  const rivals = rivalsOf(store, "ranking");
  let asked = "";
  store.watch(
    () => [
      store.get("ranking"),
      score(),
      store.value("features.search").toLowerCase(),
      features(store),
      limit(),
      rivals(),
    ],
    (ranking, by, wanted, chosen, most, others) => {
      const { features: names, offered } = store.about;
      const items = ranking?.items ?? [];
      const known = new Map(items.map((item) => [item.feature, item]));
      const size = (feature: number) => known.get(feature)?.[by] ?? -1;
      const found = upTo(names.length)
        .filter((at) => !offered || offered.includes(at) || known.has(at))
        .filter((at) => names[at].toLowerCase().includes(wanted))
        .sort((one, other) => size(other) - size(one));
      const shown = found.slice(0, most);
      const shared = {
        score: by,
        height: curveScale(items, ranking?.warps),
        best: Math.max(
          0,
          ...items.map((item) => item[by]),
          ...(others ?? []).flatMap((each) => each[by]),
        ),
        rivals: others ?? [],
      };
      const entry = shown.includes(chosen[0]) ? chosen[0] : shown[0];
      const listed = shown.map((feature) => names[feature]);
      const shortNames = fitNames(listed, NAME_WIDTH, store.isLive ? 2 : 5);
      const item = (feature: number, at: number) =>
        featureItem({
          ...shared,
          feature,
          name: names[feature],
          shortName: shortNames[at].join(""),
          ranked: known.get(feature),
          isChosen: chosen.includes(feature),
          isEntry: feature === entry,
          canPair: store.isLive && feature !== chosen[0],
          pick: (asSecond) => chooseFeature(store, feature, asSecond && store.isLive),
        });
      fill(list, shown.map(item));
      fill(set(rest, { hidden: found.length <= most }), `Show more of ${count(found.length)}`);
      const unknown = shown.filter((feature) => !known.has(feature));
      if (store.isLive && ranking?.is_done && unknown.length && asked !== unknown.join()) {
        asked = unknown.join();
        store.assign({ "ranking.wanted": unknown });
      }
    },
  );
  store.watch(
    () => [features(store)[0]],
    () => {
      // Not scrollIntoView, which would move the notebook too.
      const item = list.querySelector("[aria-selected=true]")?.getBoundingClientRect();
      const { top, bottom } = scroller.getBoundingClientRect();
      if (item)
        scroller.scrollTop += Math.max(0, item.bottom - bottom) - Math.max(0, top - item.top);
    },
  );
  store.watch(
    () => [
      store.progress("ranking")?.is_halted,
      store.isPending("ranking") ? "" : (store.get("ranking")?.note ?? ""),
      rivals(),
    ],
    (isHalted, note, others) => {
      const names = others?.length ? [others[0].beside, ...others.map(({ name }) => name)] : [];
      const key = names.length ? [`Bars: ${names.join("; ")}.`] : [];
      remarks.show([...key, isHalted ? "The ranking is not finished." : note]);
    },
  );

  const search = html("input", {
    type: "search",
    placeholder: "Search features",
    "aria-label": "Search features",
    oninput: () => store.assign({ "features.search": search.value }),
  });
  // Without y the card has no tabs in sight, and this leads to the pairs.
  const { has_y, features: all } = store.about;
  const pairs: Options = store.isLive && !has_y && all.length > 1 ? [[null, "Pairs"]] : [];
  const order: HTMLSelectElement = select(
    store,
    () => [[...Object.entries(store.about.controls["features.order"].options), ...pairs], score()],
    (by) => {
      if (by) return store.assign({ "features.order": by });
      order.value = score();
      store.assign({ "pairs.is_open": true });
    },
  );
  const { element, setTitle } = card(
    { name: "features", help: HELP, chart: scroller },
    search,
    scroller,
    toolbar(set(order, { "aria-label": "Rank by" }), flag(store, "features.as_grid")),
    remarks.element,
  );
  store.watch(
    () => [store.value("features.search"), store.value("features.as_grid")],
    (text, isGrid) => {
      search.value = text;
      element.classList.toggle("shandy-as-grid", isGrid);
    },
  );
  setTitle(caption("ranking"));
  return pending(store, element, "ranking", "ranking_rivals");
}
