/** The selected rows, which all of a widget's views share. */

import { checkbox, toolbar, when } from "../lib/controls";
import { button, fill, set, span } from "../lib/dom";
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

/** What the selected rows have in common, or nothing. */
export function selectionRule(store: Store): string {
  const named = store.isPending("selection_name") ? null : store.get("selection_name");
  return named && named.count === store.get("selected")?.count ? named.rule : "";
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
      selectionRule(store),
    ],
    (size, among, weight, rule) => {
      const rows = among ? `${count(size)} of ${count(among)} drawn rows` : counted(size, "row");
      const hint = among ? "They are compared with the other drawn rows. " : "";
      const text = `${rows} selected${weight == null ? "" : `, weight ${number(weight)}`}`;
      const whole = `${text}${rule && `: ${rule}`}. `;
      const title = whole + hint + (isFixed ? "" : "Click to clear the selection.");
      fill(set(chip, { hidden: !size, title, "data-whole": whole + hint }), text, !isFixed && " ×");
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

export function selectionControls(store: Store): HTMLElement {
  const only = checkbox("List only these", (on) => store.assign({ "rows.only_selected": on }));
  store.watch(
    () => [store.value("rows.only_selected")],
    (on) => {
      only.input.checked = on;
    },
  );
  return when(
    store,
    () => store.get("selected")?.count,
    toolbar(selectionChip(store), store.isLive && only.element),
  );
}
