import { div } from "../lib/dom";
import { widget } from "../lib/mount";
import { header } from "../panels/header";
import { icePanel } from "../panels/ice";
import { featureChoice, partnerChoice } from "../panels/linking";

export default widget([], (store) => [
  header(store, featureChoice(store), partnerChoice(store)),
  div("band", icePanel(store, true)),
]);
