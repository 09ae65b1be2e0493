import { type Frame, label } from "../../lib/charts/axes";
import type { Child } from "../../lib/dom";
import { textWidth } from "../../lib/format";
import { css, groupRole } from "../../lib/theme";

export type Tag = [text: string, curve: Float64Array, role: string, color?: string];

const LONGEST = 130;

export const rivalColor = (at: number): string => css(groupRole(at));

/** Names at the end of their lines, whose points are at `xs`, pushed apart. */
export function endLabels(tags: Tag[], box: Frame, xs: number[]): Child[] {
  const inSight = xs.findLastIndex((x) => x <= box.end + 0.5) + 1;
  const height = (curve: Float64Array) =>
    box.isTurned
      ? curve.find(Number.isFinite)
      : curve.subarray(0, inSight).findLast(Number.isFinite);
  const room = (text: string) => (box.isTurned ? Math.min(LONGEST, textWidth(text)) + 12 : 13);
  const placed = tags
    .map(([text, curve, role, color]) => ({ text, role, color, y: box.y(height(curve) ?? NaN) }))
    .filter(({ y }) => !Number.isNaN(y))
    .sort((one, other) => other.y - one.y);
  // Each takes its room upwards from the last, and leaves enough for those that follow.
  let floor = box.bottom + 6;
  let waiting = placed.reduce((total, { text }) => total + room(text), 0);
  return placed.map(({ text, role, color, y }) => {
    const wanted = box.isTurned ? y + room(text) / 2 : y - 1;
    const start = Math.max(box.top + waiting, Math.min(wanted, floor));
    [floor, waiting] = [start - room(text), waiting - room(text)];
    const place = box.isTurned
      ? { transform: `translate(${box.left - 2},${start - room(text) / 2}) rotate(-90)` }
      : { x: Math.min(xs.at(-1) as number, box.end) - 6, y: start - 5 };
    const names = `tag ${box.isTurned ? "middle" : "end"} ${role}`;
    return label(text, LONGEST, { class: names, style: color && `fill:${color}`, ...place });
  });
}
