import type { Confinement } from '../storage/fence.ts';
import type { Secret } from '../storage/secret.ts';
import type { Datum } from '../types/datum.ts';
import type { NestedType } from '../types/sql-type.ts';
import type { Shape } from '../types/value-class.ts';
import type { SortKey } from '../vectors/vector.ts';
import type { QueryLimits } from './query-limits.ts';
import type { BucketRun, Routing } from './routing.ts';
import type { ScanSettings } from './scan-settings.ts';
import type { ScanSpec } from './scan-spec.ts';
import type { SkipHints } from './skip-hints.ts';
import type { WindowOrder, WindowSpec } from './window-spec.ts';
import type { FileGroup, WriteOutput } from './write-spec.ts';

/** Rows saved by one stream for later ones, named within their query. Unwritten, it is empty. */
export type BufferId = number;

export interface BufferRead {
  readonly buffer: BufferId;
  /** This node's own rows; every node's (a broadcast); or this node's buckets, from every node. */
  readonly part: 'local' | 'all' | 'buckets';
  /** Of those, only the rows in these buckets. */
  readonly within?: BucketRun;
}

export type SourceSpec =
  | {
      readonly kind: 'scan';
      readonly scan: ScanSpec;
      /** Join keys that the reader may skip data by: indexes of `keyFilters` and `scan.columns`. */
      readonly keyed: readonly { readonly filter: number; readonly column: number }[];
      readonly hints: SkipHints;
      /** Whether its morsels may be cut finer: nothing goes by their names, or by their rows' order. */
      readonly mayCut?: boolean;
    }
  | {
      readonly kind: 'buffer';
      readonly read: BufferRead;
      /** Whether each morsel must hold all the rows of the buckets that it touches. */
      readonly wholeBuckets: boolean;
      /** Each adds an `int53` column that counts the rows, from a number of its own on each node. */
      readonly ordinals?: readonly (readonly number[])[];
      /** Each morsel passes through these, in order. */
      readonly windows?: readonly WindowSpec[];
      /** Set if the rows probe the segment's first table, which is built a part at a time. */
      readonly passes?: PassesSpec;
    }
  /** The rows of a join table, from 1, with its `matched` flags as a last `int8` column. */
  | { readonly kind: 'table'; readonly table: TableSpec };

/** How a join runs whose table would not fit. */
export interface PassesSpec {
  /** The source's columns that hold the table's keys. */
  readonly keys: readonly number[];
  /** Whether the code reads and sets a last `int8` column: that a row has matched. */
  readonly flagsProbes: boolean;
  /** Whether the source was saved by this stream, for this segment alone. */
  readonly ownsSource: boolean;
  /** Where to save the table's rows whose `matched` flag is this, with the flag as a last column. */
  readonly leftovers?: { readonly buffer: BufferId; readonly matched: 0 | 1 };
}

/** A join table, built once per node and kept until its buffer is released. */
export interface TableSpec {
  /** Unique within the query. Segments that name the same id share the table. */
  readonly id: number;
  readonly read: BufferRead;
  readonly shapes: readonly Shape[];
  /** None for a nested loop. A row with a NULL key is in no chain, unless NULLs match there. */
  readonly keys: readonly { readonly column: number; readonly nullsMatch: boolean }[];
  /** Whether the probe's code can use the one narrow key as an index, if the keys are dense. */
  readonly mayIndexDirectly: boolean;
  /** Whether row 0 must read as NULL in every column, for an outer join. */
  readonly nullRow: boolean;
  readonly tracksMatches: boolean;
  /** Whether a node that has no room for it may miss, to have the join run in passes. */
  readonly mayRefuse?: boolean;
}

/** The non-NULL values of one column of a buffer. */
export interface KeyFilterSpec {
  readonly buffer: BufferId;
  readonly column: number;
  /** Whether the tested rows stay on their node until the join, so that its own keys will do. */
  readonly isLocal?: boolean;
  /** Whether the tested values are narrow integers too, so that a bitmap can stand for the keys. */
  readonly mayIndexDirectly: boolean;
}

export interface SaveSinkSpec {
  readonly kind: 'save';
  readonly buffer: BufferId;
  readonly shapes: readonly Shape[];
  /** The columns whose hash picks a row's bucket; none leaves the rows unpartitioned. */
  readonly partitionBy: readonly number[];
  /** Above 0, another hash of them: a node's own means to split a bucket. */
  readonly level?: number;
  /** Picks it instead. */
  readonly routing?: Routing;
  /** Whether the buffer's report is to count the rows of each bucket. */
  readonly countsBuckets?: boolean;
  /** The columns of which the buffer's report is to carry a sample. */
  readonly sampled?: readonly number[];
  /** The Top-N that reads the buffer. Rows that it would drop may be dropped here. */
  readonly readBy?: WindowOrder;
}

/** Pipelined to the leader, which pulls it: a stalled leader pauses the segment. */
export interface ReturnSinkSpec {
  readonly kind: 'return';
  readonly channel: number;
  readonly shapes: readonly Shape[];
  /** If any, each slice sorts its rows and the node merges them into one run. */
  readonly order: readonly SortKey[];
  /** The node need send no more than this many rows: the first in order, or any. */
  readonly limit?: number;
  /** Of those, this many first in order are dropped. */
  readonly skip?: number;
}

export interface WriteSinkSpec {
  readonly kind: 'write';
  readonly shapes: readonly Shape[];
  readonly output: WriteOutput;
  /** Set if each bucket of the segment's source makes files of its own: their group, by bucket. */
  readonly groups?: ReadonlyMap<number, FileGroup>;
}

/** Segments of a stream may share a sink; they then agree on its every field. */
export type SinkSpec =
  | SaveSinkSpec
  | ReturnSinkSpec
  | WriteSinkSpec
  /** The segment runs only to flag the matched rows of a join table. */
  | { readonly kind: 'none' };

export type Constant = Datum | readonly Datum[] | NestedType;

export interface SegmentTask {
  readonly id: number;
  readonly codeHash: string;
  readonly constants: readonly Constant[];
  readonly source: SourceSpec;
  readonly tables: readonly TableSpec[];
  readonly keyFilters: readonly KeyFilterSpec[];
  readonly sink: SinkSpec;
  /** Segments of this stream that must end on this node before this one starts. */
  readonly after: readonly number[];
}

/** For a stream that is sent before the one that it follows has ended. It runs only if this holds. */
export interface Premise {
  /** That one has ended well. */
  readonly stream: number;
  /** It has saved no value outside these. */
  readonly ranges: readonly {
    readonly buffer: BufferId;
    readonly column: number;
    readonly min: number;
    readonly max: number;
  }[];
}

/** What one node does for one stream. */
export interface StreamTask {
  readonly query: string;
  /** Of the statement, as users and logs know it. */
  readonly queryId?: number;
  /** Unique within the query: a rerun has a new number. */
  readonly stream: number;
  readonly premise?: Premise;
  /** The exchange addresses of the query's nodes, and this node's place among them. */
  readonly nodes: readonly string[];
  readonly self: number;
  readonly segments: readonly SegmentTask[];
  /** Rows from the leader, as encoded batches, to keep as buffers before anything runs. */
  readonly uploads: readonly { readonly buffer: BufferId; readonly batches: Uint8Array[] }[];
  /** Buffers to free first, with their tables and filters: read for the last time, or void. */
  readonly release: readonly BufferId[];
  /** A bit for each node that has rows of a buffer. The others need not be asked for any. */
  readonly holders?: ReadonlyMap<BufferId, bigint>;
  readonly settings: ScanSettings;
  readonly limits: QueryLimits;
  /** How often the node tells the leader how far it has got. */
  readonly progressMs: number;
  readonly secrets: readonly Secret[];
  readonly confinement?: Confinement;
}
