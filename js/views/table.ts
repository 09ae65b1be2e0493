import { button, clipped, fill, html, listItem, span } from "../lib/dom";
import type { TablePage } from "../lib/wire";

interface Props {
  page: TablePage;
  row: number | null;
  pinned: number | null;
  isDescending: boolean;
  /** Absent where rows cannot be sorted. */
  sort?(key: number): void;
  pick(row: number): void;
}

/** One page of rows. */
export function drawTable(
  table: HTMLTableElement,
  { page, row, pinned, isDescending, sort, pick }: Props,
): void {
  const head = page.columns.map(({ key, title, is_number }, at) => {
    const isSorted = key === page.sort;
    const face = [clipped(title), isSorted && span("arrow", isDescending ? "▾" : "▴")];
    return html(
      "th",
      {
        scope: "col",
        class: is_number && "number",
        "aria-sort": isSorted ? (isDescending ? "descending" : "ascending") : null,
      },
      sort
        ? button(face, () => sort(key), {
            class: "sorter",
            "data-key": `column${key}`,
            tabindex: at < 4 || isSorted ? 0 : -1,
          })
        : span("sorter", face),
    );
  });
  const entry = Math.max(
    0,
    page.rows.findIndex(({ position }) => position === row),
  );
  const body = page.rows.map(({ position, label, cells, is_wrong }, at) =>
    html(
      "tr",
      {
        class: position === pinned && "pinned-row",
        "aria-selected": position === row,
        ...listItem(position, at === entry, () => pick(position)),
      },
      [label, ...cells].map((text, column) =>
        html(
          "td",
          {
            class:
              [page.columns[column].is_number && "number", is_wrong && column === 2 && "wrong"]
                .filter(Boolean)
                .join(" ") || null,
          },
          clipped(text),
        ),
      ),
    ),
  );
  fill(table, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body));
}
