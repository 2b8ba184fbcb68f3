import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError } from '../sql/errors.ts';
import type { Binder } from './binder.ts';
import { matchName } from './names.ts';
import type { NamedColumn } from './namespace.ts';
import type { Item } from './relation.ts';
import { type Scope, unknownAlias } from './scope.ts';

export function bindStar(binder: Binder, star: ast.Star, scope: Scope): Item[] {
  const columns = starColumns(star, scope);
  const changed = new Map<NamedColumn, Item[]>();
  const change = (column: NamedColumn, { text, offset }: ast.Name, items: Item[]) => {
    if (changed.has(column)) throw syntaxError(`"${text}" is excluded or replaced twice`, offset);
    changed.set(column, items);
  };
  for (const { table, name } of star.exclude ?? []) {
    const ofTable = table ? matchName(columns, table.text, (column) => column.table) : columns;
    for (const column of columnsNamed(ofTable, name, 'EXCLUDE')) change(column, name, []);
  }
  for (const { name, value } of star.replace ?? []) {
    const [column, other] = columnsNamed(columns, name, 'REPLACE');
    if (other) {
      const message = `column "${name.text}" of REPLACE is ambiguous`;
      throw new ShoalError('ambiguousColumn', message, { offset: name.offset });
    }
    change(column, name, [{ name: column.name, expr: binder.expression(value, scope) }]);
  }
  for (const column of columns) if (!changed.has(column)) binder.mention(column.expr);
  return columns.flatMap((column) => changed.get(column) ?? [column]);
}

function starColumns({ table, offset }: ast.Star, scope: Scope): NamedColumn[] {
  const columns = scope.namespace.star(table);
  if (columns.length > 0) return columns;
  if (!table) throw syntaxError('SELECT * needs a FROM clause', offset);
  for (let outer = scope.parent; outer; outer = outer.parent) {
    const outerColumns = outer.namespace.star(table);
    if (outerColumns.length === 0) continue;
    outer.onRead?.();
    return outerColumns;
  }
  throw unknownAlias(scope, table);
}

function columnsNamed(
  columns: readonly NamedColumn[],
  { text, offset }: ast.Name,
  clause: string,
): NamedColumn[] {
  const matches = matchName(columns, text, ({ name }) => name);
  if (matches.length > 0) return matches;
  const hint = didYouMean(
    text,
    columns.map(({ name }) => name),
  );
  const message = `column "${text}" of ${clause} does not exist`;
  throw new ShoalError('undefinedColumn', message, { offset, hint });
}
