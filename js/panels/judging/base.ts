/** What the tabs that judge a model share. */

import { card, notes } from "../../lib/card";
import { type Child, div, fill, set } from "../../lib/dom";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import type { Tab } from "../../lib/tabs";
import type { State } from "../../lib/wire";
import type { Selecting } from "../../views/judging/grid";
import { selectionChip } from "../selection";

type Slot = "groups" | "segments" | "calibration" | "actual" | "losses" | "pairs";
type Payload<S extends keyof State> = Exclude<State[S], string | null>;

/** A view's payload, unless it is absent or is a sentence that says why. */
export function judged<S extends Slot | "headline">(store: Store, slot: S): Payload<S> | null {
  const payload = store.get(slot);
  return typeof payload === "string" ? null : (payload as Payload<S> | null);
}

/** An exported file offers the tabs that it holds. */
export function tab(
  store: Store,
  name: string,
  slot: Slot,
  applies: () => unknown,
  build: (store: Store) => HTMLElement,
): Tab {
  return {
    name,
    key: `${slot}.is_open`,
    isOffered: store.isLive ? applies : () => store.get(slot),
    build: () => build(store),
  };
}

interface Parts<S extends Slot> {
  slot: S;
  /** That of the card whose place it takes. */
  name: string;
  title: string;
  help: string;
  body: HTMLElement;
  chart?: HTMLElement;
  controls?: Child;
  foot?: Child;
  /** Gives a sentence if there is nothing to draw. */
  draw(view: Payload<S>, selecting: Selecting): string | false | undefined;
  /** What else the drawing depends on. */
  reads?(): unknown;
}

/** A card that shows its view, or else why there is none. */
export function tabCard<S extends Slot>(store: Store, parts: Parts<S>) {
  const { slot, body, controls, draw, reads } = parts;
  const reason = div("reason");
  const remarks = notes(parts.foot);
  const made = card(parts, div("stage", body, reason), controls, remarks.element);
  const select = (key: string) => store.act("judging.select", key, slot);
  const selection = () => judged(store, "headline")?.selection;
  store.watch(
    () => [store.get(slot), selection(), store.progress(slot)?.is_halted, reads?.()],
    (view, selected, isHalted, _) => {
      const shown = judged(store, slot);
      const selecting = { selection: selected, select: store.isLive ? select : undefined };
      const waiting = isHalted ? "Stopped before it was finished." : "Working…";
      const text = shown ? draw(shown, selecting) : ((view as string | null) ?? waiting);
      fill(set(reason, { hidden: !text }), text);
      set(body, { hidden: !!text });
      remarks.show(shown?.notes ?? []);
    },
  );
  made.setTitle(parts.title);
  pending(store, made.element, slot).classList.add("shandy-judging");
  return made;
}

export const errorsCard = (store: Store) => ({
  name: "rows",
  title: "Where is the model wrong?",
  foot: selectionChip(store),
});
