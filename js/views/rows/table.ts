import { classes, clipped, fill, html, listItem, span } from "../../lib/dom";
import { fitNames } from "../../lib/names";
import type { TablePage } from "../../lib/wire";

const HEADING_WIDTH = 68;

interface Props {
  page: TablePage;
  row: number | null;
  pinned: number | null;
  /** The selection in an exported file, whose page never changes. */
  selected: Uint32Array | null;
  /** Absent where rows cannot be sorted. */
  sort?(key: number): void;
  pick?(row: number): void;
}

/** One page of rows. */
export function drawTable(
  table: HTMLTableElement,
  { page, row, pinned, selected, sort, pick }: Props,
): void {
  const titles = page.columns.map(({ title }) => title);
  const lines = fitNames(titles, HEADING_WIDTH, 2);
  const heading = (at: number) =>
    html("span", { class: "column-name", title: titles[at], dir: "auto" }, lines[at].join("\n"));
  const head = page.columns.map(({ key, is_number }, at) => {
    const isSorted = key === page.sort;
    const face = [heading(at), isSorted && span("arrow", page.is_descending ? "▾" : "▴")];
    const keys = listItem(`column${key}`, at === 0, () => sort?.(key));
    return html(
      "th",
      {
        scope: "col",
        class: is_number && "number",
        "aria-sort": isSorted ? (page.is_descending ? "descending" : "ascending") : null,
      },
      sort
        ? html("button", { type: "button", class: "sorter", ...keys }, face)
        : span("sorter", face),
    );
  });
  const current = page.rows.findIndex(({ position }) => position === row);
  const body = page.rows.map(({ position, label, cells, is_wrong }, at) => {
    const cell = (text: string, column: number) => {
      const isWrong = is_wrong && column === 2;
      const names = classes(page.columns[column].is_number && "number", isWrong && "wrong");
      return html("td", { class: names || null }, clipped(text));
    };
    const isSelected = (selected ?? page.selected).includes(position);
    const attributes = {
      class: classes(position === pinned && "pinned-row", isSelected && "selected-row"),
      "aria-selected": position === row,
      ...(pick && listItem(position, at === Math.max(0, current), () => pick(position))),
    };
    return html("tr", attributes, [label, ...cells].map(cell));
  });
  fill(table, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body));
}
