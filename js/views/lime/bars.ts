import { clamp, extent } from "../../lib/arrays";
import { label, scale } from "../../lib/axes";
import { classes, div, fill, listItem, path, set, svg } from "../../lib/dom";
import { fit, number, signed, textWidth } from "../../lib/format";
import { Surface } from "../../lib/surface";
import { signRole } from "../../lib/theme";
import type { Bar } from "../../lib/wire";

interface Props {
  bars: Bar[];
  title: string;
  /** The feature whose bar is marked, and those that are struck out. */
  current?: number[];
  struck?: number[];
  /** Another row's bars, to compare with. */
  pinned?: Bar[];
  /** Sizes with no direction, such as importances. */
  isUnsigned?: boolean;
}

interface Handlers {
  pick?(feature: number): void;
  hover?(feature: number | null): void;
}

/** The name is cut before the value is. */
function barLabel({ prefix, name, value }: Bar, width: number): string {
  if (textWidth(prefix + name + value, 12) <= width) return prefix + name + value;
  const room = width - textWidth(prefix, 12);
  const tail = fit(value, Math.max(room * 0.6, room - textWidth(name, 12)), 12);
  return prefix + fit(name, room - textWidth(tail, 12), 12) + tail;
}

const wholeLabel = ({ prefix, name, value }: Bar): string => prefix + name + value;

/** Signed bars with their intervals. */
export class BarsView {
  readonly element: HTMLElement;
  private surface: Surface = new Surface(() => this.draw(), "bars");
  private props?: Props;

  constructor(private handlers: Handlers = {}) {
    this.element = div("scroller", this.surface.element);
    set(this.element, { tabindex: !handlers.pick && 0 });
  }

  show(props: Props): void {
    this.props = props;
    this.surface.element.style.minHeight = `${17 * props.bars.length + 20}px`;
    this.surface.redraw();
  }

  /** Mark the bar of a feature that is hovered elsewhere. */
  link(feature: number | null): void {
    for (const row of this.surface.back.querySelectorAll<SVGElement>("[data-key]")) {
      row.classList.toggle("shandy-linked", row.dataset.key === String(feature));
    }
  }

  private draw(): void {
    if (!this.props) return;
    const { bars, title, current = [], struck = [], pinned = [], isUnsigned } = this.props;
    const { width, height } = this.surface;
    const { pick, hover } = this.handlers;
    const others = new Map(pinned.map((bar) => [bar.feature, bar]));
    const ends = bars.flatMap(({ weight, margin, feature }) => [
      weight - margin,
      weight + margin,
      others.get(feature)?.weight ?? 0,
    ]);
    const [low, high] = extent(ends, [0]);
    const size = Math.max(high, -low);
    const figure = (bar: Bar) =>
      bar.is_constant ? "constant" : (isUnsigned ? number : signed)(bar.weight, size);
    const figureRoom = Math.max(0, ...bars.map((bar) => textWidth(figure(bar)))) + 10;
    const labelRoom =
      Math.min(width * 0.46, Math.max(20, ...bars.map((bar) => textWidth(wholeLabel(bar), 12)))) +
      1;
    const x = scale(size ? [low, high] : [-1, 1], labelRoom + 16, width - figureRoom - 4);
    const step = clamp((height - 20) / bars.length, 17, 30);
    const thickness = Math.round(Math.min(16, step * 0.62));
    const rows = bars.map((bar, at) => {
      const { feature, weight, margin } = bar;
      const middle = 20 + step * (at + 0.5);
      const other = others.get(feature);
      const whole = `${wholeLabel(bar)}: ${figure(bar)}${margin ? ` ± ${number(margin, size)}` : ""}${bar.is_unsure ? ", cannot be told from zero" : ""}`;
      const canPick = pick && feature >= 0;
      const tone = feature < 0 || isUnsigned ? "neutral" : signRole(weight);
      const states = [
        current.includes(feature) && "current",
        struck.includes(feature) && "struck",
        bar.is_unsure && "unsure",
        canPick && "pickable",
      ];
      const band = (names: string, x: number, width: number, height: number, rx: number) =>
        svg("rect", { class: names, x, y: middle - height / 2, width, height, rx });
      return svg(
        "g",
        {
          class: classes("bar", tone, ...states),
          role: canPick ? "button" : "img",
          "aria-label": whole,
          ...(canPick && listItem(feature, at === 0, () => pick(feature))),
          onpointerenter: () => hover?.(feature),
          onpointerleave: () => hover?.(null),
          onfocus: () => hover?.(feature),
        },
        svg("title", {}, whole + (other ? `\nPinned, ${wholeLabel(other)}: ${figure(other)}` : "")),
        band("bar-row", 1, width - 2, step, 3),
        svg(
          "text",
          { class: "bar-label end", x: labelRoom + 6, y: middle + 4 },
          barLabel(bar, labelRoom),
        ),
        band("bar-fill", x(Math.min(0, weight)), Math.abs(x(weight) - x(0)), thickness, 1.5),
        x(margin) - x(0) > 0.5 &&
          path(
            "error-bar",
            `M${x(weight - margin)},${middle - 3}v6m0,-3H${x(weight + margin)}m0,-3v6`,
          ),
        other && path("dot pinned", `M${x(other.weight) - 5},${middle}l5,-5l5,5l-5,5Z`),
        svg("text", { class: "bar-figure end", x: width - 5, y: middle + 4 }, figure(bar)),
      );
    });
    fill(this.surface.back, label(title, width, { class: "axis-title", x: 0, y: 11 }), rows);
    fill(this.surface.front, path("zero", `M${Math.round(x(0)) + 0.5},20v${step * bars.length}`));
    this.surface.describe(title);
  }
}
