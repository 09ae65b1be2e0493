import { sum } from "d3-array";
import { clamp, upTo } from "../../lib/arrays";
import type { Crowd, Density } from "../../lib/charts/density";
import { valueAt } from "../../lib/charts/rulers";
import type { LineCrowd, LineDensity, PointCrowd } from "../../lib/wire";

export const CELLS = 256;
/** The most that a group of five rows is spread out, in pixels. */
const WIDEST = 22;
/** The least share of a point's ink in the middle of a patch, so that a wide one still shows. */
const FAINTEST = 0.3;

/** Rows at one height of a place, and how far to spread them so that they meet their neighbours. */
interface Heap {
  y: number;
  count: number;
  reach: number;
}

function heaps(counts: ArrayLike<number>, y: (cell: number) => number, pixel: number): Heap[] {
  const found = upTo(CELLS)
    .filter((cell) => counts[cell])
    .map((cell) => ({
      y: y(cell),
      count: counts[cell],
      reach: Math.max(pixel, Math.abs(y(cell + 0.5) - y(cell - 0.5))),
    }));
  for (const [at, heap] of found.entries()) {
    const gaps = [found[at - 1], found[at + 1]].flatMap((next) =>
      next ? Math.abs(next.y - heap.y) : [],
    );
    const room = gaps.length ? (2 * sum(gaps)) / gaps.length : 0;
    heap.reach = Math.max(heap.reach, Math.min(room, WIDEST * pixel * (5 / heap.count) ** 2));
  }
  return found;
}

/**
 * A file does not say which rows at one place are which at the next, so the lowest are joined
 * to the lowest. `runs` are the x of the grid points on the canvas, and of any slot for "missing".
 */
export function lineCrowds(
  { groups, places }: LineCrowd,
  { counts, low, high, warps }: LineDensity,
  [grid, gap]: Float64Array[],
  y: (value: number) => number,
  pixel: number,
): Crowd[] {
  const last = places.length - (gap ? 2 : 1);
  const x = (place: number) => {
    const at = Math.floor(places[place]);
    return grid[at] + (places[place] - at) * ((grid[at + 1] ?? 0) - grid[at]);
  };
  const stretches = upTo(last).map((at) => ({ ends: [at, at + 1], xs: [x(at), x(at + 1)] }));
  if (!last) stretches.push({ ends: [0, 0], xs: [...grid] });
  if (gap) stretches.push({ ends: [last + 1, last + 1], xs: [...gap] });
  const value = valueAt(warps, [low, high]);
  const height = (cell: number) => y(value(cell / (CELLS - 1)));
  return groups.map(({ is_selected }, group) => {
    const columns = upTo(places.length).map((place) =>
      heaps(counts.subarray((group * places.length + place) * CELLS), height, pixel),
    );
    const draw: Crowd["draw"] = (density, color) => {
      for (const { ends, xs } of stretches) {
        const [from, to] = ends.map((place) => columns[place]);
        let [one, other, left, right] = [0, 0, from[0].count, to[0].count];
        while (left && right) {
          const rows = Math.min(left, right);
          const reach = (from[one].reach + to[other].reach) / 2;
          density.line(xs, [from[one].y, to[other].y], reach, (rows * pixel) / reach, color);
          left = left - rows || (from[++one]?.count ?? 0);
          right = right - rows || (to[++other]?.count ?? 0);
        }
      }
    };
    return { count: sum(columns[0], ({ count }) => count), draw, isSelected: is_selected };
  });
}

/**
 * Each group of points is a patch that reaches its neighbours. `bands` are the half widths of a
 * level on each axis, or 0 for numbers; `ink` is the area of one point.
 */
export function pointCrowd(
  { x, y, counts, is_selected }: PointCrowd,
  place: (axis: number, share: number) => number,
  bands: number[],
  ink: number,
  pixel: number,
): Crowd {
  const [xs, ys] = [x, y].map((cells, axis) =>
    Float32Array.from(cells, (cell) => place(axis, cell / (CELLS - 1))),
  );
  const gap = (at: number) => {
    let [first, second] = [Infinity, Infinity];
    for (let other = 0; other < xs.length; other++) {
      const distance = (xs[other] - xs[at]) ** 2 + (ys[other] - ys[at]) ** 2;
      if (other === at || distance >= second) continue;
      [first, second] = distance < first ? [distance, first] : [first, distance];
    }
    return Math.sqrt(second);
  };
  const reaches = upTo(xs.length).map((at) =>
    clamp(1.6 * gap(at), 3 * pixel, Math.max(3, WIDEST * Math.min(1, 9 / counts[at])) * pixel),
  );
  const draw = (density: Density) => {
    for (const [at, reach] of reaches.entries()) {
      const size = bands.map((band) => band || reach);
      const amount = Math.max(ink * counts[at], FAINTEST * size[0] * size[1]);
      density.patch([xs[at], ys[at]], size, bands.map(Boolean), amount);
    }
  };
  return { count: sum(counts), draw, isSelected: is_selected };
}
