import { closest } from "../../lib/arrays";
import { caption } from "../../lib/captions";
import { card, notes } from "../../lib/card";
import {
  choice,
  entry,
  flag,
  labelled,
  more,
  numbered,
  type Options,
  select,
  slider,
  toolbar,
  when,
} from "../../lib/controls";
import { button, clipped, div, fill, set, span } from "../../lib/dom";
import { number } from "../../lib/format";
import { fitNames } from "../../lib/names";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import type { Lines } from "../../lib/wire";
import type { Center } from "../../views/ice/arithmetic";
import { IceChart } from "../../views/ice/chart";
import { rivalsOf } from "../comparing/rivals";
import { chooseFeature } from "../focus";
import { ratioControls } from "../ratios";
import { picking, selectedRows, selectionChip } from "../selection";
import { AXES_HELP, rowsSlider, withUsed } from "../spacing";
import { effectChart, rowChip } from "../surface";

const HELP =
  "Each line is one row: the model’s output as this feature changes and the rest of the row stays " +
  "as it is. A stronger shade means more lines. The thick line is their mean, the partial dependence. Lines " +
  "that are not parallel show an interaction. ";
const BRUSH_HELP =
  "Click a line to pick its row; drag over lines or over the histogram to select rows.";
const CROWD_HELP =
  "In this file only the listed rows have lines of their own. The shading shows where the others " +
  "run, from groups of five or more rows, so no line can be followed through it.";

/** In the Explorer, the selected row's dot can be dragged along its line. */
export function icePanel(store: Store, isAlone: boolean): HTMLElement {
  const canEdit = !isAlone && store.isLive;
  const move = (point: number, { feature, coordinates }: Lines) =>
    store.assign({ "do.move": [feature, coordinates[point]] }, "ice_marks");
  const view = new IceChart(picking(store, "ice"), canEdit ? move : undefined);
  const {
    chart,
    sliced,
    axes,
    ifSingle,
    notes: sentences,
  } = effectChart(store, "ice", view.surface);
  const lines = () => store.get("ice")?.lines;
  const isCentered = () =>
    store.value("ice.kind") === "centered" && !lines()?.is_derivative && !lines()?.ratio;
  const kinds = () =>
    Object.entries(store.about.controls["ice.kind"].options).filter(
      ([kind]) => store.isLive || kind !== "derivative",
    );
  const kind =
    (store.isLive || !lines()?.is_derivative) &&
    when(store, () => lines() && !lines()?.ratio, choice(store, "ice.kind", kinds));
  const center = when(store, () => lines() && isCentered(), centerChoice(store));
  const bands = ifSingle(flag(store, "ice.bands"));
  const used = () => (store.isPending("ice") ? undefined : (store.get("ice") ?? undefined));
  const points = () =>
    withUsed(
      store,
      slider(store, "ice.grid_size"),
      () => store.value("ice.grid_size"),
      () => used()?.n_points,
    );
  const controls = store.isLive
    ? toolbar(
        kind,
        ratioControls(store, "ice", lines),
        sliced,
        points(),
        ifSingle(flag(store, "ice.split")),
      )
    : toolbar(kind, center, bands, sliced);
  const remarks = notes(
    !store.isLive
      ? more(axes)
      : more(
          axes,
          center,
          ifSingle(
            choice(store, "ice.color_by", () => [
              [null, "nothing"],
              ...numbered([...store.about.features, ...store.about.context]),
            ]),
          ),
          bands,
          flag(store, "ice.interactions"),
          rowsSlider(store, "ice"),
          entry(store, "random_state", "number"),
        ),
  );
  const { element, setTitle } = card(
    {
      name: "ice",
      help:
        HELP +
        (lines()?.crowd ? CROWD_HELP : BRUSH_HELP) +
        (canEdit ? " Drag the row’s dot along its line to try another value." : "") +
        AXES_HELP,
      chart,
      actions: [
        isAlone && rowChip(store, () => pickedName(store)),
        isAlone && selectionChip(store),
      ],
    },
    chart,
    controls,
    remarks.element,
    partners(store),
  );
  store.watch(
    () => [store.get("ice"), sentences()],
    (ice, said) => {
      const [first, second] = ice?.surface?.axes ?? [ice?.lines?.axis];
      const name = first?.title ?? "this feature";
      const method = second ? "PDP" : "ICE";
      setTitle(caption(method, name, second?.title), method);
      remarks.show(said);
    },
  );
  const rivals = rivalsOf(store, "ice");
  store.watch(
    () => [
      lines(),
      rivals(),
      isCentered() ? shownCenter(store) : null,
      store.get("ice_added"),
      store.value("ice.bands"),
      store.get("ice_marks"),
      selectedRows(store),
    ],
    (bundle, others, at, added, hasBands, marks, selected) =>
      bundle &&
      view.show({
        lines: bundle,
        center: at,
        added,
        hasBands,
        marks: marks ?? [],
        selected,
        rivals: others ?? [],
      }),
  );
  store.watch(
    () => [store.status.named?.row],
    () => view.retell(),
  );
  pending(store, view.surface.front, "ice_marks", "ice_added");
  return pending(store, element, "ice", "ice_rivals");
}

const pickedName = (store: Store) =>
  store.get("ice_marks")?.find(({ role }) => role === "row")?.label;

/** The setting is "mean", none, or a feature and one of its coordinates. */
function shownCenter(store: Store): Center {
  const center = store.value("ice.center");
  const lines = store.get("ice")?.lines;
  if (center === "mean") return center;
  return lines && center?.[0] === lines.feature ? closest(lines.coordinates, center[1]) : 0;
}

function centerChoice(store: Store): HTMLElement {
  const lines = () => store.get("ice")?.lines;
  const options = (): Options => {
    const all: Options = [["mean", "each line’s mean"], ...numbered(lines()?.axis.labels ?? [])];
    const held = lines()?.crowd?.densities.map(({ center }) => center);
    return all.filter(([center]) => held?.includes(center as Center) ?? true);
  };
  const choose = (at: Center) => {
    const { feature, coordinates } = lines() as Lines;
    store.assign({ "ice.center": typeof at === "number" ? [feature, coordinates[at]] : at }, "ice");
  };
  const { label, help } = store.about.controls["ice.center"];
  return labelled(
    label,
    select(store, () => [options(), shownCenter(store)], choose),
    help,
  );
}

function partners(store: Store): HTMLElement {
  const list = div("toolbar partners");
  store.watch(
    () => [
      store.isPending("partners") ? null : store.get("partners"),
      store.progress("partners")?.is_halted,
    ],
    (ranked, isHalted) => {
      const names = fitNames(
        (ranked ?? []).map(({ feature }) => store.about.features[feature]),
        130,
        1,
        12,
      );
      const chips = (ranked ?? []).map(({ feature, strength, h }, at) =>
        button(
          [
            set(clipped(names[at][0]), { title: store.about.features[feature] }),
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
      const unfinished = isHalted ? "Not finished." : "Looking for interactions…";
      const found = chips.length ? "Interacts with" : "No interaction found.";
      fill(list, span("label", ranked ? found : unfinished), chips);
    },
  );
  return when(store, () => store.value("ice.interactions"), pending(store, list, "partners"));
}
