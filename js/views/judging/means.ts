import { clamp, closest } from "../../lib/arrays";
import {
  type Frame,
  featureRuler,
  frame,
  numberRuler,
  precisionAt,
  ribbon,
} from "../../lib/charts/axes";
import { ARROWS, type Point, Surface, trace } from "../../lib/charts/surface";
import { dot, fill, path, set, svg } from "../../lib/dom";
import { counted, number } from "../../lib/format";
import { css } from "../../lib/theme";
import type { ActualView, CalibrationView, MeanPoint } from "../../lib/wire";
import { STRIP_HEIGHT, Strip } from "../effects/strip";
import type { Selecting } from "./grid";

/** Mean outcomes with their intervals. A click on one, or Enter, selects its rows. */
abstract class MeansChart<View extends { points: MeanPoint[] }> {
  readonly surface: Surface = new Surface(() => this.view && this.draw(this.view));
  protected view?: View;
  protected box?: Frame;
  protected xs: number[] = [];
  protected selecting: Selecting = {};
  private focus = 0;

  constructor() {
    const select = (at: number) => {
      const key = this.view?.points[at]?.key;
      if (key) this.selecting.select?.(key);
    };
    this.surface.listen({
      hover: (at) => (at ? this.point(closest(this.xs, at.x)) : this.surface.rest()),
      click: (at) => select(closest(this.xs, at.x)),
      drag: () => this.drag(),
      key: (key) => {
        const step = ARROWS[key]?.x;
        if (step) this.point(clamp(this.focus + step, 0, this.xs.length - 1));
        if (key === "Enter") select(this.focus);
        return !!step || key === "Enter";
      },
    });
  }

  show(view: View, selecting: Selecting): void {
    [this.view, this.selecting] = [view, selecting];
    this.surface.redraw();
  }

  protected abstract draw(view: View): void;

  protected drag(): ((to: Point, isDone: boolean) => void) | undefined {
    return undefined;
  }

  protected dots(box: Frame, points: MeanPoint[], r: number) {
    return points.map(({ key, actual }, at) => {
      const isSelected = key === this.selecting.selection && !!key;
      return dot(
        isSelected ? "selected" : "mean",
        { x: this.xs[at], y: box.y(actual) },
        isSelected ? 5.5 : r,
      );
    });
  }

  protected intervals(box: Frame, points: MeanPoint[], isDrawn = (_: MeanPoint) => true) {
    const upright = (each: MeanPoint, at: number) =>
      isDrawn(each) && each.lower !== null
        ? `M${this.xs[at]},${box.y(each.lower)}V${box.y(each.upper)}`
        : "";
    return path("interval", points.map(upright).join(""));
  }

  private point(at: number): void {
    const each = this.view?.points[at];
    if (!each || !this.box) return;
    const { y } = this.box;
    const precision = precisionAt(this.box, each.actual);
    const show = (value: number | null) => number(value ?? NaN, precision);
    const weight = each.weight === each.count ? "" : `, weight ${number(each.weight)}`;
    const amount = counted(each.count, "row") + weight;
    this.focus = at;
    this.surface.pointAt(
      { x: this.xs[at], y: y(each.actual) },
      [each.label, amount].filter(Boolean).join(": "),
      `Actual ${show(each.actual)} (${show(each.lower)} to ${show(each.upper)})`,
      `Predicted ${show(each.predicted)}`,
    );
  }
}

/** Along a feature, over the rows in each bin. */
export class ActualChart extends MeansChart<ActualView> {
  /** The name of the shown one of several models. */
  model?: string | null;

  protected draw({ title, axis, points, histogram, warps }: ActualView): void {
    const across = featureRuler(axis);
    const placed = points.filter(({ x }) => x !== null);
    const list = (name: "actual" | "predicted" | "lower" | "upper", of = points) =>
      of.map((each) => each[name] ?? each.actual);
    // The interval of a few rows would flatten the rest, so it may leave the chart.
    const sure = points.filter((each) => each.count >= 10);
    const up = numberRuler(
      title,
      [list("actual"), list("predicted"), list("lower", sure), list("upper", sure)],
      0.07,
      warps,
    );
    // The usual colour is the first rival's in the other cards.
    const color = css(this.model ? "group2" : "group0");
    const shape = across.isCategorical ? "ring" : "line";
    const box = frame(this.surface, across, up, {
      strip: STRIP_HEIGHT,
      hasMissing: placed.length < points.length,
      keys: [
        { text: "actual", color: css("ink"), shape },
        { text: "95% interval", color: css("line"), shape: "area" },
        { text: this.model ? `predicted by ${this.model}` : "predicted", color },
      ],
      mayTurn: true,
    });
    this.surface.follow(box);
    const inside = {
      ...box,
      y: Object.assign((value: number) => clamp(box.y(value), box.top, box.bottom), box.y),
    };
    this.box = box;
    this.xs = points.map(({ x }) => (x === null ? box.missing : box.x(x)));
    const xs = across.isCategorical ? [] : this.xs.slice(0, placed.length);
    const standsAlone = ({ x }: MeanPoint) => x === null || xs.length < 2;
    const slot = clamp((box.right - box.left) / points.length / 2.5, 6.5, 9);
    const tick = (each: MeanPoint, at: number) =>
      standsAlone(each) ? `M${this.xs[at] - slot},${box.y(each.predicted)}h${2 * slot}` : "";
    const predicted = trace(xs, (at) => box.y(points[at].predicted)) + points.map(tick).join("");
    fill(this.surface.back, box.axes);
    fill(this.surface.strip, new Strip(box, histogram, placed.length < points.length).draw());
    fill(
      this.surface.marks,
      xs.length > 1 && path("ribbon strong", ribbon(inside, xs, list("lower"), list("upper"))),
      this.intervals(inside, points, standsAlone),
      path(
        "stroke thin",
        trace(xs, (at) => box.y(points[at].actual)),
      ),
      set(path("stroke predicted", predicted), { style: `--shandy-tone:${color}` }),
      this.dots(box, points, across.isCategorical ? 4 : 2.8),
    );
    this.surface.describe(`Actual and predicted along ${axis.title}. Arrow keys read the values.`);
  }
}

/** Along the predicted probability, with the threshold as a line that can be dragged. */
export class CalibrationChart extends MeansChart<CalibrationView> {
  private threshold: number | null = null;

  constructor(private cut?: (threshold: number) => void) {
    super();
  }

  showThreshold(threshold: number | null): void {
    this.threshold = threshold;
    const { box } = this;
    if (!box || threshold === null) return void fill(this.surface.front);
    const x = box.x(threshold);
    const isRight = threshold > 0.5;
    fill(
      this.surface.front,
      path("stroke", `M${x},${box.top}V${box.bottom}`),
      svg(
        "text",
        { class: isRight ? "tag end" : "tag", x: x + (isRight ? -8 : 8), y: box.top + 4 },
        `${+threshold.toPrecision(3)}`,
      ),
      this.cut && dot("grip", { x, y: box.top }, 5.5),
    );
  }

  protected drag() {
    const { box, cut } = this;
    if (!box || !cut || !this.view?.takes_threshold) return;
    return (to: Point) => cut(clamp(Math.round(100 * box.x.invert(to.x)) / 100, 0.01, 0.99));
  }

  protected draw({ title, points }: CalibrationView): void {
    const ruler = (name: string) => numberRuler(name, [[0, 1]], 0.03);
    const box = frame(this.surface, ruler(title), ruler("Actual share"), { headroom: 4 });
    this.box = box;
    this.xs = points.map(({ predicted }) => box.x(predicted));
    fill(
      this.surface.back,
      box.axes,
      path("stroke thin dashed neutral", `M${box.x(0)},${box.y(0)}L${box.x(1)},${box.y(1)}`),
      this.intervals(box, points),
      path(
        "stroke thin",
        trace(this.xs, (at) => box.y(points[at].actual)),
      ),
      this.dots(box, points, 3.5),
    );
    this.showThreshold(this.threshold);
    this.surface.describe(`Calibration of ${title}. Arrow keys read the values.`);
  }
}
