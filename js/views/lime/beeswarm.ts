import { clamp, extent } from "../../lib/arrays";
import { caption, inSentence } from "../../lib/captions";
import { featureRuler, frame, label, numberRuler, scale, zeroLine } from "../../lib/charts/axes";
import { classes, dot, fill, path, svg } from "../../lib/dom";
import { number, signed, textWidth } from "../../lib/format";
import { fitNames, nameLabel } from "../../lib/names";
import type { Swarm } from "../../lib/wire";
import { type DotsProps, DotsView, readings } from "./dots";
import { jitter } from "./neighborhood";

const TOP = 30;
const THINNEST = 16;

/** The mean weights of the selected rows and of the rest. */
function meanWeights(swarm: Swarm, selected: Uint8Array, amounts: Float64Array | null): number[] {
  const [sums, counts] = [
    [0, 0],
    [0, 0],
  ];
  const weights = readings(swarm, 1);
  for (let at = 0; at < selected.length; at++) {
    const amount = amounts?.[at] ?? 1;
    sums[1 - selected[at]] += amount * weights[at];
    counts[1 - selected[at]] += amount;
  }
  return sums.map((sum, side) => sum / counts[side]);
}

/** A line for each feature, with a dot at each row's weight. */
export class BeeswarmView extends DotsView {
  private step = THINNEST;

  protected override lineAt(y: number): number {
    return Math.floor((y - TOP) / this.step);
  }

  protected draw(props: DotsProps): void {
    const { all, current, row, bars, selected } = props;
    const { width, height, back, front } = this.surface;
    const { swarms } = all;
    const compared = selected && (!all.has_crowd || current.means);
    const [, size] = extent(swarms.map((swarm) => swarm.size));
    const figures = swarms.map((swarm) =>
      selected && compared
        ? (swarm.means ?? meanWeights(swarm, selected, all.amounts)).map((mean) =>
            signed(mean, size),
          )
        : [number(swarm.size, size)],
    );
    const heads = compared ? ["Selected", "Rest"] : ["Mean size"];
    const ruler = numberRuler("", [[0], ...swarms.map(({ axes }) => axes[1].positions)], 0.01);
    // Room for two columns always, so that the dots do not move under a brush.
    const column = Math.max(28, ...ruler.domain.map((end) => textWidth(signed(end, size)))) + 6;
    const names = swarms.map(({ axes }) => axes[1].title);
    const left = Math.min(width * 0.42, Math.max(...names.map((name) => textWidth(name, 12)))) + 7;
    const right = width - 2 * column - 8;
    const x = scale(ruler.domain, left + 8, right);
    const lines = fitNames(names, left - 6, 2, 12);
    const thinnest = lines.some(({ length }) => length > 1) ? 27 : THINNEST;
    this.surface.reserve(thinnest * swarms.length + TOP);
    const step = clamp((height - TOP) / swarms.length, thinnest, 40);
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
    this.lines = swarms.map((swarm, line) => {
      const [xs, ys] = [readings(swarm, 1), new Float64Array(swarm.offsets)];
      for (let at = 0; at < xs.length; at++) {
        xs[at] = x(xs[at]);
        ys[at] = middle(line) + (ys[at] / 127 - 1) * (step / 2 - 2.5);
      }
      return { swarm, xs, ys };
    });
    const title = caption("weight", inSentence(all.title));
    const ticks = ruler.ticks(Math.max(2, (right - left) / 70));
    const rule = (value: number) => `M${Math.round(x(value)) + 0.5},${TOP}v${step * swarms.length}`;
    fill(
      back,
      label(title, width, { class: "axis-title", x: 0, y: 11 }),
      ticks.flatMap(({ value, label: text }) => [
        path(value ? "grid" : "zero", rule(value)),
        x(value) + textWidth(text) / 2 < width - column - 64 &&
          svg("text", { class: "tick middle", x: x(value), y: TOP - 4 }, text),
      ]),
      cells(heads, TOP - 4),
      swarms.map((swarm, line) =>
        svg(
          "g",
          { class: classes("swarm", swarm === current && "current") },
          svg("rect", { x: 0.5, y: TOP + step * line, width: width - 1, height: step, rx: 3 }),
          nameLabel(lines[line], names[line], { class: "bar-label end", x: left, y: middle(line) }),
          cells(figures[line], middle(line) + 4),
        ),
      ),
    );
    fill(
      front,
      this.lines.map(({ swarm, xs, ys }, line) => {
        const own = bars?.find(({ feature }) => feature === swarm.feature)?.weight ?? NaN;
        return dot("row", { x: xs[row] ?? clamp(x(own), left, right), y: ys[row] ?? middle(line) });
      }),
    );
    this.paint(props, `${title}, in each row. Space opens a feature`);
  }
}

/** One feature's weight against its value. */
export class DependenceView extends DotsView {
  protected draw(props: DotsProps): void {
    const { current: swarm, row } = props;
    const [across, up] = swarm.axes;
    const values = readings(swarm, 0);
    const box = frame(
      this.surface,
      featureRuler(across, 0.04),
      numberRuler(`Weight of ${up.title}`, [up.positions, [0]]),
      { hasMissing: values.some(Number.isNaN), rightMargin: 4 },
    );
    const spread = +(across.scale === "category");
    const xs = values.map((value, at) =>
      Number.isNaN(value)
        ? box.missing + 40 * jitter(at, 0)
        : box.x(value + spread * jitter(at, 0)),
    );
    const ys = readings(swarm, 1).map(box.y);
    this.lines = [{ swarm, xs, ys }];
    fill(this.surface.back, box.axes, zeroLine(box));
    fill(this.surface.front, dot("row", { x: xs[row], y: ys[row] }));
    this.paint(props, `Each row’s weight by ${across.title}`);
  }
}
