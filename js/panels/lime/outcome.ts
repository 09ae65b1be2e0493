/** What leads a LIME card: the prediction, the actual value and a sentence. */

import { extent } from "../../lib/arrays";
import { inSentence } from "../../lib/captions";
import { classes, div, fill, html, span } from "../../lib/dom";
import { number, textWidth } from "../../lib/format";
import { fitName, wrapping } from "../../lib/names";
import type { Store } from "../../lib/store";
import type { Bar, LimeView } from "../../lib/wire";
import { wholeLabel } from "../../views/lime/bars";

/** Enough digits to see the bars in a prediction, even where it is large and they are small. */
export function digitsFor({ bars, prediction }: LimeView): number {
  const [, largest] = extent(bars.map(({ weight }) => Math.abs(weight)));
  return Math.max(largest, Math.min(Math.abs(prediction), 10 * largest, 0.1)) || prediction;
}

/** Whether the output is the predicted amount itself, and not a score or a logarithm. */
const isAmount = ({ title }: LimeView) => /^Predict(ion$|ed (?!.*\(1 or 0\)))/.test(title);

export const figure = (label: string, value: string, names = "") =>
  div(
    classes("figure", names, value.length > 20 && "long-figure"),
    span("label", label),
    " ",
    html("strong", { dir: "auto" }, value),
  );

/** What the model predicts, and what really happened. */
export function figures(store: Store): HTMLElement {
  const element = div("figures");
  store.watch(
    () => [store.get("lime"), store.get("pinned")],
    (lime, pinned) => {
      if (!lime) return;
      const { predicted, actual, is_wrong } = lime.outcome ?? {};
      const scale = digitsFor(lime);
      const isPlain = !predicted && isAmount(lime);
      const output = figure(
        isPlain ? "Predicted" : lime.title,
        number(lime.prediction, scale),
        "main",
      );
      fill(
        element,
        predicted
          ? figure(
              "Predicted",
              is_wrong ? `${predicted}\u00a0✗` : predicted,
              is_wrong ? "mistaken" : "",
            )
          : output,
        actual && figure("Actual", actual),
        predicted && output,
        pinned && figure(`◆ ${pinned.instance}`, number(pinned.prediction, scale), "pinned"),
      );
    },
  );
  return element;
}

/** The bars that can be told from zero, and that are long enough to be seen. */
export function clearBars({ bars }: LimeView): Bar[] {
  const [, largest] = extent(bars.map(({ weight }) => Math.abs(weight)));
  return bars.filter(({ weight, is_unsure }) => !is_unsure && Math.abs(weight) > largest / 200);
}

/** One sentence on the strongest reason in each direction. */
export function gist(store: Store): HTMLElement {
  const element = div("gist");
  store.watch(
    () => [store.get("lime"), store.local<(part: number) => string>("thumbnails")],
    (lime, picture) => {
      if (!lime) return;
      const clear = clearBars(lime);
      const opposed = clear.find(({ weight }) => weight * clear[0].weight < 0);
      const title = inSentence(lime.title);
      const output = `the ${isAmount(lime) ? "prediction" : title.length > 40 ? "output" : title}`;
      // A shortened name could be mistaken for another, so a long one stands alone.
      const named = (bar: Bar) => (bar.is_slope ? bar.name : wholeLabel(bar));
      if (!clear.length) return fill(element, `Nothing clearly moves ${output} here.`);
      const clause = (bar: Bar, object: string, more: string) => [
        bar.is_slope && more,
        picture?.(bar.feature) && html("img", { src: picture(bar.feature), alt: "" }),
        html("strong", {}, wrapping(fitName(named(bar), 640, 12))),
        ` ${bar.weight > 0 ? "raises" : "lowers"} ${object} most`,
      ];
      const isShort = opposed && textWidth(named(clear[0]) + named(opposed), 12) < 400;
      const second = isShort && ["; ", ...clause(opposed, "it", "a higher ")];
      return fill(element, clause(clear[0], output, "A higher "), second, ".");
    },
  );
  return element;
}
