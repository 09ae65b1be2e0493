import { popover } from "../lib/card";
import { choice, labelled, numbered, select, tabs, when } from "../lib/controls";
import { button, type Child, clipped, div, fill, html, set, span } from "../lib/dom";
import { counted } from "../lib/format";
import type { Store } from "../lib/store";
import { clearSelection } from "./linking";

/** What is explained, on which scale and rows, and the ways to share it. */
export function header(store: Store, ...extras: Child[]): HTMLElement | null {
  const selection = selectionChip(store);
  if (!store.isLive) {
    const output = store.about.outputs[store.value<number | null>("output") ?? -1];
    const hasChoice = store.about.outputs.length > 1 && output !== undefined;
    return div(
      "header",
      hasChoice && html("strong", {}, `Output: ${output}`),
      div("grow"),
      selection,
    );
  }
  const rows = tabs(
    store,
    "Rows to explain",
    [
      [false, "Train"],
      [true, "Test"],
    ],
    () => store.value<boolean>("use_test"),
    (use_test) => store.assign({ use_test }),
  );
  const responses = () => Object.entries(store.about.responses);
  return div(
    "header",
    store.about.outputs.length > 1 ? outputChoice(store) : outputName(store),
    when(store, () => responses().length > 1, choice(store, "response_method", responses)),
    store.about.has_test && rows,
    extras,
    div("grow"),
    selection,
    copyCode(store),
    exportButton(store),
  );
}

function outputChoice(store: Store): HTMLElement {
  const shown = () => store.value<number | null>("output") ?? store.get("lime")?.output ?? -1;
  const input = select(
    store,
    () => [numbered(store.about.outputs), shown()],
    (output) => store.assign({ output }),
  );
  return labelled("Output", input);
}

function outputName(store: Store): HTMLElement {
  const name = html("strong");
  store.watch(
    () => [store.about.sole_output],
    (title) => fill(name, clipped(title)),
  );
  return div("control", span("label", "Output"), name);
}

function selectionChip(store: Store): HTMLElement {
  const chip = button("", () => clearSelection(store), {
    class: "chip selection",
    title: "Clear the selection",
  });
  store.watch(
    () => [store.get("selected")?.count ?? 0],
    (count) => fill(set(chip, { hidden: !count }), `${counted(count, "row")} selected ×`),
  );
  return chip;
}

function copyCode(store: Store): HTMLElement {
  const code = html("pre", { class: "code", tabindex: 0 });
  const outcome = div("muted");
  const element = popover("Copy code", "Copy code", code, outcome);
  element.addEventListener("toggle", () => element.open && store.assign({ "do.code": true }));
  store.watch(
    () => [store.status.code, store.pending("do.code")],
    (text, isAsked) => {
      if (!element.open || !text || isAsked) return;
      fill(code, text);
      // Browsers give the clipboard only to pages on HTTPS or on this machine.
      fill(outcome, "Select the code to copy it.");
      navigator.clipboard?.writeText(text).then(
        () => fill(outcome, "Copied."),
        () => {},
      );
    },
  );
  return element;
}

function exportButton(store: Store): HTMLElement {
  const element = button("", () => store.assign({ "do.export": true }), {
    title:
      "Save one HTML file that works offline. Any other rows give only what is plotted of them.",
  });
  store.watch(
    () => [store.status.shared],
    (shared) => fill(element, `Export HTML (${shared})`),
  );
  return element;
}
