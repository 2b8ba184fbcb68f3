import { valuesOf, widthOf } from '../../bind/bind-values.ts';
import { defineCommonTables } from '../../bind/common-table.ts';
import { emptyScope, type Scope } from '../../bind/scope.ts';
import type { ColumnDefinition, TableDefinition } from '../../catalog/objects.ts';
import { caseWhen } from '../../optimize/build-plan.ts';
import { and, columnRef, FALSE, literal, not, TRUE } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Name, Query } from '../../sql/ast.ts';
import type { Insert, Rows } from '../../sql/ast-dml.ts';
import { placed, syntaxError } from '../../sql/errors.ts';
import { columnsNamed } from '../column-names.ts';
import { defaultValue } from './assign.ts';
import { bindGiven } from './bind-assignments.ts';
import { appendQuery, newRow } from './insert-into.ts';
import type { Insertion, RowChanges } from './plan-write.ts';
import type { Changing } from './target.ts';

export function bindInsert(changing: Changing, { columns, source }: Insert): RowChanges {
  const { binder, outer, table } = changing;
  if (source.kind === 'rows') {
    if (columns !== 'byName') return bindRows(changing, columns, source, outer);
    throw syntaxError('BY NAME needs a query, whose columns have names', source.offset);
  }
  const rows = bareRows(source);
  if (rows && columns !== 'byName') {
    return bindRows(
      changing,
      columns,
      rows,
      defineCommonTables(binder, source.commonTables, outer),
    );
  }

  const { offset } = source;
  const relation = binder.query(source, outer);
  const names =
    columns === 'byName' ? relation.output.map(({ name }) => ({ text: name, offset })) : columns;
  const filled = filledColumns(table, names, relation.output.length, offset);
  try {
    return appendQuery(binder, table, relation, filled);
  } catch (error) {
    throw placed(error, offset);
  }
}

/** VALUES in parentheses or after WITH takes the columns' types too. */
export function bareRows({ body, orderBy, limit, skip }: Query): Rows | undefined {
  if (body.kind !== 'values' || orderBy.length > 0 || limit || skip) return undefined;
  return { ...body, kind: 'rows' };
}

/** Without names, as in PostgreSQL, the values may run out before the columns do. */
export function filledColumns(
  table: TableDefinition,
  names: readonly Name[],
  width: number,
  offset: number,
): readonly ColumnDefinition[] {
  const columns = names.length > 0 ? columnsNamed(table, names) : table.columns.slice(0, width);
  if (columns.length === width) return columns;
  const which = width > columns.length ? 'more' : 'fewer';
  const counts = `${width} for ${columns.length}`;
  throw syntaxError(`INSERT has ${which} values than columns: ${counts}`, offset);
}

/** Where a column has DEFAULT in some rows, a flag says which, and the rows remain data. */
function bindRows(
  changing: Changing,
  names: readonly Name[],
  { rows, offset }: Rows,
  outer: Scope,
): RowChanges {
  const { binder, table } = changing;
  const width = widthOf(rows);
  const named = filledColumns(table, names, width, offset).map((column, at) => ({ column, at }));
  const given = named.filter(({ at }) => rows.some((row) => row[at].kind !== 'default'));
  const mixed = given.filter(({ at }) => rows.some((row) => row[at].kind === 'default'));

  const scope = emptyScope('VALUES', outer);
  const cells = rows.map((row) => [
    ...given.map(({ column, at }) => {
      const cell = row[at];
      if (cell.kind === 'default') return literal(null, column.type);
      return bindGiven(binder, cell, column, scope);
    }),
    ...mixed.map(({ at }) => (row[at].kind === 'default' ? TRUE : FALSE)),
  ]);
  const { plan, output } = valuesOf(binder, cells);
  const values = new Map(given.map(({ column }, at) => [column.id, columnRef(output[at])]));

  const identities: Flagged[] = [];
  for (const [at, entry] of mixed.entries()) {
    const { column } = entry;
    const isDefault = columnRef(output[given.length + at]);
    const value = columnRef(output[given.indexOf(entry)]);
    if (column.identity) identities.push({ column, isDefault });
    else values.set(column.id, caseWhen(isDefault, defaultValue(binder, column), value));
  }
  const insertions = byNumbering(identities, { values: newRow(binder, table, values) }, table);
  return { table, input: plan, insertions };
}

interface Flagged {
  readonly column: ColumnDefinition;
  readonly isDefault: Expr;
}

/** Parts the rows that are to be numbered from those that bring their own identity. */
function byNumbering(
  identities: readonly Flagged[],
  all: Insertion,
  table: TableDefinition,
): Insertion[] {
  let insertions = [all];
  for (const { column, isDefault } of identities) {
    insertions = insertions.flatMap(({ when, values }) => {
      const also = (test: Expr) => and(when ? [when, test] : [test]);
      return [
        { when: also(isDefault), values: values.with(table.columns.indexOf(column), undefined) },
        { when: also(not(isDefault)), values },
      ];
    });
  }
  return insertions;
}
