import { div } from "../lib/dom";
import { widget } from "../lib/mount";
import { header } from "../panels/header";
import { gallery } from "../panels/media/gallery";
import { imagePanel } from "../panels/media/image";
import { weightsPanel } from "../panels/media/parts";
import lime from "../styles/lime.css";
import media from "../styles/media.css";

export default widget([lime, media], (store) => [
  header(store),
  gallery(store),
  div("band", imagePanel(store), weightsPanel(store, "segment")),
]);
