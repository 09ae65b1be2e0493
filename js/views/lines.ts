import { among, extent, upTo } from "../lib/arrays";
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
import { counted, textWidth } from "../lib/format";
import { ribbon, Surface } from "../lib/surface";
import { css, groupRole, paint, type Rgb, ramp, rgb } from "../lib/theme";
import type { Lines, Mark } from "../lib/wire";
import { Bundle } from "./bundle";
import { type Center, Curves, type Run } from "./curves";
import { LineGestures } from "./line-gestures";
import type { Picking } from "./picking";
import { STRIP_HEIGHT, stripBars } from "./strip";

interface Props {
  lines: Lines;
  center: Center;
  hasBands: boolean;
  marks: Mark[];
  selected: Uint32Array | null;
}

interface Drawn {
  bundle: Bundle;
  cloud: Cloud;
  gestures: LineGestures;
}

const OTHER_SHADE = 255;

/** ICE: a line per row, their mean, and the feature's distribution. */
export class LinesView {
  readonly surface: Surface = new Surface(() => this.draw());
  private props!: Props;
  private curves!: Curves;
  private drawn?: Drawn;
  private flags: Uint8Array | null = null;

  /** With `move`, the selected row's dot can be dragged to a grid point. */
  constructor(
    private picking: Picking,
    private move?: (point: number) => void,
  ) {
    this.surface.listen({
      hover: (at) => this.drawn?.gestures.hover(at),
      click: (at) => this.drawn?.gestures.click(at),
      drag: (from) => this.drawn?.gestures.drag(from),
      key: (key) => this.drawn?.gestures.key(key) ?? false,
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
    const range = this.drawn?.bundle.range;
    const overflows = this.props.marks.length && range && (low < range[0] || high > range[1]);
    if (isNew || overflows || !this.drawn || props.hasBands !== before.hasBands) {
      this.drawn = undefined;
      this.surface.redraw();
    } else {
      if (selected !== before.selected) this.drawn.cloud.show(this.flags);
      this.drawFront(this.drawn);
    }
  }

  retell(): void {
    this.drawn?.gestures.retell();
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
    const bundle = new Bundle(curves, box, up.domain);
    const { spans, runs } = bundle;
    const gestures = new LineGestures(surface, bundle, this.picking, this.move);
    this.drawn = { bundle, gestures, cloud: this.cloud(bundle) };
    this.drawn.cloud.show(this.flags);

    const bands = this.props.hasBands && curves.points > 1 ? curves.bands() : [];
    const band = (low: number, high: number) =>
      bands.length > 0 &&
      svg("path", {
        class: "ribbon quantiles",
        d: ribbon(
          runs[0].xs,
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
    this.drawFront(this.drawn);
    surface.describe(
      `${counted(curves.count, "line")} of ${lines.title} against ${axis.title}. ` +
        "Arrow keys move between lines, Enter picks one, Shift and an arrow selects.",
    );
  }

  private cloud({ frame: box, runs }: Bundle): Cloud {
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

  private drawFront({ bundle, gestures }: Drawn): void {
    const { frame: box, spans, runs } = bundle;
    const { curves, flags } = this;
    const { lines, marks } = this.props;
    const own = marks.find(({ role }) => role === "row");
    gestures.grip = this.move && own ? bundle.dot(own) : null;
    gestures.selected = flags;
    const tags: [string, Float64Array, string][] = [];
    const named = (text: string, curve: Float64Array, role: string) => {
      if (Number.isFinite(curve[0])) tags.push([text, curve, role]);
      return bundle.stroke(curve, role);
    };
    const tally = (includes: (line: number) => unknown) => {
      const totals = new Float64Array(spans.length);
      for (let line = 0; line < curves.count; line++)
        if (includes(line)) totals[lines.bars?.[line] ?? -1]++;
      return totals;
    };
    const selectedCounts = () => {
      const [chosen, all] = [tally((line) => flags?.[line]), tally(() => true)];
      return lines.histogram.counts.map((total, at) =>
        all[at] ? (total * chosen[at]) / all[at] : 0,
      );
    };
    const groups = flags ? [] : (lines.split?.groups ?? []);
    const [rest, chosen] = flags ? curves.meansApart(flags) : [];
    const means = flags
      ? [...named("rest", rest, "mean"), ...named("selected", chosen, "selected")]
      : named("mean", curves.average, groups.length ? "mean thin" : "mean");
    fill(
      this.surface.front,
      flags &&
        lines.bars &&
        stripBars(box, spans, selectedCounts(), "strip selected", lines.histogram.counts),
      groups.flatMap((_, at) =>
        bundle.stroke(
          curves.mean((line) => lines.split?.membership[line] === at),
          "mean",
          css(groupRole(at)),
        ),
      ),
      means,
      marks.flatMap((mark) => named(mark.label, curves.centered(mark.curve), mark.role)),
      this.endLabels(tags, box, runs[0]),
      marks.map((mark) => {
        const at = bundle.dot(mark);
        const grip = this.move && mark.role === "row" ? "grip" : "";
        return at && svg("circle", { class: `dot ${mark.role} ${grip}`, cx: at.x, cy: at.y, r: 5 });
      }),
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
}
