/** What the ICE and ALE cards share: a chart for one feature, and one for a pair. */

import type { Surface } from "../lib/charts/surface";
import { flag, when } from "../lib/controls";
import { button, clipped, div, fill, set } from "../lib/dom";
import type { Store } from "../lib/store";
import { HeatView } from "../views/effects/heat";
import { axisChoices, followAxes } from "./spacing";

export function effectChart(store: Store, method: "ice" | "ale", surface: Surface) {
  const [single, heat] = [surface.element, new HeatView()];
  followAxes(store, surface);
  followAxes(store, heat.surface);
  const pair = () => store.get(method)?.surface;
  // An exported file has neither for a feature with too few rows.
  const curve = () => (method === "ice" ? store.get("ice")?.lines : store.get("ale")?.curve);
  store.watch(
    () => [pair(), store.value(`${method}.sliced`), !!curve()],
    (effect, isSliced, isSingle) => {
      set(single, { hidden: !isSingle });
      set(heat.surface.element, { hidden: !effect });
      if (effect) heat.show(effect, isSliced);
    },
  );
  return {
    chart: div("chart", single, heat.surface.element),
    axes: axisChoices(
      store,
      () => pair()?.axes ?? [curve()?.axis],
      () => !curve()?.ratio,
    ),
    notes: () =>
      (store.value(`${method}.sliced`) && pair()?.slice_notes) || store.get(method)?.notes || [],
    sliced: when(store, pair, flag(store, `${method}.sliced`)),
    ifSingle: (control: HTMLElement) => when(store, () => !pair(), control),
    ifPair: (control: HTMLElement) => when(store, pair, control),
  };
}

/** Names the picked row, and clears it. The Explorer has none, since it always explains a row. */
export function rowChip(store: Store, name: () => string | undefined): HTMLElement {
  const chip = button("", () => store.assign({ row: null }), {
    class: "chip picked",
    "aria-label": "Clear the picked row",
    title: "Click to clear the picked row.",
  });
  store.watch(
    () => [name()],
    (text) => fill(chip, clipped(text ?? ""), "×"),
  );
  return when(store, name, chip);
}
