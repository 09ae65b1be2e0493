import { button, type Child, div, fill, html, set, span, svg } from "./dom";
import { download } from "./download";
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

const icon = (d: string) =>
  svg("svg", { class: "glyph", viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d }));

interface CardParts {
  name: string;
  help: Child;
  /** Beside the title. */
  actions?: Child[];
  /** What the download buttons save. */
  chart?: HTMLElement;
}

/** A view under the question that it answers. */
export function card({ name, help, actions, chart }: CardParts, ...content: (Child | Child[])[]) {
  const title = div("title");
  const heading = (): string[] => {
    const figures = Array.from(
      element.querySelectorAll(".shandy-figures:not(.shandy-diagnostics) > .shandy-figure"),
      (each) => each.textContent,
    );
    return [title.firstChild?.textContent ?? "", figures.join(", ")].filter(Boolean);
  };
  const saver = (type: "svg" | "png") =>
    button(type.toUpperCase(), () => chart && download(chart, heading(), `shandy-${name}`, type), {
      "aria-label": `Download as ${type.toUpperCase()}`,
    });
  const element = html(
    "div",
    { class: `card card-${name}`, role: "group" },
    div(
      "card-head",
      title,
      actions,
      chart &&
        popover(
          "Download the chart",
          icon("M8 2.5v7.5M4.8 7 8 10.2 11.2 7M3 13h10"),
          div("toolbar", saver("svg"), saver("png")),
        ),
      popover("How to read this", "?", div("help", help)),
    ),
    ...content,
  );
  return {
    element,
    setTitle(question: string, method?: string) {
      fill(title, wrapping(question, "question"), method && span("method", method));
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
