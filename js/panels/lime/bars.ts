import { caption, inSentence } from "../../lib/captions";
import { card, notes } from "../../lib/card";
import {
  checkbox,
  choice,
  labelled,
  more,
  select,
  slider,
  toolbar,
  when,
} from "../../lib/controls";
import { button, type Child, clipped, div, fill, set } from "../../lib/dom";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import { tabBar } from "../../lib/tabs";
import type { Values } from "../../lib/wire";
import { BarsView } from "../../views/lime/bars";
import { SamplesChart } from "../../views/lime/neighborhood";
import { rivalsOf } from "../comparing/rivals";
import { chooseFeature, featureOptions, features } from "../focus";
import { selectionChip } from "../selection";
import { allRowsTab } from "./all_rows";
import { figures, gist } from "./outcome";
import { barsHelp, diagnostics, surrogateControls, surrogatePanes, withOthers } from "./payload";
import { seriesPane, variableOf, windowControl } from "./series";
import { featureOf, wordsPane, wordsSwitch } from "./words";

const SLOPES =
  "A number’s bar is a slope: how the output changes near this row when the number rises by the " +
  "step in its label. A level’s bar is what it adds against other levels. Slopes are rates, so " +
  "the bars do not add up to the prediction.";
const FITTED = "With the intercept, the bars add up to the surrogate’s answer, shown under More.";
const MEANINGS: Record<Values["lime.neighborhood"], string> = {
  permute: `A bar is what the row’s own value adds to the output, against other values of that feature, while most of the row stays as it is. ${FITTED}`,
  quartile: `A bar is what being in this range or level adds to the output, against being in another, with all other features redrawn. ${FITTED}`,
  gaussian: SLOPES,
  uniform: SLOPES,
  nearest: `The bars are fitted to the real rows nearest to this one. ${SLOPES}`,
  shapley:
    "A bar is a Shapley value: that feature’s share of the gap between the mean prediction and " +
    "this row’s. The bars add up from the one to the other.",
};

/**
 * Pictures that stand beside the bars. Each gives `when(store, hasSomething, div("pane beside",
 * ...))`, which is dimmed and downloaded with them. To point at a feature's bar, set the local
 * state "hovered" to it; the bars set it too.
 */
const PICTURES: ((store: Store, pick?: (feature: number) => void) => HTMLElement)[] = [
  wordsPane,
  seriesPane,
];

/** With `opensFeatures`, a click on a bar chooses that feature for the other views. */
export function limePanel(store: Store, opensFeatures: boolean): HTMLElement {
  if (!store.isLive && !store.get("lime")) return absentPanel();
  const pick = opensFeatures
    ? (bar: number) => chooseFeature(store, variableOf(store, bar) ?? featureOf(store, bar))
    : undefined;
  const bars = new BarsView({
    pick,
    hover: (feature) => store.setLocal("hovered", feature),
  });
  store.watch(
    () => [store.local<number | null>("hovered") ?? null],
    (feature) => bars.link(feature),
  );
  const all = allRowsTab(store, opensFeatures);
  const isAll = () => store.value("lime.overview") && (store.isLive || !!store.get("all_rows"));
  const ofRow = <E extends HTMLElement>(element: E) => when(store, () => !isAll(), element);
  const ofAll = <E extends HTMLElement>(element: E) => when(store, isAll, element);
  const panes = div(
    "panes",
    div("pane lead", bars.element),
    PICTURES.map((picture) => picture(store, pick)),
    surrogatePanes(store),
    neighborhoodPane(store),
  );
  const chart = div("tab-panes", ofRow(panes), ofAll(all.pane));
  const remarks = notes();
  const meaning = () =>
    isAll()
      ? `A dot is a row’s bar: click it, or drag to select rows. ${MEANINGS[store.value("lime.neighborhood")]}`
      : MEANINGS[store.value("lime.neighborhood")];
  const { element, setTitle } = card(
    {
      name: "lime",
      help: barsHelp(store, meaning, opensFeatures ? "Click a bar to open its feature." : ""),
      chart,
      actions: [cardTabs(store, isAll)],
    },
    div("card-head", figures(store), store.isLive && [resetButton(store), ...actions(store)]),
    ofRow(gist(store)),
    ofAll(all.picks),
    chart,
    remarks.element,
    div(
      "foot",
      ofRow(div("grow", store.isLive && controls(store))),
      ofAll(all.notes),
      more(diagnostics(store), store.isLive && moreControls(store)),
    ),
  );
  if (!opensFeatures && !store.get("all_rows")?.has_crowd)
    all.notes.after(ofAll(div("", selectionChip(store))));
  const rivals = rivalsOf(store, "lime");
  store.watch(
    () => [store.get("lime"), store.get("pinned"), features(store), rivals()],
    (lime, pinned, current, others) => {
      if (!lime) return;
      setTitle(caption("LIME", lime.instance), "LIME");
      bars.show({
        bars: withOthers(lime),
        title: caption("weight", inSentence(lime.title)),
        current,
        pinned: pinned?.bars,
        rivals: others ?? [],
        start: lime.n_background ? lime.intercept : undefined,
      });
    },
  );
  store.watch(
    () => [isAll() ? [] : (store.get("lime")?.notes ?? [])],
    (sentences) => remarks.show(sentences),
  );
  pending(store, panes, "lime", "pinned");
  return pending(store, element, "lime", "pinned", "lime_rivals");
}

/** The waterfall is the Shapley neighbourhood. A file has the tabs that it can show. */
function cardTabs(store: Store, isAll: () => boolean): Child {
  const neighborhood = () => store.value("lime.neighborhood");
  const own = () => (neighborhood() === "shapley" ? "Waterfall" : "Bars");
  if (!store.isLive && !store.get("all_rows")) return null;
  let usual: Values["lime.neighborhood"] = "permute";
  const choose = (name: string) => {
    if (own() === "Bars") usual = neighborhood();
    const kind = name === "Bars" ? usual : name === "Waterfall" ? "shapley" : neighborhood();
    const change = kind !== neighborhood() && { "lime.neighborhood": kind };
    store.assign({ "lime.overview": name === "All rows", ...change });
  };
  const names = [...(store.isLive ? ["Bars", "Waterfall"] : [own()]), "All rows"];
  const options = names.map((name): [string, string] => [name, name]);
  return tabBar(store, "Explanation", options, () => (isAll() ? "All rows" : own()), choose);
}

function absentPanel(): HTMLElement {
  const reason =
    "A row’s prediction and its explanation would give away the columns that this file leaves out.";
  const { element, setTitle } = card({ name: "lime", help: reason }, div("muted", reason));
  setTitle(caption("LIME", "this row"), "LIME");
  return element;
}

function actions(store: Store): Child[] {
  const isPinned = () => store.value("pinned") !== null;
  // Python pins the row that the card shows, with its edits.
  const toggle = () =>
    isPinned()
      ? store.assign({ pinned: null })
      : store.assign({ pinned: true, pinned_edits: true }, "lime");
  const pin = button("", toggle, {
    title: "Keep this row, to compare the next one with it",
  });
  const whatIf = button("What if", () => store.assign({ what_if: !store.value("what_if") }));
  store.watch(
    () => [isPinned(), store.value("what_if"), store.value("row")],
    (pinned, isOpen, row) => {
      fill(pin, pinned ? "Unpin" : "Pin").disabled = !pinned && row === null;
      set(whatIf, { "aria-pressed": isOpen });
    },
  );
  return [pin, whatIf];
}

function resetButton(store: Store): HTMLElement {
  const reset = button("Reset", () => store.act("do.reset", true, "lime"), {
    title: "Undo the edits to this row",
  });
  return when(store, () => store.get("lime")?.is_edited, reset);
}

function controls(store: Store): HTMLElement {
  return toolbar(
    windowControl(store),
    slider(store, "lime.n_features", () => store.get("lime")?.bars.length),
    wordsSwitch(store),
  );
}

function moreControls(store: Store): HTMLElement[] {
  const isIn =
    (...kinds: string[]) =>
    () =>
      kinds.includes(store.value("lime.neighborhood"));
  const pair = () => store.value("lime.view_features");
  const samples = checkbox("Show the samples", (on) => {
    const bars = (store.get("lime")?.bars ?? []).map(({ feature }) => feature);
    const leading = [...bars.filter((bar) => bar === featureOf(store, bar)), 0, 1];
    store.assign({ "lime.view_features": on ? [...new Set(leading)].slice(0, 2) : null });
  });
  store.watch(
    () => [!!pair()],
    (on) => {
      samples.input.checked = on;
    },
  );
  const axis = (label: string, at: number) => {
    const options = () => featureOptions(store).filter(([feature]) => feature !== pair()?.[1 - at]);
    const input = select(
      store,
      () => [options(), pair()?.[at] ?? -1],
      (feature) => store.assign({ "lime.view_features": pair()?.with(at, feature) }),
    );
    return when(store, pair, labelled(label, input));
  };
  return [
    choice(store, "lime.neighborhood"),
    when(store, isIn("permute"), slider(store, "lime.keep_probability")),
    when(store, isIn("gaussian", "uniform"), slider(store, "lime.spread")),
    ...surrogateControls(store),
    when(
      store,
      () => store.about.features.length > 1 && store.value("lime.neighborhood") !== "shapley",
      samples.element,
    ),
    axis("Across", 0),
    axis("Up", 1),
    groupingControl(store),
    fixedControl(store),
  ];
}

function groupingControl(store: Store): HTMLElement {
  const isOn = () => store.value("lime.feature_groups");
  const { input, element } = checkbox(
    "Group related",
    (on) => store.assign({ "lime.feature_groups": on }),
    "Redraw strongly related features together, and give each group one bar.",
  );
  store.watch(
    () => [!!isOn()],
    (on) => {
      input.checked = on;
    },
  );
  return when(store, () => isOn() !== null, element);
}

/** A list that fixes one more feature, and a chip that frees each. */
function fixedControl(store: Store): HTMLElement {
  const { label, help } = store.about.controls["lime.fixed_features"];
  const fixed = () => store.value("lime.fixed_features");
  const change = (to: number[]) => store.assign({ "lime.fixed_features": to });
  const input = select(
    store,
    () => [
      [[-1, "add…"], ...featureOptions(store).filter(([at]) => !fixed().includes(at as number))],
      -1,
    ],
    (feature) => change([...fixed(), feature]),
  );
  const chips = toolbar();
  const chip = (feature: number) =>
    button(
      [clipped(store.about.features[feature]), "×"],
      () => change(fixed().filter((each) => each !== feature)),
      { class: "chip", "aria-label": `Free ${store.about.features[feature]}` },
    );
  store.watch(
    () => [fixed()],
    (now) => fill(chips, now.map(chip)),
  );
  return toolbar(labelled(label, input, help), chips);
}

function neighborhoodPane(store: Store): HTMLElement {
  const view = new SamplesChart();
  const neighborhood = () => store.get("lime")?.neighborhood;
  store.watch(
    () => [neighborhood()],
    (shown) => shown && view.show(shown),
  );
  return when(store, neighborhood, div("pane", view.parts));
}
