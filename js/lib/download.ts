/** A card's view as a file that can be understood without the widget. */
import { caption } from "./captions";
import { save, svg } from "./dom";
import { FONT } from "./format";
import { breakLines } from "./names";
import { snapshot } from "./snapshot";

const NARROWEST = 380;
const MARGIN = 14;
/** Browsers refuse a canvas with a longer side. */
const LONGEST_SIDE = 16_000;

const SELECTION_MARKS =
  ".shandy-selected, .shandy-chosen, .shandy-swarms, .shandy-line[aria-selected=true]";

const shownIn = (parent: Element | null | undefined, selector: string) =>
  [...(parent?.querySelectorAll<HTMLElement>(selector) ?? [])].filter((each) => each.offsetParent);

const textsIn = (parent: Element | null | undefined, selector: string): string[] =>
  shownIn(parent, selector).map((each) => each.textContent ?? "");

const figureLine = (figures: Iterable<Element>): string =>
  Array.from(figures, (each) =>
    Array.from(each.children, (part) => part.textContent).join(": "),
  ).join("  ·  ");

/** What is chosen in the widget's header and on the card, such as the output and the model. */
function choices(card: HTMLElement): string {
  const header = card.closest(".shandy")?.querySelector(".shandy-header");
  const lists = [header, card]
    .flatMap((each) => shownIn(each, "select:not(.shandy-more *, .shandy-flip *)"))
    .map((list) => [list.ariaLabel, (list as HTMLSelectElement).selectedOptions[0]?.text]);
  const fixed = shownIn(header, ".shandy-control:has(> strong)").map((each) =>
    textsIn(each, ":scope > *"),
  );
  const rows = textsIn(header, ".shandy-tab[aria-pressed=true]").map((name) => ["Rows", name]);
  const sliders = shownIn(card, ".shandy-readout:not(.shandy-more *, .shandy-flip *)").map(
    (each) => [
      each.previousSibling?.textContent,
      [each.textContent, ...textsIn(each.parentElement, ".shandy-used")].join(" "),
    ],
  );
  return [...fixed, ...lists, ...rows, ...sliders]
    .filter(([, value]) => value && value !== "none")
    .map((each) => each.join(": "))
    .join("  ·  ");
}

/** What must be read with a view. A picture's or a text's figures are on the card of its bars. */
function wordsFor(card: HTMLElement, view: HTMLElement) {
  const source = card.parentNode?.querySelector(".shandy-card-weights") ?? card;
  const has = (selector: string) =>
    [...view.querySelectorAll(selector)].some((each) => each.getClientRects().length);
  const kinds = textsIn(card, ".shandy-method, .shandy-card-tab[aria-selected=true]").join(", ");
  const isOfRow = !has(".shandy-swarms");
  const isBesideTable = card.querySelector("table") && !view.matches("table");
  const chip = card
    .closest(".shandy")
    ?.querySelector<HTMLElement>(".shandy-selection:not([hidden])");
  const showsSelection = !!card.querySelector("table") || has(SELECTION_MARKS);
  const search = card.querySelector<HTMLInputElement>("input[type=search]")?.value ?? "";
  const partners = shownIn(card, ".shandy-partners > button").map(
    ({ firstElementChild: name, lastChild }) =>
      `${name?.getAttribute("title")} ${lastChild?.textContent}`,
  );
  const shortened = [...view.querySelectorAll("text:has(> title)")]
    .filter((each) => each.getClientRects().length)
    .map(({ textContent, lastChild }) =>
      [textContent?.slice(0, -(lastChild?.textContent?.length ?? 0)), lastChild?.textContent].join(
        " is ",
      ),
    );
  return {
    title: `${card.ariaLabel}${kinds && ` (${kinds})`}`,
    lead: [
      isOfRow && figureLine(shownIn(source, ".shandy-figures:not(.shandy-diagnostics) > *")),
      ...textsIn(card, ".shandy-gist, .shandy-rates"),
    ],
    foot: [
      card.matches("[data-pending], :has([data-pending]:not([hidden], [hidden] *))") &&
        "Unfinished: these numbers may still change.",
      ...textsIn(card, ".shandy-answer:has(button) > span, .shandy-ways span"),
      showsSelection && (chip?.dataset.whole ?? false),
      search && `Search: ${search}`,
      has(".shandy-matches[d^=M]") && "The strong dots are the rows that the search finds.",
      has(".shandy-matches ~ circle") && "The large dot is the explained row.",
      has(".shandy-struck") && "What is struck out is hidden from the model.",
      shownIn(card, ".shandy-reset").length > 0 && "Zoomed in: some values are out of sight.",
      partners.length > 0 && `Interacts with ${partners.join("; ")}`,
      ...(isBesideTable ? [] : textsIn(source, ".shandy-notes")),
      has(".shandy-picture, .shandy-word, .shandy-bar") && caption("signs"),
      has(".shandy-error-bar") && caption("whiskers"),
      has(".shandy-spark") && caption("small curves"),
      ...new Set(shortened),
      isOfRow && figureLine(source.querySelectorAll(".shandy-diagnostics > *")),
      choices(card),
    ],
  };
}

/** A view between its heading and its remarks. */
function page(card: HTMLElement, view: HTMLElement): SVGSVGElement {
  const { content, found, ...size } = snapshot(view, () => wordsFor(card, view));
  const { title, lead, foot } = found;
  const style = getComputedStyle(card);
  const color = (role: string) => style.getPropertyValue(`--shandy-${role}`);
  const width = Math.max(NARROWEST, size.width);
  let y = MARGIN - 4;
  const paragraphs = (texts: (string | false)[], role: string, type: number, weight = 400) =>
    texts
      .flatMap((text) => (text ? breakLines(text, width * (weight > 400 ? 0.86 : 0.97), type) : []))
      .map((line) => {
        y += type + 4;
        const look = { fill: color(role), "font-size": type, "font-weight": weight };
        return svg("text", { x: MARGIN, y, ...look }, line);
      });
  const head = [...paragraphs([title], "ink", 14, 600), ...paragraphs(lead, "ink", 12)];
  const body = svg("g", { transform: `translate(${MARGIN},${y + 14})` }, content);
  y += 18 + size.height;
  const remarks = paragraphs(foot, "muted", 11);
  const whole = { width: width + 2 * MARGIN, height: y + MARGIN };
  const paper = svg("rect", { ...whole, fill: color("paper") });
  const viewBox = `0 0 ${whole.width} ${whole.height}`;
  return svg("svg", { ...whole, viewBox, "font-family": FONT }, paper, head, body, remarks);
}

/** Numbers are written plainly, and no text can be taken for a spreadsheet's formula. */
function csvField(text: string): string {
  if (/^[+−-]?\d[\d,]*(\.\d+)?(e[+-]\d+)?%?$/.test(text))
    return text.replace("−", "-").replace(/^\+|,/g, "");
  return `"${text.replace(/^[=+@\t\r-]/, "'$&").replaceAll('"', '""')}"`;
}

/** A table as it is shown. The small print under a number, its interval, gets its own column. */
function csv(table: HTMLElement): string {
  const lines = Array.from(table.querySelectorAll("tr, [role=row]"), (line) =>
    Array.from(line.children, (cell) => {
      const small = cell.querySelector(".shandy-small")?.textContent ?? "";
      return [(cell.textContent ?? "").replace(small, "").replace(/[▾▴]$/, "").trim(), small];
    }),
  );
  const hasSmall = (column: number) => lines.some((cells) => cells[column]?.[1]);
  const fields = (cells: string[][], line: number) =>
    cells.flatMap(([text, small], at) =>
      hasSmall(at) ? [text, line ? small : `${text}, interval`] : text,
    );
  return lines.map((cells, line) => `${fields(cells, line).map(csvField)}\r\n`).join("");
}

export type FileType = "svg" | "png" | "csv";

export async function download(card: HTMLElement, view: HTMLElement, name: string, type: FileType) {
  // The mark at the start tells spreadsheets that the text is UTF-8.
  if (type === "csv")
    return save(`${name}.csv`, new Blob(["\ufeff", csv(view)], { type: "text/csv" }));
  const whole = new XMLSerializer().serializeToString(page(card, view));
  const markup = whole.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " "); // XML cannot hold these
  if (type === "svg") return save(`${name}.svg`, new Blob([markup], { type: "image/svg+xml" }));
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const zoom = Math.min(2, LONGEST_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(zoom * image.width, zoom * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  save(`${name}.png`, await canvas.convertToBlob());
}
