/** A part of the page, HTML and canvases included, as SVG that needs no style sheet. */
import { set, svg } from "./dom";
import { breakLines } from "./names";

/** What serves only to steer a view. */
const CONTROLS =
  ".shandy-above, .shandy-tooltip, .shandy-reset, .shandy-button, .shandy-control, .shandy-toolbar, .shandy-tabs, select";
/** A view is redrawn at least this large, whatever room it has on the screen. */
const [CHART_WIDTH, CHART_HEIGHT, LIST_WIDTH, LONG_NAMES_WIDTH] = [640, 300, 460, 1000];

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
  "display",
  "stop-color",
  "font-style",
  "dominant-baseline",
  "font-size",
  "font-weight",
  "text-anchor",
  "text-decoration",
  "vector-effect",
];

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
    for (const name of STYLES) each.setAttribute(name, plainColor(style.getPropertyValue(name)));
  }
  return set(copy, {
    ...placeOf(drawing.getBoundingClientRect()),
    class: null,
    overflow: "visible",
  });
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

function copyField({ value }: { value: string }, box: DOMRect, style: CSSStyleDeclaration) {
  const look = { fill: style.color, "font-size": 12 };
  const lines = breakLines(value, box.width - 12, 12);
  const top = box.y + 16 - Math.max(0, 13 * lines.length + 10 - box.height) / 2;
  return lines.map((line, at) => svg("text", { x: box.x + 6, y: top + 13 * at, ...look }, line));
}

/** An element's background and the rule under it. */
function copyBox(element: Element, style: CSSStyleDeclaration): SVGElement[] {
  const fill = plainColor(style.backgroundColor);
  const look = { rx: Number.parseFloat(style.borderRadius) || null, opacity: style.opacity };
  const rule = Number.parseFloat(style.borderBottomWidth);
  return [...element.getClientRects()].flatMap((box) => [
    ...(/^rgba.*[ ,]0\)$/.test(fill) ? [] : [svg("rect", { ...placeOf(box), fill, ...look })]),
    ...(rule
      ? [
          svg("rect", {
            ...placeOf(box),
            y: box.bottom - rule,
            height: rule,
            fill: plainColor(style.borderBottomColor),
          }),
        ]
      : []),
  ]);
}

/** Where it is on the screen. `bounds` grow to hold it. */
function copyOf(element: Element, bounds: { right: number; bottom: number }): SVGElement[] {
  const [box, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
  if (element.matches(CONTROLS) || !(box.width || style.display === "contents")) return [];
  bounds.right = Math.max(bounds.right, box.right);
  bounds.bottom = Math.max(bounds.bottom, box.bottom);
  if (element instanceof SVGSVGElement) return [copyDrawing(element)];
  if (element instanceof HTMLCanvasElement)
    return [
      svg("image", { ...placeOf(box), href: element.toDataURL(), preserveAspectRatio: "none" }),
    ];
  if (element.matches("input, textarea")) return copyField(element as HTMLInputElement, box, style);
  return [
    ...copyBox(element, style),
    ...[...element.childNodes].flatMap((child) =>
      child instanceof Text ? copyText(child, style) : copyOf(child as Element, bounds),
    ),
  ];
}

/**
 * All that a view holds, with its top left corner at the origin, and what `read` finds in it. For
 * as long as it is measured, nothing in it is cut short or scrolled away. That ends before the
 * browser paints again.
 */
export function snapshot<T>(view: HTMLElement, read: () => T) {
  const charts = [...view.querySelectorAll<HTMLElement>(".shandy-surface")];
  const parts = [view, ...charts, ...view.querySelectorAll<HTMLElement>(".shandy-scroller")];
  const before = parts.map(({ style, scrollTop, scrollLeft }) => ({
    css: style.cssText,
    scrollTop,
    scrollLeft,
  }));
  const repaint = () => {
    for (const chart of charts) chart.dispatchEvent(new Event("repaint"));
  };
  const hasLongNames = view.querySelector("text > title");
  const least = hasLongNames ? LONG_NAMES_WIDTH : charts.length ? CHART_WIDTH : LIST_WIDTH;
  const width = Math.max(view.offsetWidth, least);
  const height = Math.max(CHART_HEIGHT, ...charts.map((chart) => chart.offsetHeight));
  view.style.cssText += `;flex:none;width:${width}px;--shandy-natural-height:${height}px`;
  view.classList.add("shandy-unfolded");
  repaint();
  repaint(); // the first drawing may have asked for more room
  const { x, y } = view.getBoundingClientRect();
  const bounds = { right: x, bottom: y };
  const content = svg("g", { transform: `translate(${-x},${-y})` }, copyOf(view, bounds));
  const found = read();
  view.classList.remove("shandy-unfolded");
  for (const [at, each] of parts.entries()) each.style.cssText = before[at].css;
  repaint();
  for (const [at, each] of parts.entries())
    each.scrollTo(before[at].scrollLeft, before[at].scrollTop);
  return {
    content,
    found,
    width: Math.ceil(bounds.right - x),
    height: Math.ceil(bounds.bottom - y),
  };
}
