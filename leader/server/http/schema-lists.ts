// For the schema browser.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { quoteIdentifier } from '../../../shared/runtime/scalar/quoting.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { declaredType } from '../../catalog/spelling.ts';
import { viewColumns } from '../../session/view-columns.ts';
import { RESERVED } from '../../sql/keywords.ts';
import type { StatementContext } from '../../statements/context.ts';
import { visibleRelations } from '../listed-objects.ts';
import type { ListedColumn, ListedRelation } from './messages.ts';

export function listRelations(context: StatementContext): ListedRelation[] {
  return visibleRelations(context).map(({ schema, name, kind }) => {
    return { schema, name, kind, sqlSchema: spelled(schema), sqlName: spelled(name) };
  });
}

/** Of one relation at a time, since to bind a view may open its files. */
export async function listColumns(
  context: StatementContext,
  query: URLSearchParams,
): Promise<ListedColumn[]> {
  const relation = visibleRelations(context).find(
    ({ schema, name }) => schema === query.get('schema') && name === query.get('name'),
  );
  if (!relation) throw new ShoalError('undefinedObject', 'there is no such table or view');
  const columns =
    relation.kind === 'view' ? await viewColumns(relation, context) : relation.columns;
  return columns.map((column, at) => ({
    name: column.name,
    sqlName: spelled(column.name),
    type: declaredType(column),
    keys: relation.kind === 'table' ? keysOn(relation, relation.columns[at].id) : [],
  }));
}

function keysOn({ distribution, sortKey }: TableDefinition, column: number): string[] {
  const isDistKey = distribution.style === 'key' && distribution.column === column;
  return [...(isDistKey ? ['DISTKEY'] : []), ...(sortKey.includes(column) ? ['SORTKEY'] : [])];
}

function spelled(name: string): string {
  return RESERVED.has(name) ? `"${name}"` : quoteIdentifier(name);
}
