import { div } from "../lib/dom";
import { widget } from "../lib/mount";
import { modelChoice } from "../panels/comparing/choice";
import { header } from "../panels/header";
import { limePanel } from "../panels/lime";
import { rowPicker } from "../panels/linking";
import { whatIfPanel } from "../panels/what-if";
import lime from "../styles/lime.css";
import tabs from "../styles/tabs.css";
import words from "../styles/words.css";

export default widget([lime, tabs, words], (store) => [
  header(store, modelChoice(store), rowPicker(store)),
  div("band", limePanel(store, false), store.isLive && whatIfPanel(store)),
]);
