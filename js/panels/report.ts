/** The sections of the report on a model. Each card has a store of its own, so all show at once. */

import { type Child, div, fill, html, span } from "../lib/dom";
import { count, number } from "../lib/format";
import { wrapping } from "../lib/names";
import type { Store } from "../lib/store";
import type { MetricTable, Values } from "../lib/wire";
import { cell, grid, line } from "../views/judging/grid";
import { meter, segmentList } from "../views/judging/lists";
import { metricTable } from "../views/judging/metrics";
import { drawTable } from "../views/rows/table";
import { alePanel } from "./ale/curve";
import { icePanel } from "./ice/lines";
import { judged } from "./judging/base";
import { averagePanel } from "./judging/means";
import { errorsPanel } from "./judging/metrics";
import { limePanel } from "./lime/bars";
import { selectionRule } from "./selection";

const MOST_METRICS = 6;
const MOST_RANKED = 15;
const MOST_EFFECTS = 6;
/** Beside a longer one, a bar needs the page's whole width. */
const LONG_NAME = 30;
const FEATURES_IN_TABLE = 4;

type Open = (start: Partial<Values>) => Store;

/** With one model, the name is empty. */
type Model = { name: string; store: Store };
type Section = HTMLElement | false;

export function report(open: Open): HTMLElement[] {
  const store = open({});
  const names = store.get("models") ?? [];
  const models = names.length
    ? names.map((name) => ({ name, store: open({ model_name: name }) }))
    : [{ name: "", store }];
  return [
    metrics(models),
    calibration(models, open),
    segments(models),
    rankings(store, models),
    effects(store, open),
    rows(store, open),
  ].filter((each) => each !== false);
}

/** The heading stays on one page with the first of the `blocks`. */
function section(title: string, lead: string, ...blocks: (Child | Child[])[]): Section {
  const shown = blocks.flat().filter(Boolean);
  const head = [html("h2", {}, title), html("p", { class: "lead-in" }, lead)];
  return shown.length > 0 && html("section", {}, head, shown);
}

const remarks = (notes: (string | undefined)[]) =>
  notes.some(Boolean) && html("p", { class: "remarks" }, [...new Set(notes)].join(" "));

const subheading = (name: string) => name && html("h3", {}, wrapping(name));

/** The sentence that a view gives in place of its payload. */
function refusal({ name, store }: Model, slot: "groups" | "segments" | "losses") {
  const payload = store.get(slot);
  return typeof payload === "string" ? `${name && `${name}: `}${payload}` : undefined;
}

function outputName(store: Store): string {
  const title = store.get("lime")?.title ?? store.about.sole_output;
  return store.get("lime") || store.about.outputs.length < 2
    ? title
    : store.about.outputs[store.value("output") ?? 0];
}

/** In as many tables as it takes to fit the page. The last metrics are the usual ones. */
function narrowed(table: MetricTable): MetricTable[] {
  const some = (start: number, end?: number): MetricTable => ({
    ...table,
    titles: table.titles.slice(start, end),
    lines: table.lines.map((each) => ({ ...each, numbers: each.numbers.subarray(3 * start) })),
  });
  const cut = table.titles.length - MOST_METRICS;
  return cut > 0 ? [some(cut), ...narrowed(some(0, cut))] : [table];
}

function metrics(models: Model[]): Section {
  // Models with the same metrics share a table, in which each set of rows has them side by side.
  const tables = new Map<string, MetricTable>();
  for (const { name, store: own } of models) {
    const table = judged(own, "groups");
    if (!table) continue;
    const known = tables.get(`${table.titles}`)?.lines ?? [];
    const lines = [...known];
    for (const each of table.lines) {
      const label = name ? `${each.label} · ${name}` : each.label;
      const at = lines.findLastIndex((other) => other.key === each.label);
      lines.splice(at < 0 ? lines.length : at + 1, 0, { ...each, key: each.label, label });
    }
    tables.set(`${table.titles}`, { ...table, lines });
  }
  const notes = models.flatMap(
    (each) => judged(each.store, "groups")?.notes ?? refusal(each, "groups"),
  );
  const hasSelected = [...tables.values()].some(({ lines }) =>
    lines.some(({ key }) => key === "Selected"),
  );
  const { store } = models[0];
  const among = store.get("selected")?.among;
  const drawn = among ? ` Selected and Rest are from the ${count(among)} drawn rows.` : "";
  const rule = selectionRule(store) || "rows that the author picked";
  const selected = hasSelected ? `Selected: ${rule}.${drawn}` : undefined;
  return section(
    "Metrics",
    "Each has its 95% interval below it. Bias is predicted minus actual.",
    [...tables.values()].flatMap(narrowed).map((table) => metricTable(table, {})),
    remarks([selected, ...notes]),
  );
}

function retitled(card: HTMLElement, title: string): HTMLElement {
  const heading = card.querySelector(".shandy-title");
  if (heading) fill(heading, wrapping(title));
  return card;
}

function calibration(models: Model[], open: Open): Section {
  const closed = { "groups.is_open": false, "segments.is_open": false, what_if: false };
  const cards = models
    .filter(({ store }) => judged(store, "calibration"))
    .map(({ name, store }) => {
      const start = {
        ...closed,
        model_name: store.value("model_name"),
        "calibration.is_open": true,
      };
      return div("alone", retitled(errorsPanel(open(start)).card, name));
    });
  const lead =
    "Where the points lie on the diagonal, the probabilities are right. The counts compare each " +
    "row’s predicted class with its actual one.";
  return section("Calibration", lead, cards);
}

function segments(models: Model[]): Section {
  const blocks = models.map((model) => {
    const list = judged(model.store, "segments");
    if (!list) return remarks([refusal(model, "segments")]);
    const none = "No rule marks out rows with clearly larger errors.";
    const body = list.segments.length ? segmentList(list, {}) : html("p", {}, none);
    return div("block", subheading(model.name), body, remarks(list.notes));
  });
  const lead =
    "Rules for rows with a high loss or a steady bias. Each was found on half of the rows and " +
    "confirmed on the other half.";
  return section("Weak segments", lead, blocks);
}

/** For each feature, a score and its standard error. */
type Scores = { name: string; scores: Map<number, [number, number?]> };

/** In the order of the first column. */
function scoreTable(
  title: string,
  names: string[],
  columns: Scores[],
  notes: (string | undefined)[],
) {
  if (!columns.length) return remarks(notes);
  const ranked = [...columns[0].scores].sort(([, one], [, other]) => other[0] - one[0]);
  const most = Math.max(
    0,
    ...columns.flatMap(({ scores }) =>
      Array.from(scores.values(), ([at, error]) => at + (error ?? 0)),
    ),
  );
  const lines = ranked.slice(0, MOST_RANKED).map(([feature]) =>
    line(
      {},
      cell(wrapping(names[feature])),
      columns.map(({ scores }) => {
        const [score, error = 0] = scores.get(feature) ?? [NaN];
        const bar = meter(score / most, error / most);
        return cell(div("feature-score", bar, span("", number(score, most))));
      }),
    ),
  );
  const cut =
    names.length > MOST_RANKED ? `The first ${MOST_RANKED} of ${count(names.length)}.` : "";
  const titles = ["Feature", ...columns.map(({ name }) => wrapping(name))];
  return div(
    "block ranked",
    subheading(title),
    grid(title, titles, lines),
    remarks([...notes, cut]),
  );
}

function rankings(store: Store, models: Model[]): Section {
  const [ranking, names] = [store.get("ranking"), store.about.features];
  const shown = store.value("model_name") ?? "";
  const byEffect: Scores[] = [
    {
      name: shown,
      scores: new Map(ranking?.items.map((each) => [each.feature, [each.importance]])),
    },
    ...(store.get("ranking_rivals") ?? []).map(
      ({ name, features, importance }): Scores => ({
        name,
        scores: new Map(Array.from(features, (at, place) => [at, [importance[place]]])),
      }),
    ),
  ];
  const ordered = models.toSorted((one, other) => +(other.name === shown) - +(one.name === shown));
  const byLoss = ordered.flatMap(({ name, store: own }): Scores[] => {
    const items = judged(own, "losses")?.items;
    if (!items) return [];
    const scores: Scores["scores"] = new Map(
      items.map(({ features, score, error }) => [features[0], [score, error ?? 0]]),
    );
    return [{ name, scores }];
  });
  const notes = models.flatMap(
    (each) => judged(each.store, "losses")?.notes ?? refusal(each, "losses"),
  );
  const lead = `A feature’s effect is how far it moves the output across the rows. The output is: ${outputName(store)}.`;
  return section(
    "What matters",
    lead,
    div(
      "side-by-side",
      scoreTable("By effect", names, byEffect, [ranking?.note]),
      scoreTable("By loss", names, byLoss, notes),
    ),
  );
}

function effects(store: Store, open: Open): Section {
  const sizes = new Map(store.get("ranking")?.items.map((each) => [each.feature, each.importance]));
  const leading = (store.about.offered ?? [])
    .toSorted((one, other) => (sizes.get(other) ?? 0) - (sizes.get(one) ?? 0))
    .map((feature) => open({ feature, row: null, "actual.is_open": true }))
    .filter((each) => each.get("ale"))
    .slice(0, MOST_EFFECTS);
  const hasActual = leading.some((each) => judged(each, "actual"));
  const beside = (own: Store) =>
    hasActual ? retitled(averagePanel(own), "Actual and predicted") : icePanel(own, false);
  const lead =
    "On the left, the mean change in the output along each leading feature, with its sampling " +
    `error. On the right, ${hasActual ? "the mean outcome beside the mean prediction" : "how single rows change along it"}.`;
  const pairs = leading.map((own) => div("block pair-of-cards", alePanel(own), beside(own)));
  return section("Leading effects", lead, pairs);
}

function rows(store: Store, open: Open): Section {
  const page = store.get("table");
  if (!page?.rows.length) return false;
  const width = page.columns.filter(({ key }) => key < 0).length + FEATURES_IN_TABLE;
  const narrow = {
    ...page,
    columns: page.columns.slice(0, width),
    rows: page.rows.map((row) => ({ ...row, cells: row.cells.slice(0, width - 1) })),
  };
  const table = html("table", { "aria-label": "Rows of the report" });
  drawTable(table, { page: narrow, row: null, pinned: null, selected: null, isWhole: true });
  const cards = (store.about.exported ?? [])
    .slice(0, store.about.n_reported)
    .map(({ row }) => open({ row, feature: null, "lime.overview": false }))
    .filter((each) => each.get("lime"))
    .map((each) => limePanel(each, false));
  const pairs = cards.flatMap((card, at) =>
    at % 2 ? [] : div("block pair-of-cards", div("unfolded", card), div("unfolded", cards[at + 1])),
  );
  const explained = cards.length < page.rows.length ? `the first ${cards.length}` : "them";
  const lead = `The rows that this file holds, with their leading features.${cards.length ? ` Below, LIME explains ${explained}.` : ""}`;
  const hasLongNames = store.about.features.some((name) => name.length > LONG_NAME);
  return section("Rows", lead, table, div(hasLongNames ? "long-names" : "", pairs));
}
