import { numberRuler, type Scale, Spaced } from "../../lib/charts/rulers";
import { trace } from "../../lib/charts/surface";
import { classes, div, html, listItem, path, set, span, svg } from "../../lib/dom";
import { number, textWidth } from "../../lib/format";
import { wrapping } from "../../lib/names";
import type { Ranked, RivalRanking, Warps } from "../../lib/wire";
import { rivalColor } from "./tags";

export type Score = "importance" | "heterogeneity";

const ROOM_BESIDE_CURVE = 150;

interface Props {
  feature: number;
  name: string;
  /** What is shown of it. */
  shortName: string;
  /** Absent until it has been computed. */
  ranked?: Ranked;
  score: Score;
  rivals: RivalRanking[];
  /** One scale for all curves, and the top score, so that features can be compared. */
  height: Scale;
  best: number;
  isChosen: boolean;
  isEntry: boolean;
  pick(asSecond: boolean): void;
  canPair: boolean;
}

export function curveScale(items: Ranked[], warps?: Warps): Scale {
  const ruler = numberRuler("", [[0], ...items.map(({ y }) => y)], 0, warps);
  return new Spaced(ruler, "").scale(94, 6);
}

function smallCurve({ x, y, bulk, is_categorical }: Ranked, height: Scale): SVGElement {
  const xs = Array.from(x, (each) => (is_categorical ? 10 + each * 0.8 : each));
  const stems = () => xs.map((each, at) => `M${each},${height(0)}V${height(y[at])}`).join("");
  return svg(
    "svg",
    { class: "spark", viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    path("tail", `M0,0H${bulk[0]}V100H0ZM100,0H${bulk[1]}V100H100Z`),
    path("grid", `M0,${height(0)}H100`),
    is_categorical
      ? path("spark-line stems", stems())
      : path(
          "spark-line",
          trace(xs, (at) => height(y[at])),
        ),
  );
}

/** A feature with its small ALE curve and its score. */
export function featureItem(props: Props) {
  const { feature, name, ranked, score, height, best, isChosen, isEntry, pick, canPair } = props;
  const meter = span("meter-fill");
  meter.style.width = `${ranked && best ? (100 * ranked[score]) / best : 0}%`;
  const rivals = props.rivals.map((rival, at) => {
    const value = rival[score][rival.features.indexOf(feature)];
    const style = `width:${(100 * value) / best || 0}%;background:${rivalColor(at)};opacity:1`;
    const bar = span("meter", html("span", { class: "meter-fill", style }));
    const attributes = {
      class: "feature-score",
      title: rival.name,
      style: `color:${rivalColor(at)}`,
    };
    return html("div", attributes, bar, number(value, best));
  });
  const onclick = (event: Event) => {
    event.stopPropagation();
    pick(true);
  };
  const title = "Show together with the current feature (Shift and click)";
  const pair = canPair && html("span", { class: "pair", title, "aria-hidden": true, onclick }, "+");
  return html(
    "div",
    {
      class: classes("feature", textWidth(name, 12) > ROOM_BESIDE_CURVE && "long"),
      role: "option",
      "aria-description": props.shortName !== name && name,
      "aria-selected": isChosen,
      ...listItem(feature, isEntry, (event) => pick((event as MouseEvent).shiftKey)),
    },
    div(
      "feature-text",
      set(wrapping(props.shortName, props.shortName === name ? "" : "when-folded"), {
        title: name,
      }),
      props.shortName !== name && wrapping(name, "when-unfolded"),
      div("feature-score", span("meter", meter), ranked ? number(ranked[score], best) : "…"),
      rivals,
    ),
    ranked ? smallCurve(ranked, height) : span("spark"),
    pair,
  );
}
