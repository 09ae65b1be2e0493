import { caption } from "../lib/captions";
import { card, notes } from "../lib/card";
import {
  checkbox,
  choice,
  flag,
  labelled,
  more,
  select,
  slider,
  toolbar,
  when,
} from "../lib/controls";
import { button, type Child, clipped, div, fill, set, span } from "../lib/dom";
import { count } from "../lib/format";
import { pending } from "../lib/pending";
import type { Store } from "../lib/store";
import { BarsView } from "../views/lime/bars";
import { NeighborhoodView } from "../views/lime/neighborhood";
import { chooseFeature, featureOptions, features } from "./linking";
import { BARS_HELP, figures, surrogateControls, surrogatePanes, withOthers } from "./surrogate";

const HELP = `A simple surrogate model, fitted to the model’s answers around this row. A bar is what the row’s own value adds to the output, against other values of that feature. ${BARS_HELP}`;

/** With `opensFeatures`, a click on a bar chooses that feature for the other views. */
export function limePanel(store: Store, opensFeatures: boolean): HTMLElement {
  if (!store.isLive && !store.get("lime")) return absentPanel();
  const handlers = opensFeatures
    ? { pick: (feature: number) => chooseFeature(store, feature) }
    : {};
  const bars = new BarsView(handlers);
  const chart = div(
    "panes",
    div("pane lead", bars.element),
    surrogatePanes(store),
    neighborhoodPane(store),
    overviewPane(store, new BarsView(handlers)),
  );
  const remarks = notes(store.isLive && moreControls(store));
  const { element, setTitle } = card(
    {
      name: "lime",
      help: HELP + (opensFeatures ? " Click a bar to open its feature." : ""),
      chart,
      actions: store.isLive ? actions(store) : [],
    },
    div("card-head", figures(store), store.isLive && resetButton(store)),
    chart,
    store.isLive && controls(store),
    remarks.element,
  );
  store.watch(
    () => [store.get("lime"), store.get("pinned"), features(store)],
    (lime, pinned, current) => {
      if (!lime) return;
      setTitle(caption("LIME", lime.instance), "LIME");
      remarks.show(lime.notes);
      bars.show({
        bars: withOthers(lime),
        title: caption("weight", lime.title),
        current,
        pinned: pinned?.bars,
      });
    },
  );
  return pending(store, element, "lime", "pinned");
}

function absentPanel(): HTMLElement {
  const reason =
    "A row’s prediction and its explanation would give away the columns that this file leaves out.";
  const { element, setTitle } = card({ name: "lime", help: HELP }, div("muted", reason));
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
  const isIn =
    (...kinds: string[]) =>
    () =>
      kinds.includes(store.value("lime.neighborhood"));
  return toolbar(
    slider(store, "lime.n_features", () => store.get("lime")?.bars.length),
    when(store, isIn("permute"), slider(store, "lime.keep_probability")),
    when(store, isIn("gaussian", "uniform"), slider(store, "lime.spread")),
  );
}

function moreControls(store: Store): HTMLElement {
  const pair = () => store.value("lime.view_features");
  const samples = checkbox("Show the samples", (on) => {
    const leading = [...(store.get("lime")?.bars ?? []).map(({ feature }) => feature), 0, 1];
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
  return more(
    choice(store, "lime.neighborhood"),
    surrogateControls(store),
    when(
      store,
      () => store.about.features.length > 1 && store.value("lime.neighborhood") !== "shapley",
      samples.element,
    ),
    axis("Across", 0),
    axis("Up", 1),
    flag(store, "lime.overview"),
  );
}

function neighborhoodPane(store: Store): HTMLElement {
  const view = new NeighborhoodView();
  const neighborhood = () => store.get("lime")?.neighborhood;
  store.watch(
    () => [neighborhood()],
    (shown) => shown && view.show(shown),
  );
  return when(store, neighborhood, div("pane", view.surface.element));
}

function overviewPane(store: Store, bars: BarsView): HTMLElement {
  const picks = toolbar();
  store.watch(
    () => [store.get("overview"), store.progress("overview")?.is_halted],
    (overview, isHalted) => {
      bars.show({
        bars: overview?.bars ?? [],
        title: overview
          ? `${caption("mean weight")} in ${count(overview.n_rows)} rows`
          : isHalted
            ? "Many rows: not finished"
            : "Explaining many rows…",
        isUnsigned: true,
      });
      const chips = overview?.picks.map(({ row, label }) =>
        button(clipped(label), () => store.assign({ row }, "overview"), {
          class: "chip",
          "data-key": row,
        }),
      );
      fill(picks, chips && [span("label", "Representative rows"), ...chips]);
    },
  );
  const pane = pending(store, div("pane", bars.element, picks), "overview");
  return when(store, () => store.value("lime.overview"), pane);
}
