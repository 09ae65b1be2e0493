import type { Rows } from "../lib/wire";

/** What a chart of many rows reports, and how it learns their names. */
export interface Picking {
  pick(row: number): void;
  /** Positions that ascend. `bars` are the ends of a brushed stretch of the histogram. */
  brush(rows: Uint32Array, isDone: boolean, bars?: number[]): void;
  name(rows: Rows, at: number): string;
}

export const flagged = ({ positions }: Rows, flags: Uint8Array): Uint32Array =>
  positions.filter((_, at) => flags[at]);
