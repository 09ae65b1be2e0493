/** The collection of images or texts. */

import { pager, when } from "../../lib/controls";
import { clipped, div, fill, html, listItem } from "../../lib/dom";
import type { Store } from "../../lib/store";

/** A picture of a few pixels is enlarged as squares, and not as a blur. */
function sharpen({ target }: { target: HTMLImageElement }): void {
  if (target.naturalWidth < 48) target.style.imageRendering = "pixelated";
}

/** The collection, a page at a time. */
export function gallery(store: Store): HTMLElement {
  const list = html("div", {
    class: "gallery",
    role: "listbox",
    "aria-label": "Choose what to explain",
  });
  store.watch(
    () => [store.get("gallery"), store.value("index")],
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
            ...listItem(index, index === entry.index, () => store.assign({ index })),
          },
          thumbnail
            ? html("img", { src: thumbnail, alt: text, title: text, onload: sharpen })
            : clipped(text),
        );
      fill(list, items.map(option));
    },
  );
  const pages = (): [number, number] => {
    const { page_size = 1, total = 0 } = store.get("gallery") ?? {};
    return [page_size, total];
  };
  return when(
    store,
    () => pages()[1] > 1,
    div(
      "collection",
      list,
      when(store, () => pages()[1] > pages()[0], pager(store, "gallery.page", pages)),
    ),
  );
}
