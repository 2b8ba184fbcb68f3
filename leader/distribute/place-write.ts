import { defined } from '../../shared/errors/assert.ts';
import { BIGINT, decimal, MAX_DECIMAL_PRECISION } from '../../shared/types/sql-type.ts';
import { castTo } from '../functions/coerce.ts';
import { bindCall } from '../functions/registry.ts';
import { columnRef, literal } from '../plan/build-expr.ts';
import type { Column, ColumnId } from '../plan/expr.ts';
import type { Ids, OrderKey } from '../plan/plan.ts';
import type { DeleteTarget, ExportTarget, Numbering, Write, WriteTarget } from '../plan/write.ts';
import { ANYWHERE } from './partitioning.ts';
import type { Save, SaveRouting, WriteSink, WritesNode } from './physical-plan.ts';
import { onNodes, project, read, routedSave, type Side, save } from './side.ts';

/** Wide enough for `seed + step * ordinal` to overflow only in the cast to its column's type. */
const COUNTER = decimal(MAX_DECIMAL_PRECISION, 0);

/** Brings the rows of a write's query to the slices that are to write them. */
export function placeWrite({ numberings, targets }: Write, rows: Side, ids: Ids): WritesNode {
  const saved: Save | undefined =
    targets.length > 1 || numberings.length > 0
      ? { ...save(rows, 'local', [], ids), numberings }
      : undefined;
  const sinks = targets.map((target) => {
    const side = saved ? readNumbered(saved, numberings, ids) : onNodes(rows, ids);
    return placeTarget(target, wantedBy(target, side), ids);
  });
  return { kind: 'writes', site: 'leader', rows: rows.plan.rows, sinks };
}

function readNumbered(saved: Save, numberings: readonly Numbering[], ids: Ids): Side {
  const side = read(saved, ANYWHERE);
  const ordinals = numberings.map(() => ids.column('ordinal', BIGINT));
  const items = numberings.map(({ column, seed, step }, at) => {
    const steps = bindCall('*', [columnRef(ordinals[at]), literal(step, COUNTER)]);
    return { column, expr: castTo(bindCall('+', [steps, literal(seed, COUNTER)]), column.type) };
  });
  const plan = { ...side.plan, ordinals: ordinals.map((column) => column.id) };
  return project({ ...side, plan }, items);
}

function wantedBy({ when }: WriteTarget, side: Side): Side {
  if (when === undefined) return side;
  const { plan: input } = side;
  const conjuncts = [columnRef(columnOf(side, when))];
  return { ...side, plan: { kind: 'filter', site: 'nodes', rows: input.rows, input, conjuncts } };
}

function columnOf({ columns }: Side, id: ColumnId): Column {
  return defined(
    columns.find((column) => column.id === id),
    'column of a target',
  );
}

function placeTarget(target: WriteTarget, side: Side, ids: Ids): WriteSink {
  const order = orderOf(target);
  const written = target.kind === 'delete' ? [target.file, target.position] : target.columns;
  const keys = order.map((key) => key.column).filter((id) => !written.includes(id));
  const columns = [...written, ...keys].map((id) => columnOf(side, id));
  const grouped = groupRows(target, { ...side, columns: [...new Set(columns)] }, order, ids);
  const input = grouped ? read(grouped, ANYWHERE, true).plan : side.plan;
  return { kind: 'write', target, input, columns, order, grouped };
}

function orderOf(target: WriteTarget): readonly OrderKey[] {
  if (target.kind !== 'insert' && target.kind !== 'export') return [];
  const partition = (target.partitionBy ?? []).map(({ id }) => id);
  const leading = partition.map((column) => ({ column, descending: false, nullsFirst: false }));
  return [...leading, ...target.order];
}

/** Where one slice must have all the rows of a file: the exchange that gives each its bucket. */
function groupRows(
  target: WriteTarget,
  side: Side,
  order: readonly OrderKey[],
  ids: Ids,
): Save | undefined {
  switch (target.kind) {
    case 'insert': {
      if (!target.bucketing) return byRanges(side, order, ids);
      const { column, count: bucketCount } = target.bucketing;
      const distkey = { type: columnOf(side, column).type, bucketCount };
      return routedSave(side, { by: 'distkey', column, distkey }, ids);
    }
    case 'delete':
      return routedSave(side, byDataFile(target), ids);
    case 'export':
      return groupExport(target, side, ids);
    case 'analyze':
      return undefined;
  }
}

function byDataFile({ file, files }: DeleteTarget): SaveRouting {
  return { by: 'value', column: file, groups: files.map(({ group }) => group) };
}

function groupExport({ to, partitionBy, order }: ExportTarget, side: Side, ids: Ids) {
  if ('file' in to || to.isSerial) return routedSave(side, { by: 'nothing' }, ids);
  const keys = partitionBy.map((column) => column.id);
  return keys.length > 0 ? save(side, 'buckets', keys, ids) : byRanges(side, order, ids);
}

/** Files whose ranges do not overlap, so that a key is in one. The bounds come from a sample. */
function byRanges(side: Side, order: readonly OrderKey[], ids: Ids): Save | undefined {
  if (order.length === 0) return undefined;
  const sampled = { ...save(side, 'local', [], ids), sampled: order.map((key) => key.column) };
  return routedSave(read(sampled, ANYWHERE), { by: 'range', order, sampled }, ids);
}
