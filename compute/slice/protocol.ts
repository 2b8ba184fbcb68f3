// What a node's main thread and its slices say to each other. The unit is the job: one kind of work
// and a growing list of morsels. Every slice of a job gets the whole list, and claims from it.

import type { MissCause } from '../../shared/errors/miss.ts';
import type { ErrorData } from '../../shared/errors/shoal-error.ts';
import type { PoolMeter } from '../../shared/memory/pool.ts';
import type { TopKey } from '../../shared/pruning/top-bound.ts';
import type { BuildStep } from '../../shared/runtime/build/build-step.ts';
import type { JoinTable, KeyFilter } from '../../shared/runtime/join-table.ts';
import type { GroupRoom } from '../../shared/runtime/segment.ts';
import type { ScanSpec } from '../../shared/task/scan-spec.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { Constant, SinkSpec } from '../../shared/task/stream-task.ts';
import type { WindowSpec } from '../../shared/task/window-spec.ts';
import type { FileGroup, Written } from '../../shared/task/write-spec.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import type { VectorAddress } from '../scan/addresses.ts';
import type { ScanMorsel, ScanReceipt } from '../scan/scan.ts';
import type { Run } from '../sort/runs.ts';
import type { SavedChunk, SavedShare } from '../spill/saved-rows.ts';
import type { FilePart } from '../write/file-part.ts';

export interface SegmentWork {
  readonly kind: 'segment';
  /** The segment's place in its task, which starts the names of its morsels. */
  readonly position: number;
  readonly codeHash: string;
  readonly constants: readonly Constant[];
  readonly scan?: Pick<ScanSpec, 'format' | 'columns'>;
  /** Set if the scan wants to hear the bound of the sink's Top-N. */
  readonly top?: TopKey;
  readonly windows?: readonly WindowSpec[];
  readonly room?: GroupRoom;
  readonly tables: readonly JoinTable[];
  readonly keyFilters: readonly KeyFilter[];
  readonly sink: SinkSpec;
  /** How many slices may take part. */
  readonly slices: number;
  /** The pool's owners of what lasts only as long as the stream, and of what the sink keeps. */
  readonly scratchOwner: number;
  readonly sinkOwner: number;
}

export type Work = SegmentWork | { readonly kind: 'build' };

export interface SavedMorsel {
  readonly kind: 'saved';
  readonly name: string;
  readonly share: SavedShare;
  /** Each starts a column that counts its rows. */
  readonly ordinals?: readonly number[];
  /** A last column for a join in passes: which rows have matched in an earlier block, if any ran. */
  readonly matched?: Int8Array | 'never';
  /** Set if it holds all the rows of one group of files. */
  readonly group?: FileGroup;
}

export type Morsel = { readonly kind: 'scan'; readonly scan: ScanMorsel } | SavedMorsel | BuildStep;

/** A scan's morsel whose columns are all cached, as it travels. */
export type CachedMorsel = [
  id: string,
  rows: number,
  runs: number[] | null,
  ...columns: VectorAddress[],
];

export type PackedMorsel = Morsel | CachedMorsel;

export interface MoreMorsels {
  readonly morsels: readonly PackedMorsel[];
  /** No more will follow. */
  readonly sealed: boolean;
}

export type ToSlice =
  | { readonly kind: 'code'; readonly hash: string; readonly code: string }
  | { readonly kind: 'forget'; readonly hash: string }
  | ({
      readonly kind: 'open';
      readonly job: number;
      readonly work: Work;
      /** The words of a `JobControl`. */
      readonly control: Int32Array;
    } & MoreMorsels)
  | ({ readonly kind: 'morsels'; readonly job: number } & MoreMorsels)
  /** The job was stopped, or its output has room again. */
  | { readonly kind: 'wake'; readonly job: number };

/** What a job passes on while it runs. */
export type Progress =
  | { readonly kind: 'receipt'; readonly morsel: number; readonly receipt: ScanReceipt }
  | FilePart
  | { readonly kind: 'rows'; readonly batch: Batch; readonly bytes: number; readonly name: string };

/** What a sink leaves in the pool: a buffer's chunks, or sorted runs. */
export interface SinkResult {
  readonly counters: Counters;
  readonly chunks?: readonly SavedChunk[];
  readonly runs?: readonly Run[];
  /** Without the files, which the main thread knows. */
  readonly written?: Written;
}

export interface SegmentResult {
  readonly rowsRead: number;
  /** If the source is a scan: its time on this slice, and the rows that its filter dropped. */
  readonly scan?: Counters;
  readonly memory: Pick<PoolMeter, 'peakBytes' | 'takenBytes'>;
  readonly windows: readonly Counters[];
  readonly steps: readonly Counters[];
  readonly sink: SinkResult;
}

/** What a job that does not run is waiting for: its turn, a morsel, or room for its output. */
export type Pause = 'slice' | 'input' | 'output';

/** How a slice spent its time on a job. Moments are by `processClock`. */
export interface SliceTimes {
  /** When it won its first morsel, if it did. */
  readonly startedAt?: number;
  readonly endedAt: number;
  readonly activeMs: number;
  readonly spillReadMs: number;
  readonly pausedMs: Readonly<Record<Pause, number>>;
}

export type Outcome =
  | { readonly kind: 'done'; readonly times: SliceTimes; readonly result?: SegmentResult }
  | { readonly kind: 'missed'; readonly cause: MissCause }
  | {
      readonly kind: 'failed';
      readonly error: ErrorData;
      /** What it had counted, unless the slice itself was lost. */
      readonly times?: SliceTimes;
      readonly result?: SegmentResult;
    };

export type FromSlice =
  | { readonly kind: 'ready' }
  | { readonly kind: 'progress'; readonly job: number; readonly progress: Progress }
  /** The slice has let go of the job and of all its memory. */
  | { readonly kind: 'ended'; readonly job: number; readonly outcome: Outcome }
  /** The pool is spent. The slice waits until `answer` holds one of `RECLAIM`'s other values. */
  | { readonly kind: 'reclaim'; readonly bytes: number; readonly answer: Int32Array };

export const RECLAIM = { asked: 0, freed: 1, refused: 2 } as const;
