/** "Where do they disagree?", LIME's reasons for it, and the models' metrics side by side. */

import { extent } from "../../lib/arrays";
import { card, notes } from "../../lib/card";
import { labelled, type Options, select, toolbar, when } from "../../lib/controls";
import { div, fill, html, listItem } from "../../lib/dom";
import { count, number, signed } from "../../lib/format";
import { wrapping } from "../../lib/names";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import type { Tab } from "../../lib/tabs";
import type { DisagreementView } from "../../lib/wire";
import { cell, grid, line } from "../../views/judging/grid";
import { BarsView } from "../../views/lime/bars";
import { chooseFeature, features } from "../focus";
import { figure } from "../lime/outcome";
import { withOthers } from "../lime/payload";
import { selectionChip } from "../selection";

const HELP =
  "The shown model’s output less the other’s. Each segment was found on half of the rows and " +
  "confirmed on the other half; click one to select its rows. Click a row, and LIME explains " +
  "its difference.";
const WHY_HELP =
  "LIME on the difference between the two models. A bar is how much more this row’s value of a " +
  "feature adds in the first model than in the second. Click a bar to open its feature.";

export const disagreementTab = (store: Store): Tab => ({
  name: "Disagreement",
  key: "disagreement.is_open",
  isOffered: () => store.isLive && (store.get("models")?.length ?? 0) > 1,
  build: () => disagreementCard(store),
});

function disagreementCard(store: Store): HTMLElement {
  const body = div("scroller");
  const view = () => {
    const payload = store.get("disagreement");
    return typeof payload === "string" ? null : payload;
  };
  const others = (): Options =>
    (store.get("models") ?? [])
      .filter((name) => name !== store.value("model_name"))
      .map((name) => [name, name]);
  const against = select(
    store,
    () => [others(), store.pending("disagreement.other") ?? view()?.names[1] ?? null],
    (name) => store.assign({ "disagreement.other": name }),
  );
  const remarks = notes(selectionChip(store));
  const { element, setTitle } = card(
    { name: "rows", help: HELP },
    div("stage", body),
    when(store, () => others().length > 1, toolbar(labelled("Against", against))),
    remarks.element,
  );
  store.watch(
    () => [
      store.get("disagreement"),
      store.value("row"),
      store.progress("disagreement")?.is_halted,
    ],
    (payload, row, isHalted) => {
      const shown = view();
      const waiting = isHalted ? "Stopped before it was finished." : "Working…";
      fill(body, shown ? lists(store, shown, row) : div("reason", (payload as string) ?? waiting));
      remarks.show(shown?.notes ?? []);
    },
  );
  setTitle("Where do they disagree?");
  element.classList.add("shandy-judging");
  return pending(store, element, "disagreement");
}

function lists(store: Store, { names, segments, rows }: DisagreementView, current: number | null) {
  const [, size] = extent(rows.map(({ outputs: [one, other] }) => Math.abs(one - other)));
  const open = (row: number) => store.assign({ row }, "disagreement");
  const difference = (value: number) => cell(html("strong", {}, signed(value, size)));
  const rule = (text: string) => cell(div("rule", wrapping(text)));
  const groups = segments.map((each, at) =>
    line(
      listItem(each.key, at === 0, () => {
        store.act("judging.select", each.key, "disagreement");
        open(each.row);
      }),
      rule(each.rule),
      cell(),
      cell(count(each.count)),
      difference(each.difference),
    ),
  );
  const singles = rows.map(({ row, label, outputs }, at) =>
    line(
      { "aria-selected": row === current, ...listItem(row, at === 0, () => open(row)) },
      rule(label),
      outputs.map((output) => cell(number(output, size))),
      difference(outputs[0] - outputs[1]),
    ),
  );
  return [
    groups.length > 0 && div("", grid("Segments", ["Segment", "", "Rows", "Difference"], groups)),
    grid(
      "Rows",
      ["Row", ...names.map((name) => wrapping(name, "whole-name")), "Difference"],
      singles,
    ),
  ];
}

/** It takes the place of the `usual` LIME card while the tab is open. */
export function differencePanel(store: Store, usual: HTMLElement): HTMLElement {
  if (!store.isLive || !store.get("models")) return usual;
  const bars = new BarsView({ pick: (feature) => chooseFeature(store, feature) });
  const chart = div("tab-panes", div("panes", div("pane lead", bars.element)));
  const figures = div("figures");
  const remarks = notes();
  const { element, setTitle } = card(
    { name: "lime", help: WHY_HELP, chart },
    div("card-head", figures),
    chart,
    remarks.element,
  );
  store.watch(
    () => [store.get("difference"), features(store)],
    (lime, current) => {
      setTitle(`Why do they differ on ${lime?.instance ?? "this row"}?`, "LIME");
      if (!lime) return;
      fill(figures, figure("Difference", signed(lime.prediction), "main"));
      const start = lime.n_background ? lime.intercept : undefined;
      bars.show({ bars: withOthers(lime), title: lime.title, current, start });
      remarks.show(lime.notes);
    },
  );
  pending(store, element, "difference");
  const place = div("tabbed");
  store.watch(
    () => [store.value("disagreement.is_open") && !store.value("what_if")],
    (isOpen) => fill(place, isOpen ? element : usual),
  );
  return place;
}
