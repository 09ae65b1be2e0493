import "./page";
import assert from "node:assert/strict";
import { test } from "node:test";
import { among, closest, extent, unpack } from "../lib/arrays";
import { featureRuler, numberRuler, scale } from "../lib/charts/axes";
import { trace } from "../lib/charts/surface";
import { number, percent, signed, textWidth } from "../lib/format";
import { fitName } from "../lib/names";
import type { Axis } from "../lib/wire";

test("arrays are read from a buffer that is not aligned", () => {
  const bytes = new Uint8Array(20);
  bytes.set(new Uint8Array(Float64Array.of(1.5, -2).buffer), 4);
  const json = { values: [{ $array: "float64", shape: [1, 2], at: 1 }], name: "a" };
  const unpacked = unpack({ json, buffer: new DataView(bytes.buffer, 3) });
  assert.deepEqual(unpacked, { values: [Float64Array.of(1.5, -2)], name: "a" });
});

test("an extent leaves out what is not finite", () => {
  assert.deepEqual(extent([Number.NaN, 3, Infinity], [-Infinity, -1]), [-1, 3]);
  assert.deepEqual(extent([Number.NaN]), [0, 0]);
});

test("rows are matched and the nearest value is found", () => {
  assert.deepEqual([...among([1, 4, 6, 9], [0, 4, 5, 9, 12])], [0, 1, 0, 1]);
  assert.equal(closest([0, 10, Number.NaN, 20], 16), 3);
});

test("a scale maps its ends, and inverts", () => {
  const y = scale([10, 30], 200, 0);
  assert.deepEqual([y(10), y(15), y(30), y.invert(50)], [200, 150, 0, 25]);
});

test("numbers show three digits of their scale, and no sign on a zero", () => {
  const cases: [string, string][] = [
    [number(1234.56), "1,235"],
    [number(0.012345), "0.0123"],
    [number(-0.0004, 1), "0.00"],
    [number(2.5e-9), "2.5e-9"],
    [number(Number.NaN), "–"],
    [signed(0.5), "+0.500"],
    [signed(-12, 100), "−12"],
    [percent(0.004), "0.4%"],
    [percent(0.999), "99.9%"],
  ];
  for (const [text, expected] of cases) assert.equal(text, expected);
});

const labels = (axis: Pick<Axis, "scale" | "positions">) =>
  featureRuler({ title: "", labels: [], ...axis })
    .ticks(4)
    .map(({ label }) => label);

test("ticks suit years, whole numbers, large numbers and dates", () => {
  const of = (...values: number[]) => Float64Array.from(values);
  assert.deepEqual(labels({ scale: "number", positions: of(2007, 2008, 2009) }), [
    "2007",
    "2008",
    "2009",
  ]);
  assert.deepEqual(labels({ scale: "number", positions: of(0, 4e9) }), [
    "0",
    "1B",
    "2B",
    "3B",
    "4B",
  ]);
  const years = of(Date.UTC(2020, 0), Date.UTC(2023, 0));
  assert.deepEqual(labels({ scale: "date", positions: years }), ["2020", "2021", "2022", "2023"]);
});

test("a flat line still gets an axis with room", () => {
  assert.deepEqual(numberRuler("", [[5, 5]]).domain, [4.5, 5.5]);
});

test("a path breaks at a gap", () => {
  const heights = [1, Number.NaN, 3, 4];
  assert.equal(
    trace([0, 1, 2, 3], (at) => heights[at]),
    "M0.0,1.0M2.0,3.0L3.0,4.0",
  );
});

test("text is cut between graphemes", () => {
  assert.equal(fitName("👍🏽👍🏽👍🏽", textWidth("12345")), "👍🏽…👍🏽");
});
