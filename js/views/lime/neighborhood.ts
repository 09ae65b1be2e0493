import { contours } from "d3-contour";
import { clamp, extent, upTo } from "../../lib/arrays";
import { featureRuler, frame, type Key, signedRamp } from "../../lib/axes";
import { caption } from "../../lib/captions";
import { dot, fill, path } from "../../lib/dom";
import { Surface, trace } from "../../lib/surface";
import { css, diverging, paint } from "../../lib/theme";
import type { Axis, Neighborhood } from "../../lib/wire";

/** Spreads the marks on one level, the same way at every redraw. */
export const jitter = (at: number, axis: number): number =>
  (((at + 1) * (axis ? 0.569840291 : 0.754877666)) % 1) * 0.6 - 0.3;

/** The place on an axis of a fractional position in its list of points. */
function along({ positions }: Axis, place: number): number {
  const at = clamp(Math.floor(place), 0, Math.max(0, positions.length - 2));
  return positions[at] + (place - at) * ((positions[at + 1] ?? positions[at]) - positions[at]);
}

/** LIME's samples on two features, the row, and where the surrogate crosses a level. */
export class SamplesChart {
  readonly surface: Surface = new Surface(() => this.draw());
  private view?: Neighborhood;

  show(view: Neighborhood): void {
    this.view = view;
    this.surface.redraw();
  }

  private draw(): void {
    if (!this.view) return;
    const { surface } = this;
    const { axes, x, y, weights, predictions, row, threshold: level } = this.view;
    const rings = boundary(this.view);
    const hasBoundary = rings.flat().some(([, height]) => Number.isFinite(height));
    const keys: (Key | false)[] = [
      { text: "this row", color: css("row"), shape: "dot" },
      hasBoundary && { text: caption("boundary"), color: css("ink"), shape: "dashed" },
    ];
    const [low, high] = extent(predictions);
    const reach = Math.max(high - level, level - low) || 1;
    const box = frame(surface, featureRuler(axes[0], 0.03), featureRuler(axes[1], 0.03), {
      keys,
      ramp: signedRamp(surface.element, level, reach),
    });
    const color = diverging(surface.element);
    const [, heaviest] = extent(weights);
    const pen = surface.pen(box);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(-box.left, -box.top);
    pen.globalAlpha = 0.75;
    pen.strokeStyle = "#8886";
    pen.lineWidth = 0.5;
    const spread = (at: number, axis: number) =>
      axes[axis].scale === "category" ? jitter(at, axis) : 0;
    for (const at of upTo(x.length).sort((one, other) => weights[other] - weights[one])) {
      pen.beginPath();
      const radius = 1 + 3.5 * Math.sqrt(weights[at] / heaviest);
      pen.arc(box.x(x[at] + spread(at, 0)), box.y(y[at] + spread(at, 1)), radius, 0, 2 * Math.PI);
      pen.fillStyle = paint(color((predictions[at] - level) / reach));
      pen.fill();
      pen.stroke();
    }
    const outline = (ring: number[][]) => {
      const xs = ring.map(([across]) => box.x(across));
      return trace(xs, (at) => box.y(ring[at][1]));
    };
    const d = rings.map(outline).join("");
    fill(
      surface.back,
      box.axes,
      path("halo", d),
      path("stroke mean dashed boundary", d),
      dot("row", { x: box.x(row[0]), y: box.y(row[1]) }, 6),
    );
    surface.describe(`Samples around the row on ${axes[0].title} and ${axes[1].title}.`);
  }
}

/** The surrogate's contour, with gaps where it only follows the edge of the grid. */
function boundary({ axes, surface, level }: Neighborhood): number[][][] {
  const [columns, rows] = axes.map(({ positions }) => positions.length);
  const { coordinates } = contours().size([rows, columns]).contour(Array.from(surface), level);
  return coordinates.flat().map((ring) =>
    ring.map(([up, across]) => {
      const isEdge = up < 0.5 || across < 0.5 || up > rows - 0.5 || across > columns - 0.5;
      return [along(axes[0], across - 0.5), isEdge ? Number.NaN : along(axes[1], up - 0.5)];
    }),
  );
}
