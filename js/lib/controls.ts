/** Labelled native inputs, bound to settings. Labels, help and ranges come from Python. */
import { button, type Child, div, fill, html, set, span } from "./dom";
import { count, number } from "./format";
import type { KeyOf, Store } from "./store";

export type Options = [value: unknown, label: string][];

export function labelled(label: string, input: HTMLElement, help?: string): HTMLElement {
  set(input, { "aria-label": label });
  return html("label", { class: "control", title: help }, span("label", label), input);
}

/** A drop-down list; `read` gives its options and the chosen value. */
export function select<T>(store: Store, read: () => [Options, T], choose: (value: T) => void) {
  const input = html("select", { onchange: () => choose(listed[input.selectedIndex][0] as T) });
  let listed: Options = [];
  store.watch(
    () => [read()[0].flat(), read()[1]],
    (_, chosen) => {
      const [options] = read();
      const isNew =
        options.length !== listed.length || options.some((each, at) => each[1] !== listed[at][1]);
      listed = options;
      if (isNew) {
        const option = ([value, label]: Options[0]) =>
          html("option", { value: typeof value === "string" ? value : label }, label);
        fill(input, options.map(option));
      }
      input.selectedIndex = options.findIndex(([value]) => value === chosen);
    },
  );
  return input;
}

export const numbered = (labels: string[]): Options => labels.map((label, at) => [at, label]);

export function choice(
  store: Store,
  key: KeyOf<string | number | null>,
  options?: () => Options,
): HTMLElement {
  const { label, help, options: declared } = store.about.controls[key];
  const input = select(
    store,
    () => [options?.() ?? Object.entries(declared), store.value(key)],
    (value) => store.assign({ [key]: value }),
  );
  return labelled(label, input, help);
}

export function checkbox(label: string, change: (on: boolean) => void, help?: string) {
  const input = html("input", { type: "checkbox", onchange: () => change(input.checked) });
  return { input, element: html("label", { class: "control", title: help }, input, label) };
}

export function flag(store: Store, key: KeyOf<boolean>): HTMLElement {
  const { label, help } = store.about.controls[key];
  const { input, element } = checkbox(label, (on) => store.assign({ [key]: on }), help);
  store.watch(
    () => [store.value(key)],
    (on) => {
      input.checked = on;
    },
  );
  return element;
}

/** `actual` gives the value in use while the setting is None. */
export function slider(
  store: Store,
  key: KeyOf<number | null>,
  actual?: () => number | undefined,
): HTMLElement {
  const { label, help, low, high, whole, none } = store.about.controls[key];
  const input = html("input", {
    type: "range",
    step: whole ? 1 : high - low > 2 ? 0.05 : low > 0 && low < 0.01 ? 0.001 : 0.01,
    oninput: () => store.assign({ [key]: input.valueAsNumber }),
  });
  const readout = span("readout");
  const reset =
    none &&
    button(
      none,
      () => store.assign({ [key]: store.value(key) === null ? input.valueAsNumber : null }),
      {
        class: "chip",
        "aria-label": `${label}: ${none}`,
      },
    );
  let [min, max] = [low, high];
  store.watch(
    () => [store.value(key), actual?.()],
    (value, inUse) => {
      const shown = value ?? inUse;
      [min, max] = [Math.min(min, shown ?? min), Math.max(max, shown ?? max)];
      set(input, { min, max }).valueAsNumber = shown ?? low;
      const text =
        shown === undefined ? "" : whole ? count(shown) : number(shown, Math.max(shown, 0.1));
      fill(readout, text.replace(/(\.\d*?)0+$/, "$1").replace(/\.$/, ""));
      if (reset) set(reset, { "aria-pressed": value === null });
    },
  );
  return div("control", labelled(label, input, help), readout, reset);
}

/** A field for text or a number, committed on Enter or on leaving it. Empty is None. */
export function entry(
  store: Store,
  key: KeyOf<string | number | null>,
  type: "text" | "number",
): HTMLElement {
  const { label, help, none } = store.about.controls[key];
  const input = html("input", {
    type,
    step: type === "number" ? "any" : null,
    placeholder: none,
    onchange() {
      const value = type === "number" ? input.valueAsNumber : input.value;
      store.assign({ [key]: input.value === "" ? null : value });
    },
  });
  store.watch(
    () => [store.value(key)],
    (value) => {
      input.value = String(value ?? "");
    },
  );
  return labelled(label, input, help);
}

/** Show an element only while `isShown` holds. */
export function when<E extends HTMLElement>(store: Store, isShown: () => unknown, element: E): E {
  store.watch(
    () => [!isShown()],
    (hidden) => set(element, { hidden }),
  );
  return element;
}

/** Buttons of which one is pressed. */
export function tabs<T>(
  store: Store,
  label: string,
  options: [T, string][],
  read: () => T,
  choose: (value: T) => void,
) {
  const buttons = options.map(([value, text]) =>
    button(text, () => choose(value), { class: "tab" }),
  );
  store.watch(
    () => [read()],
    (chosen) => {
      for (const [at, each] of buttons.entries())
        set(each, { "aria-pressed": options[at][0] === chosen });
    },
  );
  return html("div", { class: "tabs", role: "group", "aria-label": label }, buttons);
}

/** Steps through pages; `read` gives the size of a page and the number of items. */
export function pager(store: Store, key: KeyOf<number>, read: () => [number, number]) {
  const pages = () => Math.max(1, Math.ceil(read()[1] / read()[0]));
  // The page that was asked for, which may not have arrived yet.
  const page = () => Math.min(store.value(key), pages() - 1);
  const go = (to: number) => store.assign({ [key]: Math.max(0, Math.min(to, pages() - 1)) });
  const back = button("‹", () => go(page() - 1), { class: "icon", "aria-label": "Previous page" });
  const next = button("›", () => go(page() + 1), { class: "icon", "aria-label": "Next page" });
  const input = html("input", {
    type: "number",
    min: 1,
    "aria-label": "Page",
    onchange: () => go(Math.round(input.valueAsNumber || 1) - 1),
  });
  const total = span("muted");
  store.watch(
    () => [page(), pages(), store.pending(key)],
    (at, last, _) => {
      set(input, { max: last }).value = String(at + 1);
      fill(total, `of ${count(last)}`);
      back.disabled = at === 0;
      next.disabled = at >= last - 1;
    },
  );
  return div("pager", back, input, total, next);
}

export const toolbar = (...controls: (Child | Child[])[]) => div("toolbar", ...controls);

/** The less common controls, behind a disclosure. */
export const more = (...controls: (Child | Child[])[]) =>
  html("details", { class: "more" }, html("summary", {}, "More"), toolbar(...controls));
