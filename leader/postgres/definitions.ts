// The SQL that PostgreSQL shows for keys, indexes and views. Some clients parse it.

import { quoteIdentifier } from '../../shared/runtime/scalar/quoting.ts';
import type { ViewDefinition } from '../catalog/objects.ts';
import { type PostgresCatalog, qualifiedName } from './catalog.ts';
import type { PgConstraint, PgIndex, PgTable } from './objects.ts';

export const CONSTRAINT_WORDS = {
  primaryKey: 'PRIMARY KEY',
  unique: 'UNIQUE',
  foreignKey: 'FOREIGN KEY',
} as const;

export function columnList({ definition }: PgTable, positions: readonly number[]): string {
  return positions.map((at) => quoteIdentifier(definition.columns[at - 1].name)).join(', ');
}

export function constraintText(catalog: PostgresCatalog, constraint: PgConstraint): string {
  const { kind, table, columns, references: target } = constraint;
  const own = `${CONSTRAINT_WORDS[kind]} (${columnList(table, columns)})`;
  if (!target) return own;
  const name = catalog.shortName(target.table);
  return `${own} REFERENCES ${name}(${columnList(target.table, target.columns)})`;
}

export function indexText(index: PgIndex, tableName = qualifiedName(index.table)): string {
  const { key, name, method, table, columns } = index;
  const head = `CREATE ${key ? 'UNIQUE ' : ''}INDEX ${quoteIdentifier(name)} ON ${tableName}`;
  return `${head} USING ${method} (${columnList(table, columns)})`;
}

export function viewText({ sql }: ViewDefinition): string {
  return ` ${sql};`;
}
