import { clamp, extent } from "../../lib/arrays";
import { featureRuler, frame, label, numberRuler, scale, zeroLine } from "../../lib/axes";
import { caption } from "../../lib/captions";
import { classes, dot, fill, path, svg } from "../../lib/dom";
import { number, signed, textWidth } from "../../lib/format";
import type { Swarm } from "../../lib/wire";
import { type DotsProps, DotsView, type Placed, reading } from "./dots";
import { jitter } from "./neighborhood";

const TOP = 30;
const THINNEST = 16;

const rowDot = ({ xs, ys }: Placed, row: number) => dot("row", { x: xs[row], y: ys[row] });

/** The mean weights of the selected rows and of the rest. */
export function meanWeights(swarm: Swarm, selected: Uint8Array): number[] {
  const [sums, counts] = [
    [0, 0],
    [0, 0],
  ];
  for (let at = 0; at < selected.length; at++) {
    sums[1 - selected[at]] += reading(swarm, 1, at);
    counts[1 - selected[at]]++;
  }
  return sums.map((sum, side) => sum / counts[side]);
}

/** A line for each feature, with a dot at each row's weight. */
export class BeeswarmView extends DotsView {
  private step = THINNEST;

  override show(props: DotsProps): void {
    this.surface.element.style.minHeight = `${THINNEST * props.all.swarms.length + TOP}px`;
    super.show(props);
  }

  protected override lineAt(y: number): number {
    return Math.floor((y - TOP) / this.step);
  }

  protected draw(props: DotsProps): void {
    const { all, current, row, selected } = props;
    const { width, height, back, front } = this.surface;
    const { swarms } = all;
    const compared = selected && (!all.has_crowd || current.means);
    const [, size] = extent(swarms.map((swarm) => swarm.size));
    const figures = swarms.map((swarm) =>
      selected && compared
        ? (swarm.means ?? meanWeights(swarm, selected)).map((mean) => signed(mean, size))
        : [number(swarm.size, size)],
    );
    const heads = compared ? ["Selected", "Rest"] : ["Mean size"];
    const ruler = numberRuler("", [[0], ...swarms.map(({ axes }) => axes[1].positions)], 0.01);
    // Room for two columns always, so that the dots do not move under a brush.
    const column = Math.max(28, ...ruler.domain.map((end) => textWidth(signed(end, size)))) + 6;
    const names = swarms.map(({ axes }) => axes[1].title);
    const left = Math.min(width * 0.3, Math.max(...names.map((name) => textWidth(name, 12)))) + 7;
    const right = width - 2 * column - 8;
    const x = scale(ruler.domain, left + 8, right);
    const step = clamp((height - TOP) / swarms.length, THINNEST, 40);
    this.step = step;
    const cells = (texts: string[], y: number) =>
      texts.map((text, at) =>
        svg(
          "text",
          {
            class: classes("bar-figure end", compared && !at && "selected"),
            x: width - 4 - column * (texts.length - 1 - at),
            y,
          },
          text,
        ),
      );
    const middle = (line: number) => TOP + step * (line + 0.5);
    this.lines = swarms.map((swarm, line) => ({
      swarm,
      xs: new Float32Array(swarm.offsets).map((_, at) => x(reading(swarm, 1, at))),
      ys: new Float32Array(swarm.offsets).map(
        (offset) => middle(line) + (offset / 127 - 1) * (step / 2 - 2.5),
      ),
    }));
    const title = caption("weight", all.title);
    const ticks = ruler.ticks(Math.max(2, (right - left) / 70));
    const rule = (value: number) => `M${Math.round(x(value)) + 0.5},${TOP}v${step * swarms.length}`;
    fill(
      back,
      label(title, width, { class: "axis-title", x: 0, y: 11 }),
      ticks.flatMap(({ value, label: text }) => [
        path(value ? "grid" : "zero", rule(value)),
        x(value) + textWidth(text) / 2 < width - column - 54 &&
          svg("text", { class: "tick middle", x: x(value), y: TOP - 4 }, text),
      ]),
      cells(heads, TOP - 4),
      swarms.map((swarm, line) =>
        svg(
          "g",
          { class: classes("swarm", swarm === current && "current") },
          svg("rect", { x: 0.5, y: TOP + step * line, width: width - 1, height: step, rx: 3 }),
          label(
            names[line],
            left - 4,
            { class: "bar-label end", x: left, y: middle(line) + 4 },
            12,
          ),
          cells(figures[line], middle(line) + 4),
        ),
      ),
    );
    fill(
      front,
      this.lines.map((line) => rowDot(line, row)),
    );
    this.paint(props, `${title}, in each row. Space opens a feature`);
  }
}

/** One feature's weight against its value. */
export class DependenceView extends DotsView {
  protected draw(props: DotsProps): void {
    const { current: swarm, row } = props;
    const [across, up] = swarm.axes;
    const values = Array.from(swarm.values, (_, at) => reading(swarm, 0, at));
    const box = frame(
      this.surface,
      featureRuler(across, 0.04),
      numberRuler(`Weight of ${up.title}`, [up.positions, [0]]),
      { hasMissing: values.some(Number.isNaN), rightMargin: 4 },
    );
    const spread = +(across.scale === "category");
    const placed = {
      swarm,
      xs: new Float32Array(values).map((_, at) =>
        Number.isNaN(values[at])
          ? box.missing + 40 * jitter(at, 0)
          : box.x(values[at] + spread * jitter(at, 0)),
      ),
      ys: new Float32Array(values).map((_, at) => box.y(reading(swarm, 1, at))),
    };
    this.lines = [placed];
    fill(this.surface.back, box.axes, zeroLine(box));
    fill(this.surface.front, rowDot(placed, row));
    this.paint(props, `Each row’s weight by ${across.title}`);
  }
}
