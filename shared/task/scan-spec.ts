import type { Range } from '../types/range.ts';
import type { SqlType } from '../types/sql-type.ts';
import type { Shape } from '../types/value-class.ts';

/** A column to read. The reader gives it this shape, and throws a `Miss` if the values deny it. */
export interface ScanColumn {
  readonly name: string;
  readonly type: SqlType;
  readonly shape: Shape;
  /** For exact types: the bounds that the compiled code relies on. */
  readonly range?: Range;
}

/** A unit of a scan, given whole to one node. */
export interface Split {
  /** The same for the same rows in every query: it places the split and names its morsels. */
  readonly id: string;
  /** The split's share of the work, in estimated rows. */
  readonly weight: number;
  /** Of a table with a DISTKEY. */
  readonly bucket?: number;
}

/** One node's part of a scan. Each format extends this, and `Split`, with what its reader needs. */
export interface ScanSpec {
  readonly format: string;
  readonly columns: readonly ScanColumn[];
  readonly splits: readonly Split[];
}
