import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { THE_DATABASE } from '../../access/permissions.ts';
import type { SchemaDefinition } from '../../catalog/objects.ts';
import type { CreateSchema, Drop } from '../../sql/ast-ddl.ts';
import { adopt, reviseDefaults } from '../access/defaults.ts';
import { ownerNamed } from '../access/role-names.ts';
import type { StatementContext } from '../context.ts';
import { dropRelations } from './dependents.ts';
import { checkedName } from './new-name.ts';

const RESERVED = /^(pg_|information_schema$)/i;

export function createSchema(statement: CreateSchema, context: StatementContext): void {
  const { transaction, rights } = context;
  const owner = statement.owner ? ownerNamed(statement.owner, context) : rights.user;
  rights.check('create', THE_DATABASE);
  rights.checkMember(owner);
  const name = statement.name.standsFor ? owner.name : checkedName(statement.name);
  const { offset } = statement.name;
  if (RESERVED.test(name)) {
    const hint = 'information_schema and names that start with pg_ are for system schemas.';
    throw new ShoalError('reservedName', `the schema name "${name}" is reserved`, { offset, hint });
  }
  if (!transaction.catalog.all('schema').some((schema) => schema.name === name)) {
    const schema = { kind: 'schema', id: randomUUID(), name } as const;
    transaction.put(schema);
    adopt(schema, context, owner);
  } else if (!statement.ifNotExists) {
    throw new ShoalError('duplicateSchema', `schema "${name}" already exists`, { offset });
  }
}

export function dropSchemas(statement: Drop, context: StatementContext): void {
  const { names, rights } = context;
  for (const { name, offset } of statement.names) {
    const schema = statement.ifExists ? names.findSchema(name) : names.schema(name);
    if (!schema) continue;
    rights.checkOwner(schema, offset);
    dropSchema(schema, statement.cascade, context, offset);
  }
}

export function dropSchema(
  schema: SchemaDefinition,
  cascade: boolean,
  { names, transaction }: StatementContext,
  offset?: number,
): void {
  const relations = names.relationsIn(schema.name).filter((each) => each.kind !== 'system');
  if (relations.length > 0 && !cascade) {
    const [{ kind, name: first }] = relations;
    const message = `cannot drop schema "${schema.name}" because other objects depend on it, such as ${kind} "${first}"`;
    const hint = 'Add CASCADE to drop all that is in it.';
    throw new ShoalError('dependentObjectsStillExist', message, { offset, hint });
  }
  dropRelations(transaction, relations, 'cascade');
  reviseDefaults(transaction, (entry) => (entry.schema === schema.id ? undefined : entry.grants));
  transaction.drop(schema.id);
}
