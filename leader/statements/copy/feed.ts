// From the table that a load's files make to the rows that it stores.

import { Binder } from '../../bind/binder.ts';
import { scanOf } from '../../bind/relation.ts';
import type { ColumnDefinition, TableDefinition } from '../../catalog/objects.ts';
import { fieldsOf } from '../../catalog/stored-columns.ts';
import { castTo } from '../../functions/coerce.ts';
import { columnRef } from '../../plan/build-expr.ts';
import type { TableSource } from '../../plan/table-source.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import type { StatementContext } from '../context.ts';
import { checked } from '../dml/assign.ts';
import { newRow } from '../dml/insert-into.ts';
import { planWrite } from '../dml/plan-write.ts';
import { runWrite, writeFiles } from '../dml/run-write.ts';

/** A source, and for each column of the load the one of its own that feeds it. */
export interface Feed {
  readonly table: TableSource;
  readonly fields: readonly number[];
  /** The columns whose length and NOT NULL its reader enforces. A second check would copy them. */
  readonly screened: readonly ColumnDefinition[];
}

export interface LoadTarget {
  readonly table: TableDefinition;
  readonly columns: readonly ColumnDefinition[];
}

export function fieldsByName(table: TableSource, columns: readonly ColumnDefinition[]): number[] {
  const names = table.columns.map(({ name }) => name);
  const folded = names.map((name) => name.toLowerCase());
  return columns.map(({ name }) =>
    names.includes(name) ? names.indexOf(name) : folded.indexOf(name.toLowerCase()),
  );
}

function read(feed: Feed, { columns }: LoadTarget, { ids }: StatementContext) {
  const { plan: input, output } = scanOf(feed.table, ids);
  const values = columns.map(({ type }, at) => castTo(columnRef(output[feed.fields[at]]), type));
  return { input, values };
}

export async function storeFeed(
  feed: Feed,
  target: LoadTarget,
  context: StatementContext,
): Promise<StatementResult> {
  const { table, columns } = target;
  const binder = new Binder(await context.bindContext([]));
  const { input, values: loaded } = read(feed, target, context);
  const given = new Map(columns.map(({ id }, at) => [id, loaded[at]]));
  const values = newRow(binder, table, given).map((value, at) => {
    const { id } = table.columns[at];
    return feed.screened.some((column) => column.id === id) ? given.get(id) : value;
  });
  const changes = { table, input, insertions: [{ values }] };
  return runWrite(context, planWrite(binder, context.transaction, changes));
}

/** For NOLOAD. The rows go where ANALYZE sends them, so every value is read and none is written. */
export async function checkFeed(
  feed: Feed,
  target: LoadTarget,
  context: StatementContext,
): Promise<StatementResult> {
  const { table, columns } = target;
  const { input, values } = read(feed, target, context);
  const items = columns.map((column, at) => ({
    column: context.ids.column(column.name, column.type),
    expr: checked(values[at], column, table),
  }));
  const output = items.map(({ column }) => column);
  const sketched = { fields: fieldsOf(columns), columns: output.map(({ id }) => id) };
  await writeFiles(context, {
    query: { plan: { kind: 'project', input, items }, output },
    numberings: [],
    targets: [{ kind: 'analyze', name: table.name, ...sketched }],
  });
  return { ...NO_RESULT, rowsAffected: 0 };
}
