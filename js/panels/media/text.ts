import { card } from "../../lib/card";
import { when } from "../../lib/controls";
import { button, div, html } from "../../lib/dom";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import { PassageView } from "../../views/lime/passage";
import { hiddenParts, probeLine, toggle } from "./parts";

const HELP =
  "The model is asked with many sets of words left out. Orange words raise the output and blue " +
  "ones lower it. Click a word to strike it out and see what the real model then says.";

export function textPanel(store: Store): HTMLElement {
  const view = new PassageView(
    (word) => store.setLocal("hovered", word),
    store.isLive ? (word) => toggle(store, word) : undefined,
  );
  const { editor, edit, isEditing } = textEditor(store);
  const original = button("Original", () => store.assign({ text: null }, "lime"), {
    title: "Go back to the text as it was given",
  });
  const { element, setTitle } = card(
    {
      name: "text",
      help: HELP,
      chart: view.element,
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
  return pending(store, element, "lime");
}

/** Each text of the collection has its own draft, which is kept until the model has explained it. */
function textEditor(store: Store) {
  const drafts = new Map<number, { text: string; isSent: boolean }>();
  const index = () => store.value("index");
  const isEditing = () => drafts.get(index())?.isSent === false;
  const keep = (text: string | null, isSent = false) => {
    if (text === null) drafts.delete(index());
    else drafts.set(index(), { text, isSent });
    store.setLocal("drafts", null);
  };
  const area = html("textarea", {
    "aria-label": "Text to explain",
    dir: "auto",
    oninput: () => keep(area.value),
  });
  const passage = () => store.get("passage")?.pieces.join("") ?? "";
  const edit = button("Edit", () => {
    keep(drafts.get(index())?.text ?? passage());
    setTimeout(() => area.focus());
  });
  const explain = () => {
    keep(area.value, true);
    store.assign({ text: area.value });
  };
  store.watch(
    () => [store.progress("lime"), drafts.get(index())],
    (progress, draft) => {
      // Until its first draft, the passage on show may be another text's.
      edit.disabled = progress?.is_draft === false;
      if (draft && area.value !== draft.text) area.value = draft.text;
      if (draft?.isSent && !progress) keep(passage() === draft.text ? null : draft.text);
    },
  );
  const buttons = div(
    "toolbar",
    button("Explain", explain, { class: "button primary" }),
    button("Cancel", () => keep(null)),
  );
  return { editor: div("editor", area, buttons), edit, isEditing };
}
