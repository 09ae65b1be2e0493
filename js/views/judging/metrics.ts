import { classes, div, html, span } from "../../lib/dom";
import { count, counted, number } from "../../lib/format";
import { wrapping } from "../../lib/names";
import type { Measured, MetricTable } from "../../lib/wire";
import { cell, grid, line, type Selecting, selectable } from "./grid";

/** A metric has the same decimals in every line. */
function metric({ lines, has_classes }: MetricTable, { numbers }: Measured, at: number) {
  const [value, lower, upper] = numbers.subarray(3 * at);
  const [usual, low, high] = lines[0].numbers.subarray(3 * at);
  const scale = has_classes ? 0.5 : Math.max(Math.abs(usual), 5 * (high - low || 0)) || value;
  const show = (each: number) => number(each, scale);
  const isKnown = Number.isFinite(lower + upper);
  return {
    value: show(value),
    interval: isKnown ? `${show(lower)} to ${show(upper)}` : "",
    margin: isKnown ? `±${show(Math.max(upper - value, value - lower))}` : "",
  };
}

const tone = ({ label, is_group }: Measured) => !is_group && label === "Selected" && "chosen";

/** A column for each set of rows. The rest comes last, since it is the first to lack room. */
export function headline(table: MetricTable): HTMLElement[] {
  const column = (each: Measured) => {
    const entries = table.titles.map((title, at) => {
      const { value, interval, margin } = metric(table, each, at);
      const whole = `${title} of ${counted(each.count, "row")}: ${value}, 95% interval ${interval || "unknown"}`;
      const hint = [whole, ...table.notes].join("\n");
      return html("span", { title: hint }, html("strong", {}, value), " ", span("muted", margin));
    });
    return span(classes("stack", tone(each)), span("label", each.label), entries);
  };
  const names = table.titles.map((title) => span("label", title));
  return [span("stack names", names), ...table.lines.map(column)];
}

export function metricTable(table: MetricTable, selecting: Selecting): HTMLElement {
  const entry = table.lines.find((each) => each.is_group);
  // Groups come first, so that a selection does not move them.
  const ordered = table.lines.toSorted((one, other) => +other.is_group - +one.is_group);
  const lines = ordered.map((each) =>
    line(
      {
        class: classes("line", tone(each), !each.is_group && "whole"),
        ...selectable(each.key, each === entry, selecting),
      },
      cell(wrapping(each.label, "whole-name")),
      cell(count(each.count), each.weight !== null && div("small", number(each.weight))),
      table.titles.map((_, at) => {
        const { value, interval } = metric(table, each, at);
        return cell(
          value,
          div("small", interval.replace(" to ", interval.includes("−") ? " to " : "–")),
        );
      }),
    ),
  );
  const amount = table.lines.some((each) => each.weight !== null) ? "Rows, weight" : "Rows";
  return grid("Metrics", [wrapping(table.name, "whole-name"), amount, ...table.titles], lines);
}
