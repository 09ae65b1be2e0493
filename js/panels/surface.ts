/** What the ICE and ALE cards share: a chart for one feature, and one for a pair. */
import { flag, when } from "../lib/controls";
import { div, set } from "../lib/dom";
import type { Store } from "../lib/store";
import { HeatView } from "../views/effects/heat";

export function effectChart(store: Store, method: "ice" | "ale", single: HTMLElement) {
  const heat = new HeatView();
  const pair = () => store.get(method)?.surface;
  // An exported file has neither for a feature with too few rows.
  const hasSingle = () => !!(method === "ice" ? store.get("ice")?.lines : store.get("ale")?.curve);
  store.watch(
    () => [pair(), store.value(`${method}.sliced`), hasSingle()],
    (surface, isSliced, isSingle) => {
      set(single, { hidden: !isSingle });
      set(heat.surface.element, { hidden: !surface });
      if (surface) heat.show(surface, isSliced);
    },
  );
  return {
    chart: div("chart", single, heat.surface.element),
    sliced: when(store, pair, flag(store, `${method}.sliced`)),
    ifSingle: (control: HTMLElement) => when(store, () => !pair(), control),
    ifPair: (control: HTMLElement) => when(store, pair, control),
  };
}
