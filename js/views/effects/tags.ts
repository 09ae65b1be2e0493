/** Names beside the lines that they belong to. */
import { bisectRight, least, mean, range, sum } from "d3-array";
import { clamp, extent } from "../../lib/arrays";
import type { Frame } from "../../lib/charts/axes";
import type { Box, Point } from "../../lib/charts/surface";
import { type Child, svg } from "../../lib/dom";
import { textWidth } from "../../lib/format";
import { fitNames } from "../../lib/names";
import { css, groupRole } from "../../lib/theme";
import { heightAt } from "../ice/arithmetic";

export type Tag = [text: string, curve: Float64Array, role: string, color?: string];

const LONGEST = 130;
const HEIGHT = 12;
const CLEARANCE = 3;
/** What it costs to mislead, in the units of a name's distance from its line. */
const HIDING = 60;

const boldWidth = (text: string): number => 1.12 * textWidth(text);

export const rivalColor = (at: number): string => css(groupRole(at));

/** The lines' points are at `xs`. Names keep clear of the `dots`. */
export function lineLabels(tags: Tag[], box: Frame, xs: number[], dots: Point[] = []): Child[] {
  const texts = fitNames(
    tags.map(([text]) => text),
    LONGEST,
  );
  const drawn = tags
    .map(([, ...rest], at): Tag => [texts[at][0], ...rest])
    .filter(([, curve]) => curve.some(Number.isFinite));
  return box.isTurned ? aboveTurned(drawn, box) : inClearings(drawn, box, xs, dots);
}

const overlaps = (one: Box, other: Box): boolean =>
  one.left < other.right &&
  other.left < one.right &&
  one.top < other.bottom &&
  other.top < one.bottom;

/** Each name goes above or below its line, where it hides least, and far to the right if it can. */
function inClearings(tags: Tag[], box: Frame, xs: number[], dots: Point[]): Child[] {
  const run = { xs, columns: range(xs.length) };
  const [start, end] = [Math.max(xs[0], box.left), Math.min(xs.at(-1) as number, box.end)];
  const taken = dots.map(({ x, y }) => ({ left: x - 7, right: x + 7, top: y - 7, bottom: y + 7 }));
  /** The box around each line, between two pixels. */
  const stretches = (left: number, right: number): Box[] => {
    const edges = [left, right].map((x) => heightAt(run, x));
    return tags.map(([, curve]) => {
      const inside = curve.subarray(bisectRight(xs, left), bisectRight(xs, right));
      const [low, high] = extent(inside, ...edges.map((edge) => [edge(curve)]));
      return { left, right, top: box.y(high), bottom: box.y(low) };
    });
  };
  /** Each line's heights on the screen, at five places between two pixels. */
  const samples = (left: number, right: number): number[][] => {
    const places = range(5).map((at) => heightAt(run, left + ((right - left) * at) / 4));
    return tags.map(([, curve]) => places.map((height) => box.y(height(curve))));
  };
  return tags.map(([text, , role, color], own) => {
    const width = boldWidth(text);
    const rights = [end - 4, ...range(end - 16, start + width, -12)];
    const places = rights.flatMap((right) => {
      const lines = stretches(right - width, right);
      const heights = samples(right - width, right);
      const { top: above, bottom: below } = lines[own];
      return [above - CLEARANCE - HEIGHT, below + CLEARANCE].map((wanted, side) => {
        const top = clamp(wanted, box.top, box.bottom - HEIGHT);
        const area = { left: right - width, right, top, bottom: top + HEIGHT };
        const away = heights.map((each) => mean(each, (y) => Math.abs(y - top - HEIGHT / 2)) ?? 0);
        // Another line that is nearer than its own would seem to have the name.
        const nearer = sum(away, (each) => clamp((away[own] - each) / 4, 0, 1));
        const hidden = sum(lines, (each) => +overlaps(area, each));
        const covered = sum(taken, (each) => +overlaps(area, each));
        const distance = 2 * away[own] + (end - right) / 12 + side;
        return { area, cost: distance + HIDING * (nearer + 2 * hidden + 6 * covered) };
      });
    });
    const { area } = least(places, ({ cost }) => cost) ?? places[0];
    taken.push(area);
    const place = { x: area.right, y: area.bottom - 2 };
    return svg("text", { class: `tag end ${role}`, style: ink(color), ...place }, text);
  });
}

const ink = (color?: string) => color && `fill:${color}`;

/** In a row above the plot, each as near to the start of its line as the others allow. */
function aboveTurned(tags: Tag[], box: Frame): Child[] {
  const room = (text: string) => boldWidth(text) + 8;
  const placed = tags
    .map(([text, curve, role, color]) => {
      return { text, role, color, y: box.y(curve.find(Number.isFinite) as number) };
    })
    .sort((one, other) => other.y - one.y);
  // Each takes its room upwards from the last, and leaves enough for those that follow.
  let floor = box.bottom + 6;
  let waiting = sum(placed, ({ text }) => room(text));
  return placed.map(({ text, role, color, y }) => {
    const start = Math.max(box.top + waiting, Math.min(y + room(text) / 2, floor));
    [floor, waiting] = [start - room(text), waiting - room(text)];
    const transform = `translate(${box.left - 2},${start - room(text) / 2}) rotate(-90)`;
    return svg("text", { class: `tag middle ${role}`, style: ink(color), transform }, text);
  });
}
