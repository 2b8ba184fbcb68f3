import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../../shared/errors/suggest.ts';
import type { IndexKind } from '../../../shared/task/file-format.ts';
import { isNested, type SqlType, typeName } from '../../../shared/types/sql-type.ts';
import { matchName } from '../../bind/names.ts';
import type { CreateIndex, Drop } from '../../sql/ast-ddl.ts';
import { unsupported } from '../../sql/errors.ts';
import { columnNamed, fieldsNamed } from '../column-names.ts';
import type { StatementContext } from '../context.ts';
import { checkDrops } from './dependents.ts';
import { checkCreates, checkedName, freeName } from './new-name.ts';
import { redefine } from './redefine.ts';

/** An index lives in its table's files, so one on existing rows rewrites them. */
export async function createIndex(
  statement: CreateIndex,
  context: StatementContext,
): Promise<void> {
  const { name: given, method: kind } = statement;
  const table = context.findTable(statement.table);
  context.rights.checkOwner(table, statement.table.offset);
  checkCreates(table, context, statement.table.offset);
  const taken = indexesIn([table.schema], context);
  if (given && taken.some(({ name }) => name === given.text)) {
    if (statement.ifNotExists) return;
    const { text, offset } = given;
    throw new ShoalError('duplicateTable', `index "${text}" already exists`, { offset });
  }
  for (const name of statement.columns) {
    const { type } = columnNamed(table, name);
    if (canIndex(type, kind)) continue;
    const hint = type.kind === 'boolean' ? 'Write USING BITMAP.' : undefined;
    throw unsupported(`a ${kind.toUpperCase()} index on ${typeName(type)}`, name.offset, hint);
  }
  const stem = [table.name, ...statement.columns.map(({ text }) => text), 'idx'].join('_');
  const name = given ? checkedName(given) : freeName(stem, taken);
  const index = { name, kind, columns: fieldsNamed(table, statement.columns) };
  await redefine(context, table, { ...table, indexes: [...table.indexes, index] });
}

export function dropIndexes(statement: Drop, context: StatementContext): void {
  for (const target of statement.names) {
    const { text, offset } = target.name;
    const known = indexesIn(context.names.schemasFor(target), context);
    const [found] = matchName(known, text, ({ name }) => name);
    if (found) {
      checkDrops(found.table, context, offset);
      const indexes = found.table.indexes.filter(({ name }) => name !== found.name);
      context.transaction.put({ ...found.table, indexes });
    } else if (!statement.ifExists) {
      const hint = didYouMean(
        text,
        known.map(({ name }) => name),
      );
      throw new ShoalError('undefinedObject', `index "${text}" does not exist`, { offset, hint });
    }
  }
}

function indexesIn(schemas: readonly string[], { names }: StatementContext) {
  return schemas
    .flatMap((schema) => names.relationsIn(schema))
    .filter((relation) => relation.kind === 'table')
    .flatMap((table) => table.indexes.map(({ name }) => ({ name, table })));
}

function canIndex(type: SqlType, kind: IndexKind): boolean {
  if (isNested(type) || type.kind === 'interval') return false;
  return kind === 'bitmap' || type.kind !== 'boolean';
}
