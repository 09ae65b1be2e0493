import { upTo } from "../lib/arrays";
import { card } from "../lib/card";
import { when } from "../lib/controls";
import { button, classes, clipped, div, fill, html, set, span } from "../lib/dom";
import { count, textWidth } from "../lib/format";
import { wrapping } from "../lib/names";
import { pending } from "../lib/pending";
import type { Store } from "../lib/store";
import type { Field } from "../lib/wire";
import { flipSearch } from "./flip";

const HELP =
  "Change the row’s values, and the prediction and its explanations follow; your table stays as " +
  "it is. The search looks for the smallest change, in up to three features that are not locked, " +
  "that flips the class or reaches a target, and for up to two other ways. A limit says where it " +
  "may move a feature. The real model confirms every answer.";
const MOST_FIELDS = 60;
/** The pixels of a name that fits beside its field, in one of two columns. */
const TWO_SHORT_LINES = 150;

export function whatIfPanel(store: Store): HTMLElement {
  const hasLongNames = store.about.features.some((name) => textWidth(name, 12) > TWO_SHORT_LINES);
  const list = div(classes("fields", hasLongNames && "one-column"));
  const search = html("input", {
    type: "search",
    placeholder: "Find a feature",
    "aria-label": "Find a feature to edit",
    oninput: () => store.setLocal("fieldSearch", search.value.toLowerCase()),
  });
  const editors = new Map<number, ReturnType<typeof editor>>();
  store.watch(
    () => [
      store.get("fields"),
      store.local<string>("fieldSearch") ?? "",
      store.value("flip.locked"),
      store.status.error,
    ],
    (fields, wanted, locked, _) => {
      const names = store.about.features;
      const found = upTo(fields?.length ?? 0).filter((at) =>
        names[at].toLowerCase().includes(wanted),
      );
      const rows = found.slice(0, MOST_FIELDS).map((at) => {
        const each = editors.get(at) ?? editor(store, at);
        editors.set(at, each);
        return each.show((fields as Field[])[at], locked.includes(at));
      });
      const left = found.length - rows.length;
      // The same inputs stay in place, so that typing is not interrupted.
      if (
        rows.length + +(left > 0) !== list.children.length ||
        rows.some((row, at) => list.children[at] !== row)
      ) {
        fill(list, rows, left > 0 && span("muted", `${count(left)} more; search to find them.`));
      }
    },
  );
  const close = button("Close", () => store.assign({ what_if: false }));
  const { element, setTitle } = card(
    { name: "what-if", help: HELP, actions: [store.about.features.length > 20 && search, close] },
    pending(store, div("scroller", list), "fields"),
    flipSearch(store),
  );
  setTitle("What if this row were different?");
  return when(store, () => store.value("what_if"), element);
}

function editor(store: Store, feature: number) {
  const name = store.about.features[feature];
  const id = `shandy-${Math.random().toString(36).slice(2)}`;
  const levels = html("datalist", { id });
  const input = html("input", {
    type: "text",
    list: id,
    dir: "auto",
    "aria-label": name,
    onchange: () => store.act(`edit.${feature}`, input.value, "fields"),
    // A browser offers only the levels that match what is typed.
    onpointerdown: () => {
      if (levels.firstChild && !input.matches(":focus")) input.value = "";
    },
    onblur: () => {
      if (store.pending(`edit.${feature}`) === undefined) input.value = input.placeholder;
    },
  });
  const area = html("textarea", {
    dir: "auto",
    "aria-label": name,
    onchange: () => store.act(`edit.${feature}`, area.value, "fields"),
    title: "Enter applies the text; Shift+Enter starts a new line",
    onkeydown(event: KeyboardEvent) {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) area.blur();
    },
  });
  const lock = html("input", {
    type: "checkbox",
    "aria-label": `Lock ${name}`,
    onchange() {
      const others = store.value("flip.locked").filter((each) => each !== feature);
      store.assign({ "flip.locked": lock.checked ? [...others, feature] : others });
    },
  });
  const aside = span("aside");
  const row = div(
    "field",
    div("field-name", wrapping(name, "whole-name"), aside),
    input,
    levels,
    html("label", { class: "control muted" }, lock, "lock"),
  );
  return {
    show({ value, original, pinned, options, is_text }: Field, isLocked: boolean) {
      if (is_text !== row.contains(area)) row.children[1].replaceWith(is_text ? area : input);
      if (!area.matches(":focus")) area.value = value;
      set(area, { class: original !== null && "edited" });
      if (input.placeholder !== value || !input.matches(":focus")) input.value = value;
      set(input, { placeholder: value, class: original !== null && "edited" });
      lock.checked = isLocked;
      fill(
        levels,
        options.map((option) => html("option", { value: option })),
      );
      fill(
        aside,
        original !== null
          ? clipped(`was ${original}`)
          : pinned !== null && pinned !== value && clipped(`◆ ${pinned}`),
      );
      return row;
    },
  };
}
