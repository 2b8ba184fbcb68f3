import type { EncodedChunk } from '../../shared/formats/parquet/decode-chunk.ts';
import type { RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import type { Series } from '../../shared/formats/series/scan-spec.ts';
import type { Fault } from '../../shared/formats/text/fault.ts';
import type { MemoryBudget } from '../../shared/memory/budget.ts';
import type { Predicate } from '../../shared/pruning/predicate.ts';
import type { Access } from '../../shared/storage/storage.ts';
import type { BadRecord, BadRow } from '../../shared/task/bad-row.ts';
import type { ScanSettings } from '../../shared/task/scan-settings.ts';
import type { ScanSpec } from '../../shared/task/scan-spec.ts';
import type { SkipHints } from '../../shared/task/skip-hints.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { Range } from '../../shared/types/range.ts';
import type { ArrayAddress, VectorAddress } from './addresses.ts';
import type { JoinKeys } from './join-keys.ts';
import type { TextInput } from './text-input.ts';

export interface ScanRequest<Spec extends ScanSpec = ScanSpec> extends ScanSettings {
  readonly spec: Spec;
  /** Join keys, by the index of the column that they are matched with. */
  readonly keyed: readonly { readonly column: number; readonly keys: JoinKeys }[];
  readonly hints: SkipHints;
  /** The caller aborts it before `close`, and reports its counters beside the scan's. */
  readonly access: Access;
  readonly slices: number;
  /** SET threads. More than `slices` asks for more reads at once. */
  readonly threads?: number;
  /** The query's, and how many of its scans read ahead at the same time. */
  readonly budget: MemoryBudget;
  readonly scans: number;
}

export interface ChunkInput {
  readonly kind: 'parquet';
  readonly chunk: Omit<EncodedChunk, 'parts'>;
  readonly parts: readonly ArrayAddress[];
  /** Who owns the decoded column, if it is to outlive the morsel. */
  readonly owner: number | undefined;
}

/** Where a slice gets one column of a morsel from. */
export type ColumnInput =
  | { readonly kind: 'cached'; readonly address: VectorAddress }
  | { readonly kind: 'constant'; readonly value: Datum }
  | { readonly kind: 'series'; readonly series: Series }
  /** In a sieve, a column that the filter does not read. */
  | { readonly kind: 'absent' }
  | ChunkInput;

/** A sieve joins survivors up to `gapRows` apart, and gives up if its ranges pass `mostRows`. */
export interface Mesh {
  readonly gapRows: number;
  readonly mostRows: number;
}

/** What is asked of a column that ascends. */
export interface KeyRange {
  readonly column: number;
  readonly predicate: Predicate;
}

export interface ScanMorsel {
  readonly id: string;
  /** Whether `done` is to be called for it. */
  readonly wantsReceipt: boolean;
  readonly rows: number;
  readonly columns: readonly ColumnInput[];
  /** By column: which of its input's rows are the morsel's, if not all. */
  readonly picks?: readonly (RowRanges | undefined)[];
  /** By column: who owns the copy of the picked rows, if it is to outlive the morsel. */
  readonly keepers?: readonly (number | undefined)[];
  /** Those of its rows that count, if not all. Unlike picks, they cost no copy. */
  readonly runs?: RowRanges;
  readonly keyRange?: KeyRange;
  /** Set if only the segment's filter is to run, to find the rows that pass it. */
  readonly sieve?: Mesh;
  /** Whether a sieve has judged all its rows already. */
  readonly isSieved?: boolean;
  /** A part of a CSV or JSON file, which stands for `rows` and `columns`. */
  readonly text?: TextInput;
}

export function ownersIn({ columns, keepers = [] }: ScanMorsel): number[] {
  const decoding = columns.map((input) => (input.kind === 'parquet' ? input.owner : undefined));
  return [...decoding, ...keepers].filter((owner) => owner !== undefined);
}

/** A decoded column that stays in the pool. */
export interface KeptColumn {
  readonly address: VectorAddress;
  readonly bytes: number;
  readonly hasNulls: boolean;
  /** True bounds on the values of an exact type. */
  readonly extent: Range | undefined;
  /** How many Parquet pages it was decoded from. */
  readonly pages?: number;
}

export interface ScanReceipt {
  /** By column, those that were decoded for an owner. */
  readonly kept: readonly (KeptColumn | undefined)[];
  /** By column, the picked rows that were copied for a keeper. */
  readonly copies?: readonly (Pick<KeptColumn, 'address' | 'bytes'> | undefined)[];
  readonly counters: Counters;
  /** From a sieve with a key range: the rows that lie in it. */
  readonly inKeyRange?: RowRanges;
  /** From a sieve: ranges that hold every row that passed, unless it gave up. */
  readonly survivors?: RowRanges;
  /** The first key of the last row that the slice's Top-N holds, once that is full. */
  readonly bound?: Datum;
  /** What was wrong with a part of a CSV or JSON file, which then gave no rows. */
  readonly fault?: Fault;
  /** The records that a load left out of a part. */
  readonly badRecords?: readonly BadRecord[];
}

/** One node's part of a scan, on the node's main thread. */
export interface Scan {
  /** Every morsel that is ready; undefined at the end. Waits while the read-ahead is full. */
  next(): Promise<readonly ScanMorsel[] | undefined>;
  /** If true, `next` has given the last of them. */
  readonly isDrained?: boolean;
  /** A slice has finished with the morsel's batch. */
  done(morsel: ScanMorsel, receipt: ScanReceipt): void;
  /** Call when no slice touches the scan any more, also after a failure. */
  close(): Promise<void>;
  counters(): Counters;
  /** The paths of the files of which anything was read. Left out by readers that have none. */
  readonly filesRead?: ReadonlySet<string>;
  /** What a load left out. If they are too many, or one is fatal, the scan has ended early. */
  badRows?(): readonly BadRow[];
}
