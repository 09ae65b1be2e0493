import { extent } from "../../lib/arrays";
import { fill, html, listItem } from "../../lib/dom";
import { signed } from "../../lib/format";
import { css, signRole } from "../../lib/theme";
import type { Passage } from "../../lib/wire";

/** A text with signed highlights. */
export class PassageView {
  readonly element = html("div", {
    class: "passage",
    dir: "auto",
    role: "group",
    "aria-label": "The text",
  });

  constructor(
    private hover: (feature: number | null) => void,
    private toggle?: (feature: number) => void,
  ) {}

  show({ pieces, features }: Passage, weights: Float32Array, struck: number[]): void {
    const [low, high] = extent(weights);
    const top = Math.max(high, -low) || 1;
    const first = features.findIndex((feature) => feature >= 0);
    const words = pieces.map((piece, at) => {
      const feature = features[at];
      if (feature < 0) return piece;
      const weight = weights[feature] ?? 0;
      const isStruck = struck.includes(feature);
      const { toggle } = this;
      return html(
        "span",
        {
          class: isStruck ? "word struck" : "word",
          title: signed(weight, top),
          style: `--shandy-tint:color-mix(in srgb,${css(signRole(weight))} ${(55 * Math.abs(weight)) / top}%,transparent)`,
          "data-feature": feature,
          onpointerenter: () => this.hover(feature),
          onpointerleave: () => this.hover(null),
          onfocus: () => this.hover(feature),
          ...(toggle && {
            role: "button",
            "aria-pressed": isStruck,
            ...listItem(at, at === first, () => toggle(feature)),
          }),
        },
        piece,
      );
    });
    fill(this.element, words);
  }

  link(feature: number | null): void {
    for (const word of this.element.querySelectorAll(
      `.shandy-linked, [data-feature="${feature}"]`,
    )) {
      word.classList.toggle("shandy-linked", word.getAttribute("data-feature") === String(feature));
    }
  }
}
