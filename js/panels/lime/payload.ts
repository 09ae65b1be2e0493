/** What LIME shows and offers for tables, images and texts alike. */

import { caption } from "../../lib/captions";
import { choice, entry, flag, slider, when } from "../../lib/controls";
import { div, fill, html, set, span } from "../../lib/dom";
import { count, counted, number, percent } from "../../lib/format";
import { wrapping } from "../../lib/names";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import type { Bar, LimeView } from "../../lib/wire";
import { WidthsView } from "../../views/lime/widths";
import { digitsFor, figure } from "./outcome";

/** How to read the bars, given what one of them means under the linear surrogate. */
export function barsHelp(store: Store, meaning: () => string, ending = ""): HTMLElement {
  const element = div("");
  const tree =
    "A small decision tree is fitted to the model’s answers, and a bar is how far its rules on " +
    "one feature move the mean output. The bars add up from the samples’ mean to the tree’s answer.";
  store.watch(
    () => [store.get("lime")?.rules ? tree : meaning(), store.get("lime")?.is_exact],
    (text, isExact) =>
      fill(element, `${text} ${caption("signs")} ${isExact ? "" : caption("whiskers")} ${ending}`),
  );
  return element;
}

/** A tree gives no weight to the features that its rules do not test, so they get no bar. */
export function withOthers({ bars, others, n_others, rules }: LimeView): Bar[] {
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
    is_slope: false,
  };
  return (n_others ? [...bars, rest] : bars).filter(({ weight }) => !rules || weight);
}

/** How well the surrogate fits. Shapley values add up to the prediction, so they have no fit. */
export function diagnostics(store: Store): HTMLElement {
  const element = div("figures diagnostics");
  store.watch(
    () => [store.get("lime")],
    (lime) => {
      if (!lime) return;
      const [scale, isFitted] = [digitsFor(lime), !lime.n_background];
      fill(
        element,
        isFitted && figure("Surrogate", number(lime.local_prediction, scale)),
        figure(isFitted ? "Intercept" : "Mean", number(lime.intercept, scale)),
        Number.isFinite(lime.r2) && figure("R²", lime.r2.toFixed(2)),
        !isFitted && figure("Background", counted(lime.n_background, "row")),
        lime.is_exact ? figure("Weights", "exact") : figure("Samples", count(lime.n_samples)),
      );
    },
  );
  return pending(store, element, "lime");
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
          wrapping(text),
          span("muted", percent(share)),
          html("strong", {}, number(mean, digitsFor(lime))),
        );
      const steps = lime.rules.map(({ text, mean, share }, at) =>
        step(`${at ? "and" : "if"} ${text}`, mean, share),
      );
      fill(
        rules,
        span(
          "label",
          "The path through the tree: the share of the samples’ weight, and their mean output",
        ),
        html("ol", {}, step("All samples", lime.intercept, 1), steps),
      );
    },
  );
  return [rules, path];
}
