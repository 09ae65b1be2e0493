import { div } from "../lib/dom";
import { widget } from "../lib/mount";
import { modelChoice } from "../panels/comparing/rivals";
import { rowPicker } from "../panels/focus";
import { header } from "../panels/header";
import { limePanel } from "../panels/lime/bars";
import { whatIfPanel } from "../panels/what_if";
import lime from "../styles/lime.css";
import tabs from "../styles/tabs.css";
import words from "../styles/words.css";

export default widget([lime, tabs, words], (store) => [
  header(store, modelChoice(store), rowPicker(store)),
  div("band", limePanel(store, false), store.isLive && whatIfPanel(store)),
]);
