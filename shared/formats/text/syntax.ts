import type { Allocator } from '../../memory/allocator.ts';
import type { ScanColumn } from '../../task/scan-spec.ts';
import type { Vector } from '../../vectors/vector.ts';
import type { Passage } from './passage.ts';
import type { Reading } from './reading.ts';
import type { Screening } from './screen.ts';
import type { Spans } from './spans.ts';

/** How a file's bytes become UTF-8. */
export interface Packing {
  readonly compression: 'none' | 'gzip' | 'zstd';
  readonly encoding: string;
}

export interface Sizes {
  readonly maxRecordBytes: number;
  /** The distance between marks. Where boundaries need proof, no less than `maxRecordBytes`. */
  readonly splitBytes: number;
  readonly screening?: Screening;
}

/** A column that a scan wants of a file. Its slot is its place among these. */
export interface WantedColumn extends ScanColumn {
  readonly field: number;
  readonly reading: Reading;
}

/**
 * A format's scanner, for some fields of one file. A file is cut at *marks*, which lie at even
 * distances. Each mark has one *boundary*, the start of a record just behind it, that depends on
 * nothing but the file. Faults are thrown as `FaultError`s.
 */
export interface Syntax {
  /** Where the first record is, in a passage that starts the file. */
  skipPreamble(passage: Passage): number;
  /** Notes the records from one boundary to that of `mark`, which it gives. May change their bytes. */
  read(passage: Passage, start: number, mark: number, spans: Spans): number;
  /** The boundary that `read` would give. */
  skip(passage: Passage, start: number, mark: number): number;
  /**
   * The boundary of a mark at the passage's start, found without what precedes it. It is the true
   * one if the file is sound and `read` gets from there to the next mark.
   */
  findBoundary(passage: Passage): number | undefined;
  /** False if `findBoundary` might take another place for this true boundary of `mark`. */
  confirms(passage: Passage, mark: number, boundary: number): boolean;
  vectorOf(
    passage: Passage,
    spans: Spans,
    slot: number,
    column: WantedColumn,
    memory: Allocator,
  ): Vector;
}

/** How far behind a mark its boundary is sought, and so how far neighbouring splits overlap. */
export function windowBytes({ splitBytes }: Sizes): number {
  return Math.min(splitBytes, 128 * 1024);
}
