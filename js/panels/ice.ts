import { card, notes } from "../lib/card";
import {
  choice,
  entry,
  flag,
  more,
  numbered,
  type Options,
  slider,
  toolbar,
  when,
} from "../lib/controls";
import { button, clipped, div, fill, span } from "../lib/dom";
import { number } from "../lib/format";
import type { Store } from "../lib/store";
import type { Center } from "../views/curves";
import { LinesView } from "../views/lines";
import { effectChart } from "./effects";
import { chooseFeature, featureOptions, picking, selectedRows, selectionChip } from "./linking";

const HELP =
  "Each line is one row: the model’s output as this feature changes and the rest of the row stays " +
  "as it is. Darker means more lines. The thick line is their mean, the partial dependence. Lines " +
  "that are not parallel show an interaction. Click a line to pick its row; drag over lines or " +
  "over the histogram to select rows.";

/** In the Explorer, the selected row's dot can be dragged along its line. */
export function icePanel(store: Store, isAlone: boolean): HTMLElement {
  const canEdit = !isAlone && store.isLive;
  const move = (point: number) => store.assign({ "do.move": point });
  const view = new LinesView(picking(store), canEdit ? move : undefined);
  const { chart, sliced, ifSingle } = effectChart(store, "ice", view.surface.element);
  const lines = () => store.get("ice")?.lines;
  const isCentered = () => store.value("ice.kind") === "centered" && !lines()?.is_derivative;
  const kinds = () =>
    Object.entries(store.about.controls["ice.kind"].options).filter(
      ([kind]) => store.isLive || kind !== "derivative",
    );
  const centers = (): Options => [
    ["mean", "each line’s mean"],
    ...numbered(lines()?.axis.labels ?? []),
  ];
  const kind =
    (store.isLive || !lines()?.is_derivative) && ifSingle(choice(store, "ice.kind", kinds));
  const center = when(store, () => lines() && isCentered(), choice(store, "ice.center", centers));
  const bands = ifSingle(flag(store, "ice.bands"));
  const controls = store.isLive
    ? toolbar(kind, sliced, slider(store, "ice.grid_size"), ifSingle(flag(store, "ice.split")))
    : toolbar(kind, center, bands, sliced);
  const remarks = notes(
    store.isLive &&
      more(
        center,
        ifSingle(
          choice(store, "ice.color_by", () => [[null, "nothing"], ...featureOptions(store)]),
        ),
        bands,
        flag(store, "ice.interactions"),
        slider(store, "ice.sample_size", () => store.about.n_rows),
        entry(store, "random_state", "number"),
      ),
  );
  const { element, setTitle } = card(
    {
      name: "ice",
      help: HELP + (canEdit ? " Drag the row’s dot along its line to try another value." : ""),
      chart,
      actions: [isAlone && selectionChip(store)],
    },
    chart,
    controls,
    remarks.element,
    partners(store),
  );
  store.watch(
    () => [store.get("ice")],
    (ice) => {
      const [first, second] = ice?.surface?.axes ?? [ice?.lines?.axis];
      setTitle(
        second
          ? `How do ${first?.title} and ${second.title} act together?`
          : `How does ${first?.title} act on each row?`,
        second ? "PDP" : "ICE",
      );
      remarks.show(ice?.notes ?? []);
    },
  );
  store.watch(
    () => [
      lines(),
      isCentered() ? store.value<Center>("ice.center") : null,
      store.value<boolean>("ice.bands"),
      store.get("ice_marks"),
      selectedRows(store),
    ],
    (bundle, at, hasBands, marks, selected) =>
      bundle && view.show({ lines: bundle, center: at, hasBands, marks: marks ?? [], selected }),
  );
  store.watch(
    () => [store.status.named?.row],
    () => view.retell(),
  );
  return element;
}

function partners(store: Store): HTMLElement {
  const list = div("toolbar");
  store.watch(
    () => [store.get("partners")],
    (ranked) => {
      const chips = (ranked ?? []).map(({ feature, strength, h }) =>
        button(
          [
            clipped(store.about.features[feature]),
            span("muted", `${number(strength, ranked?.[0].strength)} (H ${h.toFixed(2)})`),
          ],
          () => chooseFeature(store, feature, true),
          {
            class: "chip",
            "data-key": feature,
            title:
              "The size of the interaction in the output’s units, and Friedman’s H. Click to see it.",
          },
        ),
      );
      fill(
        list,
        span(
          "label",
          !ranked
            ? "Looking for interactions…"
            : chips.length
              ? "Interacts with"
              : "No interaction found.",
        ),
        chips,
      );
    },
  );
  return when(store, () => store.value("ice.interactions"), list);
}
