import { clamp, extent, nearest, upTo } from "../../lib/arrays";
import type { Frame } from "../../lib/charts/axes";
import { placeAll } from "../../lib/charts/rulers";
import { type Point, trace } from "../../lib/charts/surface";
import { type Child, path } from "../../lib/dom";
import type { Lines, Mark } from "../../lib/wire";
import { Strip } from "../effects/strip";
import { type Curves, heightAt, type Run } from "./arithmetic";

/** Curves laid out in a frame: where each line, dot and histogram bar is on the screen. */
export class IceLayout {
  readonly lines: Lines;
  /** Along the grid, and then in the slot for "missing" if there is one. */
  readonly runs: Run[];
  readonly strip: Strip;
  /** The curves' heights on the screen, which a brush reads many times over. */
  readonly heights: Float64Array;

  constructor(
    readonly curves: Curves,
    readonly frame: Frame,
    readonly range: [number, number],
  ) {
    this.lines = curves.lines;
    const { axis, histogram, has_missing } = this.lines;
    const xs = Array.from(axis.positions, frame.x);
    const flat = (x: number, column: number, reach: number) => ({
      xs: [x - reach, x + reach],
      columns: [column, column],
    });
    this.runs = [xs.length > 1 ? { xs, columns: upTo(xs.length) } : flat(xs[0], 0, 40)];
    if (has_missing) this.runs.push(flat(frame.missing, xs.length, frame.isTurned ? 7 : 12));
    this.strip = new Strip(frame, histogram, has_missing);
    this.heights = placeAll(frame.y, curves.values);
  }

  stroke(curve: Float64Array, names: string, color?: string): Child[] {
    const d = this.runs
      .map(({ xs, columns }) => trace(xs, (at) => this.frame.y(curve[columns[at]])))
      .join("");
    return [path("halo", d), path(`stroke ${names}`, d, color)];
  }

  /** Where a row's own value is on its line. */
  dot(mark: Mark): Point | null {
    const { frame, runs, lines } = this;
    if (mark.x === null && !mark.is_missing) return null;
    const x =
      mark.x === null ? frame.missing : frame.x(clamp(mark.x, ...extent(lines.axis.positions)));
    const onCurve = heightAt(runs[mark.is_missing ? runs.length - 1 : 0], x)(mark.curve);
    const y = (lines.is_derivative ? onCurve : mark.y) - this.curves.anchor(mark.curve);
    return {
      x,
      y: frame.sides[1].isZoomed ? frame.y(y) : clamp(frame.y(y), frame.top, frame.bottom),
    };
  }

  runAt(x: number): Run {
    return this.runs[x > (this.frame.end + this.frame.missing) / 2 - 8 ? this.runs.length - 1 : 0];
  }

  /** The nearest line, or -1 outside the plot. */
  lineAt({ x, y }: Point): number {
    const { left, top, bottom } = this.frame;
    if (x < left - 6 || y < top - 6 || y > bottom + 2) return -1;
    const { columns, count } = this.curves;
    const height = heightAt(this.runAt(x), x);
    // Among a density's few lines, the nearest may be far from what the pointer is on.
    const reach = this.lines.crowd ? 5 : Infinity;
    return nearest(count, (line) => Math.abs(height(this.heights, line * columns) - y), reach);
  }

  barAt(x: number): number {
    const { spans } = this.strip;
    return nearest(spans.length, (at) => Math.max(spans[at][0] - x, x - spans[at][1]));
  }

  /** Whether a point is on the histogram. */
  isOnStrip({ y }: Point): boolean {
    return y > this.frame.strip.top - 2 && y <= this.frame.strip.bottom + 4;
  }
}
