import { clamp, closest, extent, type Numbers } from "../../lib/arrays";
import { caption } from "../../lib/captions";
import {
  type Frame,
  featureRuler,
  frame,
  type Key,
  precisionAt,
  ribbon,
  zeroLine,
} from "../../lib/charts/axes";
import { heightRuler, heightText, pointsInSight, withTailsFor } from "../../lib/charts/rulers";
import { ARROWS, Surface, trace } from "../../lib/charts/surface";
import { type Child, dot, fill, path, set } from "../../lib/dom";
import { counted, number } from "../../lib/format";
import { css } from "../../lib/theme";
import type { AleMarks, Curve, Histogram, RivalCurve } from "../../lib/wire";
import { STRIP_HEIGHT, Strip } from "./strip";
import { lineLabels, rivalColor, type Tag } from "./tags";

interface Props {
  curve: Curve;
  marks: AleMarks | null;
  rivals: RivalCurve[];
  hasSpread: boolean;
  /** What the selection is compared with. */
  restName: string;
}

/** ALE: a curve or points with their band, a zero line, and the rows in each bin. */
export class AleChart {
  readonly surface: Surface = new Surface(() => this.draw());
  private props?: Props;
  private layout?: { box: Frame; xs: number[] };
  private focus = 0;

  constructor() {
    this.surface.listen({
      hover: (at) =>
        at && this.layout ? this.point(closest(this.layout.xs, at.x)) : this.surface.rest(),
      key: (key) => {
        const step = ARROWS[key]?.x;
        if (step && this.layout) this.point(clamp(this.focus + step, 0, this.layout.xs.length - 1));
        return !!step;
      },
    });
  }

  show(props: Props): void {
    const { curve, marks } = props;
    const fits =
      marks?.feature === curve.feature &&
      (marks.selected ?? curve.values).length === curve.values.length &&
      Math.max(0, ...(marks.own?.points ?? [])) < curve.values.length;
    this.props = { ...props, marks: fits ? marks : null };
    this.surface.redraw();
  }

  private draw(): void {
    if (!this.props) return;
    const { curve, marks, rivals, hasSpread } = this.props;
    const { axis, edges, values, lower, upper, pdp, missing, spread, sparse } = curve;
    const across = featureRuler(axis);
    const isPoints = across.isCategorical;
    const own = marks?.own;
    // The spread of a step is drawn around its end, which is where the rows' own steps arrive.
    const stepEnd = (step: number) => edges[step + 1];
    const reach = (sign: number) =>
      hasSpread ? spread.map((each, at) => values[stepEnd(at)] + sign * each) : [];
    const [below, above] = [reach(-1), reach(1)];
    const others = [pdp, marks?.selected, marks?.rest, ...rivals.map((each) => each.values)].filter(
      (each) => !!each,
    );
    const inSight = pointsInSight(axis, this.surface.lens);
    const usual = inSight
      ? [values, lower, upper, ...others].map((list) => list.subarray(...inSight))
      : [values, lower, upper, below, above, [0, missing ?? 0], ...others];
    const heights = [...usual, (!inSight && own?.values) || []];
    const warps = withTailsFor(curve.warps, extent(...usual), extent(...heights));
    const up = heightRuler(curve.title, heights, 0.07, warps, curve.ratio);
    const hasMissing = missing !== null;
    const box = frame(this.surface, across, up, {
      strip: STRIP_HEIGHT,
      hasMissing,
      keys: keys(this.props),
      mayTurn: true,
    });
    this.surface.follow(box);
    const xs = Array.from(axis.positions, box.x);
    this.layout = { box, xs: hasMissing ? [...xs, box.missing] : xs };

    const slot = Math.min(22, (box.right - box.left) / xs.length / 2);
    const line = (list: Float64Array | null | undefined, names: string, shift = 0): Child => {
      if (!list) return null;
      const tick = (x: number, at: number) =>
        trace([x + shift - slot / 3, x + shift + slot / 3], () => box.y(list[at]));
      return path(
        `stroke ${names}`,
        isPoints ? xs.map(tick).join("") : trace(xs, (at) => box.y(list[at])),
      );
    };
    const uprights = (names: string, places: number[], from: Numbers, to: Numbers) => {
      const upright = (x: number, at: number) =>
        Number.isFinite(from[at] + to[at]) ? `M${x},${box.y(from[at])}V${box.y(to[at])}` : "";
      return path(names, places.map(upright).join(""));
    };
    const sparseDot = (bin: number) => {
      const middle = (edges[bin] + edges[bin + 1]) / 2;
      const [a, b] = [Math.floor(middle), Math.ceil(middle)];
      return dot("hollow", { x: (xs[a] + xs[b]) / 2, y: box.y((values[a] + values[b]) / 2) }, 2.4);
    };
    const main = isPoints
      ? [
          uprights("stem", xs, new Float64Array(xs.length), values),
          uprights("interval", xs, lower, upper),
          ...xs.map((x, at) => dot(sparse[at] ? "hollow" : "mean", { x, y: box.y(values[at]) })),
        ]
      : [
          path("ribbon strong", ribbon(box, xs, lower, upper)),
          line(values, "mean"),
          ...Array.from(sparse, (isSparse, bin) => isSparse > 0 && sparseDot(bin)),
        ];
    const histogram = curve.histogram ?? rowsPerLevel(curve);
    const stepXs = Array.from(
      spread,
      (_, at) => xs[stepEnd(at)] + (isPoints ? Math.min(7, slot) : 0),
    );
    const gapRole = own?.points.length === 0 ? "row" : "mean";
    const rivalMarks = rivals.flatMap(({ values: list }, place) => {
      const color = rivalColor(place);
      const shift = Math.min(9, slot) * (place + 1);
      const point = (x: number, at: number) => {
        const mark = dot("rival", { x: x + shift, y: box.y(list[at]) });
        return mark && set(mark, { style: `fill:${color}` });
      };
      return [
        ...(isPoints
          ? xs.map(point)
          : [
              path(
                "stroke rival",
                trace(xs, (at) => box.y(list[at])),
                color,
              ),
            ]),
        hasMissing && point(box.missing, xs.length),
      ];
    });
    const tags = rivals.map(({ name, values }, at): Tag => [name, values, "rival", rivalColor(at)]);
    fill(this.surface.back, box.axes);
    fill(this.surface.strip, new Strip(box, histogram, hasMissing).draw());
    fill(
      this.surface.marks,
      zeroLine(box),
      hasSpread && uprights("whisker", stepXs, below, above),
      line(pdp, "pdp"),
      rivalMarks,
      main,
      tags.length > 0 && lineLabels([[rivals[0].beside, values, "mean"], ...tags], box, xs),
      hasMissing && dot(gapRole, { x: box.missing, y: box.y(missing) }),
    );
    const ownXs = own?.points.map((at) => xs[at]) ?? [];
    fill(
      this.surface.front,
      line(marks?.rest, "mean thin dashed", slot * 0.7),
      line(marks?.selected, "selected", -slot * 0.7),
      own &&
        path(
          isPoints ? "stroke row" : "stroke thick row",
          trace(ownXs, (at) => box.y(own.values[at])),
        ),
    );
    this.surface.describe(`${curve.title} against ${axis.title}. Arrow keys read the values.`);
  }

  private point(at: number): void {
    if (!this.props || !this.layout) return;
    const { curve, marks, rivals, restName } = this.props;
    const { axis, values, lower, upper, pdp, missing } = curve;
    const { box, xs } = this.layout;
    const value = values[at] ?? missing;
    const range = precisionAt(box, value);
    const isOnCurve = at < values.length;
    const text = (height: number, sign = "+") => heightText(height, range, curve.ratio, sign);
    const beside = (name: string, list?: Float64Array | null) =>
      list && Number.isFinite(list[at]) && `${name} ${text(list[at])}`;
    this.focus = at;
    this.surface.pointAt(
      { x: xs[at], y: box.y(value) },
      `${axis.title} = ${axis.labels[at] ?? "missing"}`,
      `Effect ${text(value)}${isOnCurve ? ` (${text(lower[at], "")} to ${text(upper[at], "")})` : ""}`,
      beside("PDP", pdp),
      beside("Selected", marks?.selected),
      beside(restName[0].toUpperCase() + restName.slice(1), marks?.rest),
      ...rivals.map((each) => beside(each.name, each.values)),
      ...(isOnCurve ? binFacts(curve, at, range) : [amount(curve, curve.n_missing)]),
    );
  }
}

const amount = ({ is_weighted }: Curve, rows: number): string =>
  is_weighted ? `Weight ${number(rows)}` : counted(rows, "row");

/** The rows and the spread of their steps, which belong to a point's bin and not to the point. */
function binFacts(curve: Curve, at: number, range: number): Child[] {
  const { axis, edges, counts, spread, ratio } = curve;
  const isLevels = edges.length === counts.length;
  const bin = edges.slice(+!isLevels).findIndex((end) => end >= at);
  const step = bin - +isLevels;
  const [from, to] = [step, step + 1].map((edge) => axis.labels[edges[edge]]);
  const rows = amount(curve, counts[bin]);
  return [
    isLevels ? rows : `${rows} ${bin ? `over ${from}, up` : `from ${from}`} to ${to}`,
    Number.isFinite(spread[step]) &&
      `SD of rows’ steps${isLevels ? ` from ${from}` : ""}: ${heightText(spread[step], range, ratio)}`,
  ];
}

function keys({ curve, marks, hasSpread, restName }: Props): (Key | null | false | undefined)[] {
  const own = marks?.own;
  const step = own && (own.points.length ? `step of ${own.label}` : `${own.label} (missing)`);
  return [
    { text: caption("band"), color: css("line"), shape: "area" },
    curve.sparse.includes(1) && { text: caption("sparse"), color: css("ink"), shape: "ring" },
    curve.pdp && { text: "PDP", color: css("group0"), shape: "dashed" },
    hasSpread && { text: "± SD of rows’ steps", color: css("line") },
    marks?.selected && { text: "selected", color: css("selected") },
    marks?.rest && { text: restName, color: css("ink"), shape: "dashed" },
    !!step && { text: step, color: css("row") },
  ];
}

function rowsPerLevel({ axis, edges, counts, missing, n_missing }: Curve): Histogram {
  const positions = edges.map((at) => axis.positions[at]);
  const withMissing = (list: Iterable<number>, last: number) =>
    Float64Array.from(missing === null ? list : [...list, last]);
  const side = (offset: number) =>
    withMissing(
      positions.map((at) => at + offset),
      0,
    );
  return {
    left: side(-0.25),
    right: side(0.25),
    counts: withMissing(counts, n_missing),
    is_by_value: true,
  };
}
