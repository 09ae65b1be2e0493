import { caption } from "./captions";
import { save, set, svg } from "./dom";
import { FONT, fit, wrap } from "./format";

const STYLES = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-dasharray",
  "stroke-linejoin",
  "stroke-linecap",
  "paint-order",
  "opacity",
  "font-size",
  "font-weight",
  "text-anchor",
  "text-decoration",
  "vector-effect",
];

const NARROWEST = 340;

const placeOf = ({ x, y, width, height }: DOMRect) => ({ x, y, width, height });

/** A computed `color-mix` as plain rgba, which every reader of SVG knows. */
function plainColor(color: string): string {
  if (!color.startsWith("color(")) return color;
  const [red, green, blue, alpha = 1] = (color.match(/[\d.]+(e-\d+)?/g) ?? []).map(Number);
  return `rgba(${[red, green, blue].map((each) => Math.round(255 * each))},${alpha})`;
}

function copyDrawing(drawing: SVGSVGElement): SVGElement {
  const copy = drawing.cloneNode(true) as SVGElement;
  const originals = drawing.querySelectorAll("*");
  for (const [position, each] of copy.querySelectorAll("*").entries()) {
    const style = getComputedStyle(originals[position]);
    for (const name of ["class", "style", "tabindex"]) each.removeAttribute(name);
    for (const name of STYLES) each.setAttribute(name, style.getPropertyValue(name));
  }
  return set(copy, { ...placeOf(drawing.getBoundingClientRect()), class: null });
}

/** Text of the page as one SVG text for each line that the browser broke it into. */
function copyText(node: Text, style: CSSStyleDeclaration): SVGElement[] {
  const range = new Range();
  const lines: { start: number; end: number; box: DOMRect }[] = [];
  for (const { index, 0: letter } of node.data.matchAll(/\S/gu)) {
    const last = lines.at(-1);
    range.setStart(node, last?.start ?? index);
    range.setEnd(node, index + letter.length);
    const isSameLine = last && range.getBoundingClientRect().height < 1.5 * last.box.height;
    if (!isSameLine) range.setStart(node, index);
    const line = { start: range.startOffset, end: range.endOffset };
    lines[lines.length - (isSameLine ? 1 : 0)] = { ...line, box: range.getBoundingClientRect() };
  }
  const look = {
    fill: style.color,
    "font-size": style.fontSize,
    "font-weight": style.fontWeight,
    "text-decoration": style.textDecorationLine,
    "text-anchor": "middle",
  };
  return lines.map(({ start, end, box }) => {
    const place = { x: box.x + box.width / 2, y: box.y + 0.79 * box.height };
    return svg("text", { ...place, ...look }, node.data.slice(start, end));
  });
}

/** All that an element shows, where it is on the screen, as SVG that needs no style sheet. */
function copyOf(element: Element): SVGElement[] {
  const box = element.getBoundingClientRect();
  if (!box.width || element.matches(".shandy-above, .shandy-tooltip")) return [];
  if (element instanceof SVGSVGElement) return [copyDrawing(element)];
  if (element instanceof HTMLCanvasElement)
    return [svg("image", { ...placeOf(box), href: element.toDataURL() })];
  const style = getComputedStyle(element);
  const fill = plainColor(style.backgroundColor);
  const tinted = element.matches(".shandy-word, .shandy-meter-fill")
    ? element.getClientRects()
    : [];
  return [
    ...Array.from(tinted, (each) => svg("rect", { ...placeOf(each), rx: 2, fill })),
    ...[...element.childNodes].flatMap((child) =>
      child instanceof Text ? copyText(child, style) : copyOf(child as Element),
    ),
  ];
}

/** What must be read with a chart. A picture's or a text's warnings are on the card of its bars. */
function remarks(chart: HTMLElement): string[] {
  const card = chart.closest(".shandy-card");
  const notes =
    card?.querySelector(".shandy-notes") ?? card?.parentNode?.querySelector(".shandy-notes");
  const others = card?.querySelectorAll(".shandy-answer:has(button) > span") ?? [];
  const hasSigns = chart.querySelector(".shandy-picture, .shandy-word");
  const areOfTable = card?.querySelector("table") && !chart.querySelector("table");
  const texts = [...others, areOfTable ? null : notes].map((each) => each?.textContent ?? "");
  return [hasSigns ? caption("signs") : "", ...texts].filter(Boolean);
}

/** A chart between its heading and its remarks. */
function flatten(chart: HTMLElement, [title, ...figures]: string[]): SVGSVGElement {
  // For as long as it is measured, nothing in the chart is cut short or scrolled away.
  chart.classList.add("shandy-unfolded");
  const [box, copies] = [chart.getBoundingClientRect(), copyOf(chart)];
  chart.classList.remove("shandy-unfolded");
  const style = getComputedStyle(chart);
  const color = (role: string) => style.getPropertyValue(`--shandy-${role}`);
  const width = Math.max(NARROWEST, Math.ceil(box.width));
  let y = 8;
  const paragraph = (text: string, size = 11, fill = color("muted"), weight = 400) =>
    wrap(text, width * 0.94, Infinity, size).map((line) => {
      y += size + 4;
      const look = { fill, "font-size": size, "font-weight": weight };
      return svg("text", { x: 12, y, ...look }, fit(line, width, size));
    });
  const method = chart.closest(".shandy-card")?.querySelector(".shandy-method")?.textContent;
  const head = paragraph(method ? `${title} (${method})` : title, 13, color("ink"), 600);
  const subhead = figures.flatMap((text) => paragraph(text));
  const body = svg("g", { transform: `translate(${12 - box.x},${y + 12 - box.y})` }, copies);
  y += 14 + Math.ceil(box.height);
  const foot = remarks(chart).flatMap((text) => paragraph(text));
  const size = { width: width + 24, height: y + 12 };
  const paper = svg("rect", { ...size, fill: color("paper") });
  return svg("svg", { ...size, "font-family": FONT }, paper, head, subhead, body, foot);
}

export async function download(
  chart: HTMLElement,
  heading: string[],
  name: string,
  type: "svg" | "png",
) {
  const whole = new XMLSerializer().serializeToString(flatten(chart, heading));
  const markup = whole.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " "); // XML cannot hold these
  if (type === "svg") return save(`${name}.svg`, new Blob([markup], { type: "image/svg+xml" }));
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  save(`${name}.png`, await canvas.convertToBlob());
}
