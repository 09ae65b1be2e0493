import { sum } from "d3-array";
import { mix, type Rgb, rgb } from "../theme";

/** A colour's channels times a weight, and that weight. A pixel shows the weighted mean. */
type Tint = number[];

/** Weights differ widely, so that a pixel has one mark's colour and not a muddy mean of all. */
function tint(color: Rgb, at: number): Tint {
  const weight = (((at * 0.618034) % 1) + 0.002) ** -2;
  return [...color.map((channel) => channel * weight), weight];
}

/** How far each of ten equal layers reaches, so that together they have the shape of a bell. */
const BELL = Array.from({ length: 10 }, (_, at) => Math.acos(0.9 - at / 5) / Math.PI);

/**
 * Counts the marks over each pixel, and paints the counts on a log scale.
 *
 * Unlike translucent strokes this never saturates into a slab, costs little per mark, and lets a
 * brush take marks out again. A column of pixels is kept as differences, so that a vertical run
 * of any length is four additions.
 */
export class Density {
  private steps: Float64Array[];
  private stride: number;

  /** With `hasColors`, each mark has a `Tint`. `isTurned` is as in a `Frame`. */
  constructor(
    readonly width: number,
    readonly height: number,
    hasColors = false,
    private isTurned = false,
  ) {
    this.stride = height + 2;
    this.steps = Array.from(
      { length: hasColors ? 5 : 1 },
      () => new Float64Array(width * this.stride),
    );
  }

  /** A line through points whose x ascends. A weight of -1 takes it out. */
  line(
    xs: ArrayLike<number>,
    ys: ArrayLike<number>,
    thickness: number,
    weight: number,
    color?: Tint,
  ) {
    const last = xs.length - 1;
    const end = Math.min(this.width, Math.round(xs[last]));
    const half = thickness / 2;
    let at = 0;
    while (at < last - 1 && xs[at + 1] < 0) at++; // a zoomed line begins off the canvas
    let before =
      xs[at] < -1 ? ys[at] + ((ys[at + 1] - ys[at]) * xs[at]) / (xs[at] - xs[at + 1]) : ys[at];
    for (let column = Math.max(0, Math.round(xs[0])); column < end; column++) {
      let low = before;
      let high = before;
      while (at < last - 1 && xs[at + 1] <= column + 1) {
        const corner = ys[++at];
        if (corner < low) low = corner;
        if (corner > high) high = corner;
      }
      const share = Math.min(1, (column + 1 - xs[at]) / (xs[at + 1] - xs[at] || 1));
      before = ys[at] + (ys[at + 1] - ys[at]) * share;
      if (before < low) low = before;
      if (before > high) high = before;
      // A steep run gets as much ink as its length, not its length plus its thickness.
      const rise = high - low;
      const ink = (thickness * Math.sqrt(1 + rise * rise)) / (rise + thickness);
      this.run(column, low - half, high + half, weight * ink, color);
    }
  }

  dot(x: number, y: number, radius: number, weight: number): void {
    const end = Math.min(this.width, Math.ceil(x + radius));
    for (let column = Math.max(0, Math.floor(x - radius)); column < end; column++) {
      const offset = column + 0.5 - x;
      const reach = Math.sqrt(radius * radius - offset * offset);
      if (reach > 0) this.run(column, y - reach, y + reach, weight);
    }
  }

  /** Spread `ink` over a patch. It fades towards the edge, except along an axis that `isFlat`. */
  patch([x, y]: number[], [across, up]: number[], isFlat: boolean[], ink: number): void {
    const layers = isFlat[1] ? [1] : BELL;
    const depth = ink / (2 * up * sum(layers));
    const end = Math.min(this.width, Math.ceil(x + across));
    for (let column = Math.max(0, Math.floor(x - across)); column < end; column++) {
      const away = Math.min(1, Math.abs(column + 0.5 - x) / across);
      const share = (isFlat[0] ? 1 : 1 + Math.cos(Math.PI * away)) / (2 * across);
      for (const layer of layers) this.run(column, y - up * layer, y + up * layer, depth * share);
    }
  }

  private run(column: number, from: number, to: number, weight: number, color?: Tint): void {
    const top = Math.max(from, 0);
    const bottom = Math.min(to, this.height);
    if (!(top < bottom)) return;
    const first = column * this.stride + (top | 0);
    const last = column * this.stride + (bottom | 0);
    const late = top - (top | 0);
    const over = bottom - (bottom | 0);
    for (let channel = color ? 4 : 0; channel >= 0; channel--) {
      const steps = this.steps[channel];
      const amount = color && channel ? weight * color[channel - 1] : weight;
      steps[first] += amount * (1 - late);
      steps[first + 1] += amount * late;
      steps[last] -= amount * (1 - over);
      steps[last + 1] -= amount * over;
    }
  }

  private peak(): number {
    const [steps] = this.steps;
    let peak = 1;
    for (let column = 0; column < this.width; column++) {
      for (let at = column * this.stride, end = at + this.height, sum = 0; at < end; at++) {
        sum += steps[at];
        if (sum > peak) peak = sum;
      }
    }
    return peak;
  }

  /** Blend into an image. From one mark to the densest pixel, opacity rises and `color` turns `deep`. */
  paint(image: ImageData, color: Rgb, faintest: number, strongest: number, deep = color): void {
    const { width, height, stride, isTurned } = this;
    const [counts, reds, greens, blues, depths] = this.steps;
    const pixels = image.data;
    const gain = (strongest - faintest) / Math.log(Math.max(8, this.peak()));
    const [across, down] = isTurned ? [4 * height, -4] : [4, 4 * width];
    const origin = isTurned ? 4 * (height - 1) : 0;
    for (let column = 0; column < width; column++) {
      let [count, depth] = [0, 0];
      let [red, green, blue] = reds ? [0, 0, 0] : color;
      for (let row = 0, at = column * stride; row < height; row++, at++) {
        count += counts[at];
        if (reds) {
          red += reds[at];
          green += greens[at];
          blue += blues[at];
          depth += depths[at];
        }
        if (count < 0.02) continue;
        const alpha = count < 1 ? faintest * count : faintest + gain * Math.log(count);
        if (deep !== color && !reds) {
          const share = Math.max(0, (alpha - faintest) / (strongest - faintest)) ** 2;
          red = color[0] + (deep[0] - color[0]) * share;
          green = color[1] + (deep[1] - color[1]) * share;
          blue = color[2] + (deep[2] - color[2]) * share;
        }
        const pixel = origin + column * across + row * down;
        const under = (pixels[pixel + 3] / 255) * (1 - alpha);
        const kept = under / (alpha + under);
        const added = (1 - kept) / (reds ? depth : 1);
        pixels[pixel] = pixels[pixel] * kept + red * added;
        pixels[pixel + 1] = pixels[pixel + 1] * kept + green * added;
        pixels[pixel + 2] = pixels[pixel + 2] * kept + blue * added;
        pixels[pixel + 3] = 255 * (alpha + under);
      }
    }
  }
}

export function cloudColors(element: Element) {
  const plain = rgb(element, "line");
  return { plain, deep: mix(plain, rgb(element, "ink"), 0.5), selected: rgb(element, "selected") };
}

/** Rows that an exported file holds only as a density. */
export interface Crowd {
  count: number;
  draw(density: Density, color?: Tint): void;
  color?: Rgb;
  isSelected: boolean;
}

/** Marks on a canvas, some of them selected. A new selection redraws only the marks that changed. */
export class Cloud {
  private all: Density;
  private chosen: Density;
  private flags: Uint8Array;
  private dimmed?: ImageData;

  constructor(
    private pen: CanvasRenderingContext2D,
    count: number,
    private mark: (density: Density, at: number, weight: number, color?: Tint) => void,
    private colors: { plain: Rgb; deep: Rgb; selected: Rgb; of?: (at: number) => Rgb },
    /** How much darker a lone mark is than a lone line, which has more pixels to be seen by. */
    private weight = 1,
    private crowds: Crowd[] = [],
    isTurned = false,
  ) {
    const { canvas } = pen;
    const [width, height] = isTurned
      ? [canvas.height, canvas.width]
      : [canvas.width, canvas.height];
    this.all = new Density(width, height, !!colors.of, isTurned);
    this.chosen = new Density(width, height, false, isTurned);
    this.flags = new Uint8Array(count);
    for (let at = 0; at < count; at++) mark(this.all, at, 1, colors.of && tint(colors.of(at), at));
    for (const { draw, color, isSelected } of crowds) {
      draw(this.all, color && [...color, 1]);
      if (isSelected) draw(this.chosen);
    }
  }

  show(selected: Uint8Array | null): void {
    const { pen, flags, colors, crowds } = this;
    const total = flags.length + sum(crowds, ({ count }) => count);
    let count = sum(crowds, (crowd) => (crowd.isSelected ? crowd.count : 0));
    const image = pen.createImageData(pen.canvas.width, pen.canvas.height);
    const faintest = (marks: number) =>
      Math.min(0.6, this.weight * Math.max(0.11, 4 / Math.sqrt(marks)));
    if (!selected && !count) {
      const boost = colors.of ? 1.5 : 1;
      this.all.paint(
        image,
        colors.plain,
        Math.min(0.75, boost * faintest(total)),
        0.92,
        colors.deep,
      );
    } else {
      if (!this.dimmed) {
        this.dimmed = pen.createImageData(image);
        this.all.paint(this.dimmed, colors.plain, faintest(total) / 2, 0.35);
      }
      for (let at = 0; selected && at < flags.length; at++) {
        if (flags[at] !== selected[at]) this.mark(this.chosen, at, selected[at] - flags[at]);
        count += selected[at];
      }
      flags.set(selected ?? []);
      image.data.set(this.dimmed.data);
      this.chosen.paint(image, colors.selected, Math.max(0.14, faintest(count) / 1.5), 0.92);
    }
    pen.putImageData(image, 0, 0);
  }
}
