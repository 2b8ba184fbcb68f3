import type { BufferId } from '../../shared/task/stream-task.ts';
import type { Column, Expr } from '../plan/expr.ts';
import type { Ids } from '../plan/plan.ts';
import { operandsOf } from '../plan/walk-expr.ts';
import { ANYWHERE } from './partitioning.ts';
import type { JoinNode, ReadNode } from './physical-plan.ts';
import { read, save, withColumns } from './side.ts';

/**
 * The probe side of a join whose table would not fit, as saved rows, so that a node can join a few
 * buckets at a time. Unless it is saved already, the join's own stream saves it, where it lies.
 */
export interface Stage {
  readonly join: JoinNode;
  readonly read: ReadNode;
  readonly isNew: boolean;
  /** The columns that hold the join's keys. */
  readonly keys: readonly Column[];
  /** Where the passes put the build side's rows that a later segment outputs, if there is one. */
  readonly leftovers: BufferId;
}

export function stageOf(join: JoinNode, ids: Ids): Stage {
  const { input: plan } = join;
  const probes = join.keys.map((key) => key.probe);
  const leftovers = ids.next();
  if (plan.kind === 'read' && !plan.ordinals && probes.every(({ kind }) => kind === 'column')) {
    return { join, read: plan, isNew: false, keys: probes.flatMap(columnsIn), leftovers };
  }
  const built = new Set(join.build.columns.map((column) => column.id));
  const tested = join.conditions.flatMap(columnsIn).filter((column) => !built.has(column.id));
  const columns = withoutRepeats([...join.inputColumns, ...tested]);
  const { side, columns: keys } = withColumns(
    { plan, columns, partitioning: ANYWHERE },
    probes,
    ids,
  );
  const saved = save(
    side,
    'local',
    keys.map((key) => key.id),
    ids,
  );
  return { join, read: read(saved, ANYWHERE).plan, isNew: true, keys, leftovers };
}

function columnsIn(expr: Expr): Column[] {
  if (expr.kind !== 'column') return operandsOf(expr).flatMap(columnsIn);
  return [{ id: expr.id, name: 'staged', type: expr.type }];
}

function withoutRepeats(columns: readonly Column[]): Column[] {
  return [...new Map(columns.map((column) => [column.id, column])).values()];
}
