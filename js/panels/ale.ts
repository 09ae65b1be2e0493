import { caption } from "../lib/captions";
import { card, notes } from "../lib/card";
import { choice, entry, flag, more, slider, toolbar, when } from "../lib/controls";
import { button, fill } from "../lib/dom";
import { pending } from "../lib/pending";
import type { Store } from "../lib/store";
import { AleChart } from "../views/effects/ale";
import { rivalsOf } from "./comparing/choice";
import { ratioControls } from "./ratios";
import { effectChart } from "./surface";

const HELP =
  "The mean change in the output as the feature rises, measured only among rows that really have " +
  "such values, so related features do not distort it. Zero is the average row. The band is the " +
  "curve’s sampling error, not the model’s uncertainty. A hollow point has under 10 rows, and a " +
  "hatched cell has none. The bars below count the rows in each bin. Of a selection and the " +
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

export function alePanel(store: Store): HTMLElement {
  const view = new AleChart();
  const { chart, sliced, ifSingle, ifPair } = effectChart(store, "ale", view.surface.element);
  const spread = ifSingle(flag(store, "ale.spread"));
  const controls = store.isLive
    ? toolbar(
        slider(store, "ale.bins", () => store.get("ale")?.bins),
        ifSingle(flag(store, "ale.pdp")),
        ratioControls(store, "ale", () => store.get("ale")?.curve),
        ifPair(flag(store, "ale.main_effects")),
        sliced,
      )
    : toolbar(spread, sliced);
  const remarks = notes(
    store.isLive &&
      more(
        choice(store, "ale.binning"),
        spread,
        ifSingle(flag(store, "ale.related")),
        slider(store, "ale.sample_size", () => store.about.n_rows),
        entry(store, "random_state", "number"),
      ),
  );
  if (store.isLive) remarks.text.after(groupingOffer(store));
  const { element, setTitle } = card(
    { name: "ale", help: HELP, chart },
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
    ],
    (ale, others, marks, hasSpread, isAmongDrawn) => {
      const [first, second] = ale?.surface?.axes ?? [ale?.curve?.axis];
      const name = first?.title ?? "this feature";
      setTitle(caption(second ? "ALE pair" : "ALE", name, second?.title), "ALE");
      remarks.show(ale?.notes ?? []);
      const restName = isAmongDrawn ? "other drawn rows" : "rest";
      if (ale?.curve)
        view.show({ curve: ale.curve, marks, rivals: others ?? [], hasSpread, restName });
    },
  );
  pending(store, view.surface.front, "ale_marks");
  return pending(store, element, "ale", "ale_rivals");
}
