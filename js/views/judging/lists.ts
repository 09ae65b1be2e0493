import { div, html, listItem, span } from "../../lib/dom";
import { count, number, percent, signed, textWidth } from "../../lib/format";
import { wrapping } from "../../lib/names";
import type { CalibrationView, Scored, SegmentList } from "../../lib/wire";
import { cell, grid, line, type Selecting, selectable } from "./grid";

/** About what a card leaves for the columns of the confusion counts. */
const CONFUSION_WIDTH = 220;

/** A bar up to a share of its room, and a line for its margin of error. */
export function meter(share: number, margin = 0): HTMLElement {
  const part = (names: string, from: number, to: number) => {
    const [left, right] = [from, to].map((end) => 100 * Math.max(0, Math.min(1, end || 0)));
    return html("span", { class: names, style: `left:${left}%;width:${right - left}%` });
  };
  return span(
    "gauge",
    part("gauge-bar", 0, share),
    part("gauge-error", share - margin, share + margin),
  );
}

export function segmentList(list: SegmentList, selecting: Selecting): HTMLElement {
  const most = Math.max(list.loss || 0, ...list.segments.map((each) => each.loss));
  const loss = (value: number) =>
    cell(div("feature-score", meter(value / most), number(value, most)));
  const lines = list.segments.map((each, at) =>
    line(
      selectable(each.key, at === 0, selecting),
      cell(div("rule", wrapping(each.rule))),
      cell(count(each.count)),
      loss(each.loss),
      cell(each.bias === null ? "" : signed(each.bias)),
    ),
  );
  const all = line(
    { class: "line whole" },
    cell("All rows"),
    cell(count(list.count)),
    loss(list.loss),
    cell(),
  );
  const name = list.loss_name.replace(/./, (first) => first.toUpperCase());
  const hasBias = list.segments.some((each) => each.bias !== null);
  return grid("Weak segments", ["Segment", "Rows", name, hasBias && "Bias"], [all, ...lines]);
}

/** Actual classes down, predicted across. A cell's shade is its share of its line. */
export function confusion({ classes, cells }: CalibrationView, selecting: Selecting): HTMLElement {
  // Names that do not fit above their columns are numbered in the lines.
  const isNumbered = classes.some((name) => textWidth(name, 12) > CONFUSION_WIDTH / classes.length);
  const side = (at: number) =>
    span("side", wrapping(classes[at]), isNumbered && span("muted", `${at + 1}`));
  const entry = cells.flat().find((each) => each.count);
  const counts = cells.flatMap((row, actual) => {
    const total = row.reduce((sum, each) => sum + (each.count ?? 0), 0);
    const box = ({ key, count: size }: (typeof row)[0], predicted: number) => {
      const share = (size ?? 0) / total || 0;
      const text = size === null ? "<5" : size % 1 ? number(size) : count(size);
      const says = `${text} rows of class ${classes[actual]} are predicted as ${classes[predicted]}`;
      return html(
        "div",
        {
          class: actual === predicted ? "tally" : "tally missed",
          role: "option",
          style: `--shandy-part:${6 + 34 * share * +!!size}%`,
          title: says,
          "aria-label": says,
          ...selectable(size ? key : "", row[predicted] === entry, selecting),
        },
        html("strong", {}, text),
        classes.length < 6 && !!size && div("small", percent(share)),
      );
    };
    return [side(actual), ...row.map(box)];
  });
  return html(
    "div",
    {
      class: classes.length > 5 ? "confusion many-classes" : "confusion",
      role: "listbox",
      "aria-label": "Confusion counts",
      style: `--shandy-columns:${classes.length}`,
    },
    span(""),
    span("across label", "Predicted"),
    span("side label", "Actual"),
    classes.map((name, at) => (isNumbered ? span("muted", `${at + 1}`) : wrapping(name))),
    counts,
  );
}

/** Features or pairs, the highest score first. */
export function scoreList(
  items: Scored[],
  names: string[],
  chosen: number[],
  open: (features: number[]) => void,
): HTMLElement[] {
  const most = Math.max(0, ...items.map(({ score, error }) => score + (error ?? 0)));
  const isChosen = ({ features }: Scored) => features.every((at) => chosen.includes(at));
  const entry = items.find(isChosen) ?? items[0];
  return items.map((item) => {
    const { features, score, error, h } = item;
    const detail = h === null ? `±${number(error ?? NaN, most)}` : `H ${h.toFixed(2)}`;
    return html(
      "div",
      {
        class: "feature",
        role: "option",
        "aria-selected": isChosen(item),
        ...listItem(features.join("-"), item === entry, () => open(features)),
      },
      div(
        "feature-text",
        wrapping(item.name ?? features.map((at) => names[at]).join(" × "), "whole-name"),
        div(
          "feature-score",
          meter(score / most, (error ?? 0) / most),
          `${number(score, most)} ${h === null ? "" : "· "}${detail}`,
        ),
      ),
    );
  });
}
