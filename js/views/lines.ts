import { among, clamp, closest, extent, nearest, upTo } from "../lib/arrays";
import {
  type Frame,
  featureRuler,
  frame,
  type Key,
  label,
  legend,
  numberRuler,
  rampLegend,
} from "../lib/axes";
import { Cloud, cloudColors } from "../lib/density";
import { type Child, fill, svg } from "../lib/dom";
import { counted, number, textWidth } from "../lib/format";
import { ARROWS, between, boxRect, type Point, ribbon, Surface, trace } from "../lib/surface";
import { css, groupRole, paint, type Rgb, ramp, rgb } from "../lib/theme";
import type { Lines, Mark } from "../lib/wire";
import { type Center, Curves, crossing, heightAt, type Run } from "./curves";
import { flagged, type Picking } from "./picking";
import { barSpans, STRIP_HEIGHT, stripBars } from "./strip";

interface Props {
  lines: Lines;
  center: Center;
  hasBands: boolean;
  marks: Mark[];
  selected: Uint32Array | null;
}

interface Layout {
  frame: Frame;
  runs: Run[];
  spans: number[][];
  cloud: Cloud;
  range: [number, number];
}

const OTHER_SHADE = 255;

/** ICE: a line per row, their mean, and the feature's distribution. */
export class LinesView {
  readonly surface: Surface = new Surface(() => this.draw());
  private props!: Props;
  private curves!: Curves;
  private layout?: Layout;
  private flags: Uint8Array | null = null;
  private focus = { line: -1, x: 0 };

  /** `move` is told the grid point to which the selected row's dot is dragged. */
  constructor(
    private picking: Picking,
    private move?: (point: number) => void,
  ) {
    this.surface.listen({
      hover: (at) => this.hover(at),
      click: (at) => this.click(at),
      drag: (from) => this.drag(from),
      key: (key) => this.key(key),
    });
  }

  show(props: Props): void {
    const before = this.props;
    const { lines, center, selected } = props;
    const isNew = lines !== before?.lines || center !== before.center;
    if (isNew) this.curves = new Curves(lines, center);
    const fits = (mark: Mark) =>
      mark.feature === lines.feature && mark.curve.length === lines.average.length;
    this.props = { ...props, marks: props.marks.filter(fits) };
    this.flags = selected?.length ? among(lines.rows.positions, selected) : null;
    const [low, high] = extent(...this.markCurves());
    const range = this.layout?.range;
    const overflows = this.props.marks.length && range && (low < range[0] || high > range[1]);
    if (isNew || overflows || !this.layout || props.hasBands !== before.hasBands) {
      this.layout = undefined;
      this.focus.line = -1;
      this.surface.redraw();
    } else {
      if (selected !== before.selected) this.layout.cloud.show(this.flags);
      this.drawFront(this.layout);
    }
  }

  /** Say again what is under the pointer, now that its name is known. */
  retell(): void {
    if (this.surface.cursor.firstChild && this.focus.line >= 0)
      this.point(this.focus.line, this.focus.x);
  }

  private markCurves(): Float64Array[] {
    return this.props.marks.map((mark) => this.curves.centered(mark.curve));
  }

  private keys(): Key[] {
    const { split, coloring } = this.props.lines;
    if (split?.groups.length) {
      return split.groups.map(({ rule, size }, at) => ({
        text: `${rule} (${counted(size, "row")})`,
        color: css(groupRole(at)),
      }));
    }
    if (!coloring?.is_categorical) return [];
    return coloring.labels.map((text, at) => ({ text, color: css(groupRole(at)) }));
  }

  private lineColors(): ((line: number) => Rgb) | undefined {
    const { split, coloring } = this.props.lines;
    const shades = split?.groups.length ? split.membership : coloring?.shades;
    if (!shades) return undefined;
    const isRamp = shades === coloring?.shades && !coloring.is_categorical;
    const groups = upTo(7).map((at) => rgb(this.surface.element, groupRole(at)));
    const palette = upTo(256).map((at) =>
      isRamp && at < OTHER_SHADE ? ramp(at / 254) : groups[Math.min(at, 6)],
    );
    return (line) => palette[shades[line]];
  }

  private draw(): void {
    if (!this.props) return;
    const { surface, curves } = this;
    const { lines, center } = this.props;
    const { axis, has_missing, coloring, split } = lines;
    const centering =
      center === null
        ? ""
        : center === "mean"
          ? ", less each line’s mean"
          : `, change from ${axis.labels[center] ?? ""}`;
    const up = numberRuler(lines.title + centering, [curves.values, ...this.markCurves()]);
    const keys = legend(this.keys(), surface.width);
    surface.reserve(keys.height > 15 ? keys.height : 0);
    const hasRamp = coloring && !coloring.is_categorical && !split?.groups.length;
    const box = frame(surface, featureRuler(axis), up, {
      strip: STRIP_HEIGHT,
      hasMissing: has_missing,
      headroom: hasRamp ? 15 : keys.height,
    });
    const xs = Array.from(axis.positions, box.x);
    const flat = (x: number, column: number, reach: number) => ({
      xs: [x - reach, x + reach],
      columns: [column, column],
    });
    const runs = [xs.length > 1 ? { xs, columns: upTo(xs.length) } : flat(xs[0], 0, 40)];
    if (has_missing) runs.push(flat(box.missing, xs.length, 12));
    const spans = barSpans(box, lines.histogram, has_missing);
    this.layout = { frame: box, runs, spans, cloud: this.cloud(box, runs), range: up.domain };
    this.layout.cloud.show(this.flags);

    const bands = this.props.hasBands ? curves.bands() : [];
    const band = (low: number, high: number) =>
      bands.length > 0 &&
      svg("path", {
        class: "ribbon quantiles",
        d: ribbon(
          xs,
          (at) => box.y(bands[low][at]),
          (at) => box.y(bands[high][at]),
        ),
      });
    const rampStart = hasRamp ? Math.min(120, textWidth(coloring.title)) + 10 : 0;
    fill(
      surface.back,
      box.axes,
      keys.marks,
      hasRamp && [
        label(coloring.title, 120, { class: "axis-title", x: 0, y: 28 }),
        ...rampLegend(rampStart, 28, coloring.labels, (share) => paint(ramp(share))),
      ],
      stripBars(box, spans, lines.histogram.counts, "strip"),
      band(0, 3),
      band(1, 2),
    );
    this.drawFront(this.layout);
    surface.describe(
      `${counted(curves.count, "line")} of ${lines.title} against ${axis.title}. ` +
        "Arrow keys move between lines, Enter picks one, Shift and an arrow selects.",
    );
  }

  private cloud(box: Frame, runs: Run[]): Cloud {
    const { surface, curves } = this;
    const pen = surface.pen(box);
    const [across, down] = [
      pen.canvas.width / (box.right - box.left),
      pen.canvas.height / (box.bottom - box.top),
    ];
    const pixels = runs.map(({ xs }) => Float64Array.from(xs, (x) => (x - box.left) * across));
    const heights = runs.map(({ xs }) => new Float64Array(xs.length));
    const colors = { ...cloudColors(surface.element), of: this.lineColors() };
    const mark: ConstructorParameters<typeof Cloud>[2] = (density, line, weight, color) => {
      for (let run = 0; run < runs.length; run++) {
        const { columns } = runs[run];
        for (let at = 0; at < columns.length; at++) {
          heights[run][at] =
            (box.y(curves.values[line * curves.columns + columns[at]]) - box.top) * down;
        }
        density.line(pixels[run], heights[run], down, weight, color);
      }
    };
    return new Cloud(pen, curves.count, mark, colors);
  }

  private stroke(curve: Float64Array, names: string, color?: string): Child[] {
    const { frame: box, runs } = this.layout as Layout;
    const d = runs.map(({ xs, columns }) => trace(xs, (at) => box.y(curve[columns[at]]))).join("");
    return [
      svg("path", { class: "halo", d }),
      svg("path", { class: `stroke ${names}`, d, style: color && `stroke:${color}` }),
    ];
  }

  private dot(mark: Mark): Point | null {
    const { frame: box, runs } = this.layout as Layout;
    const { positions } = this.props.lines.axis;
    if (mark.x === null && !mark.is_missing) return null;
    const x = mark.x === null ? box.missing : box.x(clamp(mark.x, ...extent(positions)));
    const onCurve = heightAt(runs[mark.is_missing ? runs.length - 1 : 0], x)(mark.curve);
    const y = (this.props.lines.is_derivative ? onCurve : mark.y) - this.curves.anchor(mark.curve);
    return { x, y: clamp(box.y(y), box.top, box.bottom) };
  }

  private drawFront({ frame: box, spans, runs }: Layout): void {
    const { curves, flags } = this;
    const { lines, marks } = this.props;
    const tags: [string, Float64Array, string][] = [];
    const named = (text: string, curve: Float64Array, role: string) => {
      if (Number.isFinite(curve[0])) tags.push([text, curve, role]);
      return this.stroke(curve, role);
    };
    const tally = (includes: (line: number) => unknown) => {
      const totals = new Float64Array(spans.length);
      for (let line = 0; line < curves.count; line++)
        if (includes(line)) totals[lines.bars[line]]++;
      return totals;
    };
    const selectedCounts = () => {
      const [chosen, all] = [tally((line) => flags?.[line]), tally(() => true)];
      return lines.histogram.counts.map((total, at) =>
        all[at] ? (total * chosen[at]) / all[at] : 0,
      );
    };
    const groups = flags ? [] : (lines.split?.groups ?? []);
    const means = flags
      ? [
          ...named(
            "rest",
            curves.mean((line) => !flags[line]),
            "mean",
          ),
          ...named(
            "selected",
            curves.mean((line) => flags[line]),
            "selected",
          ),
        ]
      : named("mean", curves.average, groups.length ? "mean thin" : "mean");
    fill(
      this.surface.front,
      flags && stripBars(box, spans, selectedCounts(), "strip selected", lines.histogram.counts),
      groups.flatMap((_, at) =>
        this.stroke(
          curves.mean((line) => lines.split?.membership[line] === at),
          "mean",
          css(groupRole(at)),
        ),
      ),
      means,
      marks.flatMap((mark) => {
        const at = this.dot(mark);
        const grip = this.move && mark.role === "row" ? "grip" : "";
        return [
          ...named(mark.label, curves.centered(mark.curve), mark.role),
          at && svg("circle", { class: `dot ${mark.role} ${grip}`, cx: at.x, cy: at.y, r: 5 }),
        ];
      }),
      this.endLabels(tags, box, runs[0]),
    );
  }

  /** Names at the right end of their lines, pushed apart. */
  private endLabels(tags: [string, Float64Array, string][], box: Frame, { xs }: Run): Child[] {
    const placed = tags
      .map(([text, curve, role]) => ({ text, role, y: box.y(curve[this.curves.points - 1]) - 7 }))
      .sort((one, other) => other.y - one.y);
    let floor = box.bottom + 13;
    return placed.map(({ text, role, y }, at) => {
      floor = Math.max(box.top + 8 + 13 * (placed.length - 1 - at), Math.min(y, floor - 13));
      return label(text, 110, { class: `tag end ${role}`, x: (xs.at(-1) as number) - 6, y: floor });
    });
  }

  private runAt(x: number): Run {
    const { runs, frame: box } = this.layout as Layout;
    return runs[x > box.missing - 24 ? runs.length - 1 : 0];
  }

  private lineAt(at: Point): number {
    const { frame: box } = this.layout as Layout;
    const { values, columns, count: lines } = this.curves;
    const [height, wanted] = [heightAt(this.runAt(at.x), at.x), box.y.invert(at.y)];
    const isInside = at.x >= box.left - 6 && at.y >= box.top - 6 && at.y <= box.bottom + 2;
    return isInside
      ? nearest(lines, (line) => Math.abs(height(values, line * columns) - wanted))
      : -1;
  }

  private barAt(x: number): number {
    const { spans } = this.layout as Layout;
    return nearest(spans.length, (at) => Math.max(spans[at][0] - x, x - spans[at][1]));
  }

  private isOnStrip({ y }: Point): boolean {
    const { strip } = (this.layout as Layout).frame;
    return y > strip.top - 2 && y <= strip.bottom + 4;
  }

  private hover(at: Point | null): void {
    if (!this.layout) return;
    const line = at ? this.lineAt(at) : -1;
    if (at && line >= 0) this.point(line, at.x);
    else this.surface.rest();
    if (at && this.isOnStrip(at)) {
      this.surface.tell(
        at,
        counted(this.props.lines.histogram.counts[this.barAt(at.x)], "row"),
        "Drag to select",
      );
    }
  }

  private point(line: number, x: number): void {
    const { frame: box, range } = this.layout as Layout;
    const { axis, rows } = this.props.lines;
    const { xs, columns } = this.runAt(x);
    const place = closest(xs, x);
    const curve = this.curves.curve(line);
    const at = { x: xs[place], y: box.y(curve[columns[place]]) };
    this.focus = { line, x };
    fill(
      this.surface.cursor,
      this.stroke(curve, "hovered"),
      svg("circle", { class: "dot hovered", cx: at.x, cy: at.y, r: 3.5 }),
    );
    const value = number(curve[columns[place]], range[1] - range[0]);
    this.surface.tell(
      at,
      this.picking.name(rows, line),
      `${axis.title} = ${axis.labels[columns[place]] ?? "missing"} → ${value}`,
    );
  }

  private click(at: Point): void {
    if (!this.layout) return;
    if (this.isOnStrip(at)) this.drag(at)?.(at, true);
    const line = this.lineAt(at);
    if (line >= 0 && !this.isOnGrip(at)) this.picking.pick(this.props.lines.rows.positions[line]);
  }

  private isOnGrip(at: Point): boolean {
    const mark = this.props.marks.find(({ role }) => role === "row");
    const dot = this.move && mark && this.dot(mark);
    return !!dot && Math.hypot(dot.x - at.x, dot.y - at.y) < 8;
  }

  private drag(from: Point) {
    if (!this.layout) return undefined;
    const { frame: box, runs, spans } = this.layout;
    const { rows, bars } = this.props.lines;
    const { cursor } = this.surface;
    if (this.isOnGrip(from)) {
      let last = -1;
      return ({ x }: Point) => {
        const point = Math.min(closest(runs[0].xs, x), this.curves.points - 1);
        if (point !== last) this.move?.(point);
        last = point;
      };
    }
    const onStrip = this.isOnStrip(from);
    return (to: Point, isDone: boolean) => {
      const area = between(from, to);
      if (onStrip) {
        const [first, last] = [this.barAt(area.left), this.barAt(area.right)];
        fill(
          cursor,
          !isDone &&
            boxRect({ ...box.strip, left: spans[first][0], right: spans[last][1] }, "brush"),
        );
        this.picking.brush(
          flagged(
            rows,
            Uint8Array.from(bars, (bar) => +(bar >= first && bar <= last)),
          ),
          isDone,
          [first, last],
        );
      } else {
        const heights = [box.y.invert(area.bottom), box.y.invert(area.top)];
        fill(cursor, !isDone && boxRect(area, "brush"));
        this.picking.brush(
          flagged(rows, crossing(this.curves, runs, [area.left, area.right], heights)),
          isDone,
        );
      }
    };
  }

  private key(key: string): boolean {
    if (!this.layout) return false;
    const { rows } = this.props.lines;
    const { values, columns, count: lines } = this.curves;
    const step = ARROWS[key.replace("Shift+", "")];
    if (key === "Escape") this.picking.brush(new Uint32Array(), true);
    if (key === "Enter" && this.focus.line >= 0) this.picking.pick(rows.positions[this.focus.line]);
    if (!step) return key === "Enter" || key === "Escape";
    const stops = this.layout.runs.flatMap(({ xs }) => xs);
    const x = stops[clamp(closest(stops, this.focus.x) + step.x, 0, stops.length - 1)];
    const height = heightAt(this.runAt(x), x);
    const order = upTo(lines).sort(
      (one, other) => height(values, other * columns) - height(values, one * columns),
    );
    const from = this.focus.line < 0 ? lines >> 1 : order.indexOf(this.focus.line);
    const to = clamp(from + step.y * Math.ceil(lines / 100), 0, lines - 1);
    if (key.startsWith("Shift+")) {
      const flags = this.flags?.slice() ?? new Uint8Array(lines);
      for (const line of order.slice(Math.min(from, to), Math.max(from, to) + 1)) flags[line] = 1;
      this.picking.brush(flagged(rows, flags), true);
    }
    this.point(order[to], x);
    return true;
  }
}
