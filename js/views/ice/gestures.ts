import { clamp, closest, upTo } from "../../lib/arrays";
import { precisionAt } from "../../lib/charts/axes";
import { heightText } from "../../lib/charts/rulers";
import {
  ARROWS,
  between,
  boxRect,
  type Gestures,
  type Point,
  type Surface,
} from "../../lib/charts/surface";
import { fill } from "../../lib/dom";
import { counted, number } from "../../lib/format";
import { flagged, type Picking } from "../rows/picking";
import { crossing, heightAt } from "./arithmetic";
import type { IceLayout } from "./layout";

/** What the pointer and the keyboard do to a line bundle. */
export class LineGestures implements Gestures {
  /** The view keeps these two up to date. */
  grip: Point | null = null;
  selected: Uint8Array | null = null;
  private focus = { line: -1, x: 0 };

  /** `move` is told the grid point to which the grip is dragged. */
  constructor(
    private surface: Surface,
    private bundle: IceLayout,
    private picking: Picking,
    private move?: (point: number) => void,
  ) {}

  /** Say again what is under the pointer, now that its name is known. */
  retell(): void {
    const { line, x } = this.focus;
    if (this.surface.cursor.firstChild && line >= 0) this.point(line, x);
  }

  hover(at: Point | null): void {
    const { bundle, surface } = this;
    const line = at ? bundle.lineAt(at) : -1;
    if (at && line >= 0) this.point(line, at.x);
    else surface.rest();
    if (at && bundle.isOnStrip(at)) {
      const rows = bundle.lines.histogram.counts[bundle.barAt(at.x)];
      surface.tell(
        at,
        bundle.lines.weights ? `Weight ${number(rows)}` : counted(rows, "row"),
        !bundle.lines.crowd && "Click or drag to select",
      );
    }
  }

  click(at: Point): void {
    if (this.bundle.isOnStrip(at) && !this.bundle.lines.crowd) this.brushBars(at, at, true);
    else if (!this.isOnGrip(at)) this.pick(this.bundle.lineAt(at));
  }

  drag(from: Point): ((to: Point, isDone: boolean) => void) | undefined {
    const { bundle } = this;
    if (bundle.lines.crowd) return undefined;
    if (bundle.isOnStrip(from)) return (to, isDone) => this.brushBars(from, to, isDone);
    if (!this.isOnGrip(from)) return (to, isDone) => this.brushLines(from, to, isDone);
    let last = -1;
    return ({ x }) => {
      const point = Math.min(closest(bundle.runs[0].xs, x), bundle.curves.points - 1);
      if (point !== last) this.move?.(point);
      last = point;
    };
  }

  key(key: string): boolean {
    const { bundle, focus } = this;
    const { values, columns, count } = bundle.curves;
    if (!count) return false;
    const canBrush = !bundle.lines.crowd;
    const step = ARROWS[key.replace("Shift+", "")];
    if (key === "Escape" && canBrush) this.picking.brush(new Uint32Array(), true);
    if (key === "Enter") this.pick(focus.line);
    if (!step) return key === "Enter" || key === "Escape";
    const stops = bundle.runs
      .flatMap(({ xs }) => xs)
      .filter((x) => x >= bundle.frame.left - 1 && x <= bundle.frame.right + 1);
    if (!stops.length) return true;
    const x = stops[clamp(closest(stops, focus.x) + step.x, 0, stops.length - 1)];
    const height = heightAt(bundle.runAt(x), x);
    const order = upTo(count).sort(
      (one, other) => height(values, other * columns) - height(values, one * columns),
    );
    const from = focus.line < 0 ? count >> 1 : order.indexOf(focus.line);
    const to = clamp(from + step.y * Math.ceil(count / 100), 0, count - 1);
    if (key.startsWith("Shift+") && canBrush) {
      const flags = this.selected?.slice() ?? new Uint8Array(count);
      for (const line of order.slice(Math.min(from, to), Math.max(from, to) + 1)) flags[line] = 1;
      this.selectLines(flags, true);
    }
    this.point(order[to], x);
    return true;
  }

  private pick(line: number): void {
    if (line >= 0) this.picking.pick(this.bundle.curves.rows.positions[line]);
  }

  private isOnGrip({ x, y }: Point): boolean {
    return !!this.grip && Math.hypot(this.grip.x - x, this.grip.y - y) < 8;
  }

  private point(line: number, x: number): void {
    const { bundle, surface } = this;
    const { axis } = bundle.lines;
    const { xs, columns } = bundle.runAt(x);
    const place = closest(xs, x);
    const curve = bundle.curves.curve(line);
    const value = curve[columns[place]];
    const at = { x: xs[place], y: bundle.frame.y(value) };
    const setting = `${axis.title} = ${axis.labels[columns[place]] ?? "missing"}`;
    this.focus = { line, x };
    surface.pointAt(
      at,
      this.picking.name(bundle.curves.rows, line),
      `${setting} → ${heightText(value, precisionAt(bundle.frame, value), bundle.lines.ratio)}`,
    );
    fill(surface.cursor, bundle.stroke(curve, "hovered"), surface.cursor.firstChild);
  }

  private brushBars(from: Point, to: Point, isDone: boolean): void {
    const { frame, strip, lines } = this.bundle;
    const { left, right } = between(from, to);
    const [first, last] = [this.bundle.barAt(left), this.bundle.barAt(right)];
    const area = { ...frame.strip, left: strip.spans[first][0], right: strip.spans[last][1] };
    const flags = Uint8Array.from(lines.bars, (bar) => +(bar >= first && bar <= last));
    fill(this.surface.cursor, !isDone && boxRect(area, "brush"));
    const limits = upTo(last + 1)
      .slice(first)
      .map((bar) => [...lines.limits.subarray(2 * bar, 2 * bar + 2)]);
    const bars = { feature: lines.feature, limits };
    this.picking.brush(flagged(lines.rows, flags), isDone, { bars });
  }

  private brushLines(from: Point, to: Point, isDone: boolean): void {
    const { curves, runs, heights } = this.bundle;
    const area = between(from, to);
    const drawn = { values: heights, count: curves.count, columns: curves.columns };
    const flags = crossing(drawn, runs, [area.left, area.right], [area.top, area.bottom]);
    fill(this.surface.cursor, !isDone && boxRect(area, "brush"));
    this.selectLines(flags, isDone);
  }

  private selectLines(flags: Uint8Array, isDone: boolean): void {
    const { rows } = this.bundle.curves;
    this.picking.brush(flagged(rows, flags), isDone, isDone ? { among: [...rows.positions] } : {});
  }
}
