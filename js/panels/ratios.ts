import { flag, labelled, type Options, select, when } from "../lib/controls";
import { html } from "../lib/dom";
import type { Store } from "../lib/store";
import type { Curve, Lines } from "../lib/wire";

/** On a log scale: whether an effect is read as multipliers, and against which value. */
export function ratioControls(
  store: Store,
  card: "ice" | "ale",
  shown: () => Curve | Lines | null | undefined,
): HTMLElement[] {
  const { label, help, none } = store.about.controls.base;
  const base = () => shown()?.ratio?.base ?? "";
  const choose = (text: string) => store.assign({ base: [shown()?.feature ?? 0, text] }, card);
  const hasLevels = () => shown()?.axis.scale === "category";
  const levels = (): Options => (shown()?.axis.labels ?? []).map((text) => [text, text]);
  const list = select(store, () => [hasLevels() ? levels() : [], base()], choose);
  const field = html("input", {
    type: "text",
    size: 7,
    placeholder: none,
    onchange: () => choose(field.value.trim()),
  });
  store.watch(
    () => [base(), store.isPending(card)],
    (text, isPending) => {
      if (!isPending) field.value = text;
    },
  );
  return [
    when(store, () => shown()?.is_log, flag(store, "multipliers")),
    when(store, () => base() && hasLevels(), labelled(label, list, help)),
    when(store, () => base() && !hasLevels(), labelled(label, field, help)),
  ];
}
