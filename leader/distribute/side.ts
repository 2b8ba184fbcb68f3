import type { BufferRead } from '../../shared/task/stream-task.ts';
import { isPassThrough, passThrough } from '../plan/build-expr.ts';
import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type { Ids, OrderKey, Projection } from '../plan/plan.ts';
import { ANYWHERE, type Distkey, type Partitioning } from './partitioning.ts';
import type { PhysicalPlan, ReadNode, Save, SaveRouting } from './physical-plan.ts';

/** A distributed subplan, the columns that are needed of it, and where its rows lie. */
export interface Side {
  readonly plan: PhysicalPlan;
  readonly columns: readonly Column[];
  readonly partitioning: Partitioning;
}

export function save(
  side: Side,
  part: BufferRead['part'],
  partitionBy: readonly ColumnId[],
  ids: Ids,
): Save {
  // Only nodes partition rows, so those of the leader go to one first.
  const { plan, columns } = partitionBy.length > 0 ? onNodes(side, ids) : side;
  return { kind: 'save', buffer: ids.next(), input: plan, columns, partitionBy, part };
}

export function routedSave(side: Side, routing: SaveRouting, ids: Ids): Save {
  return { ...save(onNodes(side, ids), 'buckets', [], ids), routing };
}

/** Sends each row to the node that owns its keys: by their hash, or by a table's DISTKEY. */
export function saveByKeys(
  side: Side,
  keys: readonly ColumnId[],
  distkey: Distkey | undefined,
  ids: Ids,
): Save {
  if (!distkey) return save(side, 'buckets', keys, ids);
  return routedSave(side, { by: 'distkey', column: keys[0], distkey }, ids);
}

export function read(
  from: Save,
  partitioning: Partitioning,
  wholeBuckets = false,
  rows = from.input.rows,
): Side & { readonly plan: ReadNode } {
  const ids = from.columns.map((column) => [column.id]);
  return {
    plan: { kind: 'read', site: 'nodes', rows, save: from, ids, wholeBuckets },
    columns: from.columns,
    partitioning,
  };
}

export function onNodes(side: Side, ids: Ids): Side {
  return side.plan.site === 'nodes' ? side : read(save(side, 'local', [], ids), ANYWHERE);
}

export function onLeader(side: Side, order: readonly OrderKey[] = [], limit?: number): Side {
  const { plan: input, columns } = side;
  if (input.site === 'leader' && order.length === 0) return side;
  const kind = input.site === 'leader' ? 'sort' : 'gather';
  const rows = Math.min(input.rows, limit ?? Number.POSITIVE_INFINITY);
  return {
    plan: { kind, site: 'leader', rows, input, columns, order, limit },
    columns,
    partitioning: ANYWHERE,
  };
}

/** Adds the items as columns. A column that only renames a partitioning key is that key too. */
export function project(side: Side, items: readonly Projection[]): Side {
  const added = items.filter((item) => !isPassThrough(item));
  if (added.length === 0) return side;
  const { site, rows } = side.plan;
  const keys = side.partitioning.keys.map((equal) => [...equal, ...copiesOf(equal, added)]);
  return {
    plan: { kind: 'project', site, rows, input: side.plan, items: added },
    columns: [...side.columns, ...added.map((item) => item.column)],
    partitioning: { ...side.partitioning, keys },
  };
}

export function copiesOf(sources: readonly ColumnId[], items: readonly Projection[]): ColumnId[] {
  return items
    .filter(({ expr }) => expr.kind === 'column' && sources.includes(expr.id))
    .map((item) => item.column.id);
}

/** Makes each expression a column of the side, and gives those columns. */
export function withColumns(
  side: Side,
  exprs: readonly Expr[],
  ids: Ids,
): { side: Side; columns: Column[] } {
  const items = exprs.map((expr): Projection => {
    const plain = expr.kind === 'column' && side.columns.find((column) => column.id === expr.id);
    return plain ? passThrough(plain) : { column: ids.column('key', expr.type), expr };
  });
  return { side: project(side, items), columns: items.map((item) => item.column) };
}

export function keepOnly(side: Side, needed: ReadonlySet<ColumnId>): Side {
  return { ...side, columns: side.columns.filter((column) => needed.has(column.id)) };
}
