/** The row, the features and the selection, which every view shares. */
import { labelled, numbered, type Options, select } from "../lib/controls";
import { button, type Child, fill, html, set, span } from "../lib/dom";
import { count, counted, number } from "../lib/format";
import type { Store } from "../lib/store";
import type { Job } from "../lib/wire";
import type { Picking } from "../views/rows/picking";

/** `job` is that of the chart. */
export function picking(store: Store, job: Job): Picking {
  let asked = -1;
  return {
    pick: (row) => store.assign({ row }, job),
    brush(rows, isDone, covered = {}) {
      store.setLocal("brushed", rows);
      store.setLocal("isBrushing", !isDone);
      const isByValue = store.isLive && (covered.bars || covered.box);
      if (isDone)
        store.assign({ "brush.asked": { rows: isByValue ? [] : [...rows], ...covered } }, job);
    },
    name({ positions, numbers }, at) {
      const row = positions[at];
      const { named } = store.status;
      if (numbers) return `Row ${numbers[at]}`;
      if (named?.row === row) return `Row ${named.label}`;
      if (store.isLive && asked !== row) store.assign({ "do.name": row });
      asked = row;
      return `Row at position ${row}`;
    },
  };
}

export function selectionChip(store: Store): HTMLElement {
  const isFixed = (store.get("scatter") ?? store.get("ice")?.lines)?.crowd;
  const chip = isFixed
    ? span("chip selection")
    : button("", () => picking(store, "selected").brush(new Uint32Array(), true), {
        class: "chip selection",
      });
  store.watch(
    () => [
      store.get("selected")?.count ?? 0,
      store.get("selected")?.among,
      store.get("selected")?.weight,
    ],
    (size, among, weight) => {
      const rows = among ? `${count(size)} of ${count(among)} drawn rows` : counted(size, "row");
      const hint = among ? "They are compared with the other drawn rows. " : "";
      set(chip, { hidden: !size, title: hint + (isFixed ? "" : "Click to clear the selection.") });
      fill(
        chip,
        `${rows} selected${weight == null ? "" : `, weight ${number(weight)}`}${isFixed ? "" : " ×"}`,
      );
    },
  );
  return chip;
}

/** The selected rows among those that are plotted, including a brush still on its way to Python. */
export function selectedRows(store: Store): Uint32Array | null {
  const isLocal =
    store.local("isBrushing") || store.pending("brush.asked") || store.isPending("brush");
  return (isLocal ? store.local<Uint32Array>("brushed") : store.get("selected")?.plotted) ?? null;
}

export const features = (store: Store): number[] => [store.value("feature") ?? []].flat();

export function chooseFeature(store: Store, feature: number, asSecond = false): void {
  const [first] = features(store);
  store.assign({
    feature:
      asSecond && first !== feature && feature >= 0 ? [first, feature] : asSecond ? first : feature,
  });
}

export function featureOptions(store: Store): Options {
  const { features: names, offered } = store.about;
  return offered?.filter((at) => names[at]).map((at) => [at, names[at]]) ?? numbered(names);
}

/** A sequence's whole variables come first; their positions follow those of the features. */
function effectOptions(store: Store): Options {
  const { features: names, variables, offered } = store.about;
  const all = numbered([...names, ...variables]);
  const wholes = all.slice(names.length);
  return offered ? offered.map((at) => all[at]) : [...wholes, ...all.slice(0, names.length)];
}

export function featureChoice(store: Store): Child {
  if (effectOptions(store).length < 2) return null;
  const input = select(
    store,
    () => [effectOptions(store), features(store)[0]],
    (feature) => chooseFeature(store, feature),
  );
  return labelled("Feature", input);
}

export function partnerChoice(store: Store): Child {
  if (!store.isLive || store.about.features.length < 2) return null;
  const others = (): Options => [
    [-1, "none"],
    ...effectOptions(store).filter(([at]) => at !== features(store)[0]),
  ];
  const input = select(
    store,
    () => [others(), features(store)[1] ?? -1],
    (feature) => chooseFeature(store, feature, true),
  );
  return labelled("Second feature", input, "Show the joint effect of two features.");
}

export function rowPicker(store: Store): Child {
  const { exported } = store.about;
  if (exported) {
    const options = exported.map(({ row, label }): Options[0] => [row, label]);
    const choose = (row: number | null) => store.assign({ row });
    return (
      options.length > 1 &&
      labelled(
        "Row",
        select(store, () => [options, store.value("row")], choose),
      )
    );
  }
  const input = html("input", {
    type: "number",
    min: 0,
    onchange: () => input.value !== "" && store.assign({ row: input.valueAsNumber }),
  });
  store.watch(
    () => [store.value("row"), store.about.n_rows],
    (row, rows) => {
      set(input, { max: rows - 1 }).value = String(row ?? "");
    },
  );
  return labelled("Row position", input, "The row’s position in the table, from 0.");
}
