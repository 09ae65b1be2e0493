import { bisectRight, quantileSorted, sum } from "d3-array";
import { clamp, type Numbers } from "../../lib/arrays";
import type { AddedLines, LineDensity, Lines, Rows } from "../../lib/wire";

/** A grid point, each curve's mean, or no centring. */
export type Center = number | "mean" | null;

export class Curves {
  readonly count: number;
  /** The sampled rows, and then any added ones. */
  readonly rows: Rows;
  /** In an exported file, the rows that have no line of their own. */
  readonly density?: LineDensity;
  /** Grid points, and columns, which include the one for "missing". */
  readonly points: number;
  readonly columns: number;
  readonly values: Float64Array;
  readonly average: Float64Array;
  /** What each line counts for in the means of some lines; none if all count the same. */
  readonly weights: Float64Array | null;
  private knownBands?: Float64Array[];

  constructor(
    readonly lines: Lines,
    readonly center: Center,
    added?: AddedLines | null,
  ) {
    const { offsets, shapes, step, average } = lines;
    const { positions, numbers } = lines.rows;
    const more = added?.rows;
    this.rows = {
      positions: Uint32Array.from([...positions, ...(more?.positions ?? [])]),
      numbers:
        numbers && more?.numbers !== null
          ? Uint32Array.from([...numbers, ...(more?.numbers ?? [])])
          : null,
    };
    this.density = lines.crowd?.densities.find((each) => each.center === center);
    this.weights = (added ?? lines).weights;
    this.count = this.rows.positions.length;
    this.points = lines.axis.positions.length;
    this.columns = average.length;
    this.values = new Float64Array(this.count * this.columns);
    for (let start = 0; added && start < added.curves.length; start += this.columns) {
      const curve = this.centered(added.curves.subarray(start, start + this.columns));
      this.values.set(curve, shapes.length + start);
    }
    for (let line = 0; line < offsets.length; line++) {
      const start = line * this.columns;
      const shift = center === null ? offsets[line] : -step * this.anchor(shapes, start);
      for (let at = start; at < start + this.columns; at++)
        this.values[at] = shapes[at] * step + shift;
    }
    this.average = this.centered(average);
  }

  /** What centring takes from the curve that begins at `start`. */
  anchor(values: Numbers, start = 0): number {
    if (this.center === null) return 0;
    if (this.center !== "mean") return values[start + Math.min(this.center, this.points - 1)];
    let total = 0;
    for (let at = 0; at < this.points; at++) total += values[start + at];
    return total / this.points;
  }

  centered(curve: Float64Array): Float64Array {
    const anchor = this.anchor(curve);
    return curve.map((value) => value - anchor);
  }

  curve(line: number): Float64Array {
    return this.values.subarray(line * this.columns, (line + 1) * this.columns);
  }

  /** The mean of the lines that `includes` accepts; NaN if there are none. */
  mean(includes: (line: number) => unknown, weights = this.weights): Float64Array {
    const totals = new Float64Array(this.columns);
    let members = 0;
    for (let line = 0; line < this.count; line++) {
      if (!includes(line)) continue;
      const weight = weights?.[line] ?? 1;
      members += weight;
      for (let at = 0; at < this.columns; at++)
        totals[at] += weight * this.values[line * this.columns + at];
    }
    return totals.map((total) => total / members);
  }

  /** The means of the rest and of the selection, if there is one. */
  meansApart(flags: Uint8Array | null): Float64Array[] | undefined {
    const { crowd, offsets } = this.lines;
    if (crowd) {
      const [rest, chosen] = [false, true].map((side) =>
        crowd.groups.find(({ is_selected }) => is_selected === side),
      );
      const none = this.average.map(() => Number.NaN);
      return chosen && [rest ? this.centered(rest.mean) : none, this.centered(chosen.mean)];
    }
    if (!flags) return undefined;
    if (this.count > offsets.length || this.weights)
      return [this.mean((at) => !flags[at] && at < offsets.length), this.mean((at) => flags[at])];
    // Only the fewer lines are added up, since this runs for every frame of a brush.
    const flagged = sum(flags);
    const side = 2 * flagged < this.count ? 1 : 0;
    const share = (side ? flagged : this.count - flagged) / this.count;
    const fewer = this.mean((line) => flags[line] === side);
    const others = this.average.map((all, at) =>
      share ? (all - share * fewer[at]) / (1 - share) : all,
    );
    return side ? [others, fewer] : [fewer, others];
  }

  /** The mean of each group of a split. */
  groupMeans(): Float64Array[] {
    const { crowd, split } = this.lines;
    if (!split?.groups.length) return [];
    if (crowd) return crowd.groups.map(({ mean }) => this.centered(mean));
    return split.groups.map((_, at) =>
      this.mean((line) => split.membership[line] === at, this.lines.weights),
    );
  }

  /** The 5%, 25%, 75% and 95% quantiles of the sampled lines at each grid point. */
  bands(): Numbers[] {
    if (this.knownBands) return this.knownBands;
    const { density, points } = this;
    if (density) return [0, 1, 2, 3].map((at) => density.bands.subarray(at * points));
    const levels = [0.05, 0.25, 0.75, 0.95];
    const bands = levels.map(() => new Float64Array(this.points));
    const column = new Float64Array(this.lines.offsets.length);
    for (let at = 0; at < this.points; at++) {
      for (let line = 0; line < column.length; line++)
        column[line] = this.values[line * this.columns + at];
      for (const [band, height] of quantiles(column, levels, this.lines.weights).entries())
        bands[band][at] = height;
    }
    this.knownBands = bands;
    return bands;
  }
}

/** As NumPy's, of values repeated `weights` times: their mean over a stretch one row long. */
function quantiles(values: Float64Array, levels: number[], weights: Float64Array | null): number[] {
  if (!weights) {
    const sorted = values.sort() as unknown as number[];
    return levels.map((level) => quantileSorted(sorted, level) as number);
  }
  const order = Uint32Array.from(values.keys()).sort((a, b) => values[a] - values[b]);
  const total = sum(weights);
  const width = Math.min(1, total / 2);
  return levels.map((level) => {
    let past = -level * (total - width);
    return sum(order, (line) => {
      const before = clamp(past, 0, width);
      past += weights[line];
      return (values[line] * (clamp(past, 0, width) - before)) / width;
    });
  });
}

/** A stretch of a line: the columns it joins, and where they are drawn. */
export interface Run {
  xs: number[];
  columns: number[];
}

/** The height of a curve at `x`, which is held within the run. */
export function heightAt({ xs, columns }: Run, x: number) {
  const at = clamp(bisectRight(xs, x) - 1, 0, xs.length - 2);
  const share = clamp((x - xs[at]) / (xs[at + 1] - xs[at] || 1), 0, 1);
  const [before, after] = [columns[at], columns[at + 1]];
  return (values: Numbers, start = 0) =>
    values[start + before] * (1 - share) + values[start + after] * share;
}

/** Flags for the lines that pass through a rectangle: `left` to `right`, `low` to `high`. */
export function crossing(
  curves: { values: Numbers; count: number; columns: number },
  runs: Run[],
  [left, right]: number[],
  [low, high]: number[],
) {
  const flags = new Uint8Array(curves.count);
  for (const run of runs) {
    if (right < run.xs[0] || left > (run.xs.at(-1) as number)) continue;
    const [entry, exit] = [heightAt(run, left), heightAt(run, right)];
    const inside = run.columns.filter((_, at) => run.xs[at] > left && run.xs[at] < right);
    for (let line = 0; line < curves.count; line++) {
      const start = line * curves.columns;
      const [first, last] = [entry(curves.values, start), exit(curves.values, start)];
      let least = Math.min(first, last);
      let most = Math.max(first, last);
      for (let at = 0; at < inside.length && (least > high || most < low); at++) {
        const value = curves.values[start + inside[at]];
        if (value < least) least = value;
        if (value > most) most = value;
      }
      if (least <= high && most >= low) flags[line] = 1;
    }
  }
  return flags;
}
