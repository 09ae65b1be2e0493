import { clamp, closest, upTo } from "../../lib/arrays";
import { type Frame, featureRuler, frame, type Key, legend, numberRuler } from "../../lib/axes";
import { type Child, fill, svg } from "../../lib/dom";
import { counted, number, signed } from "../../lib/format";
import { ARROWS, ribbon, Surface, trace } from "../../lib/surface";
import { css } from "../../lib/theme";
import type { AleMarks, Curve, Histogram } from "../../lib/wire";
import { barSpans, STRIP_HEIGHT, stripBars } from "./strip";

interface Props {
  curve: Curve;
  marks: AleMarks | null;
  hasSpread: boolean;
  /** What the selection is compared with. */
  restName: string;
}

/** ALE: a curve or points with their band, a zero line, and the rows in each bin. */
export class AleChart {
  readonly surface: Surface = new Surface(() => this.draw());
  private props?: Props;
  private layout?: { box: Frame; xs: number[]; range: number };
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
    const { curve, marks, hasSpread, restName } = this.props;
    const { axis, edges, values, lower, upper, pdp, missing, spread, sparse } = curve;
    const across = featureRuler(axis);
    const isPoints = across.isCategorical;
    const own = marks?.own;
    // The spread of a step is drawn around its end, which is where the rows' own steps arrive.
    const stepEnd = (step: number) => edges[step + 1];
    const reach = (sign: number) =>
      hasSpread ? spread.map((each, at) => values[stepEnd(at)] + sign * each) : [];
    const [below, above] = [reach(-1), reach(1)];
    const singles = [0, missing ?? 0, ...(own?.values ?? [])];
    const up = numberRuler(
      curve.title,
      [
        values,
        lower,
        upper,
        pdp ?? [],
        below,
        above,
        marks?.selected ?? [],
        marks?.rest ?? [],
        singles,
      ],
      0.07,
    );
    const keys: (Key | null | false | undefined)[] = [
      { text: "95% sampling error", color: css("line"), shape: "area" },
      sparse.includes(1) && { text: "under 10 rows", color: css("ink"), shape: "ring" },
      pdp && { text: "PDP", color: css("group0"), shape: "dashed" },
      hasSpread && { text: "± SD of rows’ steps", color: css("line") },
      marks?.selected && { text: "selected", color: css("selected") },
      marks?.rest && { text: restName, color: css("ink"), shape: "dashed" },
      own && {
        text: own.points.length ? `step of ${own.label}` : `${own.label} (missing)`,
        color: css("row"),
      },
    ];
    const key = legend(
      keys.filter((each) => !!each),
      this.surface.width,
    );
    const hasMissing = missing !== null;
    const box = frame(this.surface, across, up, {
      strip: STRIP_HEIGHT,
      hasMissing,
      headroom: key.height,
    });
    const xs = Array.from(axis.positions, box.x);
    this.layout = {
      box,
      xs: hasMissing ? [...xs, box.missing] : xs,
      range: up.domain[1] - up.domain[0],
    };

    const slot = Math.min(22, (box.right - box.left) / xs.length / 2);
    const line = (list: Float64Array | null | undefined, names: string, shift = 0): Child => {
      const ticks = () =>
        xs
          .map((x, at) =>
            trace([x + shift - slot / 3, x + shift + slot / 3], () => box.y(list?.[at] ?? NaN)),
          )
          .join("");
      return (
        list &&
        svg("path", {
          class: `stroke ${names}`,
          d: isPoints ? ticks() : trace(xs, (at) => box.y(list[at])),
        })
      );
    };
    const uprights = (places: number[], from: ArrayLike<number>, to: ArrayLike<number>) =>
      places
        .map((x, at) =>
          Number.isFinite(from[at] + to[at]) ? `M${x},${box.y(from[at])}V${box.y(to[at])}` : "",
        )
        .join("");
    const dot = (x: number, value: number, names: string, r = 4) =>
      svg("circle", { class: `dot ${names}`, cx: x, cy: box.y(value), r });
    const main = isPoints
      ? [
          svg("path", {
            class: "stem",
            d: uprights(
              xs,
              xs.map(() => 0),
              values,
            ),
          }),
          svg("path", { class: "interval", d: uprights(xs, lower, upper) }),
          ...xs.map((x, at) => dot(x, values[at], sparse[at] ? "hollow" : "mean")),
        ]
      : [
          svg("path", {
            class: "ribbon strong",
            d: ribbon(
              xs,
              (at) => box.y(lower[at]),
              (at) => box.y(upper[at]),
            ),
          }),
          line(values, "mean"),
          ...upTo(sparse.length).map((bin) => {
            const middle = (edges[bin] + edges[bin + 1]) / 2;
            const [a, b] = [Math.floor(middle), Math.ceil(middle)];
            return (
              sparse[bin] > 0 &&
              dot((xs[a] + xs[b]) / 2, (values[a] + values[b]) / 2, "hollow", 2.4)
            );
          }),
        ];
    const histogram = rowsPerBin(curve, isPoints);
    fill(
      this.surface.back,
      box.axes,
      key.marks,
      svg("path", { class: "zero", d: `M${box.left},${box.y(0)}H${box.right}` }),
      stripBars(box, barSpans(box, histogram, hasMissing), histogram.counts, "strip"),
      hasSpread &&
        svg("path", {
          class: "whisker",
          d: uprights(
            Array.from(spread, (_, at) => xs[stepEnd(at)] + (isPoints ? 7 : 0)),
            below,
            above,
          ),
        }),
      line(pdp, "pdp"),
      main,
      hasMissing && dot(box.missing, missing, own?.points.length === 0 ? "row" : "mean"),
    );
    fill(
      this.surface.front,
      line(marks?.rest, "mean thin dashed", slot * 0.7),
      line(marks?.selected, "selected", -slot * 0.7),
      own &&
        svg("path", {
          class: isPoints ? "stroke row" : "stroke thick row",
          d: trace(
            own.points.map((at) => xs[at]),
            (at) => box.y(own.values[at]),
          ),
        }),
    );
    this.surface.describe(`${curve.title} against ${axis.title}. Arrow keys read the values.`);
  }

  private point(at: number): void {
    if (!this.props || !this.layout) return;
    const { axis, edges, values, lower, upper, counts, missing, n_missing } = this.props.curve;
    const { box, xs, range } = this.layout;
    const value = values[at] ?? missing;
    const bin = edges.slice(edges.length - counts.length).findIndex((end) => end >= at);
    const place = { x: xs[at], y: box.y(value) };
    this.focus = at;
    fill(
      this.surface.cursor,
      svg("circle", { class: "dot hovered", cx: place.x, cy: place.y, r: 4 }),
    );
    this.surface.tell(
      place,
      `${axis.title} = ${axis.labels[at] ?? "missing"}`,
      signed(value, range) +
        (at < values.length ? ` (${number(lower[at], range)} to ${number(upper[at], range)})` : ""),
      counted(at < values.length ? counts[bin] : n_missing, "row"),
    );
  }
}

function rowsPerBin(
  { axis, edges, counts, missing, n_missing }: Curve,
  isPoints: boolean,
): Histogram {
  const positions = Float64Array.from(edges, (at) => axis.positions[at]);
  const withMissing = (list: Float64Array, last: number) =>
    Float64Array.from(missing === null ? list : [...list, last]);
  return {
    left: withMissing(isPoints ? positions.map((at) => at - 0.25) : positions.slice(0, -1), 0),
    right: withMissing(isPoints ? positions.map((at) => at + 0.25) : positions.slice(1), 0),
    counts: withMissing(counts, n_missing),
  };
}
