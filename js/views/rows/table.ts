import { max } from "d3-array";
import { clamp } from "../../lib/arrays";
import { classes, fill, html, listItem, span } from "../../lib/dom";
import { textWidth } from "../../lib/format";
import { breakLines, fitNames, wordsOf, wrapping } from "../../lib/names";
import type { TablePage } from "../../lib/wire";

/** A heading is as wide as its words need, within these. */
const HEADING_WIDTHS = [68, 96] as const;
const NARROW_HEADING = 58;
/** A column with a wider text than this is shortened, if it can be to the second width. */
const [WIDEST_CELL, SHORT_CELL] = [128, 86];

const standIn = (text: string, whole: string, names: string) =>
  html("span", { class: names, title: whole, dir: "auto" }, text);

/** A text that must lose words keeps those that tell it apart, and one mark for all its gaps. */
function shortened(texts: string[], width: number, most: number): string[] {
  return fitNames(texts, width, most).map((lines, at) => {
    if (lines.join("") === texts[at]) return lines.join("\n");
    const kept = lines.map((line) => line.replace(/(?:^|[_\s]+)…|_+/g, " ").trim()).filter(Boolean);
    const text = kept.join("\n");
    return text.includes("…") ? text : lines[0].startsWith("…") ? `…${text}` : `${text}…`;
  });
}

/** A name of two words goes on two lines, so that more columns are in sight. */
function headingsOf(titles: string[]): string[] {
  const longestWord = max(titles.flatMap(wordsOf), (word) => textWidth(word)) ?? 0;
  const width = clamp(longestWord + textWidth("…"), ...HEADING_WIDTHS);
  return shortened(titles, width, 2).map((usual, at) => {
    const lines = breakLines(titles[at], NARROW_HEADING);
    return lines.length === 2 && /[\s_-]$/.test(lines[0]) ? lines.join("\n") : usual;
  });
}

interface Props {
  page: TablePage;
  row: number | null;
  pinned: number | null;
  /** The selection in an exported file, whose page never changes. */
  selected: Uint32Array | null;
  /** Absent where rows cannot be sorted. */
  sort?(key: number): void;
  pick?(row: number): void;
  /** Whether long texts wrap, as on paper or in a widened table, and are never shortened. */
  isWhole?: boolean;
}

/** One page of rows. */
export function drawTable(
  table: HTMLTableElement,
  { page, row, pinned, selected, sort, pick, isWhole }: Props,
): void {
  const titles = page.columns.map(({ title }) => title);
  const headings = isWhole ? [] : headingsOf(titles);
  const heading = (at: number) =>
    isWhole ? wrapping(titles[at]) : standIn(headings[at], titles[at], "column-name");
  const texts = page.rows.map(({ label, cells }) => [label, ...cells]);
  const faces = page.columns.map(({ key, is_number }, column) => {
    const cells = texts.map((each) => each[column]);
    const fits = isWhole || is_number || cells.every((text) => textWidth(text) <= WIDEST_CELL);
    if (fits) return cells;
    const short = shortened(cells, SHORT_CELL, 1);
    // Classes that the page lacks may share more words, and all depends on telling them apart.
    const needsRoom = key < 0 || new Set(short).size < new Set(cells).size;
    return needsRoom ? shortened(cells, WIDEST_CELL, 1) : short;
  });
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
  const body = page.rows.map(({ position, is_wrong }, at) => {
    const cell = (text: string, column: number) => {
      const isWrong = is_wrong && column === 2;
      const names = classes(page.columns[column].is_number && "number", isWrong && "wrong");
      return html("td", { class: names || null }, standIn(faces[column][at], text, "clipped"));
    };
    const isSelected = (selected ?? page.selected).includes(position);
    const attributes = {
      class: classes(position === pinned && "pinned-row", isSelected && "selected-row"),
      "aria-selected": position === row,
      ...(pick && listItem(position, at === Math.max(0, current), () => pick(position))),
    };
    return html("tr", attributes, texts[at].map(cell));
  });
  fill(table, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body));
}
