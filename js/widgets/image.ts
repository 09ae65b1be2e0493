import { div } from "../lib/dom";
import { widget } from "../lib/mount";
import { header } from "../panels/header";
import { imagePanel } from "../panels/image";
import { gallery, weightsPanel } from "../panels/media";
import lime from "../styles/lime.css";
import media from "../styles/media.css";

export default widget([lime, media], (store) => [
  header(store),
  gallery(store),
  div("band", imagePanel(store), weightsPanel(store, "segment")),
]);
