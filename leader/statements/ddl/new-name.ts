import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { THE_DATABASE } from '../../access/permissions.ts';
import { type Relation, SYSTEM_SCHEMA, TEMPORARY_SCHEMA } from '../../catalog/objects.ts';
import { wrongKind } from '../../session/names.ts';
import type { Name } from '../../sql/ast.ts';
import type { NewRelation } from '../../sql/ast-ddl.ts';
import { tooLarge } from '../../sql/limits.ts';
import type { StatementContext } from '../context.ts';
import { noteSkipped } from './skipping.ts';

const MAX_NAME_LENGTH = 1024;

/** Where a new table or view goes, and the one that it replaces. */
export interface Place {
  readonly schema: string;
  readonly name: string;
  readonly replaced: Relation | undefined;
}

export function checkedName({ text, offset }: Name): string {
  if (text.length > MAX_NAME_LENGTH)
    throw tooLarge('characters in a name', MAX_NAME_LENGTH, offset);
  return text;
}

/** Undefined if the name is taken, and IF NOT EXISTS was said. */
export function placeOf(
  kind: Relation['kind'],
  target: NewRelation,
  context: StatementContext,
): Place | undefined {
  const schema = schemaOf(target, context);
  checkCreates({ schema }, context, target.name.offset);
  const name = checkedName(target.name.name);
  const replaced = context.transaction.catalog.relation(schema, name);
  if (!replaced) return { schema, name, replaced };
  if (target.ifExists === 'keep') {
    noteSkipped(context, replaced.kind, name, 'already exists');
    return undefined;
  }
  if (target.ifExists === 'fail') {
    const hint =
      replaced.kind === kind ? `Use CREATE OR REPLACE ${kind.toUpperCase()}.` : undefined;
    throw nameTaken(replaced, target.name.offset, hint);
  }
  if (replaced.kind !== kind) throw wrongKind(replaced, kind, target.name);
  context.rights.checkOwner(replaced, target.name.offset);
  return { schema, name, replaced };
}

export function checkCreates(
  place: Pick<Place, 'schema'>,
  { names, rights }: StatementContext,
  offset: number,
): void {
  const schema = names.schemaOf(place);
  if (schema) rights.check('create', schema, offset);
  else rights.check('temporary', THE_DATABASE, offset);
}

export function nameTaken({ kind, name }: Relation, offset: number, hint?: string): ShoalError {
  return new ShoalError('duplicateTable', `${kind} "${name}" already exists`, { offset, hint });
}

function schemaOf({ name, temporary }: NewRelation, { names }: StatementContext): string {
  const { schema, offset } = name;
  names.refuseAttached(schema);
  if (schema?.text === TEMPORARY_SCHEMA) return TEMPORARY_SCHEMA;
  if (temporary || name.name.text.startsWith('#')) {
    if (!schema) return TEMPORARY_SCHEMA;
    const message = `a temporary table or view cannot be in schema "${schema.text}"`;
    throw new ShoalError('invalidTableDefinition', message, { offset });
  }
  if (schema) return names.schema(schema).name;
  const current = names.currentSchema();
  if (current !== undefined) return current;
  const path = names.searchPath.filter((each) => each !== SYSTEM_SCHEMA).join(', ');
  const hint = `No schema of the search_path (${path}) exists. Create one, or name one.`;
  const message = 'no schema has been selected to create in';
  throw new ShoalError('invalidSchemaName', message, { offset, hint });
}

/** `stem`, with a number after it if that is taken. */
export function freeName(stem: string, taken: readonly { readonly name: string }[]): string {
  const names = new Set(taken.map(({ name }) => name));
  let name = stem;
  for (let suffix = 1; names.has(name); suffix++) name = `${stem}${suffix}`;
  return name;
}
