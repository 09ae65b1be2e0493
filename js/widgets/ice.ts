import { div } from "../lib/dom";
import { widget } from "../lib/mount";
import { modelChoice, sidesChoice } from "../panels/comparing/rivals";
import { featureChoice, partnerChoice } from "../panels/focus";
import { header } from "../panels/header";
import { icePanel } from "../panels/ice/lines";

export default widget([], (store) => [
  header(store, sidesChoice(store), modelChoice(store), featureChoice(store), partnerChoice(store)),
  div("band", icePanel(store, true)),
]);
