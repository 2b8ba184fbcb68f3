import type { Relation } from '../../catalog/objects.ts';
import { wrongKind } from '../../session/names.ts';
import type { Drop } from '../../sql/ast-ddl.ts';
import type { StatementContext } from '../context.ts';
import { checkDrops, dropRelations } from './dependents.ts';
import { dropIndexes } from './indexes.ts';
import { dropSchemas } from './schemas.ts';
import { noteSkipped } from './skipping.ts';

export function drop(statement: Drop, context: StatementContext): void {
  const { object } = statement;
  if (object === 'schema') dropSchemas(statement, context);
  else if (object === 'index') dropIndexes(statement, context);
  else {
    const relations = findRelations(object, statement, context);
    dropRelations(context.transaction, relations, statement.cascade ? 'cascade' : 'restrict');
  }
}

function findRelations(
  kind: Relation['kind'],
  statement: Drop,
  context: StatementContext,
): Relation[] {
  const { names } = context;
  return statement.names.flatMap((name) => {
    const relation = statement.ifExists ? names.find(name) : names.relation(name, kind);
    if (!relation) noteSkipped(context, kind, name.name.text, 'does not exist');
    if (!relation) return [];
    if (relation.kind === kind) {
      checkDrops(relation, context, name.offset);
      return relation;
    }
    const hint =
      relation.kind === 'system' ? undefined : `Use DROP ${relation.kind.toUpperCase()}.`;
    throw wrongKind(relation, kind, name, hint);
  });
}
