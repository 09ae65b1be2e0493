import { entry, flag } from "../lib/controls";
import { div } from "../lib/dom";
import { widget } from "../lib/mount";
import { header } from "../panels/header";
import { gallery } from "../panels/media/gallery";
import { weightsPanel } from "../panels/media/parts";
import { textPanel } from "../panels/media/text";
import lime from "../styles/lime.css";
import media from "../styles/media.css";
import words from "../styles/words.css";

export default widget([lime, words, media], (store) => [
  header(store),
  gallery(store),
  div(
    "band",
    textPanel(store),
    weightsPanel(
      store,
      "word",
      flag(store, "lime.by_position"),
      entry(store, "lime.mask_token", "text"),
    ),
  ),
]);
