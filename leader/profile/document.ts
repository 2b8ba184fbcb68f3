// What `EXPLAIN (FORMAT JSON)` prints and the history stores: plain JSON, and public. Times are in
// milliseconds. `activeMs` and the counters' timers are summed over slices; all others are wall time.

import type { Advice } from '../advice/advice.ts';

/** By the names in `shared/task/counter-names.ts`. One that does not apply is left out. */
export type ProfileCounters = Readonly<Record<string, number>>;

/** In the order in which a statement first meets them. docs/profiles.md says what each covers. */
export const PHASES = [
  'parse',
  'metadata',
  'bind',
  'optimize',
  'queue',
  'generate',
  'compile',
  'ship',
  'execute',
  'merge',
  'commit',
  'client',
  'other',
] as const;

export type Phase = (typeof PHASES)[number];

export interface QueryProfile {
  readonly version: 1;
  readonly queryId: number;
  /** `planned` is for EXPLAIN without ANALYZE. */
  readonly status: 'planned' | 'running' | 'success' | 'failed' | 'canceled';
  readonly error?: string;
  /** As the history keeps it: its start, without credentials. */
  readonly sql: string;
  /** Since 1970. Every other `startMs` counts from here. */
  readonly startedAt: number;
  readonly totalMs: number;
  /** They add up to `totalMs`. */
  readonly phases: Readonly<Record<Phase, number>>;
  /** Returned or written. */
  readonly rows: number;
  /** On the fullest node. */
  readonly peakMemoryBytes: number;
  readonly spilledBytes: number;
  /** The same for runs of the same plans, whatever their literals. Absent if there was no plan. */
  readonly planKey?: string;
  /** One for each plan that the statement ran, and for each rerun after a fault. */
  readonly plans: readonly PlanProfile[];
  readonly advice: readonly Advice[];
  /** How many of each were left out to bound the size. A fact may then name a step that is not listed. */
  readonly omitted?: Readonly<Partial<Record<'plans' | 'steps' | 'streams' | 'segments', number>>>;
}

export interface PlanProfile {
  /** The nodes that it ran on. Whatever is "by node" is in this order. */
  readonly nodes: readonly { readonly address: string; readonly slices: number }[];
  /** From the root down, each before its inputs. One that is no step's input is a root. */
  readonly steps: readonly StepProfile[];
  readonly streams: readonly StreamProfile[];
  readonly segments: readonly SegmentProfile[];
  readonly adaptations: readonly AdaptationProfile[];
  /** Whether `enable_adaptive_plans` was on. */
  readonly isAdaptive: boolean;
  readonly segmentsCompiled: number;
  readonly segmentsReused: number;
  /** Of each node. Absent if the plan never needed them. */
  readonly memory?: {
    readonly grantBytes: number;
    readonly limitBytes: number;
    /** The limit without `memory_limit`. */
    readonly nodeBytes: number;
  };
  /** The fault that ended this run, after which the next entry ran the plan again. */
  readonly fault?: string;
}

export type StepKind =
  | 'scan'
  | 'values'
  | 'filter'
  | 'project'
  | 'join'
  | 'aggregate'
  | 'window'
  | 'unnest'
  | 'union'
  | 'recursive'
  | 'lastRows'
  | 'exchange'
  | 'gather'
  | 'sort'
  | 'limit'
  | 'write';

export interface StepProfile {
  /** Unique within the statement. */
  readonly id: number;
  /** A join's are the side that probes, and then the exchange that it builds its table from. */
  readonly inputs: readonly number[];
  readonly kind: StepKind;
  /** As EXPLAIN shows it: `Hash Join DS_BCAST_INNER`. */
  readonly label: string;
  /** The lines under the label: `keys: a = b`. */
  readonly details: readonly string[];
  readonly site: 'leader' | 'nodes';
  readonly estimatedRows?: number;
  /** Absent if the step did not run, or its nodes failed before they could report. */
  readonly actualRows?: number;
  /** With the rates and ratios that they give. An exchange has those of both its halves. */
  readonly counters: ProfileCounters;
  /** With several nodes: the rows that each one's scan gave, or that an exchange brought to each. */
  readonly rowsByNode?: readonly number[];
  readonly scan?: ScanFacts;
  readonly join?: JoinFacts;
  readonly exchange?: ExchangeFacts;
  readonly aggregate?: { readonly phase: 'partial' | 'final' | 'whole'; readonly keys: number };
}

export interface TableName {
  readonly schema: string;
  readonly name: string;
}

/** A column of the scan with that id, which a key is made of unchanged. */
export interface ColumnOrigin {
  readonly step: number;
  readonly column: string;
  /** DISTKEYs of one family share their buckets. Absent for a type that has none. */
  readonly bucketFamily?: string;
  /** Estimates, where the statistics have them. NULL counts as a value for the share. */
  readonly distinctValues?: number;
  readonly commonestShare?: number;
}

export interface KeyProfile {
  readonly text: string;
  readonly origin?: ColumnOrigin;
}

/** How a table of the warehouse is stored. */
export interface TableLayout {
  readonly table: TableName;
  readonly distStyle: 'even' | 'key' | 'all';
  readonly distKey?: string;
  readonly sortKey: readonly string[];
  /** With a DISTKEY: the share of the rows that its fullest bucket has. */
  readonly fullestBucketShare?: number;
  /** The statements that wrote its data files. */
  readonly writes: number;
  /** The rows that its statistics describe, which include those deleted since ANALYZE. */
  readonly analyzedRows: number;
}

/** The tests of one column that bounds can judge. */
export interface SkippableFilter {
  readonly column: string;
  readonly estimatedShare: number;
  /** How many separate runs of a sorted column they may keep. */
  readonly runs: number;
  /** Whether the scan has no other tests, but for join filters. */
  readonly isWholeFilter: boolean;
}

export interface JoinFilter {
  readonly column: string;
  /** The id of the join whose keys the column is held against. */
  readonly join?: number;
  /** Whether files keep bounds of its type. */
  readonly hasBounds: boolean;
  readonly distinctValues?: number;
}

export interface ScanFacts {
  /** What EXPLAIN calls the table or files. */
  readonly source: string;
  /** Before any filter. For CSV and JSON it is an estimate. */
  readonly sourceRows: number;
  readonly meanFileBytes?: number;
  /** Absent for files, for tables that others keep, and for a table's past. */
  readonly layout?: TableLayout;
  /** For files: SQL that reads them in FROM, unless that is very long or holds a credential. */
  readonly from?: string;
  readonly columnsRead: number;
  readonly columnsTotal: number;
  /** The columns that the filter above it tests. */
  readonly filterColumns: readonly string[];
  /** The most selective first. */
  readonly skippable: readonly SkippableFilter[];
  readonly joinFilters: readonly JoinFilter[];
}

export interface JoinFacts {
  /** `inner`, `left`, `right`, `full`, `semi`, `anti`, `rightSemi`, `rightAnti`, `mark` or `single`. */
  readonly type: string;
  /** Redshift's name, such as `DS_DIST_NONE`. The inner side is the one that is built. */
  readonly distribution: string;
  /** The ids of its inputs. */
  readonly probe: number;
  readonly build: number;
  /** None for a nested loop. */
  readonly keys: readonly { readonly probe: KeyProfile; readonly build: KeyProfile }[];
  /** For a nested loop that `range_join_bins` would hash: the side whose values lie in the other's ranges. */
  readonly rangePoints?: 'probe' | 'build';
}

export interface ExchangeFacts {
  /** `local` rows stay on their node. */
  readonly kind: 'local' | 'broadcast' | 'distribute';
  readonly keys: readonly KeyProfile[];
  /** The rows that were saved, and their size in memory, over all nodes. */
  readonly rows?: number;
  readonly bytes?: number;
  /** The id of the exchange that saved the rows, if this one only reads them again. */
  readonly repeats?: number;
}

export interface StreamProfile {
  /** From 0 in each plan. */
  readonly id: number;
  readonly startMs: number;
  readonly elapsedMs: number;
  /** How often a guess failed and the stream ran again. */
  readonly reruns: number;
}

export interface SegmentProfile {
  /** From 0 in each plan. */
  readonly id: number;
  readonly stream: number;
  /** `scan t -> filter -> aggr (partial) -> dist #1` */
  readonly label: string;
  readonly site: 'leader' | 'nodes';
  /** From source to sink. They share the segment's time. */
  readonly steps: readonly number[];
  /** What `Compiler.cachedCode` finds its code by. */
  readonly codeKey: string;
  /** Whether this query compiled it, or which cache had it. */
  readonly codeOrigin: 'compiled' | 'memory' | 'redis';
  /** Generating and compiling it. A stream's segments compile at the same time. */
  readonly compileMs: number;
  /** More than 1 in a recursion, where the figures are those of all rounds. */
  readonly runs: number;
  /** The rows that its source gave, and that reached its sink. */
  readonly inputRows: number;
  readonly outputRows: number;
  /** Over the slices that took part, whether or not `slices` lists them all. */
  readonly sliceCount: number;
  readonly activeMs: number;
  readonly maxSliceMs: number;
  /** Of the segment as a whole, such as its memory. */
  readonly counters: ProfileCounters;
  /** On a very large cluster, only the busiest. The leader's own segment has one, with node -1. */
  readonly slices: readonly SliceProfile[];
}

export interface SliceProfile {
  readonly node: number;
  readonly slice: number;
  readonly startMs: number;
  readonly endMs: number;
  readonly activeMs: number;
  /** That it took from the segment's source. */
  readonly rows: number;
}

export interface AdaptationProfile {
  readonly afterStream: number;
  readonly reasons: readonly string[];
  readonly changes: readonly string[];
}
