import { caption } from "../../lib/captions";
import { card, notes } from "../../lib/card";
import { choice, entry, flag, more, slider, toolbar, when } from "../../lib/controls";
import { button, fill } from "../../lib/dom";
import { counted } from "../../lib/format";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import type { AleView } from "../../lib/wire";
import { AleChart } from "../../views/effects/ale";
import { rivalsOf } from "../comparing/rivals";
import { ratioControls } from "../ratios";
import { AXES_HELP, rowsSlider, withUsed } from "../spacing";
import { effectChart, rowChip } from "../surface";

const HELP =
  "The mean change in the output as the feature rises, measured only among rows that really have " +
  "such values, so related features do not distort it. Zero is the average row. The band is the " +
  "curve’s sampling error, not the model’s uncertainty. A hollow point has under 10 rows, and a " +
  "hatched cell has none. The area of a bar below counts its rows. Of a selection and the " +
  "rest, compare the shapes: their levels carry no meaning.";

/** Beside the note on related features, in a widget that has LIME too. */
function groupingOffer(store: Store): HTMLElement {
  const isOn = () => store.value("lime.feature_groups");
  const chip = button("", () => store.assign({ "lime.feature_groups": !isOn() }), {
    class: "chip",
    title: "Whether LIME redraws strongly related features together, and gives them one bar",
  });
  store.watch(
    () => [isOn()],
    (on) => fill(chip, on ? "Ungroup" : "Group"),
  );
  const isRelated = () =>
    store.get("ale")?.notes.some((note) => note.startsWith(caption("related")));
  return when(store, () => isOn() || (isOn() === false && isRelated()), chip);
}

/** Why a curve has far more steps than the few bins that are used. */
function tiesNote({ bins, n_bins, curve }: AleView): string {
  const points = curve?.axis.positions.length ?? 0;
  const isFew = curve?.histogram && bins && n_bins[0] < bins && points > 2 * (n_bins[0] + 1);
  return isFew
    ? `Tied values leave ${counted(n_bins[0], "bin")}, measured at ${points} points.`
    : "";
}

export function alePanel(store: Store, isAlone = false): HTMLElement {
  const view = new AleChart();
  const {
    chart,
    sliced,
    axes,
    ifSingle,
    ifPair,
    notes: sentences,
  } = effectChart(store, "ale", view.surface);
  const used = () => (store.isPending("ale") ? undefined : (store.get("ale") ?? undefined));
  const bins = () =>
    withUsed(
      store,
      slider(store, "ale.bins", () => store.get("ale")?.bins),
      () => store.get("ale")?.bins,
      () => used()?.n_bins,
    );
  const picked = () =>
    store.get("ale_marks")?.own?.label ?? (store.value("row") === null ? undefined : "picked row");
  const spread = ifSingle(flag(store, "ale.spread"));
  const controls = store.isLive
    ? toolbar(
        bins(),
        ifSingle(flag(store, "ale.pdp")),
        ratioControls(store, "ale", () => store.get("ale")?.curve),
        ifPair(flag(store, "ale.main_effects")),
        sliced,
      )
    : toolbar(spread, sliced);
  const remarks = notes(
    !store.isLive
      ? more(axes)
      : more(
          axes,
          choice(store, "ale.binning"),
          spread,
          ifSingle(flag(store, "ale.related")),
          rowsSlider(store, "ale"),
          entry(store, "random_state", "number"),
        ),
  );
  if (store.isLive) remarks.text.after(groupingOffer(store));
  const { element, setTitle } = card(
    { name: "ale", help: HELP + AXES_HELP, chart, actions: [isAlone && rowChip(store, picked)] },
    chart,
    controls,
    remarks.element,
  );
  const rivals = rivalsOf(store, "ale");
  store.watch(
    () => [
      store.get("ale"),
      rivals(),
      store.get("ale_marks"),
      store.value("ale.spread"),
      !!store.get("selected")?.among,
      sentences(),
    ],
    (ale, others, marks, hasSpread, isAmongDrawn, said) => {
      const [first, second] = ale?.surface?.axes ?? [ale?.curve?.axis];
      const name = first?.title ?? "this feature";
      setTitle(caption(second ? "ALE pair" : "ALE", name, second?.title), "ALE");
      remarks.show([...said, store.isLive && ale ? tiesNote(ale) : ""]);
      const restName = isAmongDrawn ? "other drawn rows" : "rest";
      if (ale?.curve)
        view.show({ curve: ale.curve, marks, rivals: others ?? [], hasSpread, restName });
    },
  );
  pending(store, view.surface.front, "ale_marks");
  return pending(store, element, "ale", "ale_rivals");
}
