// The statements that change what an attachment holds. Each is committed there, as it runs.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Privilege } from '../../catalog/access-objects.ts';
import type { AttachedSchema, Names } from '../../session/names.ts';
import type { StatementResult } from '../../session/session.ts';
import type { ExplainMode, SchemaName, WarehouseStatement } from '../../sql/ast.ts';
import { unsupported } from '../../sql/errors.ts';
import type { StatementContext } from '../context.ts';
import { type Defining, defineAttached } from './define.ts';
import { bindAttachedInsert } from './insert.ts';

type Change = Defining | Extract<WarehouseStatement, { kind: 'insert' }>;

export interface AttachedChange {
  readonly statement: Change;
  readonly place: AttachedSchema;
}

/** Undefined unless the statement is one of those, and is aimed at an attachment. */
export function attachedChange(
  statement: WarehouseStatement,
  names: Names,
): AttachedChange | undefined {
  const aimedAt = (change: Change, schema: SchemaName | undefined) => {
    const place = names.attached(schema);
    return place && { statement: change, place };
  };
  // Alone, a schema's name is always the warehouse's.
  const qualified = (schema: SchemaName) => schema.database && schema;
  switch (statement.kind) {
    case 'insert':
      return aimedAt(statement, statement.target.name.schema);
    case 'createTable':
    case 'createTableAs':
      return aimedAt(statement, statement.name.schema);
    case 'createSchema':
      return aimedAt(statement, qualified(statement.name));
    case 'drop': {
      const { object, names: dropped } = statement;
      if (object !== 'table' && object !== 'schema') return undefined;
      const change = dropped
        .map(({ schema, name }) =>
          aimedAt(statement, object === 'table' ? schema : qualified(name)),
        )
        .find(Boolean);
      if (!change || dropped.length === 1) return change;
      const hint = 'An attachment commits each by itself, so drop them one at a time.';
      throw unsupported(`to drop an attached ${object} with others`, dropped[1].offset, hint);
    }
    default:
      return undefined;
  }
}

/** Given a `mode`, it is explained; with ANALYZE it is also done. */
export async function changeAttached(
  { statement, place }: AttachedChange,
  context: StatementContext,
  mode?: ExplainMode,
): Promise<StatementResult> {
  const privilege: Privilege = statement.kind === 'insert' ? 'insert' : 'create';
  context.rights.check(privilege, place.attachment);
  if (!mode || mode.kind === 'analyze') checkChangeable(place, context);
  if (statement.kind !== 'insert') return defineAttached(statement, place, context, mode);
  const { table, rows } = await bindAttachedInsert(statement, place, context);
  return table.insert({ ...rows, mode }, context);
}

function checkChangeable({ attachment }: AttachedSchema, context: StatementContext): void {
  const { name, readOnly } = attachment;
  if (readOnly) {
    throw new ShoalError('readOnlySqlTransaction', `database "${name}" is attached READ_ONLY`);
  }
  context.transaction.checkWritable(attachment);
  if (!context.isInBlock) return;
  const message = `a change to the attached database "${name}" cannot run inside a transaction block, since ROLLBACK could not undo it`;
  const hint = 'Run it outside BEGIN. Drivers such as psycopg say BEGIN unless autocommit is on.';
  throw new ShoalError('activeSqlTransaction', message, { hint });
}
