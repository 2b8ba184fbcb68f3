import type { Batch } from '../vectors/vector.ts';
import type { ColumnMetrics } from './iceberg/model.ts';

/**
 * Turns rows into the bytes of one file, on a slice: it does no I/O. Columns come in any class that
 * their type allows, text with codes or without. What it returns is the caller's to keep.
 */
export interface FileEncoder {
  /** In Parquet, each batch is one row group. It yields now and then, so that a slice can stop. */
  encode(batch: Batch): Generator<void, Uint8Array[]>;
  /** The end of the file, and for Parquet each flat column's metrics by field id. */
  finish(): { readonly pieces: Uint8Array[]; readonly metrics: ReadonlyMap<number, ColumnMetrics> };
}
