import { card } from "../lib/card";
import { when } from "../lib/controls";
import { button, div, html } from "../lib/dom";
import type { Store } from "../lib/store";
import { PassageView } from "../views/passage";
import { hiddenParts, probeLine, toggle } from "./media";

const HELP =
  "The model is asked with many sets of words left out. Orange words raise the output and blue " +
  "ones lower it. Click a word to strike it out and see what the real model then says.";

export function textPanel(store: Store): HTMLElement {
  const view = new PassageView(
    (word) => store.setLocal("hovered", word),
    store.isLive ? (word) => toggle(store, word) : undefined,
  );
  const isEditing = () => store.local("isEditing");
  const draft = html("textarea", { "aria-label": "Text to explain", dir: "auto" });
  const edit = button("Edit", () => {
    draft.value = store.get("passage")?.pieces.join("") ?? "";
    store.setLocal("isEditing", true);
    setTimeout(() => draft.focus());
  });
  const finish = (text?: string | null) => () => {
    if (text !== null) store.assign({ text: draft.value });
    store.setLocal("isEditing", false);
  };
  const editor = div(
    "editor",
    draft,
    div(
      "toolbar",
      button("Explain", finish(), { class: "button primary" }),
      button("Cancel", finish(null)),
    ),
  );
  const original = button("Original", () => store.assign({ text: null }), {
    title: "Go back to the text as it was given",
  });
  const { element, setTitle } = card(
    {
      name: "text",
      help: HELP,
      actions: store.isLive
        ? [
            when(store, () => store.get("lime")?.is_edited, original),
            when(store, () => !isEditing(), edit),
          ]
        : [],
    },
    when(
      store,
      () => !isEditing(),
      html("div", { class: "scroller", tabindex: !store.isLive && 0 }, view.element),
    ),
    when(store, isEditing, editor),
    probeLine(store, "Click a word to strike it out.", "word"),
  );
  store.watch(
    () => [store.get("passage"), store.get("overlay"), hiddenParts(store)],
    (passage, overlay, struck) => {
      const [evidence] = overlay?.classes ?? [];
      if (passage && evidence) view.show(passage, evidence.weights, struck);
      setTitle(
        store.about.are_classes
          ? `Which words speak for ${store.about.outputs[evidence?.output ?? 0]}?`
          : "Which words raise the output?",
      );
    },
  );
  store.watch(
    () => [store.local<number | null>("hovered") ?? null],
    (word) => view.link(word),
  );
  return element;
}
