/** The tab of weak segments. */

import { div, fill } from "../../lib/dom";
import type { Store } from "../../lib/store";
import { segmentList } from "../../views/judging/lists";
import { errorsCard, tabCard } from "./base";

const SEGMENTS_HELP =
  "Rules on up to three features for rows with a high loss or a steady bias, which is predicted " +
  "minus actual. Each was found on half of the rows and confirmed on the other half. Click one " +
  "to select its rows and explain the worst of them.";
export function segmentsCard(store: Store): HTMLElement {
  const body = div("scroller");
  return tabCard(store, {
    ...errorsCard(store),
    slot: "segments",
    help: SEGMENTS_HELP,
    body,
    draw(list, selecting) {
      const select = (key: string) => {
        selecting.select?.(key);
        const row = list.segments.find((each) => each.key === key)?.worst_row;
        store.assign({ row }, "segments");
      };
      fill(body, segmentList(list, { ...selecting, select: selecting.select && select }));
      return !list.segments.length && "No rule marks out rows with clearly larger errors.";
    },
  }).element;
}
