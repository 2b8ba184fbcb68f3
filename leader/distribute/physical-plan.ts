import type { BufferId, BufferRead } from '../../shared/task/stream-task.ts';
import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type { AggregateCall, JoinKind, OrderKey, Projection, Scan, Values } from '../plan/plan.ts';
import type { AggregatePhase } from '../specialize/descriptor.ts';

interface Placed {
  readonly site: 'leader' | 'nodes';
  /** The estimated number of rows. */
  readonly rows: number;
}

export interface ScanNode extends Placed, Scan {
  readonly maySkip: boolean;
  /** Those of the filter above, if it may skip by them. */
  readonly filters: readonly Expr[];
}

export interface ValuesNode extends Placed {
  readonly kind: 'values';
  readonly columns: readonly Column[];
  readonly data: Values['rows'];
}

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
  /** How its readers take the rows. */
  readonly part: BufferRead['part'];
  /** Set if they make a hash table of them. */
  readonly purpose?: 'hash';
}

export interface ReadNode extends Placed {
  readonly kind: 'read';
  readonly save: Save;
  /** The ids that the save's columns go by here, in order. Those that nothing reads have none. */
  readonly ids: readonly (readonly ColumnId[])[];
  readonly wholeBuckets: boolean;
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
  'DS_DIST_NONE' | 'DS_BCAST_INNER' | 'DS_DIST_INNER' | 'DS_DIST_OUTER' | 'DS_DIST_BOTH';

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

/** Every input defines all of `columns`. */
export interface UnionNode extends Placed {
  readonly kind: 'union';
  readonly inputs: readonly PhysicalPlan[];
  readonly columns: readonly Column[];
}

/** The exchange to the leader. With an order, the nodes sort and the leader merges. */
export interface GatherNode extends Placed {
  readonly kind: 'gather';
  readonly input: PhysicalPlan;
  readonly columns: readonly Column[];
  readonly order: readonly OrderKey[];
  readonly limit?: number;
}

/** Only on the leader. */
export interface SortNode extends Placed {
  readonly kind: 'sort';
  readonly input: PhysicalPlan;
  readonly columns: readonly Column[];
  readonly order: readonly OrderKey[];
  readonly limit?: number;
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
  | UnionNode
  | GatherNode
  | SortNode
  | LimitNode;

/** The column of a join's build side that a key filter is made from. */
export interface PublishedKey {
  readonly save: Save;
  readonly column: ColumnId;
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
  return 'input' in plan ? [plan.input] : [];
}

export function savesOf(plan: PhysicalPlan): readonly Save[] {
  if (plan.kind === 'read') return [plan.save];
  return plan.kind === 'join' ? [plan.build] : [];
}

export function positionOf(columns: readonly Column[], id: ColumnId): number {
  const position = columns.findIndex((column) => column.id === id);
  if (position < 0) throw new Error(`column ${id} is not among the columns passed on`);
  return position;
}
