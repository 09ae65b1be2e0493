/** The rows that a search finds. */

import { among } from "../../lib/arrays";
import { button, fill, set } from "../../lib/dom";
import { count } from "../../lib/format";
import type { Store } from "../../lib/store";
import type { Found } from "../../lib/wire";

/** What the search has found, unless that is the selection, which has its own colour. */
export function unselectedMatches(store: Store): Found | null {
  const [found, selected] = [store.get("matches"), store.get("selected")];
  const isSelected =
    found &&
    found.count === selected?.count &&
    among(found.plotted, selected.plotted).every(Boolean);
  return isSelected || !found?.count ? null : found;
}

export function matchesButton(store: Store): HTMLElement {
  const element = button("", () => store.assign({ "brush.rule": store.value("rows.search") }));
  store.watch(
    () => [unselectedMatches(store)?.count],
    (size = 0) =>
      fill(
        set(element, { hidden: !size }),
        `Select ${size > 1 ? count(size) : "the"} match${size > 1 ? "es" : ""}`,
      ),
  );
  return element;
}
