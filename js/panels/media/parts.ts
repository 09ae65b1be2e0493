/** What the image and text widgets share. */

import { caption, inSentence } from "../../lib/captions";
import { card, notes } from "../../lib/card";
import { more, slider } from "../../lib/controls";
import { button, type Child, div, fill, html, span } from "../../lib/dom";
import { counted, number, signed } from "../../lib/format";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import { BarsView } from "../../views/lime/bars";
import { figures, gist } from "../lime/outcome";
import {
  barsHelp,
  diagnostics,
  surrogateControls,
  surrogatePanes,
  withOthers,
} from "../lime/payload";

const partNames = (store: Store) => store.get("overlay")?.names ?? [];

/** "35" of "Segment 35". */
export const numberOf = (name: string) => name.replace("Segment ", "");

/** The hidden parts, by their places in the overlay that is shown. */
export const hiddenParts = (store: Store): number[] =>
  store.value("hidden").flatMap((name) => {
    const at = partNames(store).indexOf(name);
    return at < 0 ? [] : [at];
  });

export function toggle(store: Store, part: number): void {
  const now = hiddenParts(store);
  const parts = now.includes(part) ? now.filter((each) => each !== part) : [...now, part];
  if (store.isLive) store.assign({ hidden: parts.map((at) => partNames(store)[at]) }, "lime");
}

/** What the model says without the hidden parts, once it has been asked about these very ones. */
export const answeredProbe = (store: Store) =>
  store.isPending("probe") ? null : store.get("probe");

export function probeLine(store: Store, invitation: string, noun: string): HTMLElement {
  const line = html("div", { class: "answer", "aria-live": "polite" });
  const restore = store.isLive && button("Restore", () => store.assign({ hidden: [] }));
  store.watch(
    () => [
      answeredProbe(store),
      store.value("output") ?? store.get("lime")?.output ?? 0,
      store.value("hidden").length,
      store.get("overlay")?.summary,
    ],
    (probe, output, hidden, summary) => {
      if (!hidden) return fill(line, span("muted", `${summary} ${store.isLive ? invitation : ""}`));
      if (!probe) return fill(line, span("muted", "Asking the model…"), restore);
      const [now, whole] = [probe.predictions[output], probe.whole[output]];
      const scale = Math.max(Math.abs(now), Math.abs(whole));
      const words = `Without ${counted(probe.n_hidden, noun)} the model gives `;
      const { outputs } = store.about;
      const change = ` (${signed(now - whole, scale)})${outputs.length > 1 ? ` for ${outputs[output]}` : ""}.`;
      const sentence = html("span", {}, words, html("strong", {}, number(now, scale)), change);
      return fill(line, sentence, restore);
    },
  );
  return div("probe", line);
}

/**
 * The bars, linked to the picture or the text through the local state "hovered". Where the local
 * state "thumbnails" gives pictures of the parts, these stand in for their names.
 */
export function weightsPanel(store: Store, noun: string, ...controls: Child[]): HTMLElement {
  const bars = new BarsView({
    pick: store.isLive ? (part) => toggle(store, part) : undefined,
    hover: (part) => store.setLocal("hovered", part),
  });
  const chart = div("panes", div("pane lead", bars.element), surrogatePanes(store));
  const remarks = notes();
  const { element, setTitle } = card(
    {
      name: "weights",
      chart,
      help: barsHelp(
        store,
        () =>
          `A bar is what one ${noun} adds to the output, by a simple surrogate fitted to the model’s answers with ${noun}s hidden. With the intercept, the bars add up to the surrogate’s answer, shown under More.`,
      ),
    },
    figures(store),
    gist(store),
    chart,
    remarks.element,
    div(
      "foot",
      div(
        "grow",
        store.isLive && slider(store, "lime.n_features", () => store.get("lime")?.bars.length),
      ),
      more(diagnostics(store), store.isLive && [...controls, ...surrogateControls(store)]),
    ),
  );
  setTitle(`Which ${noun}s count most?`, "LIME");
  store.watch(
    () => [
      store.get("lime"),
      hiddenParts(store),
      store.local<(part: number) => string>("thumbnails"),
    ],
    (lime, struck, picture) => {
      if (!lime) return;
      const named = withOthers(lime).map((bar) =>
        picture && bar.feature >= 0 ? { ...bar, name: numberOf(bar.name) } : bar,
      );
      bars.show({ bars: named, title: caption("weight", inSentence(lime.title)), struck, picture });
      remarks.show(lime.notes);
    },
  );
  store.watch(
    () => [store.local<number | null>("hovered") ?? null],
    (part) => bars.link(part),
  );
  return pending(store, element, "lime");
}
