import { popover } from "../lib/card";
import {
  choice,
  entry,
  labelled,
  numbered,
  type Options,
  select,
  tabs,
  when,
} from "../lib/controls";
import { button, type Child, clipped, div, fill, html, span } from "../lib/dom";
import { counted } from "../lib/format";
import { activity } from "../lib/pending";
import type { Store } from "../lib/store";

/** What is explained, on which scale and rows, and the ways to share it. */
export function header(store: Store, ...extras: Child[]): HTMLElement {
  if (!store.isLive) {
    const name = html("strong", {}, store.value("use_test") ? "Test" : "Train");
    const shown = store.about.has_test && div("control", span("label", "Rows"), name);
    return div("header", outputName(store), shown, extras);
  }
  const rows = tabs(
    store,
    "Rows to explain",
    [
      [false, "Train"],
      [true, "Test"],
    ],
    () => store.value("use_test"),
    (use_test) => store.assign({ use_test }),
  );
  const responses = () => Object.entries(store.about.responses);
  return div(
    "header",
    store.about.outputs.length > 1 ? outputChoice(store) : outputName(store),
    when(store, () => responses().length > 1, choice(store, "response_method", responses)),
    store.about.has_test && rows,
    extras,
    activity(store, spent(store)),
    div("sharing", copyCode(store), exportButton(store)),
  );
}

/** How many inputs the model has been given. It opens the limit on them. */
function spent(store: Store): HTMLElement {
  const total = html("span");
  const help =
    "The model has answered this many inputs since the widget opened. A budget caps what one " +
    "action may give it: the views then use smaller samples.";
  const limit = entry(store, "budget", "number");
  const element = popover("Inputs so far, and the budget", total, div("help", help), limit);
  store.watch(
    () => [store.status.n_inputs],
    (amount) => fill(total, counted(amount, "input")),
  );
  return element;
}

const shownOutput = (store: Store) => store.value("output") ?? store.get("lime")?.output ?? 0;

function outputChoice(store: Store): HTMLElement {
  const { outputs, are_classes } = store.about;
  const isFollowing = () => store.value("output") === null;
  const canFollow = isFollowing() && are_classes && outputs.length > 2;
  const read = (): [Options, number | null] => {
    const all = numbered(store.about.outputs);
    if (!canFollow) return [all, shownOutput(store)];
    const isKnown = isFollowing() && !store.isPending("lime");
    const name = isKnown ? `predicted (${store.about.outputs[shownOutput(store)]})` : "predicted";
    return [[[null, name], ...all], store.value("output")];
  };
  const input = select(store, read, (output) => store.assign({ output }));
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
  element.addEventListener("toggle", () => element.open && store.act("do.code"));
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

/** Where other rows are plotted, the user chooses whether the file holds them too. */
function exportButton(store: Store): HTMLElement {
  const save = (choice: string) => store.act("do.export", choice);
  if (!("ice.kind" in store.about.controls)) {
    const only = button("", () => save("default"), { title: "Save one file that works offline." });
    store.watch(
      () => [store.status.shared],
      (shared) => fill(only, `Export HTML (${shared})`),
    );
    return only;
  }
  const option = (choice: string, name: string, meaning: Child) =>
    button(
      [html("strong", {}, name), meaning],
      () => {
        element.open = false;
        save(choice);
      },
      { class: "option" },
    );
  const held = span("muted");
  const warning = "Brushing works, and a reader can rebuild each plotted row’s values.";
  const element = popover(
    "Export HTML",
    "Export HTML",
    div(
      "options",
      entry(store, "title", "text"),
      option("default", "Summary", held),
      option("all", "Every plotted row", span("muted", warning)),
    ),
  );
  store.watch(
    () => [store.status.shared],
    (shared) =>
      fill(held, `Holds ${shared} in full, and the others only in groups of five or more.`),
  );
  return element;
}
