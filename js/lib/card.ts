import { button, type Child, div, fill, html, set, span, svg } from "./dom";
import { download, type FileType } from "./download";
import { wrapping } from "./names";

/** A small panel that opens under its button, and closes on Escape or on leaving it. */
export function popover(label: string, face: Child, ...content: Child[]): HTMLDetailsElement {
  const isIcon = face !== label;
  const summary = html(
    "summary",
    { class: isIcon ? "icon" : "button", "aria-label": label, title: isIcon && label },
    face,
  );
  const element = html(
    "details",
    {
      class: "popover",
      onkeydown(event: KeyboardEvent) {
        if (event.key !== "Escape") return;
        element.open = false;
        summary.focus();
      },
      onfocusout(event: FocusEvent) {
        if (!element.contains(event.relatedTarget as Node)) element.open = false;
      },
    },
    summary,
    html("div", { class: "popover-body", tabindex: -1 }, content),
  );
  return element;
}

export const icon = (d: string) =>
  svg("svg", { class: "glyph", viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d }));

interface CardParts {
  name: string;
  help: Child;
  /** Beside the title. */
  actions?: Child[];
  /** What a download pictures, if that is not the card's stage or its list. */
  chart?: HTMLElement;
  /** Where Python can write all of a table's pages to a file: what it will hold, and the order. */
  wholeTable?: false | { label(): string; save(): void };
}

/** The buttons that save a card's view, and a table that stands beside it. */
function downloads(card: HTMLElement, { name, chart, wholeTable }: CardParts): HTMLElement[] {
  const find = (selector: string) => card.querySelector<HTMLElement>(selector);
  const view = find(".shandy-stage") ?? chart ?? find(".shandy-scroller") ?? card;
  const table = find("table");
  const line = (part: HTMLElement, noun: string, ...more: FileType[]) => {
    const saver = (type: FileType) =>
      button(
        type.toUpperCase(),
        () => download(card, part, `shandy-${name}${noun && `-${noun}`}`, type),
        {
          "aria-label": `Download ${noun && `the ${noun} `}as ${type.toUpperCase()}`,
        },
      );
    const label = table && span("label", noun ? "Table as shown" : "Chart");
    return div("toolbar downloads", label, (["svg", "png", ...more] as const).map(saver));
  };
  if (table && wholeTable) {
    const whole = button("CSV", wholeTable.save, { "aria-label": "Download the table as CSV" });
    const label = span("label", wholeTable.label());
    return [line(view, ""), line(table, "table"), div("toolbar downloads", label, whole)];
  }
  if (table) return [line(view, ""), line(table, "table", "csv")];
  return [view.querySelector("[role=grid]") ? line(view, "", "csv") : line(view, "")];
}

/** A view under the question that it answers. */
export function card(parts: CardParts, ...content: (Child | Child[])[]) {
  const { name, help, actions } = parts;
  const title = div("title");
  const files = div("");
  const saving = popover(
    "Download the chart",
    icon("M8 2.5v7.5M4.8 7 8 10.2 11.2 7M3 13h10"),
    files,
  );
  // What there is to save is known only once the view has been drawn.
  saving.firstChild?.addEventListener("click", () => fill(files, downloads(element, parts)));
  files.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    saving.open = false;
    saving.querySelector("summary")?.focus();
  });
  const element: HTMLElement = html(
    "div",
    { class: `card card-${name}`, role: "group" },
    div("card-head", title, actions, saving, popover("How to read this", "?", div("help", help))),
    ...content,
  );
  return {
    element,
    setTitle(question: string, method?: string) {
      fill(title, wrapping(question, "question"), method && " ", method && span("method", method));
      set(element, { "aria-label": question });
    },
  };
}

/** Remarks at the foot of a card, with room kept for two lines so that little jumps. */
export function notes(disclosure?: Child) {
  const text = div("notes");
  return {
    text,
    element: div("foot", text, disclosure),
    show(sentences: string[]) {
      fill(text, sentences.join(" ").trim());
    },
  };
}
