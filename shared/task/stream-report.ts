import type { MissCause } from '../errors/miss.ts';
import type { ErrorData } from '../errors/shoal-error.ts';
import type { BadRow } from './bad-row.ts';
import { COUNTERS } from './counter-names.ts';
import type { BufferId } from './stream-task.ts';
import type { Written } from './write-spec.ts';

/** Figures by their names in `COUNTERS`. One that does not apply is left out. */
export type Counters = Record<string, number>;

export function addCounters(total: Counters, part: Readonly<Counters>): Counters {
  for (const name in part) {
    const value = part[name];
    const before = total[name];
    if (before === undefined) total[name] = value;
    else total[name] = COUNTERS[name]?.combine === 'max' ? Math.max(before, value) : before + value;
  }
  return total;
}

/** As stored, whether it came from the storage or from the cache. */
export function scannedBytes({ BytesRead = 0, CachedBytes = 0 }: Counters): number {
  return BytesRead + CachedBytes;
}

/** Of a stream that is still running on a node. */
export interface StreamProgress {
  readonly scanBytes: number;
  /** How much of its input the slices have taken up, from 0 to 1. */
  readonly share: number;
}

/** One slice's part in a segment. Times are in milliseconds since the node got the stream. */
export interface SliceReport {
  readonly slice: number;
  readonly startMs: number;
  readonly endMs: number;
  /** How much of that span it ran the segment. */
  readonly activeMs: number;
  /** Those that it took from the segment's source. */
  readonly rows: number;
}

export interface SegmentReport {
  readonly segment: number;
  /** The slices that took a morsel. */
  readonly slices: readonly SliceReport[];
  /** Of the segment as a whole: its time and memory. Always has `Active`. */
  readonly counters: Counters;
  /** Always has `RowsRead`. */
  readonly source: Counters;
  /** False if it was stopped or failed before the end of its source. */
  readonly isWhole: boolean;
  /** A bit for each split of a scan of files: whether this node read any of that file's rows. */
  readonly filesRead?: Uint8Array;
  /** For each of the task's key filters. */
  readonly keyFilters: readonly Counters[];
  /** The rows that a load left out. */
  readonly badRows?: readonly BadRow[];
  /** For each compiled step, in order. Each has `RowsProduced`. */
  readonly steps: readonly Counters[];
  /** For each of the task's tables; empty where another segment built it. */
  readonly tables: readonly Counters[];
  readonly windows: readonly Counters[];
  readonly sink: Counters;
  readonly written?: Written;
}

export interface BufferReport {
  readonly buffer: BufferId;
  readonly rows: number;
  readonly bytes: number;
  /** For each column of a narrow class that has a value: its least and greatest. */
  readonly ranges: readonly ({ readonly min: number; readonly max: number } | undefined)[];
  /** The rows in each bucket, if the sink asked for them. */
  readonly bucketRows?: readonly number[];
  /** An encoded batch of evenly spaced rows, if the sink asked for one and there are rows. */
  readonly sample?: Uint8Array;
}

/** Of one query on one node, over all its streams so far. */
export interface MemoryReport {
  readonly peakBytes: number;
  readonly spilledBytes: number;
}

/** Sent when every slice has let go of the stream. A stopped stream is `done` so far. */
export type StreamReport =
  | {
      readonly outcome: 'done';
      readonly segments: readonly SegmentReport[];
      readonly buffers: readonly BufferReport[];
      readonly memory: MemoryReport;
    }
  | { readonly outcome: 'missed'; readonly segment: number; readonly cause: MissCause }
  | {
      readonly outcome: 'failed';
      readonly error: ErrorData;
      /** What had been counted by then, unless the node was lost. */
      readonly segments?: readonly SegmentReport[];
      readonly memory?: MemoryReport;
    };
