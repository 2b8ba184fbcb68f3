import type { ContentFile, LiveFile } from '../../../shared/formats/iceberg/model.ts';
import { sameType } from '../../../shared/types/sql-type.ts';
import { Binder } from '../../bind/binder.ts';
import { scanOf } from '../../bind/relation.ts';
import type { ColumnDefinition, TableDefinition } from '../../catalog/objects.ts';
import { castTo } from '../../functions/coerce.ts';
import { columnRef } from '../../plan/build-expr.ts';
import { warehouseSource } from '../../sources/iceberg/warehouse-source.ts';
import type { TableContents } from '../../tables/table-change.ts';
import type { StatementContext } from '../context.ts';
import { checked, defaultValue } from './assign.ts';
import { ascendingBy, planWrite, type TableWrite } from './plan-write.ts';
import { changeOf, writeFiles } from './run-write.ts';

/** Replaces all the table's files by those that its new definition asks for. */
export async function rewriteTable(
  context: StatementContext,
  from: TableDefinition,
  to: TableDefinition,
): Promise<void> {
  const { transaction } = context;
  const contents = await transaction.contents(from);
  const planned = await planCopy(context, from, to, contents);
  const change = changeOf(transaction, planned, await writeFiles(context, planned.write));
  transaction.change(to, { ...change, kind: 'overwrite' });
}

/** Copies the live rows of some data files to new, sorted ones. The table is not told of them. */
export async function rewriteFiles(
  context: StatementContext,
  table: TableDefinition,
  files: readonly LiveFile[],
): Promise<ContentFile[]> {
  const { transaction } = context;
  const contents = await transaction.contents(table);
  const deletes = contents.files.filter(({ content }) => content !== 'data');
  const chosen = { ...contents, files: [...files, ...deletes] };
  const planned = await planCopy(context, table, table, chosen);
  const targets = planned.write.targets.map((target) => ({ ...target, gathersStatistics: false }));
  const outcome = await writeFiles(context, { ...planned.write, targets });
  return [...changeOf(transaction, planned, outcome).added];
}

async function planCopy(
  context: StatementContext,
  from: TableDefinition,
  to: TableDefinition,
  contents: TableContents,
): Promise<TableWrite> {
  const { transaction, ids } = context;
  const binder = new Binder(await context.bindContext([]));
  const source = warehouseSource(from, contents, { bucketCount: transaction.bucketCount });
  const { plan, output } = scanOf(source, ids);
  const values = to.columns.map((column) => {
    const at = from.columns.findIndex(({ id }) => id === column.id);
    if (at < 0) {
      return column.identity ? undefined : checked(defaultValue(binder, column), column, to);
    }
    const old = columnRef(output[at]);
    if (storesAlike(from.columns[at], column)) return old;
    return checked(castTo(old, column.type), column, to);
  });
  const order = ascendingBy(commonOrder(contents.files, to));
  return planWrite(binder, transaction, {
    table: to,
    input: plan,
    insertions: [{ values }],
    order,
  });
}

function storesAlike(a: ColumnDefinition, b: ColumnDefinition): boolean {
  const sameLimits = a.length === b.length && a.padded === b.padded && a.required === b.required;
  return sameLimits && sameType(a.type, b.type);
}

/** What most rows are sorted by: a table keeps the order it was made in, even without a sort key. */
function commonOrder(files: readonly LiveFile[], table: TableDefinition): number[] {
  const rowsByOrder = new Map<string, number>();
  let best: readonly number[] = [];
  for (const { content, sortedBy, rows } of files) {
    if (content !== 'data') continue;
    const total = (rowsByOrder.get(sortedBy.join()) ?? 0) + rows;
    rowsByOrder.set(sortedBy.join(), total);
    if (total > (rowsByOrder.get(best.join()) ?? 0)) best = sortedBy;
  }
  return best.filter((field) => table.columns.some(({ id }) => id === field));
}
