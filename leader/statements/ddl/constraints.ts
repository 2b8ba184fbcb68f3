// Constraints are recorded for tools to read. No write checks one, and no plan relies on one.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../../shared/errors/suggest.ts';
import { matchName } from '../../bind/names.ts';
import { type Constraint, type TableDefinition, TEMPORARY_SCHEMA } from '../../catalog/objects.ts';
import type { Names } from '../../session/names.ts';
import type { ObjectName } from '../../sql/ast.ts';
import type { AlterationOf, ConstraintSyntax } from '../../sql/ast-ddl.ts';
import { fieldsNamed } from '../column-names.ts';
import { checkedName, freeName } from './new-name.ts';

const SUFFIXES = { primaryKey: 'pkey', unique: 'key', foreignKey: 'fkey' } as const;

export function primaryKeyOf(table: TableDefinition): Constraint | undefined {
  return table.constraints.find(({ kind }) => kind === 'primaryKey');
}

/** Foreign keys come last, since one may refer to the table's own primary key. */
export function withConstraints(
  table: TableDefinition,
  constraints: readonly ConstraintSyntax[],
  names: Names,
): TableDefinition {
  const rank = ({ kind }: ConstraintSyntax) => Number(kind === 'foreignKey');
  let current = table;
  for (const syntax of constraints.toSorted((a, b) => rank(a) - rank(b))) {
    const constraint = defineConstraint(current, syntax, names);
    current = { ...current, constraints: [...current.constraints, constraint] };
  }
  return current;
}

export function withoutConstraint(
  table: TableDefinition,
  { name: { text, offset }, ifExists }: AlterationOf<'dropConstraint'>,
): TableDefinition {
  const [dropped] = matchName(table.constraints, text, ({ name }) => name);
  if (dropped || ifExists) {
    return { ...table, constraints: table.constraints.filter((each) => each !== dropped) };
  }
  const known = table.constraints.map(({ name }) => name);
  const message = `constraint "${text}" of table "${table.name}" does not exist`;
  throw new ShoalError('undefinedObject', message, { offset, hint: didYouMean(text, known) });
}

function defineConstraint(
  table: TableDefinition,
  syntax: ConstraintSyntax,
  names: Names,
): Constraint {
  const { kind, offset } = syntax;
  if (kind === 'primaryKey' && primaryKeyOf(table)) {
    const message = `table "${table.name}" can have only one primary key`;
    throw new ShoalError('invalidTableDefinition', message, { offset });
  }
  const constraint = {
    kind,
    name: nameOf(table, syntax),
    columns: fieldsNamed(table, syntax.columns),
  };
  if (!syntax.references) return constraint;

  const invalid = (message: string) => new ShoalError('invalidForeignKey', message, { offset });
  const { table: name, columns: listed } = syntax.references;
  const target = referencedTable(table, name, names);
  if (target.schema === TEMPORARY_SCHEMA && table.schema !== TEMPORARY_SCHEMA) {
    throw invalid('only a temporary table can refer to a temporary table');
  }
  const columns = listed.length > 0 ? fieldsNamed(target, listed) : primaryKeyOf(target)?.columns;
  if (!columns) throw invalid(`table "${target.name}" has no primary key to refer to`);
  if (columns.length !== constraint.columns.length) {
    throw invalid('a foreign key needs as many columns as it refers to');
  }
  return { ...constraint, references: { table: target.id, columns } };
}

/** A table that is being defined is not in the catalog yet, or not as it is now. */
function referencedTable(own: TableDefinition, name: ObjectName, names: Names): TableDefinition {
  const isOwn = name.name.text === own.name && names.schemasFor(name).includes(own.schema);
  return isOwn ? own : names.table(name, 'references');
}

function nameOf(table: TableDefinition, { kind, name, columns }: ConstraintSyntax): string {
  if (!name) {
    const parts = kind === 'primaryKey' ? [] : columns.map(({ text }) => text);
    return freeName([table.name, ...parts, SUFFIXES[kind]].join('_'), table.constraints);
  }
  if (!table.constraints.some((other) => other.name === name.text)) return checkedName(name);
  const message = `table "${table.name}" already has a constraint "${name.text}"`;
  throw new ShoalError('duplicateObject', message, { offset: name.offset });
}
