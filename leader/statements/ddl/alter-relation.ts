import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { type Relation, type TableDefinition, TEMPORARY_SCHEMA } from '../../catalog/objects.ts';
import { wrongKind } from '../../session/names.ts';
import type { Name } from '../../sql/ast.ts';
import type { Alter, Alteration } from '../../sql/ast-ddl.ts';
import { changeOwner } from '../access/owned.ts';
import { ownerNamed } from '../access/role-names.ts';
import { columnNamed } from '../column-names.ts';
import type { StatementContext } from '../context.ts';
import { addColumn, dropColumn, setDefault, setNotNull, setType } from './alter-column.ts';
import { checkColumnName, withChangedColumn } from './columns.ts';
import { withConstraints, withoutConstraint } from './constraints.ts';
import { withLayout } from './layout.ts';
import { checkCreates, checkedName, nameTaken } from './new-name.ts';
import { redefine } from './redefine.ts';

/** As in PostgreSQL and Redshift, ALTER TABLE also renames a view. */
export async function alterRelation(statement: Alter, context: StatementContext): Promise<void> {
  const { object, name, ifExists } = statement;
  const { names, rights, transaction } = context;
  const found = ifExists ? names.find(name) : names.relation(name, object);
  if (!found) return;
  if (found.kind === 'system' || (object === 'view' && found.kind === 'table')) {
    throw wrongKind(found, object, name);
  }
  rights.checkOwner(found, name.offset);
  let relation: Relation = found;
  for (const alteration of statement.alterations) {
    if (alteration.kind === 'rename') {
      relation = renamed(relation, alteration.to, context);
      transaction.put(relation);
    } else if (alteration.kind === 'setOwner') {
      changeOwner(relation, ownerNamed(alteration.to, context), context);
    } else if (relation.kind === 'view') {
      const hint = 'A view can be renamed, or changed by CREATE OR REPLACE VIEW.';
      throw wrongKind(relation, 'table', name, hint);
    } else {
      const before = relation;
      relation = await altered(before, alteration, context);
      if (relation !== before) await redefine(context, before, relation);
    }
  }
}

function renamed(relation: Relation, to: Name, context: StatementContext): Relation {
  const { transaction } = context;
  checkCreates(relation, context, to.offset);
  const name = checkedName(to);
  const other = transaction.catalog.relation(relation.schema, name);
  if (other) throw nameTaken(other, to.offset);
  if (name.startsWith('#') && relation.schema !== TEMPORARY_SCHEMA) {
    const message = 'only what is temporary can have a name that starts with #';
    throw new ShoalError('invalidTableDefinition', message, { offset: to.offset });
  }
  return { ...relation, name };
}

async function altered(
  table: TableDefinition,
  alteration: Exclude<Alteration, { kind: 'rename' | 'setOwner' }>,
  context: StatementContext,
): Promise<TableDefinition> {
  switch (alteration.kind) {
    case 'addColumn':
      return addColumn(table, alteration, context);
    case 'dropColumn':
      return dropColumn(table, alteration, context);
    case 'renameColumn': {
      const column = columnNamed(table, alteration.name);
      checkColumnName(table, alteration.to);
      return withChangedColumn(table, { ...column, name: alteration.to.text });
    }
    case 'setType':
      return setType(table, alteration, context);
    case 'setDefault':
      return setDefault(table, alteration, context);
    case 'setNotNull':
      return setNotNull(table, alteration);
    case 'setEncoding': {
      const { name, encoding } = alteration;
      return withChangedColumn(table, { ...columnNamed(table, name), encoding });
    }
    case 'addConstraint':
      return withConstraints(table, [alteration.constraint], context.names);
    case 'dropConstraint':
      return withoutConstraint(table, alteration);
    case 'setLayout':
      return withLayout(table, alteration.layout);
  }
}
