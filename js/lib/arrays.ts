import { extent as ends } from "d3-array";

/** The other side of `shandy.render.packing`. */
export interface Packet {
  json: unknown;
  buffer: DataView | Uint8Array | ArrayBuffer;
}

const ARRAYS = {
  float64: Float64Array,
  float32: Float32Array,
  uint32: Uint32Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint8: Uint8Array,
};

interface Envelope {
  $array: keyof typeof ARRAYS;
  shape: number[];
  at: number;
}

export function unpack({ json, buffer }: Packet): unknown {
  const bytes = ArrayBuffer.isView(buffer)
    ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength)
    : new Uint8Array(buffer);
  const revive = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(revive);
    if (value === null || typeof value !== "object") return value;
    if ("$array" in value) {
      const { $array, shape, at } = value as Envelope;
      const size = shape.reduce((total, each) => total * each, ARRAYS[$array].BYTES_PER_ELEMENT);
      // A copy, because a message's bytes need not be aligned.
      return new ARRAYS[$array](bytes.slice(at, at + size).buffer);
    }
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, revive(each)]));
  };
  return revive(json);
}

export type Numbers = ArrayLike<number> & Iterable<number>;

/** The smallest and largest finite number, or [0, 0] if there is none. */
export function extent(...lists: Numbers[]): [number, number] {
  const finite = (value?: number) => (Number.isFinite(value) ? value : undefined);
  const [low = 0, high = 0] = ends(
    lists.flatMap((list) => ends(list, finite)),
    finite,
  );
  return [low, high];
}

/** The place below `count` with the smallest distance, or -1 if none is within `reach`. */
export function nearest(count: number, distance: (at: number) => number, reach = Infinity): number {
  let best = -1;
  let least = reach;
  for (let at = 0; at < count; at++) {
    const gap = distance(at);
    if (gap < least) {
      best = at;
      least = gap;
    }
  }
  return best;
}

export const closest = (list: Numbers, value: number): number =>
  nearest(list.length, (at) => Math.abs(list[at] - value));

export const clamp = (value: number, low: number, high: number): number =>
  Math.max(low, Math.min(high, value));

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, at) => at);

/** Flags for which of `rows` are among `chosen`; both ascend. */
export function among(rows: Numbers, chosen: Numbers): Uint8Array {
  const flags = new Uint8Array(rows.length);
  for (let at = 0, next = 0; at < rows.length; at++) {
    while (next < chosen.length && chosen[next] < rows[at]) next++;
    flags[at] = chosen[next] === rows[at] ? 1 : 0;
  }
  return flags;
}
