import { MAX_DECIMAL_PRECISION, type SqlType } from '../../../shared/types/sql-type.ts';
import type { AttachedTable, InsertedRows } from '../../attach/attached-catalog.ts';
import { castRows } from '../../attach/cast-rows.ts';
import { valuesOf, widthOf } from '../../bind/bind-values.ts';
import { Binder } from '../../bind/binder.ts';
import { defineCommonTables } from '../../bind/common-table.ts';
import { emptyScope, type Scope } from '../../bind/scope.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { literal } from '../../plan/build-expr.ts';
import type { AttachedSchema } from '../../session/names.ts';
import type { Name } from '../../sql/ast.ts';
import type { Insert, Rows } from '../../sql/ast-dml.ts';
import { syntaxError, unsupported } from '../../sql/errors.ts';
import type { StatementContext } from '../context.ts';
import { bindGiven } from '../dml/bind-assignments.ts';
import { bareRows, filledColumns } from '../dml/bind-insert.ts';

export async function bindAttachedInsert(
  statement: Insert,
  place: AttachedSchema,
  context: StatementContext,
): Promise<{ table: AttachedTable; rows: InsertedRows }> {
  const table = await context.attachedTables.table(place, statement.target.name.name);
  const binder = new Binder(await context.bindContext());
  const outer = defineCommonTables(binder, statement.commonTables, emptyScope('a statement'));
  const rows = bindSource(binder, table.asWritten ?? table.definition, statement, outer);
  for (const common of outer.commonTables ?? []) common.checkIfUnused();
  return { table, rows };
}

export async function attachedParameterTypes(
  statement: Insert,
  place: AttachedSchema,
  context: StatementContext,
): Promise<(SqlType | undefined)[]> {
  if (context.parameters.length === 0) return [];
  context.rights.check('insert', place.attachment);
  const { rows } = await bindAttachedInsert(statement, place, context);
  return rows.binder.parameterTypes(castRows(rows).plan);
}

function bindSource(
  binder: Binder,
  table: TableDefinition,
  { columns, source }: Insert,
  outer: Scope,
): InsertedRows {
  const { offset } = source;
  if (source.kind === 'rows') {
    if (columns !== 'byName') return bindRows(binder, table, columns, source, outer);
    throw syntaxError('BY NAME needs a query, whose columns have names', offset);
  }
  const rows = bareRows(source);
  if (rows && columns !== 'byName') {
    const scope = defineCommonTables(binder, source.commonTables, outer);
    return bindRows(binder, table, columns, rows, scope);
  }
  const query = binder.query(source, outer);
  const names =
    columns === 'byName' ? query.output.map(({ name }) => ({ text: name, offset })) : columns;
  return { binder, query, columns: filledColumns(table, names, query.output.length, offset) };
}

/** Only the source knows a column's default, and gives it if the column is left out. */
function bindRows(
  binder: Binder,
  table: TableDefinition,
  names: readonly Name[],
  { rows, offset }: Rows,
  outer: Scope,
): InsertedRows {
  const given = filledColumns(table, names, widthOf(rows), offset)
    .map((column, at) => ({ column, at }))
    .filter(({ at }) => rows.some((row) => row[at].kind !== 'default'));
  const scope = emptyScope('VALUES', outer);
  const cells = rows.map((row) =>
    given.map(({ column, at }) => {
      const cell = row[at];
      if (cell.kind === 'number' && column.type.kind === 'varchar' && isLong(cell.text)) {
        return literal(cell.text, column.type);
      }
      if (cell.kind !== 'default') return bindGiven(binder, cell, column, scope);
      const hint = 'Insert those rows apart, and leave the column out.';
      throw unsupported('DEFAULT in only some rows for an attached table', cell.offset, hint);
    }),
  );
  return { binder, query: valuesOf(binder, cells), columns: given.map(({ column }) => column) };
}

/** No type here holds it, but a NUMERIC that is written as text may. */
function isLong(number: string): boolean {
  return number.replace(/\D/g, '').length > MAX_DECIMAL_PRECISION;
}
