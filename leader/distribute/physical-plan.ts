import type { BucketRun } from '../../shared/task/routing.ts';
import type { BufferId, BufferRead } from '../../shared/task/stream-task.ts';
import type { SortKey } from '../../shared/vectors/vector.ts';
import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type {
  AggregateCall,
  JoinKind,
  OrderKey,
  Projection,
  Scan,
  Values,
  Window,
} from '../plan/plan.ts';
import type { FirstRows } from '../plan/table-source.ts';
import type { Numbering, WriteTarget } from '../plan/write.ts';
import type { AggregatePhase } from '../specialize/descriptor.ts';
import type { Distkey } from './partitioning.ts';

interface Placed {
  readonly site: 'leader' | 'nodes';
  /** The estimated number of rows. */
  readonly rows: number;
}

export interface ScanNode extends Placed, Scan {
  readonly maySkip: boolean;
  /** Those of the filter above, if it may skip by them. */
  readonly filters: readonly Expr[];
  readonly first?: FirstRows;
  /** Whether each node reads all of it. */
  readonly everywhere?: boolean;
}

export interface ValuesNode extends Placed {
  readonly kind: 'values';
  readonly columns: readonly Column[];
  readonly data: Values['rows'];
}

/** How a save puts rows into buckets, other than by hash. */
export type SaveRouting =
  | { readonly by: 'distkey'; readonly column: ColumnId; readonly distkey: Distkey }
  /** The column's values index `groups`, and each group gets a bucket. */
  | { readonly by: 'value'; readonly column: ColumnId; readonly groups: readonly number[] }
  | { readonly by: 'range'; readonly order: readonly OrderKey[]; readonly sampled: Save }
  /** To each node in turn. */
  | { readonly by: 'turn' }
  | { readonly by: 'nothing' };

/**
 * The producing half of an exchange: rows kept on the nodes until a later stream reads them. If
 * its input is on the leader, the rows are sent to the first node. Several reads may share one.
 */
export interface Save {
  readonly kind: 'save';
  readonly buffer: BufferId;
  readonly input: PhysicalPlan;
  readonly columns: readonly Column[];
  readonly partitionBy: readonly ColumnId[];
  readonly routing?: SaveRouting;
  /** How its readers take the rows. */
  readonly part: BufferRead['part'];
  /** Set if they make a hash table of them. */
  readonly purpose?: 'hash';
  /** Set for few groups that stay on their node. They may be merged in the stream that saves them. */
  readonly isBrief?: boolean;
  /** Whether each node saves the same rows. */
  readonly everywhere?: boolean;
  /** The columns that the leader wants a sample of. */
  readonly sampled?: readonly ColumnId[];
  /** Each reserves an ordinal for every row, once they are counted. */
  readonly numberings?: readonly Numbering[];
  /** The Top-N for each partition that reads it. */
  readonly readBy?: Pick<Window, 'partitionBy' | 'orderBy' | 'top' | 'withTies'>;
  /** Makes this a view: another way to read the rows of that save, which alone is filled. */
  readonly origin?: Save;
  /** For a view of some buckets only: those. */
  readonly within?: BucketRun;
  /** For a view that a join does not make its origin's table of: an id for its own. */
  readonly table?: number;
}

export interface ReadNode extends Placed {
  readonly kind: 'read';
  readonly save: Save;
  /** The ids that the save's columns go by here, in order. Those that nothing reads have none. */
  readonly ids: readonly (readonly ColumnId[])[];
  readonly wholeBuckets: boolean;
  /** The columns that hold the ordinals of the save's numberings. */
  readonly ordinals?: readonly ColumnId[];
}

export interface FilterNode extends Placed {
  readonly kind: 'filter';
  readonly input: PhysicalPlan;
  readonly conjuncts: readonly Expr[];
}

/** Adds columns. Which of them leave a segment is for its sink to say. */
export interface ProjectNode extends Placed {
  readonly kind: 'project';
  readonly input: PhysicalPlan;
  readonly items: readonly Projection[];
}

/** Redshift's names for which side of a join moves. The inner side is the one that is built. */
export type JoinDistribution =
  | 'DS_DIST_NONE'
  | 'DS_DIST_ALL_NONE'
  | 'DS_BCAST_INNER'
  | 'DS_DIST_INNER'
  | 'DS_DIST_OUTER'
  | 'DS_DIST_BOTH';

export interface JoinNode extends Placed {
  readonly kind: 'join';
  readonly type: JoinKind;
  readonly distribution: JoinDistribution;
  /** The side that probes, and those of its columns that are read above. */
  readonly input: PhysicalPlan;
  readonly inputColumns: readonly Column[];
  readonly build: Save;
  readonly keys: readonly {
    readonly probe: Expr;
    readonly build: ColumnId;
    readonly nullsMatch: boolean;
  }[];
  readonly conditions: readonly Expr[];
  readonly mark?: Column;
}

export interface AggregateNode extends Placed {
  readonly kind: 'aggregate';
  readonly phase: AggregatePhase;
  readonly input: PhysicalPlan;
  readonly keys: readonly Projection[];
  readonly calls: readonly AggregateCall[];
}

/** Its input gives whole partitions. Stacked on a read, windows are the source of a segment. */
export interface WindowNode extends Placed, Omit<Window, 'input'> {
  readonly input: ReadNode | WindowNode;
  /** Whether the window below has left the rows in its order. */
  readonly isSorted: boolean;
}

/** A projection above it reads the elements, at these offsets into their lists. */
export interface UnnestNode extends Placed {
  readonly kind: 'unnest';
  readonly input: PhysicalPlan;
  readonly lists: readonly { readonly list: ColumnId; readonly offset: Column }[];
  readonly ordinal: Column;
}

/** Only on the leader, which runs the step's streams once for each round. */
export interface RecursiveNode extends Placed {
  readonly kind: 'recursive';
  readonly id: number;
  /** The anchor and the step both define all of them. */
  readonly columns: readonly Column[];
  readonly anchor: PhysicalPlan;
  readonly step: PhysicalPlan;
  readonly distinct: boolean;
  /** The step's saves that each round fills anew, and those that are filled once, beforehand. */
  readonly repeated: readonly Save[];
  readonly constant: readonly Save[];
}

/** Only on the leader. */
export interface LastRowsNode extends Placed {
  readonly kind: 'lastRows';
  readonly id: number;
  readonly columns: readonly Column[];
}

/** Every input defines all of `columns`. */
export interface UnionNode extends Placed {
  readonly kind: 'union';
  readonly inputs: readonly PhysicalPlan[];
  readonly columns: readonly Column[];
}

interface Ordered {
  readonly input: PhysicalPlan;
  readonly columns: readonly Column[];
  readonly order: readonly OrderKey[];
}

/** The exchange to the leader. With an order, the nodes sort and the leader merges. */
export interface GatherNode extends Placed, Ordered {
  readonly kind: 'gather';
  readonly limit?: number;
  /** The only node drops this many first rows in order: the OFFSET of the limit above. */
  readonly skip?: number;
}

/** Only on the leader. */
export interface SortNode extends Placed, Ordered {
  readonly kind: 'sort';
  readonly limit?: number;
}

/** Files that the nodes write. The target's columns come first, and then any other keys. */
export interface WriteSink extends Ordered {
  readonly kind: 'write';
  readonly target: WriteTarget;
  /** Set if the input reads this save, each bucket of which makes files of its own. */
  readonly grouped?: Save;
}

/** Only at the root. It gives no rows. */
export interface WritesNode extends Placed {
  readonly kind: 'writes';
  readonly sinks: readonly WriteSink[];
}

/** Only on the leader. */
export interface LimitNode extends Placed {
  readonly kind: 'limit';
  readonly input: PhysicalPlan;
  readonly columns: readonly Column[];
  readonly limit?: number;
  readonly offset: number;
}

export type PhysicalPlan =
  | ScanNode
  | ValuesNode
  | ReadNode
  | FilterNode
  | ProjectNode
  | JoinNode
  | AggregateNode
  | WindowNode
  | UnnestNode
  | RecursiveNode
  | LastRowsNode
  | UnionNode
  | GatherNode
  | SortNode
  | LimitNode
  | WritesNode;

/** The column of a join's build side that a key filter is made from. */
export interface PublishedKey {
  readonly save: Save;
  readonly column: ColumnId;
  /** Whether the rows that it filters meet only the keys of their own node. */
  readonly isLocal: boolean;
}

export interface DistributedQuery {
  /** On the leader. */
  readonly root: PhysicalPlan;
  readonly output: readonly Column[];
  readonly publishedKeys: ReadonlyMap<number, PublishedKey>;
}

/** The inputs that stream into a node. Saved inputs are `savesOf`. */
export function pipedInputs(plan: PhysicalPlan): readonly PhysicalPlan[] {
  if (plan.kind === 'union') return plan.inputs;
  if (plan.kind === 'recursive') return [plan.anchor, plan.step];
  if (plan.kind === 'writes') return plan.sinks.map((sink) => sink.input);
  return 'input' in plan ? [plan.input] : [];
}

export function savesOf(plan: PhysicalPlan): readonly Save[] {
  if (plan.kind === 'read') return [plan.save];
  return plan.kind === 'join' ? [plan.build] : [];
}

/** The save that is filled for this one to be read. */
export function originOf(save: Save): Save {
  return save.origin ?? save;
}

export function readOf({ buffer, part, within }: Save): BufferRead {
  return within ? { buffer, part, within } : { buffer, part };
}

export function tableIdOf({ build }: JoinNode): number {
  return build.table ?? build.buffer;
}

/** Whether its probes flag the rows of its table, which a later segment then reads. */
export function tracksMatches({ type }: Pick<JoinNode, 'type'>): boolean {
  return type === 'right' || type === 'full' || type === 'rightSemi' || type === 'rightAnti';
}

/** Whether its table has a row of NULLs, for the probes that match nothing. */
export function hasNullRow({ type }: Pick<JoinNode, 'type'>): boolean {
  return type === 'left' || type === 'full' || type === 'single';
}

/** Whether what becomes of a probing row depends on all of the table, and not on each match alone. */
export function flagsProbes({ type }: Pick<JoinNode, 'type'>): boolean {
  return type !== 'inner' && type !== 'right' && type !== 'rightSemi' && type !== 'rightAnti';
}

/** A stack of windows from the bottom up, and the read under it. */
export function unstack(top: ReadNode | WindowNode): { read: ReadNode; windows: WindowNode[] } {
  if (top.kind === 'read') return { read: top, windows: [] };
  const { read, windows } = unstack(top.input);
  return { read, windows: [...windows, top] };
}

export function positionOf(columns: readonly Column[], id: ColumnId): number {
  const position = columns.findIndex((column) => column.id === id);
  if (position < 0) throw new Error(`column ${id} is not among the columns passed on`);
  return position;
}

export function sortKeysOf(order: readonly OrderKey[], columns: readonly Column[]): SortKey[] {
  return order.map((key) => ({ ...key, column: positionOf(columns, key.column) }));
}
