import { bind } from '../../bind/binder.ts';
import type { ColumnDefinition, TableDefinition } from '../../catalog/objects.ts';
import { declaredDefault, declaredType } from '../../catalog/spelling.ts';
import type { StatementResult } from '../../session/session.ts';
import { textResult } from '../../session/text-result.ts';
import type { Name, Query } from '../../sql/ast.ts';
import type { StatementContext } from '../context.ts';

/** DuckDB's columns. */
const HEADER = ['column_name', 'column_type', 'null', 'key', 'default', 'extra'];

export async function describeSubject(
  syntax: Query,
  context: StatementContext,
): Promise<StatementResult> {
  const { query, widths } = bind(syntax, await context.bindContext());
  const table = wholeTable(syntax, context);
  const rows = table
    ? table.columns.map((column) => describeColumn(table, column))
    : query.output.map(({ id, name, type }) => {
        const declared = declaredType({ type, ...widths.of(id) });
        return [name, declared, 'YES', null, null, null];
      });
  return textResult(HEADER, rows);
}

/** The table, if the query is no more than `SELECT * FROM table`. */
function wholeTable({ body, commonTables }: Query, { names }: StatementContext) {
  if (body.kind !== 'select' || commonTables.length > 0) return undefined;
  const { from, items } = body;
  if (from?.kind !== 'named' || from.alias || items.length > 1 || items[0].kind !== 'star') {
    return undefined;
  }
  const relation = names.find(from);
  return relation?.kind === 'table' ? relation : undefined;
}

function describeColumn(table: TableDefinition, column: ColumnDefinition): (string | null)[] {
  const { id, name, required } = column;
  const { constraints, distribution, sortKey, indexes } = table;
  const kinds = constraints.filter(({ columns }) => columns.includes(id)).map(({ kind }) => kind);
  const unique = kinds.includes('unique') ? 'UNI' : null;
  const extra = [
    ...(distribution.style === 'key' && distribution.column === id ? ['DISTKEY'] : []),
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

/** The tables and views of one schema, or of all on the search path. */
export function showTables(
  schema: Name | undefined,
  { names, rights }: StatementContext,
): StatementResult {
  const [builtIn] = schema ? names.schemasFor({ schema }) : [];
  const schemas = schema ? [builtIn ?? names.schema(schema).name] : names.visibleSchemas();
  const shown = schemas
    .flatMap((each) => names.relationsIn(each))
    .filter((relation) => (relation.kind === 'system' ? schema : rights.sees(relation)));
  const rows = [...new Set(shown.map(({ name }) => name))].sort().map((name) => [name]);
  return textResult(['name'], rows);
}
