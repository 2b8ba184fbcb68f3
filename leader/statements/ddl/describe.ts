import { bind } from '../../bind/binder.ts';
import type { ColumnDefinition, TableDefinition } from '../../catalog/objects.ts';
import { declaredDefault, declaredType } from '../../catalog/spelling.ts';
import { distKeyOf } from '../../catalog/stored-columns.ts';
import type { StatementResult } from '../../session/session.ts';
import { textResult } from '../../session/text-result.ts';
import type { Query } from '../../sql/ast.ts';
import type { StatementContext } from '../context.ts';

/** DuckDB's columns. */
const HEADER = ['column_name', 'column_type', 'null', 'key', 'default', 'extra'];

export async function describeSubject(
  syntax: Query,
  context: StatementContext,
): Promise<StatementResult> {
  const { query, widths } = bind(syntax, await context.bindContext());
  const table = await wholeTable(syntax, context);
  const rows = table
    ? table.columns.map((column) => describeColumn(table, column))
    : query.output.map(({ id, name, type }) => {
        const declared = declaredType({ type, ...widths.of(id) });
        return [name, declared, 'YES', null, null, null];
      });
  return textResult(HEADER, rows);
}

/** The table, if the query is no more than `SELECT * FROM table`. */
async function wholeTable(
  { body, commonTables }: Query,
  { names, attachedTables }: StatementContext,
) {
  if (body.kind !== 'select' || commonTables.length > 0) return undefined;
  const { from, items } = body;
  if (from?.kind !== 'named' || from.alias || items.length > 1 || items[0].kind !== 'star') {
    return undefined;
  }
  const place = names.attached(from.schema);
  if (place) return from.at ? undefined : (await attachedTables.table(place, from.name)).definition;
  const relation = names.find(from);
  return relation?.kind === 'table' ? relation : undefined;
}

function describeColumn(table: TableDefinition, column: ColumnDefinition): (string | null)[] {
  const { id, name, required } = column;
  const { constraints, sortKey, indexes } = table;
  const kinds = constraints.filter(({ columns }) => columns.includes(id)).map(({ kind }) => kind);
  const unique = kinds.includes('unique') ? 'UNI' : null;
  const extra = [
    ...(distKeyOf(table) === id ? ['DISTKEY'] : []),
    ...(sortKey.includes(id) ? [`SORTKEY ${sortKey.indexOf(id) + 1}`] : []),
    ...indexes
      .filter(({ columns }) => columns.includes(id))
      .map((index) => `${index.kind.toUpperCase()} INDEX ${index.name}`),
  ];
  return [
    name,
    declaredType(column),
    required ? 'NO' : 'YES',
    kinds.includes('primaryKey') ? 'PRI' : unique,
    declaredDefault(column) ?? null,
    extra.join(', ') || null,
  ];
}
