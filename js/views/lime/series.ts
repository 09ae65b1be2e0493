import { clamp, extent, upTo } from "../../lib/arrays";
import { label, numberRuler, rampLegend, scale } from "../../lib/charts/axes";
import { ARROWS, boxRect, type Point, Surface, trace } from "../../lib/charts/surface";
import { div, fill, path, set, svg } from "../../lib/dom";
import { number, signed, textWidth } from "../../lib/format";
import { diverging, paint } from "../../lib/theme";
import type { Series } from "../../lib/wire";

interface Handlers {
  pick(feature: number): void;
  hover(feature: number | null): void;
}

/** A run of one variable's steps that share a bar. */
interface Cell {
  lane: number;
  start: number;
  stop: number;
  feature: number;
  weight: number;
}

const [TOP, FOOT, HEADROOM] = [20, 18, 13];
const [THINNEST, THICKEST] = [12, 72];
/** Below full colour, so that the series stays legible on it. */
const STRENGTH = 0.8;

function cellsOf({ lanes, features, weights }: Series): Cell[] {
  const steps = features.length / lanes.length;
  const cells: Cell[] = [];
  for (const [at, feature] of features.entries()) {
    const [lane, start] = [Math.floor(at / steps), at % steps];
    if (feature < 0) continue;
    if (start && feature === features[at - 1]) cells[cells.length - 1].stop++;
    else cells.push({ lane, start, stop: start + 1, feature, weight: weights[at] });
  }
  return cells;
}

/** A lane for each variable: the row's own series, over the weights of its steps. */
export class SeriesView {
  readonly element: HTMLElement;
  private surface: Surface = new Surface(() => this.draw(), "bars series");
  private series?: Series;
  private cells: Cell[] = [];
  private steps = 1;
  private reach = 1;
  private x = scale([0, 1], 0, 1);
  private thickness = THINNEST;
  private headroom = 0;
  private focus: Point = { x: 0, y: 0 };

  constructor(private handlers: Handlers) {
    this.element = div("scroller", this.surface.element);
    const under = ({ x, y }: Point) => ({
      x: Math.round(this.x.invert(x)),
      y: Math.floor((y - TOP) / this.thickness),
    });
    const pick = (place: Point) => {
      const cell = this.cellAt(place);
      if (cell) handlers.pick(cell.feature);
    };
    this.surface.listen({
      hover: (at) => this.point(at && under(at)),
      click: (at) => pick(under(at)),
      key: (key) => {
        const step = ARROWS[key];
        if (key === "Enter") pick(this.focus);
        if (step && this.series) {
          this.point({
            x: clamp(this.focus.x + step.x * this.series.window, 0, this.steps - 1),
            y: clamp(this.focus.y + step.y, 0, this.series.lanes.length - 1),
          });
        }
        return !!step;
      },
    });
  }

  show(series: Series): void {
    [this.series, this.cells] = [series, cellsOf(series)];
    this.steps = series.values.length / series.lanes.length;
    this.reach = extent(this.cells.map(({ weight }) => Math.abs(weight)))[1] || 1;
    this.focus = { x: this.steps - 1, y: 0 };
    this.surface.redraw();
  }

  /** Outline the cells of a bar that is hovered here or elsewhere. */
  link(feature: number | null): void {
    const own = this.cells.filter((cell) => cell.feature === feature);
    fill(
      this.surface.front,
      own.map((cell) => boxRect(this.box(cell), "series-cell")),
    );
  }

  private box({ lane, start, stop }: Cell) {
    const top = TOP + lane * this.thickness;
    const gap = this.thickness > 24 ? 4 : 1;
    const [left, right] = [start, stop].map((step) => Math.round(this.x(step - 0.5)));
    return { left, right, top: top + this.headroom, bottom: top + this.thickness - gap };
  }

  private cellAt({ x, y }: Point): Cell | undefined {
    return this.cells.find(({ lane, start, stop }) => lane === y && start <= x && x < stop);
  }

  private draw(): void {
    if (!this.series) return;
    const { surface, steps, reach } = this;
    const { width, height } = surface;
    const { lanes, values } = this.series;
    surface.reserve(TOP + FOOT + THINNEST * lanes.length);
    const thickness = clamp(Math.floor((height - TOP - FOOT) / lanes.length), THINNEST, THICKEST);
    const widest = Math.max(24, ...lanes.map(({ title }) => textWidth(title)));
    // Where names would take too much of the width, they stand above their lanes.
    this.headroom = widest > width * 0.2 && thickness >= 3 * HEADROOM ? HEADROOM : 0;
    const room = this.headroom ? 24 : Math.min(width * 0.35, widest);
    const [left, floor] = [Math.ceil(room) + 8, TOP + thickness * lanes.length];
    const x = scale([-0.5, steps - 0.5], left, width - 2);
    [this.x, this.thickness] = [x, thickness];

    const tint = diverging(surface.element);
    const color = (share: number) => paint(tint(STRENGTH * share));
    const pen = surface.pen({ left: 0, right: width, top: 0, bottom: floor });
    pen.scale(devicePixelRatio, devicePixelRatio);
    for (const cell of this.cells) {
      const { left, right, top, bottom } = this.box(cell);
      pen.fillStyle = color(cell.weight / reach);
      pen.fillRect(left, top, Math.max(1, right - left - +(right - left > 5)), bottom - top);
    }

    const xs = upTo(steps).map(x);
    const marks = lanes.flatMap(({ title }, lane) => {
      const own = values.subarray(lane * steps, (lane + 1) * steps);
      const [low, high] = extent(own.filter(Number.isFinite));
      const { top, bottom } = this.box({ lane, start: 0, stop: 0, feature: 0, weight: 0 });
      const [middle, swing] = [(top + bottom) / 2, 0.72 * (bottom - top)];
      const y = (at: number) => middle - (swing * (own[at] - (low + high) / 2)) / (high - low || 1);
      const line = path("series-line", trace(xs, y).replace(/M[^ML]+(?=M|$)/g, "$&h0"));
      return [
        this.headroom
          ? label(title, width - left, { x: left, y: top - 3 })
          : label(title, room + 1, { class: "end", x: left - 7, y: middle + 4 }),
        set(line, { "stroke-width": x(1) - x(0) > 4 && thickness > 20 ? 1.5 : 0.75 }),
      ];
    });
    const ticks = numberRuler("", [[0, steps - 1]])
      .ticks(Math.min(steps - 1, (width - left) / 45))
      .filter(({ value }) => Number.isInteger(value) && value >= 0 && value < steps)
      .map(({ value }) =>
        svg("text", { class: "tick middle", x: x(value), y: floor + 11 }, String(value)),
      );
    const ends = [signed(-reach), signed(reach)];
    const keyLeft = width - 76 - textWidth(ends.join(""));
    fill(
      surface.back,
      label(keyLeft > 120 ? "Series and weights" : "Series", keyLeft - 8, {
        class: "axis-title",
        x: 0,
        y: 11,
      }),
      rampLegend(keyLeft, 11, ends, (share) => color(2 * share - 1)),
      svg("text", { class: "tick end", x: left - 7, y: floor + 11 }, "step"),
      marks,
      ticks,
    );
    fill(surface.front);
    surface.describe("Weights by variable and step. Arrow keys read the values.");
  }

  /** `place` is a step and a lane. */
  private point(place: Point | null): void {
    const cell = place && this.cellAt(place);
    this.handlers.hover(cell ? cell.feature : null);
    if (place) this.focus = place;
    if (!cell || !this.series) {
      this.surface.rest();
      return;
    }
    const { title, levels } = this.series.lanes[cell.lane];
    const value = this.series.values[cell.lane * this.steps + place.x];
    const text = levels[place.x] ?? (Number.isNaN(value) ? "missing" : number(value));
    const span = cell.stop - cell.start > 1 ? ` of steps ${cell.start}–${cell.stop - 1}` : "";
    this.surface.tell(
      { x: this.x(place.x), y: TOP + (cell.lane + 0.5) * this.thickness },
      `${title}[${place.x}] = ${text}`,
      `Weight${span}: ${signed(cell.weight, this.reach)}`,
    );
  }
}
