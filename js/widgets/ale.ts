import { div } from "../lib/dom";
import { widget } from "../lib/mount";
import { alePanel } from "../panels/ale/curve";
import { modelChoice, sidesChoice } from "../panels/comparing/rivals";
import { featureChoice, partnerChoice, rowPicker } from "../panels/focus";
import { header } from "../panels/header";

export default widget([], (store) => [
  header(
    store,
    sidesChoice(store),
    modelChoice(store),
    featureChoice(store),
    partnerChoice(store),
    rowPicker(store),
  ),
  div("band", alePanel(store, true)),
]);
