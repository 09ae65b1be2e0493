import { pairs } from "d3-array";
import { clamp, closest, extent } from "../../lib/arrays";
import {
  type Frame,
  featureRuler,
  frame,
  numberRuler,
  type Scale,
  signedRamp,
} from "../../lib/charts/axes";
import { Spaced } from "../../lib/charts/rulers";
import { ARROWS, Surface, trace } from "../../lib/charts/surface";
import { fill, path } from "../../lib/dom";
import { number } from "../../lib/format";
import { css, diverging, groupRole, paint, ramp } from "../../lib/theme";
import type { Axis, Surface as Effect } from "../../lib/wire";

/** The pixel bounds of the cell around each point of an axis. */
function cellEdges(axis: Axis, place: Scale): number[] {
  const [start, end] = featureRuler(axis).domain.map(place);
  return [start, ...pairs(axis.positions, (one, next) => (place(one) + place(next)) / 2), end];
}

/** The effect of two features: a heat map, or lines along the first for slices of the second. */
export class HeatView {
  readonly surface: Surface = new Surface(() => this.draw());
  private effect?: Effect;
  private isSliced = false;
  private box?: Frame;
  private focus = [0, 0];

  constructor() {
    this.surface.listen({
      hover: (at) => {
        if (!at || !this.effect || !this.box) return this.surface.rest();
        const { axes, values } = this.effect;
        const { x, y } = this.box;
        const across = closest(axes[0].positions.map(x), at.x);
        const { slices } = this.effect;
        const heights = slices.map((up) => values[across * axes[1].positions.length + up]);
        const wanted = y.invert(at.y);
        const up = this.isSliced
          ? slices[closest(heights, wanted)]
          : closest(axes[1].positions.map(y), at.y);
        this.point(across, up);
      },
      key: (key) => {
        const step = ARROWS[key];
        if (step) this.point(this.focus[0] + step.x, this.focus[1] - step.y);
        return !!step;
      },
    });
  }

  show(effect: Effect, isSliced: boolean): void {
    [this.effect, this.isSliced] = [effect, isSliced];
    this.surface.redraw();
  }

  private draw(): void {
    if (!this.effect) return;
    const { axes, title } = this.effect;
    if (this.isSliced) this.drawSlices(this.effect);
    else this.drawCells(this.effect);
    this.surface.describe(
      `${title} by ${axes[0].title} and ${axes[1].title}. Arrow keys read the values.`,
    );
  }

  private drawSlices({ axes: [first, second], values, title, slices, warps }: Effect): void {
    const color = (at: number) =>
      second.scale === "category"
        ? css(groupRole(at))
        : paint(ramp(at / Math.max(1, slices.length - 1)));
    const keys = slices.map((up, at) => ({ text: second.labels[up], color: color(at) }));
    const drawn = values.filter((_, at) => slices.includes(at % second.positions.length));
    const box = frame(this.surface, featureRuler(first), numberRuler(title, [drawn], 0.04, warps), {
      keys: [{ text: second.title }, ...keys],
      mayTurn: true,
    });
    this.surface.follow(box);
    const xs = Array.from(first.positions, box.x);
    const line = (up: number) =>
      trace(xs, (at) => box.y(values[at * second.positions.length + up]));
    const lines = slices.map((up, at) => path("stroke", line(up), color(at)));
    this.box = box;
    this.surface.pen(box);
    fill(this.surface.back, box.axes);
    fill(this.surface.marks, lines);
  }

  private drawCells({ axes: [first, second], values, empty, is_signed, warps }: Effect): void {
    const { surface } = this;
    const [low, high] = extent(values);
    const middle = is_signed ? 0 : (low + high) / 2;
    const reach = Math.max(high - middle, middle - low) || 1;
    const color = diverging(surface.element);
    const shades = new Spaced(
      numberRuler("", [[middle - reach, middle + reach]], 0, warps),
      "",
      surface.lens,
    );
    const shade = shades.scale(-1, 1);
    const note = shades.warp?.bulk
      ? `Colour is compressed ${beyond(shades)}`
      : `Colour: ${shades.note}`;
    const box = frame(surface, featureRuler(first), featureRuler(second), {
      ramp: signedRamp(surface.element, middle, reach),
      keys: [!!shades.note && { text: note, isQuiet: true }],
      mayTurn: true,
    });
    surface.follow(box);
    const pen = surface.pen(box);
    if (box.isTurned) pen.setTransform(0, 1, -1, 0, pen.canvas.width, 0);
    const pixels = (edges: number[], origin: number) =>
      edges.map((edge) => Math.round((edge - origin) * devicePixelRatio));
    const xs = pixels(cellEdges(first, box.x), box.left);
    const ys = pixels(cellEdges(second, box.y), box.top);
    const [columns, rows] = [first.positions.length, second.positions.length];
    for (const [at, value] of values.entries()) {
      const [across, up] = [Math.floor(at / rows), at % rows];
      pen.fillStyle = paint(color(shade(value)));
      pen.fillRect(xs[across], ys[up], xs[across + 1] - xs[across], ys[up + 1] - ys[up]);
    }
    if (empty) {
      // Rows are counted between a numeric feature's points, and at a categorical one's.
      const bounds = (axis: Axis, edges: number[], place: Scale, origin: number) =>
        axis.scale === "category" || axis.positions.length < 2
          ? edges
          : pixels(Array.from(axis.positions, place), origin);
      hatch(pen, empty, bounds(first, xs, box.x, box.left), bounds(second, ys, box.y, box.top));
    }
    this.box = box;
    this.focus = [columns >> 1, rows >> 1];
    fill(surface.back, box.axes);
    fill(surface.marks);
  }

  private point(column: number, row: number): void {
    if (!this.effect || !this.box) return;
    const { axes, values } = this.effect;
    const [first, second] = axes;
    const across = clamp(column, 0, first.positions.length - 1);
    const up = clamp(row, 0, second.positions.length - 1);
    const value = values[across * second.positions.length + up];
    const at = {
      x: this.box.x(first.positions[across]),
      y: this.box.y(this.isSliced ? value : second.positions[up]),
    };
    const [low, high] = extent(values);
    this.focus = [across, up];
    const settings = axes.map((axis, side) => `${axis.title} = ${axis.labels[this.focus[side]]}`);
    this.surface.pointAt(at, number(value, high - low), ...settings);
  }
}

function beyond({ tails, shown }: Spaced): string {
  const ends = tails.map(([low, high]) =>
    low === shown[0] ? `below ${number(high)}` : `above ${number(low)}`,
  );
  return ends.join(" and ");
}

function hatch(pen: CanvasRenderingContext2D, empty: Uint8Array, xs: number[], ys: number[]): void {
  const size = Math.max(pen.canvas.width, pen.canvas.height);
  pen.beginPath();
  for (const [at, isEmpty] of empty.entries()) {
    const [across, up] = [Math.floor(at / (ys.length - 1)), at % (ys.length - 1)];
    if (isEmpty) pen.rect(xs[across], ys[up], xs[across + 1] - xs[across], ys[up + 1] - ys[up]);
  }
  pen.clip();
  pen.beginPath();
  for (let x = -size; x < size; x += 6 * devicePixelRatio) {
    pen.moveTo(x, size);
    pen.lineTo(x + size, 0);
  }
  pen.strokeStyle = "#8889";
  pen.lineWidth = devicePixelRatio;
  pen.stroke();
}
