/** The row and the feature that all of a widget's views show. */

import { labelled, numbered, type Options, select } from "../lib/controls";
import { type Child, html, set } from "../lib/dom";
import type { Store } from "../lib/store";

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
