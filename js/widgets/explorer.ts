import { when } from "../lib/controls";
import { button, clipped, div, fill } from "../lib/dom";
import { widget } from "../lib/mount";
import type { Store } from "../lib/store";
import { differencePanel } from "../panels/comparing/disagreement";
import { modelChoice, sidesChoice } from "../panels/comparing/rivals";
import { partnerChoice } from "../panels/focus";
import { header } from "../panels/header";
import { icePanel } from "../panels/ice/lines";
import { averagePanel } from "../panels/judging/means";
import { errorsPanel } from "../panels/judging/metrics";
import { rankingsPanel } from "../panels/judging/rankings";
import { limePanel } from "../panels/lime/bars";
import { whatIfPanel } from "../panels/what_if";
import explorer from "../styles/explorer.css";
import judging from "../styles/judging.css";
import lime from "../styles/lime.css";
import rows from "../styles/rows.css";
import tabs from "../styles/tabs.css";
import words from "../styles/words.css";

/** With many classes, one click shows the class that is predicted for the selected row. */
function predictedClass(store: Store): HTMLElement {
  const predicted = () =>
    store.isPending("lime") ? null : (store.get("lime")?.outcome?.leader ?? null);
  const chip = button("", () => store.assign({ output: predicted() }), {
    class: "chip",
    title: "The class predicted for the selected row",
  });
  store.watch(
    () => [predicted()],
    (at) => fill(chip, clipped(`Switch to ${store.about.outputs[at ?? 0]}`)),
  );
  return when(store, () => predicted() !== null && predicted() !== store.value("output"), chip);
}

export default widget([lime, explorer, rows, tabs, judging, words], (store) => {
  const errors = errorsPanel(store);
  return [
    header(
      store,
      sidesChoice(store),
      modelChoice(store),
      partnerChoice(store),
      store.isLive && predictedClass(store),
      errors.metrics,
    ),
    div(
      "band band-rows",
      errors.card,
      store.isLive && whatIfPanel(store),
      differencePanel(store, limePanel(store, true)),
    ),
    div("band band-features", rankingsPanel(store), icePanel(store, false), averagePanel(store)),
  ];
});
