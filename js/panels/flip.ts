import { choice, entry, numbered, slider, toolbar } from "../lib/controls";
import { button, div, fill, html, set, span } from "../lib/dom";
import { counted } from "../lib/format";
import { wrapping } from "../lib/names";
import type { Store } from "../lib/store";
import type { Field, LimitView } from "../lib/wire";

const WORDS = { up: "only up", down: "only down", range: "in a range", levels: "only to" };

export function flipSearch(store: Store): HTMLElement {
  const { are_classes, outputs } = store.about;
  const target = are_classes
    ? outputs.length > 2 &&
      choice(store, "flip.target", () => [[null, "any other class"], ...numbered(outputs)])
    : entry(store, "flip.target", "number");
  const answer = html("div", { class: "ways", "aria-live": "polite" });
  store.watch(
    () => [
      store.isPending("flip") ? null : store.get("flip"),
      store.pending("flip.visible") || !!store.status.pending.flip,
    ],
    (flip, isSearching) => {
      const ways = flip?.sentences.map((sentence, at) =>
        div(
          "answer",
          span("grow", sentence),
          flip.found &&
            button("Apply", () => store.act("do.flip", at, "flip"), {
              class: at ? "button" : "button primary",
              title: sentence,
            }),
        ),
      );
      fill(answer, isSearching ? span("muted", "Searching…") : ways);
    },
  );
  const find = button(are_classes ? "Find the smallest flip" : "Find the smallest change", () =>
    store.assign({ "flip.visible": true }),
  );
  store.watch(
    () => [!are_classes && (store.value("flip.target") ?? store.value("threshold")) === null],
    (lacksTarget) =>
      set(find, { disabled: lacksTarget, title: lacksTarget && "Type the target first" }),
  );
  const controls = toolbar(target, find, slider(store, "flip.max_changes"), limitChoice(store));
  return div("flip", controls, limitList(store), answer);
}

type Kind = LimitView["kind"];
function kindsOf({ is_categorical, is_ordered, options }: Field): Kind[] {
  if (!is_categorical) return ["up", "down", "range"];
  const levels: Kind[] = options.length ? ["levels"] : [];
  return is_ordered ? [...levels, "up", "down"] : levels;
}

function fresh(feature: number, kind: Kind, field: Field): LimitView {
  const values = kind === "range" ? ["", ""] : kind === "levels" ? field.options : [];
  return { feature, kind, values };
}

/** Adds a limit. */
export function limitChoice(store: Store): HTMLElement {
  const input = html("select", {
    class: "limit-choice",
    "aria-label": "Limit a feature",
    onchange() {
      const [feature, limits] = [Number(input.value), store.value("flip.limits")];
      const field = (store.get("fields") as Field[])[feature];
      store.assign({ "flip.limits": [...limits, fresh(feature, kindsOf(field)[0], field)] });
    },
  });
  store.watch(
    () => [store.get("fields"), store.value("flip.limits").map((each) => each.feature)],
    (fields, limited) => {
      const options = (fields ?? []).map(
        (field, at) =>
          kindsOf(field).length > 0 &&
          !limited.includes(at) &&
          html("option", { value: at }, store.about.features[at]),
      );
      fill(input, html("option", { value: "", hidden: true }, "Limit a feature…"), options);
      input.value = "";
    },
  );
  return input;
}

export function limitList(store: Store): HTMLElement {
  const list = div("limits");
  // The same inputs stay in place, so that typing is not interrupted.
  const lines = new Map<number, ReturnType<typeof limitLine>>();
  store.watch(
    () => [store.get("fields"), store.value("flip.limits"), store.status.error],
    (fields, limits, _) => {
      const shown = (fields ? limits : []).map((limit) => {
        const field = (fields as Field[])[limit.feature];
        const line = lines.get(limit.feature) ?? limitLine(store, limit.feature, field);
        lines.set(limit.feature, line);
        return line(limit);
      });
      const isSame = shown.every((line, at) => list.children[at] === line);
      if (!isSame || shown.length !== list.children.length) fill(list, shown);
    },
  );
  return list;
}

function limitLine(store: Store, feature: number, field: Field) {
  const name = store.about.features[feature];
  let now: LimitView;
  const change = (...into: LimitView[]) =>
    store.assign({
      "flip.limits": store
        .value("flip.limits")
        .flatMap((each) => (each.feature === feature ? into : each)),
    });
  const kind = html("select", {
    "aria-label": `Limit of ${name}`,
    onchange: () => change(fresh(feature, kind.value as Kind, field)),
  });
  const ends = ["Lowest", "Highest"].map((word, at) => {
    const input = html("input", {
      type: "text",
      placeholder: "any",
      "aria-label": `${word} ${name}`,
      onchange: () => change({ ...now, values: now.values.with(at, input.value) }),
    });
    return input;
  });
  const range = div("control", ends[0], span("muted", "to"), ends[1]);
  const levels = div("limit-levels");
  const summary = html("summary");
  const folded = html("details", {}, summary, levels);
  const remove = button("×", () => change(), {
    class: "icon",
    "aria-label": `Remove the limit of ${name}`,
  });
  const line = div("limit", wrapping(name, "whole-name"), kind, div("grow", range, folded), remove);
  const chip = (level: string, at: number) => {
    const isOn = now.values.includes(level);
    const values = isOn ? now.values.filter((each) => each !== level) : [...now.values, level];
    return button(wrapping(level, "whole-name"), () => change({ ...now, values }), {
      class: "chip",
      "data-key": at,
      "aria-pressed": isOn,
    });
  };
  return (limit: LimitView) => {
    if (JSON.stringify(limit) === JSON.stringify(now)) return line;
    const before = now;
    now = limit;
    if (limit.kind !== before?.kind) {
      const kinds = [...new Set([...kindsOf(field), limit.kind])];
      const options = kinds.map((value) => html("option", { value }, WORDS[value]));
      fill(kind, options).value = limit.kind;
    }
    set(range, { hidden: limit.kind !== "range" });
    for (const [at, input] of ends.entries()) {
      const isNew = limit.kind !== before?.kind || limit.values[at] !== before.values[at];
      if (isNew) input.value = limit.values[at] ?? "";
    }
    const offered = [...new Set([...field.options, ...limit.values])];
    set(folded, { hidden: limit.kind !== "levels" });
    fill(summary, `${limit.values.length} of ${counted(offered.length, "level")}`);
    fill(levels, limit.kind === "levels" && offered.map(chip));
    return line;
  };
}
