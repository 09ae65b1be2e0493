/** Looking closer at a part of an axis. */
import { clamp } from "../arrays";
import type { Values } from "../wire";
import type { Frame } from "./axes";
import type { Box, Point } from "./surface";

export type Range = [number, number];

/** How a widget's charts space their axes, and the part of each that is zoomed to, by its name. */
export interface Lens {
  feature: Values["feature_axis"];
  output: Values["output_axis"];
  zooms: ReadonlyMap<string, Range>;
  /** Null shows all of an axis again. */
  zoom(changes: [name: string, part: Range | null][]): void;
}

/** 0 is a frame's x, and 1 its y. */
export type Side = 0 | 1;

const STEP = 1.6;
const SHORTEST_DRAG = 5;

const endsOf = ({ left, end, top, bottom }: Frame, side: Side): Range =>
  side ? [top, bottom] : [left, end];

/** The axis whose labels a point is on, if it can be zoomed. */
export function sideAt(box: Frame, { x, y }: Point): Side | undefined {
  const isOnSecond = box.isTurned ? x > box.right + 2 : x < box.left - 6 && y > box.top - 6;
  const side = y > box.strip.bottom + 4 ? 0 : isOnSecond ? 1 : undefined;
  return side !== undefined && box.sides[side].ruler.spacing ? side : undefined;
}

/** What a drag covers along some sides, and all of the plot along any other. */
export function zoomBox(box: Frame, sides: Side[], from: Point, to: Point): Box {
  const [[left, right], [top, bottom]] = ([0, 1] as const).map((side) => {
    const ends = endsOf(box, side);
    const dragged = [from, to].map(({ x, y }) => clamp(side ? y : x, ...ends));
    return sides.includes(side) ? dragged.sort((one, other) => one - other) : ends;
  });
  return { left, right, top, bottom };
}

function partBetween(box: Frame, side: Side, pixels: number[]): [string, Range][] {
  const [low, high] = pixels.map((side ? box.y : box.x).invert).sort((one, other) => one - other);
  const isUsable =
    box.sides[side].ruler.spacing &&
    Math.abs(pixels[1] - pixels[0]) > SHORTEST_DRAG &&
    high - low > 1e-11 * Math.abs(high);
  return isUsable ? [[box.sides[side].name, [low, high]]] : [];
}

export function zoomTo(lens: Lens, box: Frame, sides: Side[], area: Box): void {
  const pixels = (side: Side) => (side ? [area.top, area.bottom] : [area.left, area.right]);
  lens.zoom(sides.flatMap((side) => partBetween(box, side, pixels(side))));
}

export const resetZoom = (lens: Lens, box: Frame) =>
  lens.zoom(box.sides.map(({ name }) => [name, null]));

/** Plus and minus zoom around a point, and 0 resets. Returns whether the key was one of these. */
export function zoomByKey(lens: Lens, box: Frame, key: string, around?: Point): boolean {
  const factor = { "+": 1 / STEP, "=": 1 / STEP, "-": STEP }[key];
  if (key === "0") resetZoom(lens, box);
  if (!factor) return key === "0";
  const side = box.sides[0].ruler.spacing ? 0 : 1;
  const ends = endsOf(box, side);
  const middle = clamp((side ? around?.y : around?.x) ?? (ends[0] + ends[1]) / 2, ...ends);
  const pixels = ends.map((end) => middle + (end - middle) * factor);
  lens.zoom(partBetween(box, side, pixels));
  return true;
}
