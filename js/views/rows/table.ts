import { clipped, fill, html, listItem, span } from "../../lib/dom";
import type { TablePage } from "../../lib/wire";

interface Props {
  page: TablePage;
  row: number | null;
  pinned: number | null;
  /** The selection in an exported file, whose page never changes. */
  selected: Uint32Array | null;
  /** Absent where rows cannot be sorted. */
  sort?(key: number): void;
  pick(row: number): void;
}

/** One page of rows. */
export function drawTable(
  table: HTMLTableElement,
  { page, row, pinned, selected, sort, pick }: Props,
): void {
  const head = page.columns.map(({ key, title, is_number }, at) => {
    const isSorted = key === page.sort;
    const face = [clipped(title), isSorted && span("arrow", page.is_descending ? "▾" : "▴")];
    return html(
      "th",
      {
        scope: "col",
        class: is_number && "number",
        "aria-sort": isSorted ? (page.is_descending ? "descending" : "ascending") : null,
      },
      sort
        ? html(
            "button",
            {
              type: "button",
              class: "sorter",
              ...listItem(`column${key}`, at === 0, () => sort(key)),
            },
            face,
          )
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
        class: `${position === pinned ? "pinned-row" : ""} ${(selected ?? page.selected).includes(position) ? "selected-row" : ""}`,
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
