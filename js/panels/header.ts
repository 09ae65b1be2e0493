import { popover } from "../lib/card";
import { choice, labelled, numbered, select, tabs, when } from "../lib/controls";
import { button, type Child, clipped, div, fill, html, span } from "../lib/dom";
import type { Store } from "../lib/store";

/** What is explained, on which scale and rows, and the ways to share it. */
export function header(store: Store, ...extras: Child[]): HTMLElement {
  if (!store.isLive) return div("header", outputName(store), extras);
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
    div("sharing", copyCode(store), exportButton(store)),
  );
}

const shownOutput = (store: Store) =>
  store.value<number | null>("output") ?? store.get("lime")?.output ?? 0;

function outputChoice(store: Store): HTMLElement {
  const input = select(
    store,
    () => [numbered(store.about.outputs), shownOutput(store)],
    (output) => store.assign({ output }),
  );
  return labelled("Output", input);
}

function outputName(store: Store): HTMLElement {
  const name = html("strong");
  store.watch(
    () => [
      store.about.outputs.length > 1
        ? store.about.outputs[shownOutput(store)]
        : store.about.sole_output,
    ],
    (title) => fill(name, clipped(title)),
  );
  return div("control", span("label", "Output"), name);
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
