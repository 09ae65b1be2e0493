import { among, extent, upTo } from "../../lib/arrays";
import { featureRuler, frame, type Key, ribbon, zeroLine } from "../../lib/charts/axes";
import { Cloud, cloudColors } from "../../lib/charts/density";
import { heightRuler, pointsInSight, withTailsFor } from "../../lib/charts/rulers";
import { Surface } from "../../lib/charts/surface";
import { dot, fill, path, svg } from "../../lib/dom";
import { counted } from "../../lib/format";
import { css, groupRole } from "../../lib/theme";
import type { AddedLines, Lines, Mark, RivalCurve } from "../../lib/wire";
import { STRIP_HEIGHT } from "../effects/strip";
import { lineLabels, rivalColor, type Tag } from "../effects/tags";
import { lineCrowds } from "../rows/crowds";
import type { Picking } from "../rows/picking";
import { type Center, Curves } from "./arithmetic";
import { colorKeys, groupLetter, linePalette, OTHER_SHADE } from "./colors";
import { LineGestures } from "./gestures";
import { IceLayout } from "./layout";

interface Props {
  lines: Lines;
  added: AddedLines | null;
  center: Center;
  hasBands: boolean;
  marks: Mark[];
  rivals: RivalCurve[];
  selected: Uint32Array | null;
}

interface Drawn {
  bundle: IceLayout;
  cloud: Cloud;
  gestures: LineGestures;
}

const BAND_KEYS: Key[] = [
  { text: "middle 50% of lines", color: css("ink"), shape: "area" },
  { text: "middle 90%", color: css("ink"), shape: "faint" },
];

/** ICE: a line per row, their mean, and the feature's distribution. */
export class IceChart {
  readonly surface: Surface = new Surface(() => this.draw());
  private props!: Props;
  private curves!: Curves;
  private drawn?: Drawn;
  private flags: Uint8Array | null = null;
  private selectedBars = svg("g");

  /** With `move`, the selected row's dot can be dragged to a grid point. */
  constructor(
    private picking: Picking,
    private move?: (point: number, lines: Lines) => void,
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
    const isOnGrid = ({ feature, coordinates, curves, rows }: AddedLines) =>
      feature === lines.feature &&
      coordinates.join() === lines.coordinates.join() &&
      curves.length === rows.positions.length * lines.average.length;
    const added = props.added && isOnGrid(props.added) ? props.added : null;
    const isNew = lines !== before?.lines || center !== before.center || added !== before.added;
    if (isNew) this.curves = new Curves(lines, center, added);
    const fits = (mark: Mark) =>
      mark.feature === lines.feature && mark.curve.length === lines.average.length;
    this.props = { ...props, added, marks: props.marks.filter(fits) };
    this.flags = selected?.length ? new Uint8Array(this.curves.count) : null;
    if (selected && this.flags) {
      this.flags.set(among(lines.rows.positions, selected));
      this.flags.set(among(added?.rows.positions ?? [], selected), lines.offsets.length);
    }
    const [low, high] = extent(...this.markCurves());
    const range = this.drawn?.bundle.range;
    const overflows = this.markCurves().length && range && (low < range[0] || high > range[1]);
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
    const { marks, rivals } = this.props;
    const curves = [...marks.map((mark) => mark.curve), ...rivals.map((each) => each.values)];
    return curves.map((curve) => this.curves.centered(curve));
  }

  private draw(): void {
    if (!this.props) return;
    const { surface, curves } = this;
    const { lines, center } = this.props;
    const { axis, has_missing } = lines;
    const base =
      center === "mean" ? "less each line’s mean" : `change from ${axis.labels[center ?? 0] ?? ""}`;
    const { density, average } = curves;
    const crowded = density ? [[density.low, density.high], average] : [];
    const inSight = pointsInSight(axis, surface.lens);
    const seen = (all: Float64Array, start = 0) =>
      inSight ? all.subarray(start + inSight[0], start + inSight[1]) : all;
    const reach = (first: number, last: number) =>
      (inSight
        ? upTo(last - first).map((line) => seen(curves.values, (first + line) * curves.columns))
        : [curves.values.subarray(first * curves.columns, last * curves.columns)]
      ).flatMap((each) => (each.length ? extent(each) : []));
    const sampled = reach(0, lines.offsets.length);
    const heights = [
      sampled,
      reach(lines.offsets.length, curves.count),
      ...crowded,
      ...this.markCurves().map((each) => seen(each)),
    ];
    const title = center === null ? lines.title : `${lines.title}, ${base}`;
    const warps =
      density?.warps ??
      (center === null ? lines.warps : center === lines.center ? lines.centered_warps : {});
    const usual = extent(
      ...(lines.crowd?.count && density ? crowded : [sampled]),
      ...this.props.rivals.map(({ values }) => seen(curves.centered(values))),
    );
    const spaced = withTailsFor(warps, usual, extent(...heights));
    const up = heightRuler(title, heights, 0.04, spaced, lines.ratio);
    const bands = this.props.hasBands && curves.points > 1 ? curves.bands() : [];
    const box = frame(surface, featureRuler(axis), up, {
      strip: STRIP_HEIGHT,
      hasMissing: has_missing,
      keys: [...(bands.length ? BAND_KEYS : []), ...colorKeys(lines)],
      mayTurn: true,
    });
    surface.follow(box);
    const bundle = new IceLayout(curves, box, up.domain);
    const { strip, runs } = bundle;
    const move = (point: number) => this.move?.(point, lines);
    const gestures = new LineGestures(surface, bundle, this.picking, move);
    this.drawn = { bundle, gestures, cloud: this.cloud(bundle) };
    this.drawn.cloud.show(this.flags);

    const band = (low: number, high: number) =>
      bands.length > 0 &&
      path("ribbon quantiles", ribbon(box, runs[0].xs, bands[low], bands[high]));
    fill(surface.back, box.axes);
    fill(surface.strip, strip.draw(), this.selectedBars);
    fill(surface.marks, lines.ratio && zeroLine(box), band(0, 3), band(1, 2));
    this.drawFront(this.drawn);
    surface.describe(
      `${counted(curves.count + (lines.crowd?.count ?? 0), "line")} of ${lines.title} against ${axis.title}. ` +
        `Arrow keys move between lines, Enter picks one${lines.crowd ? "" : ", Shift and an arrow selects"}.`,
    );
  }

  private cloud({ frame: box, runs, heights: drawn }: IceLayout): Cloud {
    const { surface, curves } = this;
    const pen = surface.pen(box);
    const { width, height } = pen.canvas;
    const across = (box.isTurned ? height : width) / (box.right - box.left);
    const down = (box.isTurned ? width : height) / (box.bottom - box.top);
    const pixels = runs.map(({ xs }) => Float64Array.from(xs, (x) => (x - box.left) * across));
    const heights = runs.map(({ xs }) => new Float64Array(xs.length));
    const [shades, palette] = linePalette(curves.lines, surface.element);
    const of = palette && ((line: number) => palette[shades?.[line] ?? OTHER_SHADE]);
    const colors = { ...cloudColors(surface.element), of };
    const mark: ConstructorParameters<typeof Cloud>[2] = (density, line, weight, color) => {
      for (let run = 0; run < runs.length; run++) {
        const { columns } = runs[run];
        for (let at = 0; at < columns.length; at++) {
          heights[run][at] = (drawn[line * curves.columns + columns[at]] - box.top) * down;
        }
        density.line(pixels[run], heights[run], down, weight, color);
      }
    };
    const { crowd } = curves.lines;
    const y = (value: number) => (box.y(value) - box.top) * down;
    const crowds =
      crowd && curves.density
        ? lineCrowds(crowd, curves.density, pixels, y, down).map((each, at) => ({
            ...each,
            color: palette?.[crowd.groups[at].shade],
          }))
        : [];
    return new Cloud(pen, curves.count, mark, colors, 1, crowds, box.isTurned);
  }

  private drawFront({ bundle, gestures }: Drawn): void {
    const { frame: box, strip, runs } = bundle;
    const { curves, flags } = this;
    const { lines, marks, rivals } = this.props;
    const own = marks.find(({ role }) => role === "row");
    gestures.grip = this.move && own ? bundle.dot(own) : null;
    gestures.selected = flags;
    const tags: Tag[] = [];
    const named = (...[text, curve, role, color]: Tag) => {
      tags.push([text, Float64Array.from(runs[0].columns, (at) => curve[at]), role, color]);
      return bundle.stroke(curve, role, color);
    };
    const tally = (includes: (line: number) => unknown) => {
      const totals = new Float64Array(strip.spans.length);
      for (let line = 0; line < curves.count; line++)
        if (includes(line)) totals[lines.bars[line] ?? -1] += curves.weights?.[line] ?? 1;
      return totals;
    };
    const selectedCounts = () => {
      const [chosen, all] = [tally((line) => flags?.[line]), tally(() => true)];
      return lines.histogram.counts.map((total, at) =>
        all[at] ? (total * chosen[at]) / all[at] : 0,
      );
    };
    const dots = marks.map((mark) => bundle.dot(mark));
    const apart = curves.meansApart(flags);
    const groups = curves.groupMeans();
    const means = apart
      ? [...named("rest", apart[0], "mean"), ...named("selected", apart[1], "selected")]
      : named(rivals[0]?.beside ?? "mean", curves.average, groups.length ? "mean thin" : "mean");
    const counts = apart && (lines.crowd?.selected_counts ?? selectedCounts());
    fill(this.selectedBars, counts ? strip.draw("strip selected", counts) : []);
    fill(
      this.surface.front,
      groups.flatMap((mean, at) =>
        lines.coloring
          ? named(groupLetter(at), mean, "mean")
          : bundle.stroke(mean, "mean", css(groupRole(at))),
      ),
      rivals.flatMap(({ name, values }, at) =>
        named(apart ? `${name}, all rows` : name, curves.centered(values), "rival", rivalColor(at)),
      ),
      means,
      marks.flatMap((mark) => named(mark.label, curves.centered(mark.curve), mark.role)),
      lineLabels(
        tags,
        box,
        runs[0].xs,
        dots.filter((at) => !!at),
      ),
      marks.map((mark, place) => {
        const at = dots[place];
        const grip = this.move && mark.role === "row" ? "grip" : "";
        return at && dot(`${mark.role} ${grip}`, at, 5);
      }),
    );
  }
}
