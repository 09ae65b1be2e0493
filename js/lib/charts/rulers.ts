/** What an axis shows, and where its values go on the screen. Python chooses the knots. */
import { bisectLeft, bisectRight } from "d3-array";
import { type ScaleLinear, scaleLinear } from "d3-scale";
import { extent, type Numbers } from "../arrays";
import { number } from "../format";
import type { Axis, Ratio, Warps, WarpView } from "../wire";
import { ratioTicks, TICKS, type Tick } from "./ticks";
import type { Lens, Range } from "./zoom";

/** What an axis shows, before it has a place on the screen. */
export interface Ruler {
  title: string;
  domain: Range;
  isCategorical: boolean;
  /** Evenly spaced, over the whole domain or a part of it. */
  ticks(count: number, part?: Range): Tick[];
  /** The other ways to space it. `ends` are those of the values, which `padding` adds to. */
  spacing?: {
    role: "feature" | "output";
    warps: Warps;
    ends: Range;
    padding: number;
    /** `largest` is the size of the largest value on the axis. */
    label(value: number, largest: number): string;
  };
}

export interface Scale {
  (value: number): number;
  invert(pixel: number): number;
  domain(): number[];
  range(): number[];
}

/** Millions of values at once. Neighbours mostly lie between the same knots, so none is searched for. */
export function placeAll(scale: Scale, values: Float64Array): Float64Array {
  const [knots, pixels] = [scale.domain(), scale.range()];
  const slopes = knots.map((knot, at) => (pixels[at + 1] - pixels[at]) / (knots[at + 1] - knot));
  const placed = new Float64Array(values.length);
  for (let at = 0, piece = 0; at < values.length; at++) {
    const value = values[at];
    while (piece > 0 && value < knots[piece]) piece--;
    while (piece < knots.length - 2 && value > knots[piece + 1]) piece++;
    placed[at] = pixels[piece] + (value - knots[piece]) * slopes[piece];
  }
  return placed;
}

/** As `OVERHANG` in `shandy.render.warps`. */
const OVERHANG = 0.1;
/** Values that would lengthen an axis by more than `FAR` of itself lengthen it by `TAIL_ROOM`. */
const [FAR, TAIL_ROOM] = [0.6, 0.25];

const through = (values: Numbers, places: Numbers): ScaleLinear<number, number, number> =>
  scaleLinear(values, places).unknown(Number.NaN);

export const scale = (domain: Range, from: number, to: number): Scale =>
  through(domain, [from, to]);

function padded([low, high]: Range, share: number): Range {
  const isFlat = high - low <= 1e-13 * Math.abs(high);
  const margin = isFlat ? Math.abs(low) * 0.1 || 1 : (high - low) * share;
  return [low - margin, high + margin];
}

export function numberRuler(title: string, lists: Numbers[], padding = 0.04, warps: Warps = {}) {
  const ends = extent(...lists);
  const domain = padded(ends, padding);
  const ruler: Ruler = {
    title,
    domain,
    isCategorical: false,
    ticks: (count, part = domain) => TICKS.number.even(part, count),
    spacing: { role: "output", warps, ends, padding, label: TICKS.number.label },
  };
  return ruler;
}

/** The heights of ICE or ALE, which with a `ratio` are the logarithms of multipliers. */
export function heightRuler(
  title: string,
  lists: Numbers[],
  padding: number,
  warps: Warps,
  ratio: Ratio | null,
): Ruler {
  const ruler = numberRuler(title, lists, padding, ratio ? {} : warps);
  if (!ratio) return ruler;
  return { ...ruler, ticks: (count, part = ruler.domain) => ratioTicks(part, count, ratio.unit) };
}

/**
 * Python spaces an axis for the `usual` values. Unasked, others that reach far beyond them, such as
 * an outlier's line, get a compressed tail, where they would crush the rest.
 */
export function withTailsFor(warps: Warps, usual: Range, ends: Range): Warps {
  const nice = (range: Range) => scaleLinear(range, range).nice(8).domain() as Range;
  const whole = nice(usual);
  const plain = { knots: whole, shares: [0, 1], ticks: [], bulk: whole, note: "tail compressed" };
  const { knots, shares, ticks, bulk, note } = warps.auto ?? plain;
  // A bulk that is mere rounding must not be magnified.
  if (!bulk || !(bulk[1] - bulk[0] > 1e-6 * (ends[1] - ends[0]))) return warps;
  const along = through(knots, shares);
  const round = nice(bulk);
  const pairs = Array.from(knots, (knot, at) => [knot, shares[at]]);
  const wider: Range = [...bulk];
  const far: number[] = [];
  for (const [side, sign] of [-1, 1].entries()) {
    const [at, end] = [side ? pairs.length - 1 : 0, ends[side]];
    const [knot, share] = pairs[at];
    if (sign * (along(end) - share) <= FAR) continue;
    const outer = TICKS.number.even(side ? [knot, end] : [end, knot], 4).at(-side);
    if (outer) far.push(outer.value);
    if (knot !== bulk[side]) continue; // it has a tail, which overhangs
    wider[side] = round[side];
    const edge = [round[side], along(round[side])];
    const beyond = [end, edge[1] + sign * TAIL_ROOM];
    pairs.splice(at, 1, ...(side ? [edge, beyond] : [beyond, edge]));
  }
  if (!far.length) return warps;
  const share = through([pairs[0][1], pairs[pairs.length - 1][1]], [0, 1]);
  const auto = {
    knots: Float64Array.from(pairs, ([knot]) => knot),
    shares: Float64Array.from(pairs, ([, each]) => share(each)),
    ticks: Float64Array.from([...far, ...ticks]),
    bulk: wider,
    note,
  };
  return { ...warps, auto };
}

/** A height in words; `size` is as in `number`. */
export function heightText(value: number, size: number, ratio: Ratio | null, sign = ""): string {
  if (!ratio) return number(value, size, sign);
  const times = Math.exp(value * ratio.unit);
  return `×${number(times, times * Math.min(1, size * ratio.unit))}`;
}

export function featureRuler(axis: Axis, padding = 0, role: "feature" | "output" = "feature") {
  const { title, scale: kind, positions, labels, warps = {} } = axis;
  const ends = extent(positions);
  if (kind === "category" || positions.length < 2) {
    const ticks = labels.map((label, at) => ({ value: positions[at], label }));
    const room = Math.max(0.5, Math.abs(ends[0]) * 1e-3);
    const domain: Range = [ends[0] - room, ends[1] + room];
    return { title, domain, isCategorical: true, ticks: () => ticks } as Ruler;
  }
  const domain = padded(ends, padding);
  const isWhole = kind === "number" && positions.length > 2 && positions.every(Number.isInteger);
  const ticks = (count: number, part = domain) =>
    TICKS[kind].even(
      part,
      Math.min(count, isWhole ? Math.ceil(part[1] - part[0] - 0.5) || 1 : count),
    );
  const spacing = { role, warps, ends, padding, label: TICKS[kind].label };
  return { title, domain, isCategorical: false, ticks, spacing } as Ruler;
}

/** The value at a share of an axis, as it is spaced by default. Points and densities travel so. */
export function valueAt({ auto }: Warps, ends: Range): (share: number) => number {
  if (!auto) return through([0, 1], ends);
  const along = through(auto.knots, auto.shares);
  const share = through([0, 1], ends.map(along));
  return (each) => along.invert(share(each));
}

/** A ruler as it is spaced and zoomed. */
export class Spaced {
  readonly warp?: WarpView;
  /** The values at the two ends of the plot. */
  readonly shown: Range;
  readonly isZoomed: boolean;
  private along: ScaleLinear<number, number, number>;

  constructor(
    readonly ruler: Ruler,
    /** What its zoom is kept under. Charts with the same name zoom together. */
    readonly name: string,
    lens?: Lens,
  ) {
    const { spacing, domain } = ruler;
    const isSpread = spacing && spacing.ends[0] < spacing.ends[1];
    this.warp = isSpread ? spacing.warps[(lens?.[spacing.role] ?? "auto") as "auto"] : undefined;
    this.along = through(domain, [0, 1]);
    let whole = domain;
    if (spacing && this.warp) {
      this.along = extended(this.warp, spacing.ends);
      const shares = padded(spacing.ends.map(this.along) as Range, spacing.padding);
      whole = shares.map(this.along.invert) as Range;
    }
    const [low, high] = (spacing && lens?.zooms.get(name)) ?? whole;
    const part: Range = [Math.max(low, whole[0]), Math.min(high, whole[1])];
    this.shown = part[0] < part[1] ? part : whole;
    this.isZoomed = this.shown.some((end, at) => end !== whole[at]);
  }

  scale(from: number, to: number): Scale {
    const pixel = through(this.shown.map(this.along), [from, to]);
    return through(this.along.domain(), this.along.range().map(pixel));
  }

  /** The stretches in sight that are compressed. */
  get tails(): Range[] {
    const [low, high] = this.shown;
    const { bulk, knots } = this.warp ?? {};
    if (!bulk || !knots) return [];
    const [first, last] = this.ruler.spacing?.ends ?? this.shown;
    const tails: (Range | false)[] = [
      Math.max(first, knots[0]) < bulk[0] && [low, Math.min(high, bulk[0])],
      Math.min(last, knots[knots.length - 1]) > bulk[1] && [Math.max(low, bulk[1]), high],
    ];
    return tails.filter((tail): tail is Range => tail && tail[0] < tail[1]);
  }

  /** How it is spaced, unless what is in sight is linear. */
  get note(): string {
    return this.warp && (!this.warp.bulk || this.tails.length) ? this.warp.note : "";
  }

  /** About `count` ticks along `length` pixels, of which each label needs `room`. */
  ticks(count: number, length: number, room: (label: string) => number): Tick[] {
    const { ruler, warp, shown } = this;
    if (!warp || !ruler.spacing || !this.note) return ruler.ticks(count, shown);
    const { label, ends } = ruler.spacing;
    const [low, high] = [Math.max(shown[0], ends[0]), Math.min(shown[1], ends[1])];
    const place = this.scale(0, length);
    const even = (part: Range) => {
      const share = (place(part[1]) - place(part[0])) / length;
      return share > 0
        ? ruler.ticks(Math.max(2, count * share), part).map(({ value }) => value)
        : [];
    };
    const [start, end] = warp.bulk ?? [Infinity, -Infinity];
    const candidates = [
      ...this.tails.map((tail) => (tail[0] < start ? start : end)),
      ...even([Math.max(start, shown[0]), Math.min(end, shown[1])]),
    ].filter((value) => value >= shown[0] && value <= shown[1]);
    const nEven = candidates.length;
    const spare = [...warp.ticks, ...(this.isZoomed ? even(shown) : [])].filter(
      (value) => value >= low && value <= high && (value < start || value > end),
    );
    // How far the axis reaches is worth a closer label than the others are.
    candidates.push(...spare, ...(spare.length ? extent(spare) : []));
    const taken: Tick[] = [];
    for (const [at, value] of candidates.entries()) {
      const isSpare = at >= nEven && at < nEven + spare.length;
      const least = isSpare ? (0.55 * length) / count : 0;
      const tick = { value, label: label(value, Math.max(-low, high)) };
      const isClear = (other: Tick) =>
        Math.abs(place(other.value) - place(value)) >=
        Math.max(least, (room(other.label) + room(tick.label)) / 2);
      if (taken.every(isClear)) taken.push(tick);
    }
    return taken.sort((one, other) => one.value - other.value);
  }
}

/** The first point and the one past the last that a zoom leaves in sight, with their neighbours. */
export function pointsInSight(axis: Axis, lens?: Lens): Range | null {
  const { shown, isZoomed } = new Spaced(featureRuler(axis), axis.title, lens);
  const [first, last] = [
    bisectRight(axis.positions, shown[0]),
    bisectLeft(axis.positions, shown[1]),
  ];
  return isZoomed ? [Math.max(0, first - 1), Math.min(axis.positions.length, last + 1)] : null;
}

/** From values to shares, with room for any values beyond the outer knots. */
function extended({ knots, shares, bulk }: WarpView, ends: Range) {
  const along = through(knots, shares);
  const pairs = Array.from(knots, (knot, at) => [knot, shares[at]]);
  const [first, last] = [knots[0], knots[knots.length - 1]];
  const most = (knot: number) => (bulk?.includes(knot) ? Infinity : OVERHANG);
  if (ends[0] < first) pairs.unshift([ends[0], Math.max(along(ends[0]), -most(first))]);
  if (ends[1] > last) pairs.push([ends[1], Math.min(along(ends[1]), 1 + most(last))]);
  return through(
    pairs.map(([knot]) => knot),
    pairs.map(([, share]) => share),
  );
}
