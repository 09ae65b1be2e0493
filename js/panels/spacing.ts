/** The spacing and the zoom of axes, which a widget's charts share. */

import type { Surface } from "../lib/charts/surface";
import type { Lens } from "../lib/charts/zoom";
import { choice, slider, when } from "../lib/controls";
import { fill, span } from "../lib/dom";
import { count } from "../lib/format";
import type { Store } from "../lib/store";
import type { Axis } from "../lib/wire";

export const AXES_HELP =
  " A grey stretch of an axis is a long tail, compressed. Drag along an axis’s labels to zoom, " +
  "or press + and −; 0 resets.";

export function followAxes(store: Store, surface: Surface): void {
  const zooms = () => new Map(store.value("axes.zoom"));
  const zoom: Lens["zoom"] = (changes) => {
    const all = zooms();
    for (const [name, part] of changes) {
      if (part) all.set(name, part);
      else all.delete(name);
    }
    store.assign({ "axes.zoom": [...all] });
  };
  store.watch(
    () => [store.value("feature_axis"), store.value("output_axis"), String([...zooms()])],
    (feature, output, _zooms) => surface.look({ feature, output, zooms: zooms(), zoom }),
  );
}

/** The two choices of spacing. Levels have none, and dates no logarithm. */
export function axisChoices(
  store: Store,
  axes: () => (Axis | undefined)[],
  hasOutput: () => unknown,
): HTMLElement[] {
  const has = (...scales: Axis["scale"][]) =>
    axes().some((axis) => axis && scales.includes(axis.scale));
  const options = () =>
    Object.entries(store.about.controls.feature_axis.options).filter(
      ([name]) =>
        name !== "log" || has("number", "duration") || store.value("feature_axis") === name,
    );
  return [
    when(store, () => has("number", "duration", "date"), choice(store, "feature_axis", options)),
    when(store, hasOutput, choice(store, "output_axis")),
  ];
}

/** Beside a slider's value, how much was really `used`, where that is something else. */
export function withUsed(
  store: Store,
  control: HTMLElement,
  asked: () => number | null | undefined,
  used: () => number[] | false | undefined,
): HTMLElement {
  const remark = span("muted used");
  control.querySelector(".shandy-readout")?.after(remark);
  store.watch(
    () => [asked(), used() || []],
    (wanted, amounts) => {
      const differs = amounts.some((each) => each !== wanted);
      fill(remark, differs && `(${amounts.map(count).join(" × ")} used)`).hidden = !differs;
    },
  );
  return control;
}

/** The size of a method's sample, beside how many rows it really used. */
export function rowsSlider(store: Store, method: "ice" | "ale"): HTMLElement {
  const key = `${method}.sample_size` as const;
  return withUsed(
    store,
    slider(store, key, () => store.about.n_rows),
    () => store.value(key) ?? store.about.n_rows,
    () => !store.isPending(method) && [store.get(method)?.n_rows ?? []].flat(),
  );
}
