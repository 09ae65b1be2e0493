import { extent, type Numbers, upTo } from "../../lib/arrays";
import type { Frame } from "../../lib/axes";
import { path } from "../../lib/dom";
import type { Histogram } from "../../lib/wire";

export const STRIP_HEIGHT = 22;

/** The left and right pixel of each bar; with `hasMissing` the last stands in that slot. */
export function barSpans(
  frame: Frame,
  { left, right }: Histogram,
  hasMissing: boolean,
): number[][] {
  const end = hasMissing ? frame.right - 50 : frame.right;
  return upTo(left.length).map((at) =>
    hasMissing && at === left.length - 1
      ? [frame.missing - 9, frame.missing + 9]
      : [left[at], right[at]].map((edge) => Math.max(frame.left, Math.min(end, frame.x(edge)))),
  );
}

/** How many rows lie where, under a chart. `counts` may be a share of `of`. */
export function stripBars(
  frame: Frame,
  spans: number[][],
  counts: Numbers,
  names: string,
  of = counts,
) {
  const { top, bottom } = frame.strip;
  const [, most] = extent(of);
  const bars = spans.map(([left, right], at) => {
    if (!counts[at]) return "";
    const height = Math.max(1, ((bottom - top) * counts[at]) / most);
    const gap = right - left > 3 ? 0.5 : 0;
    return `M${left + gap},${bottom}v${-height}H${Math.max(left + 1, right - gap)}V${bottom}Z`;
  });
  return path(names, bars.join(""));
}
