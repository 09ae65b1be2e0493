/** What LIME shows and offers for tables, images and texts alike. */

import { extent } from "../lib/arrays";
import { caption } from "../lib/captions";
import { choice, entry, flag, slider, when } from "../lib/controls";
import { clipped, div, fill, html, set, span } from "../lib/dom";
import { count, number, percent } from "../lib/format";
import type { Store } from "../lib/store";
import type { Bar, LimeView } from "../lib/wire";
import { WidthsView } from "../views/lime/widths";

export const BARS_HELP =
  `${caption("signs")} The intercept and the bars add up to the ` +
  "surrogate’s prediction, which should be near the model’s; R² says how well it fits the " +
  "samples. Whiskers are 95% intervals from sampling, and a pale bar cannot be told from zero.";

export function withOthers({ bars, others, n_others }: LimeView): Bar[] {
  const name = n_others === 1 ? "1 other" : `${count(n_others)} others`;
  const rest = {
    feature: -1,
    prefix: "",
    name,
    value: "",
    weight: others,
    margin: 0,
    is_unsure: false,
    is_constant: false,
  };
  return n_others ? [...bars, rest] : bars;
}

/** Enough digits to see the bars in a prediction, even where it is large and they are small. */
function digitsFor({ bars, prediction }: LimeView): number {
  const [, largest] = extent(bars.map(({ weight }) => Math.abs(weight)));
  return Math.max(largest, Math.min(Math.abs(prediction), 10 * largest, 0.1)) || prediction;
}

export function figures(store: Store): HTMLElement {
  const element = div("figures");
  const figure = (label: string, value: string, names = "") =>
    div(`figure ${names}`, span("label", label), " ", html("strong", {}, value));
  store.watch(
    () => [store.get("lime"), store.get("pinned")],
    (lime, pinned) => {
      if (!lime) return;
      // Shapley values add up to the prediction, so there is no fit to judge.
      const [scale, isFitted] = [digitsFor(lime), !lime.n_background];
      fill(
        element,
        figure("Model", number(lime.prediction, scale), "main"),
        isFitted && figure("Surrogate", number(lime.local_prediction, scale)),
        figure(isFitted ? "Intercept" : "Mean", number(lime.intercept, scale)),
        Number.isFinite(lime.r2) && figure("R²", lime.r2.toFixed(2)),
        pinned
          ? figure(`◆ ${pinned.instance}`, number(pinned.prediction, scale), "pinned")
          : lime.is_exact
            ? figure("Weights", "exact")
            : figure("Samples", count(lime.n_samples)),
      );
    },
  );
  return element;
}

export function surrogateControls(store: Store): HTMLElement[] {
  const isTree = () => store.value("lime.surrogate") === "tree";
  const isFitted = () => store.value("lime.neighborhood") !== "shapley";
  const ifFitted = (control: HTMLElement) => when(store, isFitted, control);
  return [
    ifFitted(
      slider(store, "lime.kernel_width", () => store.get("lime")?.kernel_width || undefined),
    ),
    slider(store, "lime.n_samples", () => store.get("lime")?.n_samples || undefined),
    ifFitted(choice(store, "lime.surrogate")),
    when(store, () => isFitted() && !isTree(), slider(store, "lime.penalty")),
    when(store, () => isFitted() && isTree(), slider(store, "lime.tree_depth")),
    entry(store, "random_state", "number"),
    ifFitted(flag(store, "lime.width_path")),
  ];
}

/** The tree's rules and the plot of weights by width, each there only while it has something. */
export function surrogatePanes(store: Store): HTMLElement[] {
  const widths = new WidthsView(
    (width) => store.isLive && store.assign({ "lime.kernel_width": width }),
  );
  const rules = div("pane rules");
  const path = div("pane", widths.surface.element);
  store.watch(
    () => [store.get("lime")],
    (lime) => {
      set(path, { hidden: !lime?.path });
      set(rules, { hidden: !lime?.rules });
      if (lime?.path) widths.show(lime.path, lime.kernel_width);
      if (!lime?.rules) return;
      const step = (text: string, mean: number, share: number) =>
        html(
          "li",
          {},
          clipped(text),
          span("muted", `${percent(share)} of the weight`),
          html("strong", {}, number(mean, digitsFor(lime))),
        );
      const steps = lime.rules.map(({ text, mean, share }, at) =>
        step(`${at ? "and" : "if"} ${text}`, mean, share),
      );
      fill(
        rules,
        span("label", "The path through the tree, and the mean output on the way"),
        html("ol", {}, step("All samples", lime.intercept, 1), steps),
      );
    },
  );
  return [rules, path];
}
