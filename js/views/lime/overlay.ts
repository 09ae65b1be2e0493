import { extent, upTo } from "../../lib/arrays";
import { type Box, boxRect, type Point, Surface } from "../../lib/charts/surface";
import { fill, html, svg } from "../../lib/dom";
import { rgb, signRole } from "../../lib/theme";
import type { Picture } from "../../lib/wire";

const THUMBNAIL_PIXELS = 64;

/** A picture's pixels, what hides them, and the segment of each. */
export interface Scene {
  width: number;
  height: number;
  image: Uint8ClampedArray;
  fill: Uint8ClampedArray;
  segments: Uint32Array;
  /** Each segment's border as a path, in pixels of the picture. */
  borders: string[];
  /** Each segment's bounds, and the pixel of it that is nearest to their middle. */
  boxes: Box[];
  middles: Point[];
}

export interface Look {
  style: "heat" | "outline" | "best";
  sign: "both" | "positive" | "negative";
  shown: number | null;
  opacity: number;
  hidden: number[];
  /** Segments to mark, each with its text. */
  tags?: [number, string][];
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
  const boxes = borders.map(() => ({ left: width, right: 0, top: height, bottom: 0 }));
  for (let at = 0; at < segments.length; at++) {
    const [x, y, segment] = [at % width, Math.floor(at / width), segments[at]];
    const box = boxes[segment];
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x + 1);
    box.top = Math.min(box.top, y);
    box.bottom = y + 1;
    if (x === 0 || segments[at - 1] !== segment) borders[segment] += `M${x},${y}v1`;
    if (x === width - 1 || segments[at + 1] !== segment) borders[segment] += `M${x + 1},${y}v1`;
    if (segments[at - width] !== segment) borders[segment] += `M${x},${y}h1`;
    if (segments[at + width] !== segment) borders[segment] += `M${x},${y + 1}h1`;
  }
  const middles = boxes.map(() => ({ x: 0, y: 0, distance: Infinity }));
  for (let at = 0; at < segments.length; at++) {
    const [x, y] = [(at % width) + 0.5, Math.floor(at / width) + 0.5];
    const { left, right, top, bottom } = boxes[segments[at]];
    const distance = (2 * x - left - right) ** 2 + (2 * y - top - bottom) ** 2;
    if (distance < middles[segments[at]].distance) middles[segments[at]] = { x, y, distance };
  }
  const [image, cover] = await Promise.all([picture.image, picture.fill].map(pixels));
  return { width, height, image, fill: cover, segments, borders, boxes, middles };
}

/** A square around one segment, with its surroundings paled, as the address of an image. */
export function thumbnail(scene: Scene, segment: number): string {
  const { left = 0, right = 0, top = 0, bottom = 0 } = scene.boxes[segment] ?? {};
  const side = Math.max(right - left, bottom - top, 3) * 1.25;
  const [x0, y0] = [(left + right - side) / 2, (top + bottom - side) / 2];
  const zoom = THUMBNAIL_PIXELS / side;
  const result = new ImageData(THUMBNAIL_PIXELS, THUMBNAIL_PIXELS);
  for (let at = 0; at < THUMBNAIL_PIXELS ** 2; at++) {
    const x = Math.floor(x0 + ((at % THUMBNAIL_PIXELS) + 0.5) / zoom);
    const y = Math.floor(y0 + (Math.floor(at / THUMBNAIL_PIXELS) + 0.5) / zoom);
    if (x < 0 || x >= scene.width || y < 0 || y >= scene.height) continue;
    const from = y * scene.width + x;
    result.data.set(scene.image.subarray(4 * from, 4 * from + 3), 4 * at);
    result.data[4 * at + 3] = scene.segments[from] === segment ? 255 : 80;
  }
  const canvas = html("canvas", { width: THUMBNAIL_PIXELS, height: THUMBNAIL_PIXELS });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.putImageData(result, 0, 0);
  pen.setTransform(zoom, 0, 0, zoom, -x0 * zoom, -y0 * zoom);
  Object.assign(pen, { strokeStyle: "#888", lineWidth: 2 / zoom });
  pen.stroke(new Path2D(scene.borders[segment]));
  return canvas.toDataURL();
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
    hover?: (segment: number | null, at: Point | null) => void,
    toggle?: (segment: number) => void,
  ) {
    if (!hover) return;
    this.surface.listen({
      hover: (at) => hover(at && this.segmentAt(at), at),
      click: (at) => {
        const segment = this.segmentAt(at);
        if (segment !== null) toggle?.(segment);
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
    this.hatch(pen);
    const outline = (role: string) => {
      const segments = shown.filter((at) => role === "under" || signRole(weights[at]) === role);
      return this.border(segments, `border ${role}`);
    };
    const outlines = look.style === "outline" && ["under", "down", "up"].map(outline);
    const tags = look.tags?.map(([segment, text]) => {
      const middle = scene.middles[segment];
      const place = middle && { x: left + zoom * middle.x, y: zoom * middle.y + 4 };
      return place && svg("text", { class: "tag middle", ...place }, text);
    });
    const covered = ["border under", "border covered"].map((names) =>
      this.border(look.hidden, names),
    );
    fill(surface.back, boxRect(this.box, "baseline"), outlines, covered, tags);
  }

  /** Dark and light stripes over the hidden segments, whose fill may look just like the picture. */
  private hatch(pen: CanvasRenderingContext2D): void {
    const { scene, look } = this.props as NonNullable<typeof this.props>;
    const zoom = pen.canvas.width / scene.width;
    const period = Math.round(9 * devicePixelRatio);
    for (const segment of look.hidden) {
      const { left = 0, right = 0, top = 0, bottom = 0 } = scene.boxes[segment] ?? {};
      for (const [phase, color] of ["#0009", "#fff9"].entries()) {
        pen.fillStyle = color;
        for (let y = Math.ceil(top * zoom); y < bottom * zoom; y++) {
          const first =
            Math.ceil((left * zoom + y) / period) * period - y + phase * devicePixelRatio;
          for (let x = first; x < right * zoom; x += period)
            if (
              scene.segments[Math.floor(y / zoom) * scene.width + Math.floor(x / zoom)] === segment
            )
              pen.fillRect(x, y, devicePixelRatio, 1);
        }
      }
    }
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
