import { among, extent, nearest, upTo } from "../lib/arrays";
import { type Frame, featureRuler, frame } from "../lib/axes";
import { Cloud, cloudColors } from "../lib/density";
import { fill, svg } from "../lib/dom";
import { counted } from "../lib/format";
import { ARROWS, between, boxRect, type Point, Surface } from "../lib/surface";
import type { Scatter } from "../lib/wire";
import { jitter } from "./neighborhood";
import { flagged, type Picking } from "./picking";

const NOT_PLOTTED = 65_535;

interface Props {
  scatter: Scatter;
  /** The selected row's position, and its place in the scatter's units. */
  row: number;
  spot: Uint16Array | null;
  selected: Uint32Array | null;
}

/** Rows as points. */
export class ScatterView {
  readonly surface: Surface = new Surface(() => this.draw());
  private props?: Props;
  private layout?: { box: Frame; xs: Float32Array; ys: Float32Array; cloud: Cloud };
  private focus = -1;

  constructor(private picking: Picking) {
    this.surface.listen({
      hover: (at) => this.point(at ? this.near(at) : -1),
      click: (at) => this.pick(this.near(at)),
      drag: (from) => (to, isDone) => {
        if (!this.props || !this.layout) return;
        const { xs, ys } = this.layout;
        const area = between(from, to);
        const inside = Uint8Array.from(
          xs,
          (x, at) =>
            +(x >= area.left && x <= area.right && ys[at] >= area.top && ys[at] <= area.bottom),
        );
        fill(this.surface.cursor, !isDone && boxRect(area, "brush"));
        picking.brush(flagged(this.props.scatter.rows, inside), isDone);
      },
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
    this.drawRow();
  }

  retell(): void {
    if (this.surface.cursor.firstChild && this.focus >= 0) this.point(this.focus);
  }

  private pixel(box: Frame, axis: number, unit: number, row: number): number {
    const { positions, scale } = (this.props as Props).scatter.axes[axis];
    const [low, high] = extent(positions);
    const value = low + ((high - low) * unit) / (NOT_PLOTTED - 1);
    const spread = scale === "category" ? jitter(row, axis) : 0;
    return unit === NOT_PLOTTED ? Number.NaN : (axis ? box.y : box.x)(value + spread);
  }

  private draw(): void {
    if (!this.props) return;
    const { surface } = this;
    const { axes, x, y, rows, has_diagonal } = this.props.scatter;
    const box = frame(surface, featureRuler(axes[0], 0.04), featureRuler(axes[1], 0.04), {
      rightMargin: 4,
    });
    const xs = Float32Array.from(x, (unit, at) => this.pixel(box, 0, unit, rows.positions[at]));
    const ys = Float32Array.from(y, (unit, at) => this.pixel(box, 1, unit, rows.positions[at]));
    const ratio = devicePixelRatio;
    const radius = (x.length > 3000 ? 1.4 : x.length > 500 ? 2 : 2.6) * ratio;
    const cloud = new Cloud(
      surface.pen(box),
      x.length,
      (density, at, weight) =>
        density.dot((xs[at] - box.left) * ratio, (ys[at] - box.top) * ratio, radius, weight),
      cloudColors(surface.element),
      3,
    );
    const [low, high] = extent(axes[0].positions);
    this.layout = { box, xs, ys, cloud };
    fill(
      surface.back,
      box.axes,
      has_diagonal &&
        svg("path", {
          class: "zero",
          d: `M${box.x(low)},${box.y(low)}L${box.x(high)},${box.y(high)}`,
        }),
    );
    this.showSelection();
    this.drawRow();
    surface.describe(
      `${counted(x.length, "row")} by ${axes[0].title} and ${axes[1].title}. Arrow keys move between rows, Enter picks one.`,
    );
  }

  private showSelection(): void {
    const { scatter, selected } = this.props as Props;
    this.layout?.cloud.show(selected?.length ? among(scatter.rows.positions, selected) : null);
  }

  private drawRow(): void {
    const { spot, row } = this.props as Props;
    const box = this.layout?.box;
    const [cx, cy] = upTo(2).map((axis) =>
      box && spot ? this.pixel(box, axis, spot[axis], row) : Number.NaN,
    );
    fill(
      this.surface.front,
      Number.isFinite(cx + cy) && svg("circle", { class: "dot row", cx, cy, r: 5 }),
    );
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
    fill(
      this.surface.cursor,
      svg("circle", { class: "dot hovered", cx: place.x, cy: place.y, r: 4 }),
    );
    this.surface.tell(place, this.picking.name(this.props.scatter.rows, at));
  }
}
