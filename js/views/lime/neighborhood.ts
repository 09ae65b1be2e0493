import { extent, upTo } from "../../lib/arrays";
import { caption } from "../../lib/captions";
import { featureRuler, frame, type Key } from "../../lib/charts/axes";
import { Surface, trace } from "../../lib/charts/surface";
import { div, dot, fill, path, svg } from "../../lib/dom";
import { number } from "../../lib/format";
import { css, mix, paint, rgb } from "../../lib/theme";
import type { Neighborhood } from "../../lib/wire";

/** The height of the band above the plot, for samples that lack the upright feature. */
const GAP_BAND = 26;

/** Spreads the marks on one level, the same way at every redraw. */
export const jitter = (at: number, axis: number): number =>
  (((at + 1) * (axis ? 0.569840291 : 0.754877666)) % 1) * 0.6 - 0.3;

/** From blue through grey to orange. The grey shows on a light page and on a dark one. */
function shading(element: Element, [low, middle, high]: number[]): (value: number) => string {
  const grey = mix(rgb(element, "muted"), rgb(element, "paper"), 0.3);
  const [down, up] = [rgb(element, "down"), rgb(element, "up")];
  return (value) => {
    const [color, end] = value < middle ? [down, low] : [up, high];
    return paint(mix(grey, color, end === middle ? 0 : (value - middle) / (end - middle)));
  };
}

/** LIME's samples on two features, the row, and where the surrogate crosses a level. */
export class SamplesChart {
  private surface: Surface = new Surface(() => this.view && this.draw(this.view));
  private note = div("legend");
  readonly parts = [this.surface.element, this.note];
  private view?: Neighborhood;

  show(view: Neighborhood): void {
    this.view = view;
    fill(this.note, view.note);
    this.surface.redraw();
  }

  private draw({ axes, x, y, weights, predictions, row, boundary, stops }: Neighborhood): void {
    const { surface } = this;
    const [low, , high] = stops;
    const color = shading(surface.element, stops);
    const ramp = {
      ends: [low, high].map((end) => number(end, high - low)),
      color: (share: number) => color(low + share * (high - low)),
    };
    const keys: (Key | false)[] = [
      { text: "output", ramp, isQuiet: true },
      { text: "this row", color: css("row"), shape: "dot" },
      boundary.length > 0 && { text: caption("boundary"), color: css("ink"), shape: "dashed" },
    ];
    const [lacksX, lacksY] = [x, y].map((each, at) => [...each, row[at]].some(Number.isNaN));
    const box = frame(surface, featureRuler(axes[0], 0.03), featureRuler(axes[1], 0.03), {
      keys,
      hasMissing: lacksX,
      headroom: lacksY ? GAP_BAND : 0,
    });
    surface.follow(box);
    const band = box.top - GAP_BAND / 2 - 2;
    const place = (value: number, axis: number, offset: number) => {
      if (Number.isNaN(value)) return axis ? band + 26 * offset : box.missing + 50 * offset;
      return (axis ? box.y : box.x)(value + (axes[axis].scale === "category" ? offset : 0));
    };
    const [, heaviest] = extent(weights);
    const pen = surface.pen({ left: 0, top: 0, right: surface.width, bottom: surface.height });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.globalAlpha = 0.8;
    for (const at of upTo(x.length).sort((one, other) => weights[other] - weights[one])) {
      pen.beginPath();
      const radius = 1.3 + 2.7 * Math.sqrt(weights[at] / heaviest);
      pen.arc(
        place(x[at], 0, jitter(at, 0)),
        place(y[at], 1, jitter(at, 1)),
        radius,
        0,
        2 * Math.PI,
      );
      pen.fillStyle = color(predictions[at]);
      pen.fill();
    }
    const xs = upTo(boundary.length / 2).map((at) => box.x(boundary[2 * at]));
    const d = trace(xs, (at) => box.y(boundary[2 * at + 1]));
    fill(
      surface.back,
      box.axes,
      path("halo", d),
      path("stroke mean dashed boundary", d),
      lacksY && [
        path("baseline", `M${box.left},${box.top - 2.5}H${box.right}`),
        svg(
          "text",
          { class: "tag", x: 0, y: band + 4, style: `fill:${css("muted")};font-weight:400` },
          "missing",
        ),
      ],
      dot("row", { x: place(row[0], 0, 0), y: place(row[1], 1, 0) }, 6),
    );
    surface.describe(`Samples around the row on ${axes[0].title} and ${axes[1].title}.`);
  }
}
