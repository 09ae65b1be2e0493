import { card, icon, notes } from "../../lib/card";
import { labelled, type Options, pager, select, toolbar, when } from "../../lib/controls";
import { button, type Child, div, html, set } from "../../lib/dom";
import { count, counted } from "../../lib/format";
import { busy, pending } from "../../lib/pending";
import type { Store } from "../../lib/store";
import { needsRoom, ScatterView } from "../../views/rows/scatter";
import { drawTable } from "../../views/rows/table";
import { featureOptions } from "../focus";
import { picking, selectedRows, selectionControls } from "../selection";
import { followAxes } from "../spacing";
import { matchesButton, unselectedMatches } from "./matching";

const HELP =
  "Click a point or a row to explain it, or drag over points to select rows in every view.";
const CROWD_HELP =
  "Click a point or a row to explain it. The shading shows where the other rows lie, in groups " +
  "of five or more.";
const LIVE_HELP =
  " Search for a label or a level, for conditions such as “age > 40, sex = Female”, “Error > 0” " +
  "or “job is missing”, or for a position such as “#120”. Click a heading to sort.";

/** The columns that shandy adds; see `shandy.widgets.panels.rows.scores`. */
const [POSITION, PREDICTION, ACTUAL, ERROR] = [-1, -2, -3, -4];

export function rowsPanel(store: Store): HTMLElement {
  const scatter = new ScatterView(picking(store, "scatter"));
  followAxes(store, scatter.surface);
  const table = html("table", { role: "grid", "aria-label": "Rows" });
  const chart = pending(store, div("chart", scatter.surface.element), "scatter");
  const both = div("rows", chart, div("scroller", table));
  // A selection's controls take the button's room, unless it is needed to sort.
  const isNeeded = () => !store.get("selected")?.count || store.get("table")?.sort !== ERROR;
  const worst =
    store.isLive &&
    when(store, () => store.about.has_y && !store.get("matches") && isNeeded(), worstButton(store));
  const remarks = notes(toolbar(matchesButton(store), selectionControls(store), worst));
  const matches = () => unselectedMatches(store)?.plotted ?? null;
  const page = () => store.get("table");
  const sort = (key: number) => {
    const isDescending =
      key === page()?.sort ? !page()?.is_descending : key === ERROR || key === PREDICTION;
    store.assign({ "rows.sort": key, "rows.descending": isDescending });
  };
  store.watch(
    () => [
      page(),
      store.value("row"),
      store.value("pinned"),
      store.isLive ? null : (store.get("selected")?.plotted ?? null),
      store.value("rows.is_wide"),
    ],
    (shown, row, pinned, selected, isWide) => {
      both.classList.toggle("shandy-table-only", isWide);
      if (!shown) return;
      drawTable(table, {
        page: shown,
        row,
        pinned: typeof pinned === "number" ? pinned : null,
        selected,
        sort: store.isLive ? sort : undefined,
        pick: (at) => store.assign({ row: at }, "table"),
        isWhole: isWide,
      });
      remarks.show([shown.note]);
    },
  );
  store.watch(
    () => [store.get("scatter"), store.get("spot"), selectedRows(store), matches()],
    (points, spot, selected, found) => {
      const row = store.value("row") ?? -1;
      both.classList.toggle("shandy-with-levels", !!points && needsRoom(points));
      if (points) scatter.show({ scatter: points, row, spot, selected, matches: found });
    },
  );
  store.watch(
    () => [store.status.named?.row],
    () => scatter.retell(),
  );

  // Tabs take the search field's room beside the title.
  const hasTabs = store.about.has_y;
  const search = html("input", {
    type: "search",
    placeholder: "Search rows",
    "aria-label": "Search rows",
    oninput: () => store.assign({ "rows.search": search.value }),
  });
  store.watch(
    () => [store.value("rows.search")],
    (text) => {
      search.value = text;
    },
  );
  pending(store, scatter.surface.front, "spot");
  pending(store, table, "table");
  pending(store, remarks.text, "table");
  const { element, setTitle } = card(
    {
      name: "rows",
      help: store.get("scatter")?.crowd ? CROWD_HELP : HELP + (store.isLive ? LIVE_HELP : ""),
      chart,
      wholeTable: store.isLive && {
        label() {
          const { total = 0, most_saved = 0 } = page() ?? {};
          return total > most_saved ? `First ${count(most_saved)} rows` : counted(total, "row");
        },
        save: () => store.act("do.export", "table"),
      },
      actions: [store.isLive && !hasTabs && search, widenButton(store)],
    },
    both,
    store.isLive && controls(store, hasTabs && search),
    remarks.element,
  );
  store.watch(
    () => [store.about.has_y],
    (hasY) => setTitle(hasY ? "Where is the model wrong?" : "Which row to explain?"),
  );
  return busy(store, element, "table", "scatter");
}

/** Gives the table the scatter's room too, and with it whole names and texts. */
function widenButton(store: Store): HTMLElement {
  const { label } = store.about.controls["rows.is_wide"];
  const element = button(
    icon("M2 8h12M4.8 5.2 2 8l2.8 2.8M11.2 5.2 14 8l-2.8 2.8"),
    () => store.assign({ "rows.is_wide": !store.value("rows.is_wide") }),
    { class: "icon", title: label, "aria-label": label },
  );
  store.watch(
    () => [store.value("rows.is_wide")],
    (isWide) => set(element, { "aria-pressed": isWide }),
  );
  return element;
}

/** Sorts by error, and opens the first row once it is known, unless another has been chosen. */
function worstButton(store: Store): HTMLElement {
  let rowAtClick: unknown;
  store.watch(
    () => [store.isPending("table"), store.get("table")],
    (isPending, page) => {
      if (isPending || rowAtClick === undefined) return;
      const [first] = page?.sort === ERROR ? page.rows : [];
      if (first && store.value("row") === rowAtClick)
        store.assign({ row: first.position }, "table");
      rowAtClick = undefined;
    },
  );
  return button(store.about.are_classes ? "Most confidently wrong" : "Largest errors", () => {
    rowAtClick = store.pending("use_test") === undefined ? store.value("row") : undefined;
    store.assign({ "rows.sort": ERROR, "rows.descending": true, "rows.page": 0 });
  });
}

function controls(store: Store, search: Child): HTMLElement {
  const added = (): Options =>
    store.about.has_y
      ? [
          [ACTUAL, "Actual"],
          [ERROR, "Error"],
        ]
      : [];
  const options = (): Options => [
    [PREDICTION, "Prediction"],
    ...added(),
    [POSITION, "Position"],
    ...featureOptions(store),
  ];
  const axis = (label: string, key: "rows.x" | "rows.y", at: number) =>
    labelled(
      label,
      select(
        store,
        () => [options(), store.pending(key) ?? store.get("scatter")?.keys[at]],
        (value) => store.assign({ [key]: value }),
      ),
    );
  return toolbar(
    axis("x", "rows.x", 0),
    axis("y", "rows.y", 1),
    search || div("grow"),
    pager(store, "rows.page", () => {
      const { page_size = 1, total = 0 } = store.get("table") ?? {};
      return [page_size, total];
    }),
  );
}
