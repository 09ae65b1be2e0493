/** Two axes laid out around a plot. */
import { max } from "d3-array";
import { type Child, path, set, svg } from "../dom";
import { textWidth } from "../format";
import { fitNames, nameLabel } from "../names";
import { axisTitle, fitWhole, type Key, legend, type Ramp, rampLegend, rampWidth } from "./legend";
import { type Ruler, type Scale, Spaced } from "./rulers";
import { type Box, boxRect, trace } from "./surface";
import type { Tick } from "./ticks";
import type { Lens } from "./zoom";

export { type Key, label, rampLegend, signedRamp } from "./legend";
export { featureRuler, numberRuler, type Ruler, type Scale, scale } from "./rulers";

/**
 * Where marks go. A frame that `isTurned` is drawn a quarter turn clockwise, with its first axis
 * running down the screen; its numbers are those before the turn, so marks need not know of it.
 */
export interface Frame extends Box {
  x: Scale;
  y: Scale;
  sides: Spaced[];
  /** Where the first axis ends, and the middle of the slot for "missing" after it. */
  end: number;
  missing: number;
  /** The room between the plot and its labels, for a histogram. */
  strip: Box;
  axes: Child[];
  isTurned: boolean;
  /** The height that the chart needs for all its labels. */
  leastHeight: number;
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
  /** Whether levels whose names do not fit side by side may be listed downwards. */
  mayTurn?: boolean;
}

const SLANT = 0.62;
const LINE = 13;
const LOWEST_PLOT = 140;
/** Of more levels than this, only some are named. */
const MOST_NAMED = 200;
/** Up to this many levels, a long name may take two lines. */
const MOST_WRAPPED = 16;

const namesOf = (ruler: Ruler): string[] =>
  ruler.isCategorical ? ruler.ticks(0).map(({ label }) => label) : [];
const widest = (texts: string[]): number => max(texts, (text) => textWidth(text)) ?? 0;
const everyNth = <T>(items: T[], stride: number): T[] =>
  items.filter((_, at) => at % Math.max(1, Math.ceil(stride)) === 0);

/** Lay out two axes so that every label fits. The vertical axis has its title above it. */
export function frame(
  { width, height, lens }: { width: number; height: number; lens?: Lens },
  across: Ruler,
  up: Ruler,
  extras: Extras = {},
): Frame {
  const { strip = 0, keys = [], headroom = 0, rightMargin = 10, ramp, mayTurn } = extras;
  const sides = [
    new Spaced(across, across.title, lens),
    new Spaced(up, `${across.title}\n${up.title}`, lens),
  ];
  const hasMissing = !!extras.hasMissing && !sides[0].isZoomed;
  const levels = namesOf(across);
  const isTurned =
    !!mayTurn &&
    !fitWhole(levels, (width - 60 - 50 * +hasMissing) / levels.length - 6) &&
    widest(levels) > widest(namesOf(up));
  const [flat, tall] = isTurned ? sides.toReversed() : sides;

  const rampStart = ramp ? width - rampWidth(ramp) - 4 : width;
  const upper = axisTitle(tall.ruler.title, tall.note, rampStart - 8);
  const key = legend(
    keys.filter((each) => !!each),
    width,
    15 + upper.height,
  );
  const top = 9 + upper.height + key.height + headroom + (isTurned && !ramp ? 6 : 0);
  const rows = sideLabels(tall, width, height - top - 58);
  const left = rows.room + 8 + (isTurned ? strip : 0);
  const right = width - rightMargin;
  const flatEnd = hasMissing && !isTurned ? right - 50 : right;
  const columns = footLabels(flat, left, flatEnd, hasMissing && !isTurned ? flatEnd + 6 : width);
  const titleRoom = width - 100 * +sides.some((each) => each.isZoomed); // beside "Reset zoom"
  const lower = axisTitle(flat.ruler.title, flat.note, titleRoom - 8);
  const floor = height - lower.height - 4 - columns.height;
  const bottom = isTurned ? floor : floor - strip;
  const tallEnd = hasMissing && isTurned ? bottom - 22 : bottom;
  const x = flat.scale(left, flatEnd);
  const y = isTurned ? tall.scale(top, tallEnd) : tall.scale(bottom, top);
  const missing = sides[0].isZoomed ? 1e4 : isTurned ? bottom - 9 : right - 19;

  const labelEnd = rows.room + 2;
  const yTicks = rows.ticks(tallEnd - top);
  const lines = (ticks: Tick[], line: (value: number) => string) =>
    ticks.map(({ value }) => line(value)).join("");
  const gridX = (value: number) => `M${Math.round(x(value)) + 0.5},${top}V${bottom}`;
  const gridY = (value: number) => `M${left},${Math.round(y(value)) + 0.5}H${right}`;
  const tail = (area: Box, d: string) => [boxRect(area, "tail"), path("tail-edge", d)];
  const inner = (side: Spaced, part: number[]) => part[+(part[0] === side.shown[0])];
  const half = Math.min(titleRoom, textWidth(flat.ruler.title + flat.note) + 20) / 2;
  const axes = [
    ...flat.tails.flatMap((part) =>
      tail({ left: x(part[0]), right: x(part[1]), top, bottom: floor }, gridX(inner(flat, part))),
    ),
    ...tall.tails.flatMap((part) =>
      tail({ left, right, top: y(part[1]), bottom: y(part[0]) }, gridY(inner(tall, part))),
    ),
    !ramp && path("grid", lines(yTicks, gridY)),
    !ramp && (isTurned || !!flat.note) && path("grid", lines(columns.ticks, gridX)),
    ...yTicks.map((tick) =>
      nameLabel(tick.lines, tick.label, { class: "tick end", x: labelEnd, y: y(tick.value) }, 12),
    ),
    path(
      "baseline",
      `M${left},${floor + 0.5}H${flatEnd}${lines(columns.ticks, (value) => `M${x(value)},${floor}v4`)}`,
    ),
    ...columns.draw(x, floor),
    hasMissing && !isTurned && path("baseline", `M${right - 38},${floor + 0.5}H${right}`),
    hasMissing &&
      (isTurned
        ? svg("text", { class: "tick end", x: labelEnd, y: missing + 4 }, "missing")
        : svg("text", { class: "tick middle", x: missing + 2, y: floor + 14 }, "missing")),
    lower.draw(
      lower.height > LINE ? titleRoom / 2 : Math.min((left + flatEnd) / 2, titleRoom - half),
      height - lower.height + 10,
      "middle",
    ),
    upper.draw(0, 11),
    ...key.marks,
    ...(ramp ? rampLegend(rampStart, 11, ramp.ends, ramp.color) : []),
  ];
  const leastHeight = height - (tallEnd - top) + Math.max(LOWEST_PLOT, rows.needed);
  const plot = isTurned
    ? {
        left: top,
        right: bottom,
        end: tallEnd,
        top: -right,
        bottom: -left,
        x: y,
        y: flat.scale(-left, -right),
      }
    : { left, right, end: flatEnd, top, bottom, x, y };
  const stripBox = {
    left: plot.left,
    right: plot.right,
    top: plot.bottom + 4,
    bottom: plot.bottom + strip,
  };
  return { ...plot, sides, missing, strip: stripBox, axes, isTurned, leastHeight };
}

/** The labels of the vertical axis: the `room` that they take, and the height that is `needed`. */
function sideLabels(side: Spaced, width: number, height: number) {
  const found = side.ticks(Math.max(3, height / 45), height, () => LINE + 2);
  const texts = found.map(({ label }) => label);
  const isLevels = side.ruler.isCategorical;
  const most = Math.max(44, width * 0.38, Math.min(150, width * 0.5, width - 120));
  const nLines = isLevels && widest(texts) > most && found.length <= MOST_WRAPPED ? 2 : 1;
  const named = (lines: number) => fitNames(texts, most, lines);
  const room = Math.ceil(Math.max(isLevels ? 42 : 12, widest(named(nLines).flat())));
  const ticks = (length: number) => {
    const lines = named(length / found.length >= 24 ? nLines : 1);
    const all = found.map((tick, at) => ({ ...tick, lines: lines[at] }));
    return side.note ? all : everyNth(all, ((LINE - 1) * found.length) / length);
  };
  const needed = isLevels ? Math.min(found.length, MOST_NAMED) * (LINE * nLines + nLines - 1) : 0;
  return { room: nLines > 1 ? Math.ceil(most) : room, needed, ticks };
}

/** The labels of the horizontal axis, which runs from `left` to `end`; none passes `limit`. */
function footLabels(side: Spaced, left: number, end: number, limit: number) {
  const found = side.ticks(
    Math.max(2, Math.sqrt(end - left) / 3.4),
    end - left,
    (text) => textWidth(text) + 8,
  );
  const texts = found.map(({ label }) => label);
  const slot = (end - left) / Math.max(1, found.length);
  const isLevels = side.ruler.isCategorical;
  const isSlanted = isLevels && !fitWhole(texts, slot - 6) && slot < 80;
  const slantRoom = Math.min(widest(texts) + 1, 110, (left + slot / 2) / 0.8 + 20);
  const lines = isSlanted
    ? fitNames(texts, slantRoom)
    : isLevels
      ? fitNames(texts, slot - 6, 2)
      : texts.map((text) => [text]);
  const needed = isSlanted ? 15 : isLevels || side.note ? 0 : widest(texts) + 8;
  const ticks = everyNth(
    found.map((tick, at) => ({ ...tick, lines: lines[at] })),
    needed / slot,
  );
  const nLines = max(lines, (each) => each.length) ?? 1;
  const draw = (x: Scale, floor: number) =>
    ticks.map(({ value, label, lines }) => {
      if (isSlanted) {
        const [fitted] = fitNames(lines, Math.min(slantRoom, x(value) / 0.8));
        const text = nameLabel(fitted, label, { class: "tick end", x: 0, y: -4 });
        return set(text, { transform: `translate(${x(value) + 3},${floor + 11}) rotate(-38)` });
      }
      const half = widest(lines) / 2;
      const middle = Math.max(half, Math.min(limit - half, x(value)));
      return nameLabel(
        lines,
        label,
        { class: "tick middle", x: middle, y: floor + 4 + 6 * lines.length },
        12,
      );
    });
  return { ticks, draw, height: Math.round(isSlanted ? slantRoom * SLANT + 14 : 5 + 12 * nLines) };
}

/** The area between two curves. */
export function ribbon(box: Frame, xs: number[], low: ArrayLike<number>, high: ArrayLike<number>) {
  const back = trace(xs.toReversed(), (at) => box.y(low[xs.length - 1 - at]));
  return `${trace(xs, (at) => box.y(high[at]))}L${back.slice(1)}Z`;
}

/** The size that a height's digits should go by: the plot's range, were it all spaced as here. */
export function precisionAt({ y, top, bottom }: Frame, value: number): number {
  return Math.abs(y.invert(y(value) - 1) - value) * (bottom - top);
}

export const zeroLine = ({ left, right, y }: Frame) => path("zero", `M${left},${y(0)}H${right}`);
