import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../../shared/errors/suggest.ts';
import { defineField } from '../../../shared/formats/iceberg/fields.ts';
import type { FileFormat } from '../../../shared/task/file-format.ts';
import { matchName } from '../../bind/names.ts';
import { passThrough } from '../../plan/build-expr.ts';
import type { Column } from '../../plan/expr.ts';
import type { OrderKey, Plan, Query } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import type { ExportTarget, Write } from '../../plan/write.ts';
import { distinctNames } from '../../sources/text/column-names.ts';
import type { Name } from '../../sql/ast.ts';

export interface Export extends Pick<ExportTarget, 'name' | 'to' | 'maxFileBytes'> {
  readonly format: FileFormat;
  readonly partitionBy: readonly Name[];
  /** Whether the files hold the partition columns too. */
  readonly includesPartitions: boolean;
}

/**
 * The writers sort their own rows, so the plan outputs the keys of its order in place of sorting
 * by them. Only a LIMIT still needs the sort.
 */
function liftOrder(plan: Plan, isLimited = false): { plan: Plan; keys: readonly OrderKey[] } {
  if (plan.kind === 'sort') return { plan: isLimited ? plan : plan.input, keys: plan.keys };
  if (plan.kind === 'share') {
    const { plan: body, keys } = liftOrder(plan.body, isLimited);
    return { plan: { ...plan, body }, keys };
  }
  if (plan.kind !== 'project' && plan.kind !== 'filter' && plan.kind !== 'limit') {
    return { plan, keys: [] };
  }
  const { plan: input, keys } = liftOrder(plan.input, isLimited || plan.kind === 'limit');
  if (plan.kind !== 'project') return { plan: { ...plan, input }, keys };
  const dropped = outputOf(input).filter(
    ({ id }) =>
      keys.some(({ column }) => column === id) &&
      !plan.items.some(({ column }) => column.id === id),
  );
  return { plan: { ...plan, input, items: [...plan.items, ...dropped.map(passThrough)] }, keys };
}

function partitionColumns(output: readonly Column[], names: readonly Name[]): Column[] {
  const found: Column[] = [];
  for (const { text, offset } of names) {
    const [column, other] = matchName(output, text, ({ name }) => name);
    if (!column) {
      const hint = didYouMean(
        text,
        output.map(({ name }) => name),
      );
      throw new ShoalError('undefinedColumn', `the query has no column "${text}"`, {
        offset,
        hint,
      });
    }
    if (other || found.includes(column)) {
      throw new ShoalError('ambiguousColumn', `column "${text}" is named twice`, { offset });
    }
    found.push(column);
  }
  return found;
}

export function exportWrite(query: Query, request: Export): Write {
  const { name, to, format, maxFileBytes } = request;
  const partitionBy = partitionColumns(query.output, request.partitionBy);
  const stored = query.output.filter(
    (column) => request.includesPartitions || !partitionBy.includes(column),
  );
  if (stored.length === 0) {
    throw new ShoalError('invalidColumnReference', 'PARTITION BY leaves the files no column', {
      offset: request.partitionBy[0].offset,
      hint: 'Add INCLUDE to keep the partition columns in the files.',
    });
  }
  const given = stored.map((column) => column.name);
  const names = format.kind === 'csv' ? given : distinctNames(given);
  let lastId = 0;
  const fields = stored.map(({ type }, at) => defineField(names[at], type, false, () => ++lastId));
  const { plan, keys: order } = liftOrder(query.plan);
  const wanted = new Set([...query.output.map(({ id }) => id), ...order.map((key) => key.column)]);
  const output = outputOf(plan).filter(({ id }) => wanted.has(id));
  const columns = stored.map(({ id }) => id);
  const layout = { format, fields };
  return {
    query: { plan, output },
    numberings: [],
    targets: [{ kind: 'export', name, to, layout, columns, partitionBy, order, maxFileBytes }],
  };
}
