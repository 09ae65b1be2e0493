/** Round values along an axis, and their labels. */
import { range, ticks as roundValues, tickStep } from "d3-array";
import { utcTicks } from "d3-time";
import { clamp } from "../arrays";
import { exponential, fixed, SPANS, trimmed } from "../format";

export interface Tick {
  value: number;
  label: string;
}

const powerOf = (value: number) => Number(value.toExponential().split("e")[1]);

function numberTicks([low, high]: [number, number], count: number): Tick[] {
  const size = Math.max(Math.abs(low), Math.abs(high));
  const step = tickStep(low, high, count);
  const couldBeYears = low > 1000 && high < 10_000;
  const label = (value: number) => {
    if (!value) return "0";
    if (size < 1e-4 || size >= 1e15) return exponential(value, 14);
    if (size >= 1e5 && step >= 1e3) {
      const thousands = Math.floor(powerOf(size) / 3);
      return trimmed(fixed(value / 1000 ** thousands, 6)) + " kMBT"[thousands];
    }
    const text = fixed(value, Math.max(0, -powerOf(step)));
    return couldBeYears ? text.replace(",", "") : text;
  };
  return roundValues(low, high, count).map((value) => ({ value, label: label(value) }));
}

function dateTicks([low, high]: [number, number], count: number): Tick[] {
  const times = utcTicks(new Date(low), new Date(high), count).map((time) => time.toISOString());
  const all = (ending: string) => times.every((time) => time.endsWith(ending));
  const label = (time: string, at: number) => {
    if (all("-01-01T00:00:00.000Z")) return time.slice(0, 4);
    if (all("-01T00:00:00.000Z")) return time.slice(0, 7);
    if (all("T00:00:00.000Z")) return time.slice(0, 10);
    const clock = time.slice(11, all(":00.000Z") ? 16 : all(".000Z") ? 19 : 23);
    return times[at - 1]?.startsWith(time.slice(0, 10)) ? clock : `${time.slice(5, 10)} ${clock}`;
  };
  return times.map((time, at) => ({ value: Date.parse(time), label: label(time, at) }));
}

function durationTicks([low, high]: [number, number], count: number): Tick[] {
  const [size, unit] = SPANS.find(([span]) => high - low >= 3 * span) ?? SPANS[4];
  return numberTicks([low / size, high / size], count).map(({ value, label }) => ({
    value: value * size,
    label: `${label} ${unit}`,
  }));
}

/** A tick that has no step to go by is written as briefly as it can be. */
function numberLabel(value: number, largest = value): string {
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e15)) return exponential(value, 12);
  const isBrief = size >= 1e3 && Math.abs(largest) >= 1e4 && value === +value.toPrecision(3);
  const thousands = isBrief ? Math.floor(powerOf(size) / 3) : 0;
  const decimals = Math.max(0, 12 - Math.max(0, powerOf(size)));
  return trimmed(fixed(value / 1000 ** thousands, decimals)) + " kMBT"[thousands].trim();
}

function dateLabel(value: number): string {
  const time = new Date(value).toISOString().replace(/(:00)?\.000Z$|Z$/, "");
  return time.replace(/((-01)?-01)?T00:00$/, "").replace(/^\d+-(.*)T/, "$1 ");
}

function durationLabel(value: number): string {
  const isFitting = ([span]: [number, string]) => Math.abs(value) >= span && !(value % (span / 2));
  const [size, unit] = SPANS.find(isFitting) ?? SPANS[4];
  return value ? `${numberLabel(value / size)} ${unit}` : "0";
}

/** Round multipliers, along an axis of their logarithms; `unit` turns those into natural ones. */
export function ratioTicks(domain: [number, number], count: number, unit: number): Tick[] {
  const [low, high] = domain.map((end) => clamp(end * unit, -700, 700));
  const decades = (high - low) / Math.LN10;
  const firsts = decades > count / 2 ? [1] : decades > 1 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
  const stride = Math.max(1, tickStep(0, decades, count));
  const powers = range(stride * Math.floor(low / Math.LN10 / stride), high / Math.LN10, stride);
  const ratios =
    decades < 0.5
      ? roundValues(Math.exp(low), Math.exp(high), count)
      : powers.flatMap((power) => firsts.map((first) => first * 10 ** power));
  return ratios
    .filter((ratio) => Math.log(ratio) >= low && Math.log(ratio) <= high)
    .map((ratio) => ({ value: Math.log(ratio) / unit, label: `×${numberLabel(ratio)}` }));
}

/** For each kind of value: evenly spaced ticks, and the label of a single one. */
export const TICKS = {
  number: { even: numberTicks, label: numberLabel },
  date: { even: dateTicks, label: dateLabel },
  duration: { even: durationTicks, label: durationLabel },
};
