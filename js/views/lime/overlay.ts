import { extent, upTo } from "../../lib/arrays";
import { fill, svg } from "../../lib/dom";
import { type Box, type Point, Surface } from "../../lib/surface";
import { rgb, signRole } from "../../lib/theme";
import type { Picture } from "../../lib/wire";

/** A picture's pixels, what hides them, and the segment of each. */
export interface Scene {
  width: number;
  height: number;
  image: Uint8ClampedArray;
  fill: Uint8ClampedArray;
  segments: Uint32Array;
  /** Each segment's border as a path, in pixels of the picture. */
  borders: string[];
}

export interface Look {
  style: "heat" | "outline" | "best";
  sign: "both" | "positive" | "negative";
  shown: number | null;
  opacity: number;
  hidden: number[];
}

export async function openScene(picture: Picture): Promise<Scene> {
  const { width, height, run_segments, run_lengths } = picture;
  const pixels = async (encoded: Uint8Array) => {
    const pen = new OffscreenCanvas(width, height).getContext(
      "2d",
    ) as OffscreenCanvasRenderingContext2D;
    pen.drawImage(await createImageBitmap(new Blob([encoded as Uint8Array<ArrayBuffer>])), 0, 0);
    return pen.getImageData(0, 0, width, height).data;
  };
  const segments = new Uint32Array(width * height);
  let start = 0;
  for (const [run, length] of run_lengths.entries()) {
    segments.fill(run_segments[run], start, start + length);
    start += length;
  }
  const borders = upTo(extent(run_segments)[1] + 1).map(() => "");
  for (const [at, segment] of segments.entries()) {
    const [x, y] = [at % width, Math.floor(at / width)];
    if (x === 0 || segments[at - 1] !== segment) borders[segment] += `M${x},${y}v1`;
    if (x === width - 1 || segments[at + 1] !== segment) borders[segment] += `M${x + 1},${y}v1`;
    if (segments[at - width] !== segment) borders[segment] += `M${x},${y}h1`;
    if (segments[at + width] !== segment) borders[segment] += `M${x},${y + 1}h1`;
  }
  const [image, cover] = await Promise.all([picture.image, picture.fill].map(pixels));
  return { width, height, image, fill: cover, segments, borders };
}

/** The features to show, strongest first. */
function strongest(weights: Float32Array, sign: Look["sign"], shown: number | null): number[] {
  const isWanted = (weight: number) =>
    sign === "both" ? weight !== 0 : sign === "positive" ? weight > 0 : weight < 0;
  return upTo(weights.length)
    .filter((at) => isWanted(weights[at]))
    .sort((one, other) => Math.abs(weights[other]) - Math.abs(weights[one]))
    .slice(0, shown ?? undefined);
}

/** A picture with the evidence for one class laid over it. */
export class OverlayView {
  readonly surface: Surface = new Surface(() => this.draw(), "picture");
  private props?: { scene: Scene; weights: Float32Array; look: Look };
  private box?: Box;

  constructor(
    hover: (segment: number | null, at: Point | null) => void,
    toggle: (segment: number) => void,
  ) {
    this.surface.listen({
      hover: (at) => hover(at && this.segmentAt(at), at),
      click: (at) => {
        const segment = this.segmentAt(at);
        if (segment !== null) toggle(segment);
      },
    });
  }

  show(scene: Scene, weights: Float32Array, look: Look): void {
    this.props = { scene, weights, look };
    this.surface.redraw();
  }

  link(segment: number | null): void {
    const isKnown = segment !== null && segment >= 0 && this.box;
    fill(
      this.surface.cursor,
      isKnown && [this.border([segment], "border under"), this.border([segment], "border lit")],
    );
  }

  private segmentAt({ x, y }: Point): number | null {
    if (!this.props || !this.box) return null;
    const { width, height, segments } = this.props.scene;
    const zoom = (this.box.right - this.box.left) / width;
    const column = Math.floor((x - this.box.left) / zoom);
    const row = Math.floor((y - this.box.top) / zoom);
    const isInside = column >= 0 && column < width && row >= 0 && row < height;
    return isInside ? segments[row * width + column] : null;
  }

  private border(segments: number[], names: string): SVGElement {
    const { left, right, top } = this.box as Box;
    const { width, borders } = (this.props as { scene: Scene }).scene;
    const zoom = (right - left) / width;
    return svg("path", {
      class: names,
      d: segments.map((segment) => borders[segment]).join(""),
      transform: `translate(${left},${top}) scale(${zoom})`,
      style: `--shandy-pixel:${1 / zoom}px`,
    });
  }

  private draw(): void {
    if (!this.props) return;
    const { surface } = this;
    const { scene, weights, look } = this.props;
    const zoom = Math.min(surface.width / scene.width, surface.height / scene.height);
    const left = Math.round((surface.width - zoom * scene.width) / 2);
    const [width, height] = [scene.width, scene.height].map((side) => Math.round(zoom * side));
    this.box = { left, right: left + width, top: 0, bottom: height };
    const sign = look.style === "best" && look.sign === "both" ? "positive" : look.sign;
    const shown = strongest(weights, sign, look.shown);
    const source = new OffscreenCanvas(scene.width, scene.height);
    source.getContext("2d")?.putImageData(this.compose(shown), 0, 0);
    const pen = surface.pen(this.box);
    pen.imageSmoothingEnabled = zoom < 3;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(source, 0, 0, pen.canvas.width, pen.canvas.height);
    const outline = (role: string) => {
      const segments = shown.filter((at) => role === "under" || signRole(weights[at]) === role);
      return this.border(segments, `border ${role}`);
    };
    const outlines = look.style === "outline" && ["under", "down", "up"].map(outline);
    fill(surface.back, outlines, this.border(look.hidden, "border covered"));
  }

  private compose(shown: number[]): ImageData {
    const { scene, weights, look } = this.props as NonNullable<typeof this.props>;
    const { element } = this.surface;
    const colors = { up: rgb(element, "up"), down: rgb(element, "down") };
    const top = Math.abs(weights[shown[0]]);
    const isBest = look.style === "best";
    const tints = upTo(scene.borders.length).map(() => ({
      color: [128, 128, 128],
      alpha: isBest ? 0.4 + 0.6 * look.opacity : 0,
      // Under a heat map the photo's own colours would read as evidence.
      grey: look.style === "outline" ? 0 : Math.min(1, 1.4 * look.opacity),
      pixels: scene.image,
    }));
    for (const segment of shown) {
      const strength = look.style === "heat" ? Math.abs(weights[segment]) / top : isBest ? 0 : 0.25;
      Object.assign(tints[segment], {
        color: colors[weights[segment] < 0 ? "down" : "up"],
        alpha: look.opacity * strength,
      });
      if (isBest) tints[segment].grey = 0;
    }
    for (const segment of look.hidden)
      Object.assign(tints[segment] ?? {}, { alpha: 0, grey: 0, pixels: scene.fill });
    const result = new ImageData(scene.width, scene.height);
    for (let at = 0; at < result.data.length; at += 4) {
      const { color, alpha, grey, pixels } = tints[scene.segments[at / 4]];
      const light = 0.3 * pixels[at] + 0.59 * pixels[at + 1] + 0.11 * pixels[at + 2];
      for (let channel = 0; channel < 3; channel++) {
        const under = pixels[at + channel] * (1 - grey) + light * grey;
        result.data[at + channel] = under + (color[channel] - under) * alpha;
      }
      result.data[at + 3] = 255;
    }
    return result;
  }
}
