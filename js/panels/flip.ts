import { choice, entry, numbered, slider, toolbar } from "../lib/controls";
import { button, div, fill, html, set, span } from "../lib/dom";
import type { Store } from "../lib/store";

export function flipSearch(store: Store): HTMLElement {
  const { are_classes, outputs } = store.about;
  const target = are_classes
    ? outputs.length > 2 &&
      choice(store, "flip.target", () => [[null, "any other class"], ...numbered(outputs)])
    : entry(store, "flip.target", "number");
  const answer = html("div", { class: "answer", "aria-live": "polite" });
  store.watch(
    () => [
      store.isPending("flip") ? null : store.get("flip"),
      store.pending("flip.visible") || !!store.status.pending.flip,
    ],
    (flip, isSearching) => {
      const apply = button("Apply", () => store.act("do.flip", true, "flip"), {
        class: "button primary",
      });
      fill(
        answer,
        isSearching
          ? span("muted", "Searching…")
          : flip && [span("grow", flip.sentence), flip.found && apply],
      );
    },
  );
  const find = button(are_classes ? "Find the smallest flip" : "Find the smallest change", () =>
    store.assign({ "flip.visible": true }),
  );
  store.watch(
    () => [!are_classes && store.value("flip.target") === null],
    (lacksTarget) =>
      set(find, { disabled: lacksTarget, title: lacksTarget && "Type the target first" }),
  );
  return div("flip", toolbar(target, find, slider(store, "flip.max_changes")), answer);
}
