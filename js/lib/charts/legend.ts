/** The keys above a chart. */
import { upTo } from "../arrays";
import { type Child, svg } from "../dom";
import { number, textWidth } from "../format";
import { breakLines, fitName, fitNames, nameLabel } from "../names";
import { diverging, paint } from "../theme";

export interface Ramp {
  ends: string[];
  color(share: number): string;
}

/** With no colour, it is the heading of the keys after it, or of its ramp. */
export interface Key {
  text: string;
  color?: string;
  shape?: "line" | "dashed" | "area" | "faint" | "ring" | "dot";
  ramp?: Ramp;
  /** A remark, and not a heading. */
  isQuiet?: boolean;
}

const LONGEST_END = 90;
const RAMP_WIDTH = 64;

export function label(
  text: string,
  width: number,
  attributes: Parameters<typeof svg>[1],
  size = 11,
) {
  const short = fitName(text, width, size);
  return svg("text", attributes, short, short !== text && svg("title", {}, text));
}

export const rampWidth = ({ ends }: Ramp): number =>
  ends.reduce((total, end) => total + Math.min(LONGEST_END, textWidth(end)), RAMP_WIDTH + 12);

/** A legend that wraps within a width. Its height is known before the axes are laid out. */
export function legend(
  keys: Key[],
  width: number,
  top: number,
): { height: number; marks: Child[] } {
  let [x, y] = [0, top];
  const texts = keys.map(({ text }) => text);
  const marks = fitNames(texts, width - 19, 3).flatMap((lines, at) => {
    const { text, color, shape = "line", ramp, isQuiet } = keys[at];
    const indent = color ? 18 : 0;
    const words = indent + Math.max(...lines.map((line) => textWidth(line)));
    const length = words + (ramp ? 8 + rampWidth(ramp) : 0);
    if (x > 0 && (x + length > width || !color)) [x, y] = [0, y + 14];
    const isRound = shape === "ring" || shape === "dot";
    const d = isRound ? `M${x + 6},${y - 4}a3,3 0 0 1 6,0a3,3 0 0 1 -6,0` : `M${x},${y - 4}h14`;
    const middle = y - 4 + 6.5 * (lines.length - 1);
    const drawn = [
      color && svg("path", { class: `swatch swatch-${shape}`, style: `stroke:${color}`, d }),
      nameLabel(lines, text, {
        class: color || isQuiet ? "tick" : "axis-title",
        x: x + indent,
        y: middle,
      }),
    ];
    y += 13 * (lines.length - 1);
    if (ramp && length > width) [x, y] = [-words - 8, y + 14];
    if (ramp) drawn.push(...rampLegend(x + words + 8, y, ramp.ends, ramp.color));
    x += length + 10;
    return drawn;
  });
  return { height: keys.length ? y - top + 15 : 0, marks };
}

/** An axis's title on up to two lines, with a quieter note on how the axis is spaced. */
export function axisTitle(title: string, note: string, width: number) {
  const ending = note && ` (${note.replace(/(?<!,) /g, "\u00a0")})`;
  const [lines] = fitNames([title], width, 2, 11, (name) => name + ending);
  const plainLength = lines.join("").length - ending.length;
  const draw = (x: number, top: number, names = "") => {
    let done = 0;
    const spans = lines.map((line, at) => {
      const cut = Math.max(0, plainLength - done);
      done += line.length;
      const quiet = line.slice(cut) && svg("tspan", { class: "tick note" }, line.slice(cut));
      return svg("tspan", { x, y: top + 13 * at }, line.slice(0, cut), quiet);
    });
    const hint = lines.join("") !== title + ending && svg("title", {}, title);
    return svg("text", { class: `axis-title ${names}` }, spans, hint);
  };
  return { height: 13 * lines.length, draw };
}

/** Whether names fit a width on two lines, with no word broken. */
export const fitWhole = (names: string[], width: number): boolean =>
  names.every((name) => {
    const [first, ...others] = breakLines(name, width);
    return !others.length || (others.length === 1 && /[\s_/:.-]$/.test(first));
  });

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
  const start = x + Math.min(LONGEST_END, textWidth(ends[0])) + 5;
  return [
    label(ends[0], LONGEST_END, { class: "tick", x, y }),
    ...upTo(RAMP_WIDTH / 4).map((at) =>
      svg("rect", { x: start + 4 * at, y: y - 8, width: 4.5, height: 8, fill: color(at / 15) }),
    ),
    label(ends[1], LONGEST_END, { class: "tick", x: start + RAMP_WIDTH + 5, y }),
  ];
}
