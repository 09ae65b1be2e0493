import { type Frame, label } from "../../lib/axes";
import type { Child } from "../../lib/dom";
import { css, groupRole } from "../../lib/theme";

export type Tag = [text: string, curve: Float64Array, role: string, color?: string];

export const rivalColor = (at: number): string => css(groupRole(at));

/** Names at the right end of their lines, whose points are at `xs`, pushed apart. */
export function endLabels(tags: Tag[], box: Frame, xs: number[]): Child[] {
  const height = (curve: Float64Array) => curve.subarray(0, xs.length).findLast(Number.isFinite);
  const placed = tags
    .map(([text, curve, role, color]) => ({
      text,
      role,
      color,
      y: box.y(height(curve) ?? NaN) - 7,
    }))
    .filter(({ y }) => !Number.isNaN(y))
    .sort((one, other) => other.y - one.y);
  let floor = box.bottom + 13;
  return placed.map(({ text, role, color, y }, at) => {
    floor = Math.max(box.top + 8 + 13 * (placed.length - 1 - at), Math.min(y, floor - 13));
    const x = (xs.at(-1) as number) - 6;
    return label(text, 110, {
      class: `tag end ${role}`,
      x,
      y: floor,
      style: color && `fill:${color}`,
    });
  });
}
