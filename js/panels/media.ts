/** What the image and text widgets share. */
import { card, notes } from "../lib/card";
import { more, pager, slider, toolbar, when } from "../lib/controls";
import { button, type Child, clipped, div, fill, html, listItem, span } from "../lib/dom";
import { number, signed } from "../lib/format";
import type { Store } from "../lib/store";
import { BarsView } from "../views/bars";
import { BARS_HELP, figures, surrogateControls, surrogatePanes, withOthers } from "./surrogate";

export const hiddenParts = (store: Store) => store.value<number[]>("hidden");

export function toggle(store: Store, part: number): void {
  const now = hiddenParts(store);
  if (store.isLive)
    store.assign({
      hidden: now.includes(part) ? now.filter((each) => each !== part) : [...now, part],
    });
}

/** The collection, a page at a time. */
export function gallery(store: Store): HTMLElement {
  const list = html("div", {
    class: "gallery",
    role: "listbox",
    "aria-label": "Choose what to explain",
  });
  store.watch(
    () => [store.get("gallery"), store.value<number>("index")],
    (page, current) => {
      const items = page?.items ?? [];
      const entry = items.find(({ index }) => index === current) ?? items[0];
      const option = ({ index, text, thumbnail }: (typeof items)[0]) =>
        html(
          "div",
          {
            class: thumbnail ? "thumbnail" : "snippet",
            role: "option",
            "aria-selected": index === current,
            ...listItem(index, index === entry.index, () => store.assign({ index, output: null })),
          },
          thumbnail ? html("img", { src: thumbnail, alt: text, title: text }) : clipped(text),
        );
      fill(list, items.map(option));
    },
  );
  const pages = (): [number, number, number] => {
    const { page = 0, page_size = 1, total = 0 } = store.get("gallery") ?? {};
    return [page, page_size, total];
  };
  return when(
    store,
    () => pages()[2] > 1,
    div(
      "collection",
      list,
      when(store, () => pages()[2] > pages()[1], pager(store, "gallery.page", pages)),
    ),
  );
}

/** What the real model says with some parts hidden; and, while sampling goes on, a way to stop. */
export function probeLine(store: Store, invitation: string, noun: string): HTMLElement {
  const line = html("div", { class: "answer", "aria-live": "polite" });
  const stop = button("Stop", () => store.assign({ "do.stop": true }));
  const progress = span("muted");
  store.watch(
    () => [
      store.get("probe"),
      store.get("lime"),
      hiddenParts(store).length,
      store.get("overlay")?.summary,
    ],
    (probe, lime, hidden, summary) => {
      if (!probe || !lime || !hidden)
        return fill(line, span("muted", `${summary} ${store.isLive ? invitation : ""}`));
      const now = probe.predictions[lime.output];
      const scale = Math.max(Math.abs(now), Math.abs(lime.prediction));
      const words = `Without ${hidden} ${noun}${hidden > 1 ? "s" : ""} the model gives `;
      const change = ` (${signed(now - lime.prediction, scale)}) for ${store.about.outputs[lime.output]}.`;
      return fill(
        line,
        html("span", {}, words, html("strong", {}, number(now, scale)), change),
        store.isLive && button("Restore", () => store.assign({ hidden: [] })),
      );
    },
  );
  store.watch(
    () => [store.status.progress],
    (share) => fill(progress, `Sampling… ${Math.round(100 * share)}%`),
  );
  return div(
    "probe",
    line,
    div("grow"),
    when(store, () => store.status.stale.includes("lime"), div("control", progress, stop)),
  );
}

/** The bars, linked to the picture or the text through the local state "hovered". */
export function weightsPanel(store: Store, noun: string, ...controls: Child[]): HTMLElement {
  const bars = new BarsView({
    pick: store.isLive ? (part) => toggle(store, part) : undefined,
    hover: (part) => store.setLocal("hovered", part),
  });
  const chart = div("panes", div("pane lead", bars.element), surrogatePanes(store));
  const remarks = notes(store.isLive && more(controls, surrogateControls(store)));
  const { element, setTitle } = card(
    {
      name: "weights",
      chart,
      help: `A bar is what one ${noun} adds to the output, by a simple surrogate fitted to the model’s answers with parts hidden. ${BARS_HELP}`,
    },
    figures(store),
    chart,
    store.isLive && toolbar(slider(store, "lime.n_features", () => store.get("lime")?.bars.length)),
    remarks.element,
  );
  setTitle(`Which ${noun}s count most?`, "LIME");
  store.watch(
    () => [store.get("lime"), hiddenParts(store)],
    (lime, struck) => {
      if (lime) bars.show({ bars: withOthers(lime), title: `Weight on: ${lime.title}`, struck });
      remarks.show(lime?.notes ?? []);
    },
  );
  store.watch(
    () => [store.local<number | null>("hovered") ?? null],
    (part) => bars.link(part),
  );
  return element;
}
