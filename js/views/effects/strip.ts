/** How many rows lie where, under a chart. */
import { min, pairs, sum } from "d3-array";
import { clamp, type Numbers, upTo } from "../../lib/arrays";
import type { Frame } from "../../lib/charts/axes";
import { type Child, path, svg } from "../../lib/dom";
import { percent } from "../../lib/format";
import type { Histogram } from "../../lib/wire";

export const STRIP_HEIGHT = 22;
/** Narrower neighbours are drawn as one bar. */
const NARROWEST = 2.5;
/** Any rows at all must show above the axis's line. */
const LOWEST = 1.5;
/** A bar that is this many times as high as the next is cut short, and labelled. */
const HEAP = 4;

interface Bar {
  left: number;
  right: number;
  members: number[];
}

export class Strip {
  /** The left and right pixel of each of the histogram's bars, within the plot. */
  readonly spans: number[][];
  private bars: Bar[] = [];
  private ceiling: number;

  /** With `hasMissing`, the last bar stands in that slot. */
  constructor(
    private frame: Frame,
    private histogram: Histogram,
    hasMissing: boolean,
  ) {
    const { left, right, is_by_value, counts } = histogram;
    const placed = upTo(left.length - +hasMissing);
    const middles = placed.map((at) => frame.x((left[at] + right[at]) / 2));
    const gap = min(pairs(middles, (one, next) => next - one)) ?? frame.end - frame.left;
    const isLevels = frame.sides[0].ruler.isCategorical;
    const reach = isLevels && !frame.isTurned ? gap / 4 : Math.max(1.5, 0.4 * gap);
    const spans = placed.map((at) =>
      is_by_value ? [middles[at] - reach, middles[at] + reach] : [left[at], right[at]].map(frame.x),
    );
    for (const [at, [from, to]] of spans.entries()) {
      const last = this.bars.at(-1);
      const joins = is_by_value
        ? last && from - last.left < 1
        : last && Math.max(to - from, last.right - last.left) < NARROWEST;
      if (last && joins) Object.assign(last, { right: to, members: [...last.members, at] });
      else this.bars.push({ left: from, right: to, members: [at] });
    }
    this.bars = this.bars.filter((bar) => bar.right > frame.left && bar.left < frame.end);
    this.spans = spans.map((span) => span.map((edge) => clamp(edge, frame.left, frame.end)));
    if (hasMissing) {
      const half = frame.isTurned ? Math.min(9, reach) : 9;
      const [from, to] = [frame.missing - half, frame.missing + half];
      this.spans.push([from, to]);
      if (from < frame.right) this.bars.push({ left: from, right: to, members: [placed.length] });
    }
    const heights = this.bars.map((bar) => this.height(bar, counts));
    const [first = 1, second = 0, third = 0] = heights.sort((one, other) => other - one);
    this.ceiling = !isLevels && third && first > HEAP * second ? 1.5 * second : first;
  }

  /** Where bars are ranges, a bar's area counts its rows, so that a long, thin tail looks thin. */
  private height({ left, right, members }: Bar, counts: Numbers): number {
    const rows = sum(members, (at) => counts[at]);
    return this.histogram.is_by_value ? rows : rows / Math.max(NARROWEST, right - left);
  }

  /** All rows, or some `counts` of them. */
  draw(names = "strip", counts: Numbers = this.histogram.counts): Child[] {
    const { frame, histogram, ceiling } = this;
    const { top, bottom } = frame.strip;
    const heaps: Child[] = [];
    const shapes = this.bars.map((bar) => {
      const [own, whole] = [counts, histogram.counts].map((each) => this.height(bar, each));
      if (!own) return "";
      const height = Math.max(LOWEST, ((bottom - top) * own) / Math.max(ceiling, whole));
      const limit = bar.left > frame.end ? frame.right : frame.end;
      const [left, right] = [Math.max(bar.left, frame.left), Math.min(bar.right, limit)];
      const gap = right - left > 3 ? 0.5 : 0;
      const end = Math.max(left + (whole > ceiling ? 3 : 1), right - gap);
      if (whole > ceiling && counts === histogram.counts) heaps.push(...this.heap(bar, left, end));
      return `M${left + gap},${bottom}v${-height}H${end}V${bottom}Z`;
    });
    return [path(names, shapes.join("")), ...heaps];
  }

  /** A break across a bar that is cut short, and its share of the rows. */
  private heap({ members }: Bar, left: number, right: number): Child[] {
    const { counts } = this.histogram;
    const { top } = this.frame.strip;
    const share = sum(members, (at) => counts[at]) / sum(counts);
    const isLast = right > this.frame.end - 30;
    const place = {
      class: `tick heap ${isLast ? "end" : ""}`,
      x: isLast ? left - 3 : right + 3,
      y: top + 5,
    };
    return [
      path("strip-break", `M${left - 1},${top + 6}L${right + 1},${top + 4}`),
      share > 0.1 && svg("text", place, percent(share)),
    ];
  }
}
