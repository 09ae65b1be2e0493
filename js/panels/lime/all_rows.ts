import { caption } from "../../lib/captions";
import { toolbar } from "../../lib/controls";
import { button, clipped, div, fill, set, span } from "../../lib/dom";
import { count, counted } from "../../lib/format";
import { pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import { BeeswarmView, DependenceView } from "../../views/lime/beeswarm";
import { chooseFeature, features } from "../focus";
import { picking, selectedRows } from "../selection";

/** The parts of the card's "All rows" tab. Without `opensFeatures` it keeps its own feature. */
export function allRowsTab(store: Store, opensFeatures: boolean) {
  const rows = picking(store, "all_rows");
  const swarm = new BeeswarmView(rows, (feature) =>
    opensFeatures ? chooseFeature(store, feature) : store.setLocal("feature", feature),
  );
  const dependence = new DependenceView(rows);
  const plots = div("swarms", div("scroller", swarm.surface.element), dependence.surface.element);
  const waiting = span("muted");
  const picks = div("picks");
  // A narrow card has room for one of the two plots at a time.
  const byValue = button(
    "By value",
    () => set(byValue, { "aria-pressed": plots.classList.toggle("shandy-by-value") }),
    {
      class: "chip swap",
      "aria-pressed": false,
      title: "The chosen feature’s weight against its value",
    },
  );
  const notes = div("notes of-rows");
  store.watch(
    () => [allRowsNotes(store)],
    (sentences) => fill(notes, sentences.join(" ")),
  );
  store.watch(
    () => [
      store.get("all_rows"),
      opensFeatures ? features(store)[0] : store.local<number>("feature"),
      store.value("row"),
      store.isPending("lime") ? null : store.get("lime"),
      store.get("all_rows") && selectedRows(store),
      store.get("selected")?.count,
    ],
    (all, feature, row, lime, chosen, size) => {
      plots.hidden = !all;
      if (!all) return;
      const { swarms, rows: drawn, has_crowd } = all;
      const marked = new Set(chosen);
      const hasSelection = marked.size || (has_crowd && size);
      const props = {
        all,
        current: swarms.find((each) => each.feature === feature) ?? swarms[0],
        row: lime?.is_edited ? -1 : drawn.positions.indexOf(row ?? -1),
        bars: lime?.bars,
        selected: hasSelection ? Uint8Array.from(drawn.positions, (at) => +marked.has(at)) : null,
      };
      swarm.show(props);
      dependence.show(props);
    },
  );
  store.watch(
    () => [store.get("all_rows"), store.progress("all_rows")?.is_halted],
    (all, isHalted) => {
      fill(waiting, isHalted ? "Not finished" : "Explaining the rows…").hidden = !!all;
      const chips = all?.picks.map(({ row, label }) =>
        button(clipped(label), () => rows.pick(row), { class: "chip", "data-key": row }),
      );
      fill(
        picks,
        store.isLive && !!chips?.length && toolbar(span("label", "Representative rows"), chips),
        byValue,
      );
    },
  );
  store.watch(
    () => [store.status.named?.row],
    () => {
      swarm.retell();
      dependence.retell();
    },
  );
  return {
    pane: pending(store, div("pane", waiting, plots), "all_rows"),
    picks: pending(store, picks, "all_rows"),
    notes,
  };
}

function allRowsNotes(store: Store): string[] {
  const all = store.get("all_rows");
  if (!all || store.progress("all_rows")?.is_draft === false) return [];
  const { n_rows } = store.about;
  return [
    `${all.is_exact ? "Exact" : "Sampled"} ${all.is_shapley ? "Shapley values" : "weights"} of ${all.count < n_rows ? `${count(all.count)} of ` : ""}${counted(n_rows, "row")}.`,
    caption("shades"),
    all.n_others ? `${counted(all.n_others, "lesser feature")} left out.` : "",
  ];
}
