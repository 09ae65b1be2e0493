/** The header's metrics, for several models. */

import { fitNames } from "../../lib/names";
import type { Store } from "../../lib/store";
import type { MetricTable, RivalMetrics } from "../../lib/wire";

/** For each set of rows, a column for each model, in the models' own order. */
export function headlineTable(
  store: Store,
  own: MetricTable,
  rivals: RivalMetrics[] | null,
): MetricTable {
  if (!rivals?.length) return own;
  const tables = new Map([[rivals[0].beside, own]]);
  for (const { name, table } of rivals)
    if (typeof table !== "string" && `${table.titles}` === `${own.titles}`) tables.set(name, table);
  const names = store.get("models") ?? [];
  const shortNames = fitNames(names, 110, 1, 10);
  const lines = own.lines.flatMap(({ label }) =>
    names.flatMap((name, at) => {
      const found = tables.get(name)?.lines.find((each) => each.label === label);
      const short = shortNames[at][0];
      return found
        ? { ...found, label: own.lines.length > 1 ? `${short}, ${label.toLowerCase()}` : short }
        : [];
    }),
  );
  return { ...own, lines };
}
