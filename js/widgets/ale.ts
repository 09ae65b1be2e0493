import { div } from "../lib/dom";
import { widget } from "../lib/mount";
import { alePanel } from "../panels/ale";
import { modelChoice, sidesChoice } from "../panels/comparing/choice";
import { header } from "../panels/header";
import { featureChoice, partnerChoice, rowPicker } from "../panels/linking";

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
