import type { Brush, Rows } from "../../lib/wire";

/** What a chart of many rows reports, and how it learns their names. */
export interface Picking {
  pick(row: number): void;
  /** The drawn rows under the brush, ascending, and the values that it covers, drawn or not. */
  brush(rows: Uint32Array, isDone: boolean, covered?: Partial<Brush>): void;
  name(rows: Rows, at: number): string;
}

export const flagged = ({ positions }: Rows, flags: Uint8Array): Uint32Array =>
  positions.filter((_, at) => flags[at]).sort();
