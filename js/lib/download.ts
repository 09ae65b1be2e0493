import { save, svg } from "./dom";
import { FONT, fit } from "./format";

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
];

/** The canvases and drawings inside an element, as one SVG that needs no style sheet. */
function flatten(chart: HTMLElement, heading: string[]): SVGSVGElement {
  const layers = [...chart.querySelectorAll("canvas, svg")].filter((each) => each.clientWidth);
  const boxes = layers.map((layer) => layer.getBoundingClientRect());
  const left = Math.min(...boxes.map((box) => box.left)) - 8;
  const top = Math.min(...boxes.map((box) => box.top)) - 12 - 17 * heading.length;
  const width = Math.max(...boxes.map((box) => box.right)) - left + 8;
  const height = Math.max(...boxes.map((box) => box.bottom)) - top + 8;
  const paper = getComputedStyle(chart).getPropertyValue("--shandy-paper");
  const { color } = getComputedStyle(chart);
  const copies = layers.map((layer, at) => {
    const box = boxes[at];
    const place = { x: box.left - left, y: box.top - top, width: box.width, height: box.height };
    if (layer instanceof HTMLCanvasElement)
      return svg("image", { ...place, href: layer.toDataURL() });
    const copy = layer.cloneNode(true) as Element;
    const originals = layer.querySelectorAll("*");
    for (const [position, each] of copy.querySelectorAll("*").entries()) {
      const style = getComputedStyle(originals[position]);
      for (const name of ["class", "style", "tabindex"]) each.removeAttribute(name);
      for (const name of STYLES) each.setAttribute(name, style.getPropertyValue(name));
    }
    return svg("svg", place, [...copy.childNodes]);
  });
  const background = svg("rect", { width, height, fill: paper });
  const lines = heading.map((text, at) =>
    svg(
      "text",
      { x: 8, y: 20 + 17 * at, fill: color, "font-size": at ? 11 : 13 },
      fit(text, width - 16, at ? 11 : 13),
    ),
  );
  return svg("svg", { width, height, "font-family": FONT }, background, lines, copies);
}

export async function download(
  chart: HTMLElement,
  heading: string[],
  name: string,
  type: "svg" | "png",
) {
  const markup = new XMLSerializer().serializeToString(flatten(chart, heading));
  if (type === "svg") return save(`${name}.svg`, new Blob([markup], { type: "image/svg+xml" }));
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(2 * image.width, 2 * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  save(`${name}.png`, await canvas.convertToBlob());
}
