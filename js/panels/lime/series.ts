/** For sequences: the heat map beside LIME's bars, and the choice of what a bar stands for. */

import { choice, type Options, when } from "../../lib/controls";
import { div } from "../../lib/dom";
import type { Store } from "../../lib/store";
import { SeriesView } from "../../views/lime/series";

const WINDOWS = [2, 3, 4, 6, 12, 24, 50, 100, 250, 500, 1000];

const seriesOf = (store: Store) => store.get("lime")?.series;

export function seriesPane(store: Store, pick?: (feature: number) => void): HTMLElement {
  const view = new SeriesView({
    pick: (feature) => pick?.(feature),
    hover: (feature) => store.setLocal("hovered", feature),
  });
  store.watch(
    () => [seriesOf(store)],
    (series) => series && view.show(series),
  );
  store.watch(
    () => [store.local<number | null>("hovered") ?? null],
    (feature) => view.link(feature),
  );
  return when(store, () => seriesOf(store), div("pane beside", view.element));
}

/** The whole variable that a bar stands for, if it does. Its position follows the features'. */
export function variableOf(store: Store, bar: number): number | undefined {
  const series = seriesOf(store);
  if (!series) return;
  const steps = series.features.length / series.lanes.length;
  const lane = Math.floor(series.features.indexOf(bar) / steps);
  if (lane >= 0 && series.window === steps) return store.about.features.length + lane;
}

/** The browser knows "all" as 0. */
export function windowControl(store: Store): HTMLElement {
  const options = (): Options => {
    const [series, chosen] = [seriesOf(store), store.value("lime.window")];
    const steps = series ? series.values.length / series.lanes.length : 0;
    const name = (size: number) =>
      size === 0 ? "variables" : size === 1 ? "steps" : `${size} steps`;
    const sizes = new Set([1, ...WINDOWS.filter((size) => 2 * size <= steps), chosen || 1]);
    const automatic = chosen === null && series ? `${name(series.window)} (auto)` : "auto";
    const listed = [...[...sizes].sort((a, b) => a - b), 0];
    return [[null, automatic], ...listed.map((size): Options[0] => [size, name(size)])];
  };
  const applies = () => seriesOf(store) && store.value("lime.neighborhood") !== "nearest";
  return when(store, applies, choice(store, "lime.window", options));
}
