import { extent } from "../../lib/arrays";
import { checkbox, when } from "../../lib/controls";
import { clipped, div, fill, html } from "../../lib/dom";
import type { Store } from "../../lib/store";
import { PassageView } from "../../views/lime/passage";

/** Words whose weights are all below this share of the largest bar stay pale. */
const FAINT = 1 / 3;

const largest = (weights: ArrayLike<number>) => extent(Array.from(weights, Math.abs), [0])[1];

/** The feature of a bar. A word's bar has a larger number, and belongs to its column. */
export const featureOf = (store: Store, bar: number) => bar % store.about.features.length;

/** The row's texts with their words highlighted, all on one scale. */
export function wordsPane(store: Store): HTMLElement {
  const list = div("texts");
  let links: ((bar: number | null) => void)[] = [];
  store.watch(
    () => [store.get("lime")],
    (lime) => {
      const { texts = [], bars = [] } = lime ?? {};
      const top = Math.max(
        FAINT * largest(bars.map(({ weight }) => weight)),
        ...texts.map(({ weights }) => largest(weights)),
      );
      links = [];
      // Short texts come first, so that a long one does not push a title out of sight.
      const byLength = texts.toSorted((a, b) => a.passage.pieces.length - b.passage.pieces.length);
      const shown = byLength.flatMap(({ column, passage, weights, bars }) => {
        const view = new PassageView((word) => store.setLocal("hovered", bars[word ?? -1] ?? null));
        // A weight that no word has sets the scale of the tints.
        view.show(passage, Float32Array.from([...weights, top]), []);
        links.push((bar) => view.link(bar === null ? null : bars.indexOf(bar)));
        return [div("text-name", clipped(store.about.features[column])), view.element];
      });
      fill(list, shown);
    },
  );
  store.watch(
    () => [store.local<number | null>("hovered") ?? null],
    (bar) => {
      for (const link of links) link(bar);
    },
  );
  const pane = div("pane beside", html("div", { class: "scroller", tabindex: 0 }, list));
  return when(store, () => store.get("lime")?.texts.length, pane);
}

/** It is offered only where a column looks like prose. */
export function wordsSwitch(store: Store): HTMLElement {
  const offered = () => store.get("lime")?.offered_texts ?? [];
  const { input, element } = checkbox(
    "Weigh each word",
    (on) => store.assign({ "lime.text_features": on ? offered() : [] }),
    "Give each word of the row’s text a bar of its own, and highlight it in the text.",
  );
  store.watch(
    () => [store.value("lime.text_features").length > 0],
    (on) => {
      input.checked = on;
    },
  );
  return when(store, () => offered().length, element);
}
