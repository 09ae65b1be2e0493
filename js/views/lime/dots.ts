import { extent, nearest, upTo } from "../../lib/arrays";
import { type Box, between, boxRect, type Point, Surface } from "../../lib/charts/surface";
import { fill } from "../../lib/dom";
import { number, signed } from "../../lib/format";
import { groupRole, mix, ramp, rgb } from "../../lib/theme";
import type { Bar, Swarm, Swarms } from "../../lib/wire";
import type { Picking } from "../rows/picking";

/** See `shandy.render.swarm`. */
const HIGHEST_SHADE = 200;
const NOT_PLOTTED = 65_535;
const REACH = 16;

export interface DotsProps {
  all: Swarms;
  current: Swarm;
  /** The place of the explained row among the drawn ones, or -1. */
  row: number;
  /** Its own bars, which mark it in a beeswarm that lacks it. */
  bars?: Bar[];
  /** For each drawn row, whether it is selected. */
  selected: Uint8Array | null;
}

/** One feature's dots, in pixels. */
export interface Placed {
  swarm: Swarm;
  xs: Float64Array;
  ys: Float64Array;
}

/** The dots' values (axis 0) or weights (axis 1). */
export function readings({ axes, values, weights }: Swarm, axis: number): Float64Array {
  const [low, high] = extent(axes[axis].positions);
  const found = new Float64Array(axis ? weights : values);
  for (let at = 0; at < found.length; at++)
    found[at] =
      found[at] < NOT_PLOTTED ? low + ((high - low) * found[at]) / (NOT_PLOTTED - 1) : NaN;
  return found;
}

/** Rows as dots coloured by their values, to be picked and brushed by pointer or keyboard. */
export abstract class DotsView {
  readonly surface: Surface = new Surface(() => this.props && this.draw(this.props));
  protected props?: DotsProps;
  protected lines: Placed[] = [];
  private line = 0;
  private focus = 0;

  constructor(
    private picking: Picking,
    private open?: (feature: number) => void,
  ) {
    this.surface.listen({
      hover: (at) => (at && this.approach(at) ? this.point() : this.surface.rest()),
      click: (at) => this.press(this.approach(at) ? "Enter" : " "),
      drag: (from) =>
        this.props?.all.has_crowd
          ? undefined
          : (to, isDone) => this.brush(between(from, to), isDone),
      key: (key) => this.press(key),
    });
  }

  show(props: DotsProps): void {
    this.props = props;
    this.surface.redraw();
  }

  /** Say again what is under the pointer, whose name may have arrived. */
  retell(): void {
    if (this.surface.cursor.firstChild) this.point();
  }

  protected abstract draw(props: DotsProps): void;

  /** The line that a height belongs to. */
  protected lineAt(_: number): number {
    return 0;
  }

  /** Pixel by pixel, since a path for each of so many dots would take a second. */
  protected paint({ all, selected }: DotsProps, about: string): void {
    const { width, height, element, canvas } = this.surface;
    const pen = this.surface.pen({ left: 0, top: 0, right: width, bottom: height });
    const image = pen.createImageData(canvas.width, canvas.height);
    const pixels = new Uint32Array(image.data.buffer);
    const colors = upTo(256).map((shade) =>
      shade > HIGHEST_SHADE
        ? shade < 208 && rgb(element, groupRole(shade - HIGHEST_SHADE - 1))
        : ramp(shade / HIGHEST_SHADE),
    );
    const grey = rgb(element, "edge");
    const pale = mix(grey, rgb(element, "paper"), 0.25);
    const packed = new Uint32Array(
      Uint8Array.from([...colors, pale].flatMap((color) => [...(color || grey), 255])).buffer,
    );
    const ratio = devicePixelRatio;
    const radius = (all.count > 2000 ? 1.1 : all.count > 200 ? 1.6 : 2.3) * ratio;
    const side = upTo(2 * Math.ceil(radius) + 1).map((at) => at - Math.ceil(radius));
    const disc = side.flatMap((y) =>
      side.filter((x) => Math.hypot(x, y) <= radius).map((x) => y * image.width + x),
    );
    for (const { swarm, xs, ys } of this.lines) {
      const { shades, n_selected } = swarm;
      const put = (at: number, color: number) => {
        const middle = Math.round(ys[at] * ratio) * image.width + Math.round(xs[at] * ratio);
        for (let each = 0; each < disc.length; each++) pixels[middle + disc[each]] = color;
      };
      // From the last, so that the rows that can be picked lie over a file's crowd.
      if (selected) for (let at = xs.length; at--; ) put(at, packed[256]);
      for (let at = xs.length; at--; )
        if (!selected || selected[at] || at >= xs.length - n_selected) put(at, packed[shades[at]]);
    }
    pen.putImageData(image, 0, 0);
    this.surface.describe(`${about}. Arrow keys move between rows, Enter picks one.`);
  }

  private get count(): number {
    return this.props?.all.rows.positions.length ?? 0;
  }

  /** Move the focus to the dot near a point, if there is one. */
  private approach({ x, y }: Point): boolean {
    this.line = this.lineAt(y);
    if (!this.lines[this.line]) return false;
    const { xs, ys } = this.lines[this.line];
    const found = nearest(this.count, (at) => (xs[at] - x) ** 2 + (ys[at] - y) ** 2, REACH ** 2);
    this.focus = Math.max(0, found);
    return found >= 0;
  }

  private press(key: string): boolean {
    const placed = this.lines[this.line];
    if (!placed || !this.props) return false;
    const { xs, ys, swarm } = placed;
    const [x, y] = [xs[this.focus], ys[this.focus]];
    const [, shift, arrow] = /^(Shift\+)?Arrow(.)/.exec(key) ?? [];
    const step = arrow === "L" || arrow === "U" ? -1 : 1;
    const isAcross = arrow === "L" || arrow === "R";
    if (key === "Enter" && this.count) this.picking.pick(this.props.all.rows.positions[this.focus]);
    else if (key === " ") this.open?.(swarm.feature);
    else if (key === "Escape") this.select(() => false, true);
    else if (shift) this.select((at) => step * (isAcross ? xs[at] - x : ys[at] - y) >= 0, true);
    else if (arrow && !isAcross && this.lines.length > 1) {
      if (this.lines[this.line + step]) this.line += step;
      this.point();
    } else if (arrow) {
      const found = nearest(this.count, (at) => {
        const [ahead, aside] = isAcross ? [xs[at] - x, ys[at] - y] : [ys[at] - y, xs[at] - x];
        return step * ahead > 3 ? step * ahead + Math.abs(aside) : Infinity;
      });
      if (found >= 0) this.focus = found;
      this.point();
    } else return false;
    return true;
  }

  /** In a beeswarm a brush takes whole lines, since their dots are spread only for show. */
  private brush(area: Box, isDone: boolean): void {
    const lines = this.lines.slice(
      Math.max(0, this.lineAt(area.top)),
      this.lineAt(area.bottom) + 1,
    );
    const isSwarm = !!this.open;
    const isInside = (at: number) =>
      lines.some(
        ({ xs, ys }) =>
          xs[at] >= area.left &&
          xs[at] <= area.right &&
          (isSwarm || (ys[at] >= area.top && ys[at] <= area.bottom)),
      );
    this.select(isInside, isDone);
    // After the redrawing that a new selection causes.
    queueMicrotask(() => fill(this.surface.cursor, !isDone && boxRect(area, "brush")));
  }

  private select(isInside: (at: number) => boolean, isDone: boolean): void {
    const { rows, has_crowd } = (this.props as DotsProps).all;
    if (has_crowd) return;
    const chosen = rows.positions.filter((_, at) => isInside(at)).sort();
    this.picking.brush(
      chosen,
      isDone,
      isDone ? { among: [...rows.positions].sort((a, b) => a - b) } : {},
    );
  }

  private point(): void {
    const { focus, props, surface } = this;
    const placed = this.lines[this.line];
    if (!props || !placed || focus >= this.count) return;
    const { swarm, xs, ys } = placed;
    const place = { x: xs[focus], y: ys[focus] };
    surface.pointAt(place, this.picking.name(props.all.rows, focus), ...said(swarm, focus));
    if (surface.element.matches(":focus-visible"))
      surface.cursor.scrollIntoView({ block: "nearest" });
  }
}

function said(swarm: Swarm, at: number): string[] {
  const [{ title, scale, labels, positions }] = swarm.axes;
  const value = readings(swarm, 0)[at];
  const text = Number.isNaN(value)
    ? "= missing"
    : scale === "category"
      ? `= ${labels[Math.round(value)]}`
      : scale === "number" && `≈ ${number(value, positions[1] - positions[0])}`;
  return [
    text ? `${title} ${text}` : title,
    `Weight ${signed(readings(swarm, 1)[at], swarm.size)}`,
  ];
}
