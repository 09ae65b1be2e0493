import assert from "node:assert/strict";
import { test } from "node:test";
import type { Lines } from "../lib/wire";
import { Curves } from "../views/ice/arithmetic";

/** Flat lines at these heights, on a grid of one point. */
function flat(heights: number[], weights: number[] | null): Curves {
  const lines = {
    axis: { positions: Float64Array.of(0) },
    rows: { positions: Uint32Array.from(heights.keys()), numbers: null },
    offsets: Float64Array.from(heights),
    shapes: new Int16Array(heights.length),
    step: 1,
    average: Float64Array.of(5),
    weights: weights && Float64Array.from(weights),
  };
  return new Curves(lines as unknown as Lines, null);
}

test("whole weights give the means and bands of repeated lines", () => {
  const weighted = flat([8, 1, 4], [3, 1, 5]);
  const repeated = flat([8, 8, 8, 1, 4, 4, 4, 4, 4], null);
  const firsts = (lists: ArrayLike<number>[] = []) => lists.map((list) => list[0].toFixed(9));
  assert.deepEqual(firsts(weighted.bands()), firsts(repeated.bands()));
  assert.deepEqual(firsts(weighted.meansApart(Uint8Array.of(1, 1, 0))), firsts([[4], [6.25]]));
});
