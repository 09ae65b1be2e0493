import { closest, upTo } from "../../lib/arrays";
import { caption } from "../../lib/captions";
import { type Frame, frame, numberRuler, zeroLine } from "../../lib/charts/axes";
import { Surface, trace } from "../../lib/charts/surface";
import { fill, path, svg } from "../../lib/dom";
import { number } from "../../lib/format";
import { fitNames, nameLabel } from "../../lib/names";
import { signRole } from "../../lib/theme";
import type { WidthPath } from "../../lib/wire";

/** Each weight as the kernel width varies. A click chooses that width. */
export class WidthsView {
  readonly surface: Surface = new Surface(() => this.draw());
  private weights?: WidthPath;
  private width = 1;
  private box?: Frame;

  constructor(choose: (width: number) => void) {
    const widthAt = (x: number) => Number((2 ** (this.box?.x.invert(x) ?? 0)).toPrecision(2));
    const isInside = (x: number) => this.box && x >= this.box.left && x <= this.box.right;
    this.surface.listen({
      hover: (at) =>
        at && isInside(at.x)
          ? this.surface.tell(at, `Use width ${widthAt(at.x)}`)
          : this.surface.rest(),
      click: ({ x }) => isInside(x) && choose(widthAt(x)),
    });
  }

  show(weights: WidthPath, width: number): void {
    [this.weights, this.width] = [weights, width];
    this.surface.redraw();
  }

  private draw(): void {
    if (!this.weights) return;
    const { widths, weights, labels } = this.weights;
    const logs = widths.map(Math.log2);
    const across = numberRuler(caption("kernel width"), [logs, [Math.log2(this.width)]], 0);
    const ticks = across.ticks;
    across.ticks = (count) =>
      ticks(count)
        .filter(({ value }) => Number.isInteger(value))
        .map(({ value }) => ({ value, label: String(Number((2 ** value).toPrecision(3))) }));
    const room = Math.min(170, this.surface.width * 0.4);
    const box = frame(this.surface, across, numberRuler("Weight", [weights, [0]]), {
      rightMargin: room,
    });
    const xs = Array.from(logs, box.x);
    const weight = (feature: number, at: number) => weights[at * labels.length + feature];
    const here = closest(widths, this.width);
    const names = fitNames(labels, room - 6);
    const taken: number[] = [];
    const lines = upTo(labels.length).flatMap((feature) => {
      const tone = weight(feature, here) ? signRole(weight(feature, here)) : "neutral";
      const y = box.y(weight(feature, widths.length - 1));
      const hasRoom = Number.isFinite(y) && taken.every((other) => Math.abs(other - y) > 12);
      if (hasRoom) taken.push(y);
      const line = path(
        `stroke thin ${tone}`,
        trace(xs, (at) => box.y(weight(feature, at))),
      );
      return [
        fill(line, svg("title", {}, labels[feature])),
        hasRoom &&
          nameLabel(names[feature], labels[feature], { class: "tick", x: box.right + 5, y }),
      ];
    });
    const now = box.x(Math.log2(this.width));
    this.box = box;
    const marker = path("stroke thin mean dashed", `M${now},${box.top}V${box.bottom}`);
    fill(this.surface.back, box.axes, zeroLine(box), lines, marker);
    this.surface.describe(`The weights as the kernel width varies around ${number(this.width)}.`);
  }
}
