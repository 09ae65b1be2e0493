import { clamp, extent } from "../../lib/arrays";
import { scale } from "../../lib/charts/axes";
import { axisTitle, legend } from "../../lib/charts/legend";
import { Surface } from "../../lib/charts/surface";
import { classes, div, fill, listItem, path, set, svg } from "../../lib/dom";
import { number, signed, textWidth } from "../../lib/format";
import { fitNames, nameLabel } from "../../lib/names";
import { signRole } from "../../lib/theme";
import type { Bar, RivalWeights } from "../../lib/wire";
import { rivalColor } from "../effects/tags";

interface Props {
  bars: Bar[];
  title: string;
  /** The feature whose bar is marked, and those that are struck out. */
  current?: number[];
  struck?: number[];
  /** Another row's bars, to compare with. */
  pinned?: Bar[];
  /** Other models' weights, as thin bars below this one's. */
  rivals?: RivalWeights[];
  /** Makes a waterfall from this mean output: each bar starts where the one before it ends. */
  start?: number;
  /** The address of a small picture that stands for a feature, beside its label. */
  picture?(feature: number): string;
}

interface Handlers {
  pick?(feature: number): void;
  hover?(feature: number | null): void;
}

const PICTURE_SIDE = 30;
const LEADING = 12;

export const wholeLabel = ({ prefix, name, value }: Bar): string => prefix + name + value;

/** Each bar's label in lines. A name is shortened before its value is. */
function barLabels(bars: Bar[], width: number, most: number): string[][] {
  const signs = bars.map(({ value }) => value.match(/^ \S /)?.[0] ?? "");
  const values = fitNames(
    bars.map(({ value }, at) => value.slice(signs[at].length)),
    width,
    most - 1,
    12,
    (value, at) => signs[at] + value,
  );
  const dress = (name: string, at: number) => bars[at].prefix + name + values[at].join("");
  const labels = fitNames(
    bars.map(({ name }) => name),
    width,
    most,
    12,
    dress,
  );
  // Two lines read best as the name, and then its value.
  return labels.map((lines, at) => {
    const parts = [bars[at].prefix + bars[at].name, bars[at].value];
    const isBetter = lines.length > 1 && parts.every((part) => textWidth(part, 12) <= width);
    return isBetter ? parts : lines;
  });
}

/** Signed bars with their intervals, from zero or as a waterfall. */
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
    const { bars, title, current = [], struck = [], pinned = [], rivals = [], start } = this.props;
    const { picture } = this.props;
    const { width, height } = this.surface;
    const { pick, hover } = this.handlers;
    const others = new Map(pinned.map((bar) => [bar.feature, bar]));
    const isWaterfall = start !== undefined;
    const bases = [start ?? 0];
    for (const [at, { weight }] of bars.entries()) bases.push(bases[at] + weight * +isWaterfall);
    const paired = (feature: number) =>
      rivals.map(({ features, weights }) => weights[features.indexOf(feature)]);
    const reaches = bars.map(({ weight, margin, feature }) => [
      weight - margin,
      weight + margin,
      others.get(feature)?.weight ?? 0,
      ...paired(feature).map((each) => each ?? 0),
    ]);
    const ends = reaches.flatMap((each, at) => each.map((reach) => bases[at] + reach));
    const [low, high] = extent(ends, bases);
    const [, size] = extent(reaches.flat().map(Math.abs));
    const figure = (bar: Bar) => (bar.is_constant ? "constant" : signed(bar.weight, size));
    const figureRoom = Math.max(0, ...bars.map((bar) => textWidth(figure(bar)))) + 10;
    const widest = Math.max(20, ...bars.map((bar) => textWidth(wholeLabel(bar), 12)));
    const labelRoom = Math.min(Math.max(width * 0.54, width - figureRoom - 150), widest + 1, 420);
    const labels = barLabels(bars, labelRoom, labelRoom < 180 ? 3 : 2);
    const domain: [number, number] = high > low ? [low, high] : [low - 1, high + 1];
    const pictureRoom = picture ? PICTURE_SIDE + 2 : 0;
    const labelEnd = Math.max(labelRoom, picture ? 24 + pictureRoom : 0) + 6;
    const place = scale(domain, labelEnd + 10, width - figureRoom - 4);
    const heading = axisTitle(title, "", width);
    const keys = rivals.map(({ name, prediction }, at) => ({
      text: `${name}: ${number(prediction, size)}`,
      color: rivalColor(at),
    }));
    const key = legend(keys, width, 12 + heading.height);
    const top = 7 + heading.height + key.height;
    const margins = top + 14 * +isWaterfall;
    const least = labels.map(({ length }) =>
      Math.max(17 + 4 * rivals.length, LEADING * length + 5, pictureRoom),
    );
    const needed = least.reduce((sum, each) => sum + each, margins);
    this.surface.reserve(needed);
    const spare = clamp((height - needed) / bars.length, 0, 13);
    const tops = [top];
    for (const [at, each] of least.entries()) tops.push(tops[at] + each + spare);
    const thickness = Math.round(
      Math.min(16, (Math.max(17, pictureRoom) + spare) * 0.62 - rivals.length / 2),
    );
    const rows = bars.map((bar, at) => {
      const { feature, weight, margin } = bar;
      const step = tops[at + 1] - tops[at];
      const middle = tops[at] + step / 2;
      const x = (offset: number) => place(bases[at] + offset);
      const other = others.get(feature);
      const whole = `${wholeLabel(bar)}: ${figure(bar)}${margin ? ` ± ${number(margin, size)}` : ""}${bar.is_unsure ? ", cannot be told from zero" : ""}`;
      const isShortened = labels[at].join("") !== wholeLabel(bar);
      const hasPicture = picture && feature >= 0;
      const canPick = pick && feature >= 0;
      const tone = feature < 0 ? "neutral" : signRole(weight);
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
          tabindex: isShortened && 0,
          ...(canPick && listItem(feature, at === 0, () => pick(feature))),
          onpointerenter: () => hover?.(feature),
          onpointerleave: () => hover?.(null),
          onfocus: () => {
            hover?.(feature);
            if (isShortened) this.surface.tell({ x: 0, y: middle }, whole);
          },
          onblur: () => this.surface.rest(),
        },
        svg(
          "title",
          {},
          whole +
            (other ? `\nPinned, ${wholeLabel(other)}: ${figure(other)}` : "") +
            paired(feature)
              .map((each, at) => `\n${rivals[at].name}: ${signed(each, size)}`)
              .join(""),
        ),
        band("bar-row", 1, width - 2, step, 3),
        hasPicture &&
          svg("image", {
            href: picture(feature),
            x: labelEnd - PICTURE_SIDE,
            y: middle - PICTURE_SIDE / 2,
            width: PICTURE_SIDE,
            height: PICTURE_SIDE,
          }),
        nameLabel(
          labels[at],
          wholeLabel(bar),
          {
            class: "bar-label end",
            x: labelEnd - (hasPicture ? pictureRoom + 4 : 0),
            y: middle,
          },
          LEADING,
        ),
        isWaterfall &&
          path(
            "link",
            `M${x(0)},${middle - step / 2}v${step / 2}M${x(weight)},${middle}v${step / 2}`,
          ),
        band("bar-fill", x(Math.min(0, weight)), Math.abs(x(weight) - x(0)), thickness, 1.5),
        ...paired(feature).map(
          (each, place) =>
            each !== undefined &&
            set(
              path(
                "rival",
                `M${x(0)},${middle + thickness / 2 + 3 + 5 * place}H${x(each)}`,
                rivalColor(place),
              ),
              { "stroke-width": 4 },
            ),
        ),
        x(margin) - x(0) > 0.5 &&
          path(
            "error-bar",
            `M${x(weight - margin)},${middle - 3}v6m0,-3H${x(weight + margin)}m0,-3v6`,
          ),
        other && path("dot pinned", `M${x(other.weight) - 5},${middle}l5,-5l5,5l-5,5Z`),
        svg("text", { class: "bar-figure end", x: width - 5, y: middle + 4 }, figure(bar)),
      );
    });
    fill(this.surface.back, heading.draw(0, 11), key.marks, rows);
    const floor = tops[bars.length];
    const [from, to] = [bases[0], bases[bars.length]];
    const texts = [`Mean ${number(from, size)}`, `Model ${number(to, size)}`];
    const halves = texts.map((text) => textWidth(text) / 2 + 5);
    // The two labels give way to each other, where the mean and the prediction are close.
    const overlap = Math.max(0, halves[0] + halves[1] - Math.abs(place(to) - place(from)));
    const shift = (to < from ? -overlap : overlap) / 2;
    const tag = (at: number, names: string, x: number) =>
      svg("text", { class: `${names} middle`, x, y: floor + 12 }, texts[at]);
    fill(
      this.surface.front,
      path(isWaterfall ? "link" : "zero", `M${Math.round(place(from)) + 0.5},${top}V${floor}`),
      isWaterfall && [tag(0, "tick", place(from) - shift), tag(1, "tag row", place(to) + shift)],
    );
    this.surface.describe(title);
  }
}
