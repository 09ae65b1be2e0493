import { choice, entry, numbered, slider, toolbar } from "../lib/controls";
import { button, div, fill, html, set, span } from "../lib/dom";
import type { Store } from "../lib/store";
import { limitChoice, limitList } from "./limits";

export function flipSearch(store: Store): HTMLElement {
  const { are_classes, outputs } = store.about;
  const target = are_classes
    ? outputs.length > 2 &&
      choice(store, "flip.target", () => [[null, "any other class"], ...numbered(outputs)])
    : entry(store, "flip.target", "number");
  const answer = html("div", { class: "ways", "aria-live": "polite" });
  store.watch(
    () => [
      store.isPending("flip") ? null : store.get("flip"),
      store.pending("flip.visible") || !!store.status.pending.flip,
    ],
    (flip, isSearching) => {
      const ways = flip?.sentences.map((sentence, at) =>
        div(
          "answer",
          span("grow", sentence),
          flip.found &&
            button("Apply", () => store.act("do.flip", at, "flip"), {
              class: at ? "button" : "button primary",
              title: sentence,
            }),
        ),
      );
      fill(answer, isSearching ? span("muted", "Searching…") : ways);
    },
  );
  const find = button(are_classes ? "Find the smallest flip" : "Find the smallest change", () =>
    store.assign({ "flip.visible": true }),
  );
  store.watch(
    () => [!are_classes && (store.value("flip.target") ?? store.value("threshold")) === null],
    (lacksTarget) =>
      set(find, { disabled: lacksTarget, title: lacksTarget && "Type the target first" }),
  );
  const controls = toolbar(target, find, slider(store, "flip.max_changes"), limitChoice(store));
  return div("flip", controls, limitList(store), answer);
}
