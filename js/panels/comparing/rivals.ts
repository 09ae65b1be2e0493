/** The choice of a model, and what the cards draw beside it. */
import { choice, flag } from "../../lib/controls";
import { type Child, clipped, div, span } from "../../lib/dom";
import type { Store } from "../../lib/store";
import type { State } from "../../lib/wire";

export function modelChoice(store: Store): Child {
  const names = store.get("models");
  if (!names) return null;
  return store.isLive
    ? choice(store, "model_name", () => names.map((name) => [name, name]))
    : div("control", span("label", "Model"), clipped(store.value("model_name") ?? ""));
}

/** For the widgets that draw curves. */
export const sidesChoice = (store: Store): Child =>
  store.isLive && store.about.has_test && flag(store, "train_and_test");

/** Reads a view's rivals, but only beside the payload that they were computed for. */
export function rivalsOf<S extends "ale" | "ice" | "lime" | "ranking">(store: Store, slot: S) {
  const job = `${slot}_rivals` as const;
  let [own, rivals]: [unknown, State[typeof job] | null] = [null, null];
  return () => {
    if (!store.isPending(job)) [own, rivals] = [store.get(slot), store.get(job)];
    return own === store.get(slot) ? rivals : null;
  };
}
