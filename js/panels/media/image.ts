import { extent } from "../../lib/arrays";
import { card } from "../../lib/card";
import { choice, labelled, type Options, select, slider, toolbar, when } from "../../lib/controls";
import { button, div, fill, html, set, span } from "../../lib/dom";
import { number, signed } from "../../lib/format";
import { wrapping } from "../../lib/names";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import type { Evidence } from "../../lib/wire";
import { OverlayView, openScene, type Scene, thumbnail } from "../../views/lime/overlay";
import { clearBars } from "../lime/outcome";
import { answeredProbe, hiddenParts, numberOf, probeLine, toggle } from "./parts";

const HELP =
  "The picture is cut into segments, and the model is asked with many sets of them hidden. Orange " +
  "segments raise a class’s output and blue ones lower it; the numbers match the bars. Click a small picture to explain that class. Click a " +
  "segment to hide it and see what the real model then says.";

const MOST_TAGS = 10;

export function imagePanel(store: Store): HTMLElement {
  const large = classPane(store, chosenView(store));
  const panes: ReturnType<typeof classPane>[] = [];
  const leading = div("leading-classes");
  const chart = div("classes", large.element, leading);
  store.watch(
    () => [store.get("picture")],
    async (picture) => {
      store.setLocal("scene", null);
      store.setLocal("thumbnails", () => "");
      const scene = picture && (await openScene(picture));
      if (!scene || picture !== store.get("picture")) return;
      const drawn: string[] = [];
      store.setLocal("scene", scene);
      store.setLocal("thumbnails", (at: number) => (drawn[at] ??= thumbnail(scene, at)));
    },
  );
  store.watch(
    () => [
      store.local<Scene | null>("scene"),
      store.get("overlay"),
      store.get("lime"),
      store.progress("lime")?.is_draft === false ? null : answeredProbe(store),
      store.value("lime.overlay"),
      store.value("lime.sign"),
      store.value("lime.n_shown"),
      store.value("lime.opacity"),
      hiddenParts(store),
    ],
    (scene, overlay, lime, probe, style, sign, shown, opacity, hidden) => {
      if (!scene || !overlay || !lime) return;
      const { classes, names } = overlay;
      while (panes.length < classes.length) panes.push(classPane(store));
      if (leading.children.length !== classes.length)
        fill(
          leading,
          classes.map((_, at) => panes[at].element),
        ).hidden = classes.length < 2;
      chart.style.setProperty("--shandy-aspect", `${scene.width} / ${scene.height}`);
      const look = { style, sign, shown, opacity, hidden };
      const tags = clearBars(lime)
        .slice(0, MOST_TAGS)
        .map(({ feature }): [number, string] => [feature, numberOf(names[feature])]);
      for (const [at, evidence] of classes.entries()) {
        const now = hidden.length ? probe?.predictions[evidence.output] : undefined;
        const isChosen = evidence.output === lime.output;
        panes[at].view.show(scene, evidence.weights, look);
        panes[at].caption(evidence, isChosen, now);
        if (!isChosen) continue;
        large.view.show(scene, evidence.weights, { ...look, tags });
        large.caption(evidence, isChosen, now);
      }
    },
  );
  store.watch(
    () => [store.local<number | null>("hovered") ?? null],
    (segment) => large.view.link(segment),
  );
  const { element, setTitle } = card(
    {
      name: "image",
      help: HELP,
      chart,
      actions: [store.isLive && store.about.outputs.length > 3 && classSearch(store)],
    },
    chart,
    probeLine(store, "Click a segment to hide it.", "segment"),
    toolbar(
      choice(store, "lime.overlay"),
      choice(store, "lime.sign"),
      slider(store, "lime.n_shown", () => store.get("overlay")?.names.length),
      slider(store, "lime.opacity"),
      store.isLive && [
        choice(store, "lime.segmentation"),
        slider(store, "lime.n_segments"),
        ...fillControls(store),
      ],
    ),
  );
  store.watch(
    () => [store.about.outputs[store.get("lime")?.output ?? 0]],
    (name) =>
      setTitle(
        store.about.outputs.length > 1
          ? `Which parts speak for ${name}?`
          : "Which parts raise the output?",
      ),
  );
  return pending(store, element, "lime");
}

/** The large picture, whose segments can be pointed at and hidden. */
function chosenView(store: Store): OverlayView {
  const view: OverlayView = new OverlayView(
    (segment, at) => {
      store.setLocal("hovered", segment);
      const { names = [], classes = [] } = store.get("overlay") ?? {};
      const weights = classes.find(({ output }) => output === store.get("lime")?.output)?.weights;
      if (!at || segment === null || !weights) return view.surface.rest();
      const size = Math.max(...extent(weights).map(Math.abs));
      view.surface.tell(at, names[segment], signed(weights[segment], size));
    },
    (segment) => toggle(store, segment),
  );
  return view;
}

/** A picture under its class's name. Without a `large` view it is small, and chooses the class. */
function classPane(store: Store, large?: OverlayView) {
  let shown: Evidence;
  const view = large ?? new OverlayView();
  const label = div("caption");
  const content = [label, view.surface.element];
  const element =
    store.isLive && !large
      ? button(content, () => store.assign({ output: shown.output }), { class: "class" })
      : div(large ? "class large" : "class", content);
  return {
    view,
    element,
    caption(evidence: Evidence, isCurrent: boolean, now?: number) {
      shown = evidence;
      const { outputs, sole_output } = store.about;
      const name = outputs.length > 1 ? outputs[evidence.output] : sole_output;
      const scale = Math.max(0.1, Math.abs(evidence.prediction));
      fill(
        label,
        wrapping(name),
        span(
          "muted",
          number(evidence.prediction, scale) +
            (now === undefined ? "" : ` → ${number(now, scale)}`),
        ),
      );
      set(element, { "aria-current": isCurrent });
      view.surface.describe(`The segments that speak for and against ${name}`);
    },
  };
}

function classSearch(store: Store): HTMLElement {
  const id = `shandy-${Math.random().toString(36).slice(2)}`;
  const { outputs } = store.about;
  const input = html("input", {
    type: "search",
    list: id,
    placeholder: "Find another class",
    "aria-label": "Find another class",
    onchange() {
      const wanted = input.value.trim().toLowerCase();
      const exact = outputs.findIndex((name) => name.toLowerCase() === wanted);
      const output =
        exact < 0 ? outputs.findIndex((name) => name.toLowerCase().includes(wanted)) : exact;
      input.setCustomValidity(output < 0 ? "The model has no such class." : "");
      if (input.reportValidity() && wanted) store.assign({ output });
    },
  });
  return span(
    "control",
    input,
    html(
      "datalist",
      { id },
      outputs.map((value) => html("option", { value })),
    ),
  );
}

function fillControls(store: Store): HTMLElement[] {
  const value = () => store.value("lime.fill");
  const isColor = () => value().startsWith("#");
  const color = html("input", {
    type: "color",
    "aria-label": "Fill colour",
    onchange: () => store.assign({ "lime.fill": color.value }),
  });
  const declared = Object.entries(store.about.controls["lime.fill"].options);
  const options: Options = [...declared, ["color", "A colour"]];
  const kind = select(
    store,
    () => [options, isColor() ? "color" : value()],
    (chosen) => store.assign({ "lime.fill": chosen === "color" ? color.value : chosen }),
  );
  store.watch(
    () => [value()],
    (now) => {
      if (isColor()) color.value = now;
    },
  );
  return [
    labelled("Fill", kind, store.about.controls["lime.fill"].help),
    when(store, isColor, color),
  ];
}
