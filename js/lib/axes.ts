import { ticks as roundValues, tickStep } from "d3-array";
import { utcTicks } from "d3-time";
import { extent, type Numbers, upTo } from "./arrays";
import { type Child, path, svg } from "./dom";
import { exponential, fit, fixed, number, SPANS, textWidth, trimmed, wrap } from "./format";
import { type Box, trace } from "./surface";
import { diverging, paint } from "./theme";
import type { Axis } from "./wire";

export interface Tick {
  value: number;
  label: string;
}

/** What an axis shows, before it has a place on the screen. */
export interface Ruler {
  title: string;
  domain: [number, number];
  isCategorical: boolean;
  ticks(count: number): Tick[];
}

export interface Scale {
  (value: number): number;
  invert(pixel: number): number;
}

/** d3's `scaleLinear` would bring 19 KB of colour parsing into every bundle. */
export function scale([low, high]: [number, number], from: number, to: number): Scale {
  const ratio = (to - from) / (high - low);
  const map = (value: number) => from + (value - low) * ratio;
  return Object.assign(map, { invert: (pixel: number) => low + (pixel - from) / ratio });
}

function padded([low, high]: [number, number], share: number): [number, number] {
  const isFlat = high - low <= 1e-13 * Math.abs(high);
  const margin = isFlat ? Math.abs(low) * 0.1 || 1 : (high - low) * share;
  return [low - margin, high + margin];
}

const powerOf = (value: number) => Number(value.toExponential().split("e")[1]);

function numberTicks([low, high]: [number, number], count: number): Tick[] {
  const size = Math.max(Math.abs(low), Math.abs(high));
  const step = tickStep(low, high, count);
  const couldBeYears = low > 1000 && high < 10_000;
  const label = (value: number) => {
    if (!value) return "0";
    if (size < 1e-4 || size >= 1e15) return exponential(value, 14);
    if (size >= 1e5 && step >= 1e3) {
      const thousands = Math.floor(powerOf(size) / 3);
      return trimmed(fixed(value / 1000 ** thousands, 6)) + " kMBT"[thousands];
    }
    const text = fixed(value, Math.max(0, -powerOf(step)));
    return couldBeYears ? text.replace(",", "") : text;
  };
  return roundValues(low, high, count).map((value) => ({ value, label: label(value) }));
}

function dateTicks([low, high]: [number, number], count: number): Tick[] {
  const times = utcTicks(new Date(low), new Date(high), count).map((time) => time.toISOString());
  const all = (ending: string) => times.every((time) => time.endsWith(ending));
  const label = (time: string, at: number) => {
    if (all("-01-01T00:00:00.000Z")) return time.slice(0, 4);
    if (all("-01T00:00:00.000Z")) return time.slice(0, 7);
    if (all("T00:00:00.000Z")) return time.slice(0, 10);
    const clock = time.slice(11, all(":00.000Z") ? 16 : all(".000Z") ? 19 : 23);
    return times[at - 1]?.startsWith(time.slice(0, 10)) ? clock : `${time.slice(5, 10)} ${clock}`;
  };
  return times.map((time, at) => ({ value: Date.parse(time), label: label(time, at) }));
}

function durationTicks([low, high]: [number, number], count: number): Tick[] {
  const [size, unit] = SPANS.find(([span]) => high - low >= 3 * span) ?? SPANS[4];
  return numberTicks([low / size, high / size], count).map(({ value, label }) => ({
    value: value * size,
    label: `${label} ${unit}`,
  }));
}

export function numberRuler(title: string, lists: Numbers[], padding = 0.04): Ruler {
  const domain = padded(extent(...lists), padding);
  return { title, domain, isCategorical: false, ticks: (count) => numberTicks(domain, count) };
}

export function featureRuler({ title, scale: kind, positions, labels }: Axis, padding = 0): Ruler {
  if (kind === "category" || positions.length < 2) {
    const ticks = labels.map((label, at) => ({ value: positions[at], label }));
    const [low, high] = extent(positions);
    const room = Math.max(0.5, Math.abs(low) * 1e-3);
    return { title, domain: [low - room, high + room], isCategorical: true, ticks: () => ticks };
  }
  const domain = padded(extent(positions), padding);
  const maker = { number: numberTicks, date: dateTicks, duration: durationTicks }[kind];
  const isWhole = kind === "number" && positions.length > 2 && positions.every(Number.isInteger);
  const most = isWhole ? Math.floor(domain[1] - domain[0]) : Infinity;
  const ticks = (count: number) => maker(domain, Math.min(count, most));
  return { title, domain, isCategorical: false, ticks };
}

export function label(
  text: string,
  width: number,
  attributes: Parameters<typeof svg>[1],
  size = 11,
) {
  const short = fit(text, width, size);
  return svg("text", attributes, short, short !== text && svg("title", {}, text));
}

export interface Frame extends Box {
  x: Scale;
  y: Scale;
  /** The middle of the slot for "missing", at the right. */
  missing: number;
  /** The room between the plot and its labels, for a histogram. */
  strip: Box;
  axes: Child[];
  keyHeight: number;
}

interface Ramp {
  ends: string[];
  color(share: number): string;
}

interface Extras {
  strip?: number;
  hasMissing?: boolean;
  /** A legend above the plot, without the keys that do not apply. */
  keys?: (Key | false | null | undefined)[];
  /** More room above the plot. */
  headroom?: number;
  rightMargin?: number;
  /** Room for a colour ramp beside the title, which makes a grid needless. */
  ramp?: Ramp;
}

const SLANT = 0.62;

/** Lay out two axes so that every label fits. The vertical axis has its title above it. */
export function frame(
  { width, height }: { width: number; height: number },
  across: Ruler,
  up: Ruler,
  { strip = 0, hasMissing = false, keys = [], headroom = 0, rightMargin = 10, ramp }: Extras = {},
): Frame {
  const key = legend(
    keys.filter((each) => !!each),
    width,
  );
  const top = 22 + key.height + headroom;
  let yTicks = up.ticks(Math.max(3, (height - 80) / 45));
  const yRoom = Math.min(width * 0.3, Math.max(12, ...yTicks.map((tick) => textWidth(tick.label))));
  const left = Math.ceil(yRoom) + 8;
  const right = width - rightMargin;
  const end = hasMissing ? right - 50 : right;
  const x = scale(across.domain, left, end);

  let xTicks = across.ticks(Math.max(2, Math.sqrt(end - left) / 3.4));
  const widest = Math.max(0, ...xTicks.map((tick) => textWidth(tick.label)));
  const slot = (end - left) / Math.max(1, xTicks.length);
  const isSlanted = across.isCategorical && widest + 6 > slot && slot < 64;
  const slantRoom = Math.min(widest, 84, height * 0.3);
  const needed = isSlanted ? 15 : across.isCategorical ? 0 : widest + 8;
  xTicks = xTicks.filter((_, at) => at % Math.max(1, Math.ceil(needed / slot)) === 0);
  const floor = height - 17 - Math.round(isSlanted ? slantRoom * SLANT + 14 : 17);
  const bottom = floor - strip;
  const y = scale(up.domain, bottom, top);
  const stride = Math.max(1, Math.ceil((13 * yTicks.length) / (bottom - top)));
  yTicks = yTicks.filter((_, at) => at % stride === 0);

  const xLabel = ({ value, label: text }: Tick) => {
    const at = x(value);
    if (isSlanted) {
      const transform = `translate(${at + 3},${floor + 11}) rotate(-38)`;
      return label(text, Math.min(slantRoom, at / 0.8), { class: "tick end", transform });
    }
    const room = across.isCategorical ? slot - 4 : Infinity;
    const half = Math.min(room, textWidth(text)) / 2;
    const middle = Math.max(half, Math.min((hasMissing ? end + 6 : width) - half, at));
    return label(text, room, { class: "tick middle", x: middle, y: floor + 14 });
  };
  const missing = right - 19;
  const rampStart = ramp ? width - 84 - textWidth(ramp.ends.join("")) : width;
  const axes = [
    ...yTicks.flatMap(({ value, label: text }) => [
      !ramp && svg("path", { class: "grid", d: `M${left},${Math.round(y(value)) + 0.5}H${right}` }),
      label(text, yRoom + 1, { class: "tick end", x: left - 6, y: y(value) + 4 }),
    ]),
    svg("path", {
      class: "baseline",
      d: `M${left},${floor + 0.5}H${end}${xTicks.map(({ value }) => `M${x(value)},${floor}v4`).join("")}`,
    }),
    ...xTicks.map(xLabel),
    hasMissing && svg("path", { class: "baseline", d: `M${right - 38},${floor + 0.5}H${right}` }),
    hasMissing && svg("text", { class: "tick middle", x: missing + 2, y: floor + 14 }, "missing"),
    label(across.title, end - left, {
      class: "axis-title middle",
      x: (left + end) / 2,
      y: height - 3,
    }),
    label(up.title, rampStart - 8, { class: "axis-title", x: 0, y: 11 }),
    ...key.marks,
    ...(ramp ? rampLegend(rampStart, 11, ramp.ends, ramp.color) : []),
  ];
  const stripBox = { left, right, top: bottom + 4, bottom: floor };
  return { left, right, top, bottom, x, y, missing, strip: stripBox, axes, keyHeight: key.height };
}

/** The area between two curves. */
export function ribbon(box: Frame, xs: number[], low: ArrayLike<number>, high: ArrayLike<number>) {
  const back = trace(xs.toReversed(), (at) => box.y(low[xs.length - 1 - at]));
  return `${trace(xs, (at) => box.y(high[at]))}L${back.slice(1)}Z`;
}

export const zeroLine = ({ left, right, y }: Frame) => path("zero", `M${left},${y(0)}H${right}`);

export interface Key {
  text: string;
  color: string;
  shape?: "line" | "dashed" | "area" | "ring" | "dot";
}

/** A legend that wraps within a width. Its height is known before the axes are laid out. */
function legend(keys: Key[], width: number, top = 28): { height: number; marks: Child[] } {
  let [x, y] = [0, top];
  const marks = keys.flatMap(({ text, color, shape = "line" }) => {
    const length = Math.min(width, textWidth(text) + 19);
    if (x > 0 && x + length > width) [x, y] = [0, y + 14];
    const swatch = svg("path", {
      class: `swatch swatch-${shape}`,
      style: `stroke:${color}`,
      d:
        shape === "ring" || shape === "dot"
          ? `M${x + 6},${y - 4}a3,3 0 0 1 6,0a3,3 0 0 1 -6,0`
          : `M${x},${y - 4}h14`,
    });
    const lines = wrap(text, width - 19, 3).map((line, at) =>
      label(line, width - 18, { class: "tick", x: x + 18, y: y + 13 * at }),
    );
    [x, y] = [x + length + 10, y + 13 * (lines.length - 1)];
    return [swatch, ...lines];
  });
  return { height: keys.length ? y - top + 15 : 0, marks };
}

/** From a lower output to a higher one, `reach` on either side of `middle`. */
export function signedRamp(element: Element, middle: number, reach: number): Ramp {
  const color = diverging(element);
  return {
    ends: [middle - reach, middle + reach].map((end) => number(end, reach)),
    color: (share) => paint(color(2 * share - 1)),
  };
}

/** The keys of a colour ramp, as a bar between two labels. */
export function rampLegend(x: number, y: number, ends: string[], color: (share: number) => string) {
  const start = x + Math.min(90, textWidth(ends[0])) + 5;
  return [
    label(ends[0], 90, { class: "tick", x, y }),
    ...upTo(16).map((at) =>
      svg("rect", { x: start + 4 * at, y: y - 8, width: 4.5, height: 8, fill: color(at / 15) }),
    ),
    label(ends[1], 90, { class: "tick", x: start + 69, y }),
  ];
}
