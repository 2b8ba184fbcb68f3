import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { CreateSchema, Drop } from '../../sql/ast-ddl.ts';
import type { StatementContext } from '../context.ts';
import { dropRelations } from './dependents.ts';
import { checkedName } from './new-name.ts';

const RESERVED = /^(pg_|information_schema$)/i;

export function createSchema(statement: CreateSchema, { transaction }: StatementContext): void {
  const name = checkedName(statement.name);
  const { offset } = statement.name;
  if (RESERVED.test(name)) {
    const hint = 'information_schema and names that start with pg_ are for system schemas.';
    throw new ShoalError('reservedName', `the schema name "${name}" is reserved`, { offset, hint });
  }
  if (!transaction.catalog.all('schema').some((schema) => schema.name === name)) {
    transaction.put({ kind: 'schema', id: randomUUID(), name });
  } else if (!statement.ifNotExists) {
    throw new ShoalError('duplicateSchema', `schema "${name}" already exists`, { offset });
  }
}

export function dropSchemas(statement: Drop, { names, transaction }: StatementContext): void {
  for (const { name, offset } of statement.names) {
    const schema = statement.ifExists ? names.findSchema(name) : names.schema(name);
    if (!schema) continue;
    const relations = names.relationsIn(schema.name).filter((each) => each.kind !== 'system');
    if (relations.length > 0 && !statement.cascade) {
      const [{ kind, name: first }] = relations;
      const message = `cannot drop schema "${schema.name}" because other objects depend on it, such as ${kind} "${first}"`;
      const hint = 'Add CASCADE to drop all that is in it.';
      throw new ShoalError('dependentObjectsStillExist', message, { offset, hint });
    }
    dropRelations(transaction, relations, 'cascade');
    transaction.drop(schema.id);
  }
}
