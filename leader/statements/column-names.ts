// Finds the columns that a statement names in the table that it defines or changes.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import { matchName } from '../bind/names.ts';
import type { ColumnDefinition, TableDefinition } from '../catalog/objects.ts';
import type { Name } from '../sql/ast.ts';

interface Columned<Column> {
  readonly kind: string;
  readonly name: string;
  readonly columns: readonly Column[];
}

export function findColumn<Column extends { readonly name: string }>(
  table: Columned<Column>,
  name: Name,
): Column | undefined {
  const [column, other] = matchName(table.columns, name.text, (each) => each.name);
  if (!other) return column;
  const { text, offset } = name;
  throw new ShoalError('ambiguousColumn', `column reference "${text}" is ambiguous`, { offset });
}

export function columnNamed<Column extends { readonly name: string }>(
  table: Columned<Column>,
  name: Name,
): Column {
  const column = findColumn(table, name);
  if (column) return column;
  const { text, offset } = name;
  const known = table.columns.map((each) => each.name);
  const message = `column "${text}" of ${table.kind} "${table.name}" does not exist`;
  throw new ShoalError('undefinedColumn', message, { offset, hint: didYouMean(text, known) });
}

/** None may be named twice. */
export function columnsNamed(table: TableDefinition, names: readonly Name[]): ColumnDefinition[] {
  const found = new Set<ColumnDefinition>();
  for (const name of names) {
    const column = columnNamed(table, name);
    if (found.has(column)) {
      const { text, offset } = name;
      throw new ShoalError('duplicateColumn', `column "${text}" is named twice`, { offset });
    }
    found.add(column);
  }
  return [...found];
}

export function fieldsNamed(table: TableDefinition, names: readonly Name[]): number[] {
  return columnsNamed(table, names).map(({ id }) => id);
}
