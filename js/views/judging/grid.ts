import { type Child, div, html, listItem, set } from "../../lib/dom";

/** Makes one of several things select its rows. */
export interface Selecting {
  /** The key of the rows that are selected. */
  selection?: string;
  /** Absent in an exported file. */
  select?(key: string): void;
}

export function selectable(key: string, isEntry: boolean, { selection, select }: Selecting) {
  if (!key || !select) return {};
  return { "aria-selected": key === selection, ...listItem(key, isEntry, () => select(key)) };
}

export const cell = (...content: Child[]) => html("div", { role: "gridcell" }, content);

export const line = (attributes: Parameters<typeof set>[1], ...cells: (Child | Child[])[]) =>
  html("div", { class: "line", role: "row", ...attributes }, ...cells);

/** A table whose first column takes the spare room. It is no `<table>`: that is the row table. */
export function grid(label: string, titles: Child[], lines: HTMLElement[]): HTMLElement {
  const head = titles.map((title) => html("div", { role: "columnheader" }, title));
  return set(div("listing", line({ class: "line heading" }, head), lines), {
    role: "grid",
    "aria-label": label,
    style: `--shandy-columns:${titles.length - 1}`,
  });
}
