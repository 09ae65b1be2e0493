import { extent } from "../lib/arrays";
import { card } from "../lib/card";
import { choice, labelled, type Options, select, slider, toolbar, when } from "../lib/controls";
import { button, clipped, div, fill, html, set, span } from "../lib/dom";
import { number, signed } from "../lib/format";
import { pending } from "../lib/pending";
import type { Store } from "../lib/store";
import type { Evidence } from "../lib/wire";
import { OverlayView, openScene, type Scene } from "../views/lime/overlay";
import { answeredProbe, hiddenParts, probeLine, toggle } from "./media";

const HELP =
  "The picture is cut into segments, and the model is asked with many sets of them hidden. Orange " +
  "segments raise a class’s output and blue ones lower it. Click a class to see its bars. Click a " +
  "segment to hide it and see what the real model then says.";

export function imagePanel(store: Store): HTMLElement {
  const chart = div("classes");
  const panes: ReturnType<typeof classPane>[] = [];
  store.watch(
    () => [store.get("picture")],
    async (picture) => {
      store.setLocal("scene", null);
      const scene = picture && (await openScene(picture));
      if (picture === store.get("picture")) store.setLocal("scene", scene);
    },
  );
  store.watch(
    () => [
      store.local<Scene | null>("scene"),
      store.get("overlay"),
      store.get("lime")?.output,
      store.progress("lime")?.is_draft === false ? null : answeredProbe(store),
      store.value("lime.overlay"),
      store.value("lime.sign"),
      store.value("lime.n_shown"),
      store.value("lime.opacity"),
      hiddenParts(store),
    ],
    (scene, overlay, output, probe, style, sign, shown, opacity, hidden) => {
      if (!scene || !overlay) return;
      while (panes.length < overlay.classes.length) panes.push(classPane(store));
      if (chart.children.length !== overlay.classes.length)
        fill(
          chart,
          overlay.classes.map((_, at) => panes[at].element),
        );
      chart.style.setProperty("--shandy-aspect", `${scene.width} / ${scene.height}`);
      for (const [at, evidence] of overlay.classes.entries()) {
        panes[at].view.show(scene, evidence.weights, { style, sign, shown, opacity, hidden });
        panes[at].caption(
          evidence,
          evidence.output === output,
          hidden.length ? probe?.predictions[evidence.output] : undefined,
        );
      }
    },
  );
  store.watch(
    () => [store.local<number | null>("hovered") ?? null],
    (segment) => {
      for (const { view } of panes) view.link(segment);
    },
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
    ),
    store.isLive &&
      toolbar(
        choice(store, "lime.segmentation"),
        slider(store, "lime.n_segments"),
        fillControls(store),
      ),
  );
  setTitle("Which parts of the picture speak for each class?");
  return pending(store, element, "lime");
}

function classPane(store: Store) {
  let shown: Evidence;
  const view: OverlayView = new OverlayView(
    (segment, at) => {
      store.setLocal("hovered", segment);
      const name = segment === null ? undefined : store.get("overlay")?.names[segment];
      if (at && name)
        view.surface.tell(
          at,
          name,
          signed(
            shown.weights[segment as number],
            Math.max(...extent(shown.weights).map(Math.abs)),
          ),
        );
      else view.surface.rest();
    },
    (segment) => toggle(store, segment),
  );
  const label = store.isLive
    ? button("", () => store.assign({ output: shown.output }), { class: "caption" })
    : div("caption");
  return {
    view,
    element: div("class", label, view.surface.element),
    caption(evidence: Evidence, isCurrent: boolean, now?: number) {
      shown = evidence;
      const name = store.about.outputs[evidence.output];
      const scale = Math.max(0.1, Math.abs(evidence.prediction));
      fill(
        label,
        clipped(name),
        span(
          "muted",
          number(evidence.prediction, scale) +
            (now === undefined ? "" : ` → ${number(now, scale)}`),
        ),
      );
      set(label, { "aria-current": isCurrent });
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
