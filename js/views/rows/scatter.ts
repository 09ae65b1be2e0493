import { sum } from "d3-array";
import { among, extent, nearest, upTo } from "../../lib/arrays";
import { type Frame, featureRuler, frame } from "../../lib/charts/axes";
import { Cloud, cloudColors } from "../../lib/charts/density";
import { valueAt } from "../../lib/charts/rulers";
import {
  ARROWS,
  type Box,
  between,
  boxRect,
  type Point,
  Surface,
  trace,
} from "../../lib/charts/surface";
import { dot, fill, path, set } from "../../lib/dom";
import { counted, textWidth } from "../../lib/format";
import type { Axis, Scatter } from "../../lib/wire";
import { jitter } from "../lime/neighborhood";
import { pointCrowd } from "./crowds";
import { flagged, type Picking } from "./picking";

const NOT_PLOTTED = 65_535;
/** How far the points of a level are spread to either side. */
const BAND = 0.3;

interface Props {
  scatter: Scatter;
  /** The selected row's position, and its place in the scatter's units. */
  row: number;
  spot: Uint16Array | null;
  selected: Uint32Array | null;
  /** The rows that the search has found. */
  matches: Uint32Array | null;
}

/** Whether the names of levels would leave the points little of the usual width. */
export function needsRoom({ axes: [across, up], keys }: Scatter): boolean {
  const widths = ({ scale, labels }: Axis) =>
    scale === "category" ? labels.map((label) => textWidth(label)) : [];
  // Classes are there unasked, so they take the table's room only if two lines would not do.
  const widest = keys[1] < 0 ? 130 : 70;
  return sum(widths(across)) > 130 || widths(up).some((width) => width > widest);
}

/** Rows as points. */
export class ScatterView {
  readonly surface: Surface = new Surface(() => this.draw());
  private props?: Props;
  private layout?: { box: Frame; xs: Float32Array; ys: Float32Array; cloud: Cloud };
  private focus = -1;
  /** Those that are not selected, and those that are. */
  private matches = [path("matches", ""), path("matches selected", "")];

  constructor(private picking: Picking) {
    this.surface.listen({
      hover: (at) => this.point(at ? this.near(at) : -1),
      click: (at) => this.pick(this.near(at)),
      drag: (from) =>
        this.props?.scatter.crowd
          ? undefined
          : (to, isDone) => this.brush(between(from, to), isDone),
      key: (key) => {
        const step = ARROWS[key];
        if (step) this.point(this.next(step));
        if (key === "Enter") this.pick(this.focus);
        return !!step || key === "Enter";
      },
    });
  }

  show(props: Props): void {
    const before = this.props;
    this.props = props;
    if (props.scatter !== before?.scatter || !this.layout) {
      [this.layout, this.focus] = [undefined, -1];
      this.surface.redraw();
      return;
    }
    if (props.selected !== before.selected) this.showSelection();
    if (props.matches !== before.matches || (props.matches && props.selected !== before.selected))
      this.showMatches();
    this.drawRow();
  }

  retell(): void {
    if (this.surface.cursor.firstChild && this.focus >= 0) this.point(this.focus);
  }

  /** A brush that touches a level takes all of it, since its points are spread only for show. */
  private brush(area: Box, isDone: boolean): void {
    if (!this.props || !this.layout) return;
    const { axes, keys, x, y, rows, output, response_method } = this.props.scatter;
    const { box } = this.layout;
    const limits = [
      [area.left, area.right].map(box.x.invert),
      [area.bottom, area.top].map(box.y.invert),
    ].map(([low, high], axis) =>
      axes[axis].scale === "category" ? [low - BAND, high + BAND] : [low, high],
    );
    const [across, up] = limits.map(([low, high], axis) => {
      const value = this.valueOn(axis);
      return (unit: number) => value(unit) >= low && value(unit) <= high;
    });
    const inside = new Uint8Array(x.length).map((_, at) => +(across(x[at]) && up(y[at])));
    fill(this.surface.cursor, !isDone && boxRect(area, "brush"));
    const covered = { box: { keys, limits, output, response_method } };
    this.picking.brush(flagged(rows, inside), isDone, covered);
  }

  private valueOn(axis: number): (unit: number) => number {
    const { warps = {}, positions } = (this.props as Props).scatter.axes[axis];
    const value = valueAt(warps, extent(positions));
    return (unit) => (unit === NOT_PLOTTED ? Number.NaN : value(unit / (NOT_PLOTTED - 1)));
  }

  /** From an axis's units to pixels. The points of a level are spread by their row. */
  private pixelOn(box: Frame, axis: number): (unit: number, row?: number) => number {
    const isLevels = (this.props as Props).scatter.axes[axis].scale === "category";
    const [value, place] = [this.valueOn(axis), axis ? box.y : box.x];
    return (unit, row) =>
      place(value(unit) + (isLevels && row !== undefined ? jitter(row, axis) : 0));
  }

  private draw(): void {
    if (!this.props) return;
    const { surface } = this;
    const { axes, keys, x, y, rows, has_diagonal, crowd } = this.props.scatter;
    const padding = crowd ? 0.08 : 0.04;
    const [across, up] = axes.map((axis, at) =>
      featureRuler(axis, padding, keys[at] < 0 ? "output" : "feature"),
    );
    const box = frame(surface, across, up, { rightMargin: 4 });
    surface.follow({ ...box, leastHeight: 0 }); // it shares its height with the table
    const pixels = upTo(2).map((axis) => this.pixelOn(box, axis));
    const [xs, ys] = [x, y].map((units, axis) =>
      Float32Array.from(units, (unit, at) => pixels[axis](unit, rows.positions[at])),
    );
    const ratio = devicePixelRatio;
    const total = x.length + sum(crowd ?? [], ({ counts }) => sum(counts));
    const [radius, crowded] = [x.length, total].map(
      (count) => (count > 3000 ? 1.4 : count > 500 ? 2 : 2.6) * ratio,
    );
    const place = (axis: number, share: number) =>
      (pixels[axis](share * (NOT_PLOTTED - 1)) - (axis ? box.top : box.left)) * ratio;
    const bands = [box.x, box.y].map((along, axis) =>
      axes[axis].scale === "category" ? Math.abs(along(BAND) - along(0)) * ratio : 0,
    );
    const cloud = new Cloud(
      surface.pen(box),
      x.length,
      (density, at, weight) =>
        density.dot((xs[at] - box.left) * ratio, (ys[at] - box.top) * ratio, radius, weight),
      cloudColors(surface.element),
      3,
      crowd?.map((each) => pointCrowd(each, place, bands, Math.PI * crowded ** 2, ratio)),
    );
    this.layout = { box, xs, ys, cloud };
    fill(surface.back, box.axes);
    fill(surface.marks, has_diagonal && path("zero", diagonal(box, axes)));
    this.showSelection();
    this.showMatches();
    this.drawRow();
    surface.describe(
      `${counted(total, "row")} by ${axes[0].title} and ${axes[1].title}. Arrow keys move between rows, Enter picks one.`,
    );
  }

  private showSelection(): void {
    const { scatter, selected } = this.props as Props;
    this.layout?.cloud.show(selected?.length ? among(scatter.rows.positions, selected) : null);
  }

  /** Each is a stroke of no length, whose round cap is its dot. */
  private showMatches(): void {
    const { scatter, matches, selected } = this.props as Props;
    const { xs = [], ys = [] } = this.layout ?? {};
    const isMatch = matches ? among(scatter.rows.positions, matches) : [];
    const dots = Array.from(xs, (x, at) =>
      isMatch[at] && Number.isFinite(x + ys[at]) ? `M${x.toFixed(1)},${ys[at].toFixed(1)}h0` : "",
    );
    const size = !matches || matches.length > 1000 ? 2 : matches.length > 50 ? 3.5 : 6;
    const isSelected = matches && selected ? among(scatter.rows.positions, selected) : [];
    for (const [kind, marks] of this.matches.entries()) {
      const own = dots.filter((_, at) => +!!isSelected[at] === kind);
      set(marks, { d: [...new Set(own)].join(""), "stroke-width": size });
    }
    this.surface.element.classList.toggle("shandy-searched", !!matches);
  }

  private drawRow(): void {
    const { spot, row } = this.props as Props;
    const box = this.layout?.box;
    const [x, y] = upTo(2).map((axis) =>
      box && spot ? this.pixelOn(box, axis)(spot[axis], row) : NaN,
    );
    fill(this.surface.front, this.matches, dot("row", { x, y }, 5));
  }

  private near({ x, y }: Point): number {
    if (!this.layout) return -1;
    const { xs, ys } = this.layout;
    return nearest(xs.length, (at) => (xs[at] - x) ** 2 + (ys[at] - y) ** 2, 24 ** 2);
  }

  /** The nearest point that lies a little further in a direction. */
  private next(step: Point): number {
    if (!this.layout || this.focus < 0) return 0;
    const { xs, ys } = this.layout;
    const found = nearest(xs.length, (at) => {
      const [right, down] = [xs[at] - xs[this.focus], ys[at] - ys[this.focus]];
      const ahead = right * step.x + down * step.y;
      return ahead > 4 ? ahead + 3 * Math.abs(right * step.y + down * step.x) : Infinity;
    });
    return found < 0 ? this.focus : found;
  }

  private pick(at: number): void {
    if (this.props && at >= 0) this.picking.pick(this.props.scatter.rows.positions[at]);
  }

  private point(at: number): void {
    this.surface.rest();
    if (!this.props || !this.layout || !Number.isFinite(this.layout.xs[at] + this.layout.ys[at]))
      return;
    const place = { x: this.layout.xs[at], y: this.layout.ys[at] };
    this.focus = at;
    this.surface.pointAt(place, this.picking.name(this.props.scatter.rows, at));
  }
}

/** Where the two axes have the same value. It bends where they are spaced differently. */
function diagonal({ x, y }: Frame, axes: Axis[]): string {
  const [[left, right], [bottom, top]] = axes.map(({ positions }) => extent(positions));
  const [low, high] = [Math.max(left, bottom), Math.min(right, top)];
  const values = [low, high, ...x.domain(), ...y.domain()]
    .filter((value) => value >= low && value <= high)
    .sort((one, other) => one - other);
  return trace(values.map(x), (at) => y(values[at]));
}
