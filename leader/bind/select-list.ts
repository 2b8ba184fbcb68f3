import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { isVolatile } from '../functions/properties.ts';
import type { Expr } from '../plan/expr.ts';
import { exprKey } from '../plan/expr-key.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError, unsupported } from '../sql/errors.ts';
import { MAX_COLUMNS, tooLarge } from '../sql/limits.ts';
import type { Binder } from './binder.ts';
import { matchName } from './names.ts';
import { outputName } from './output-name.ts';
import { type Scope, unknownAlias } from './scope.ts';

export interface Item {
  readonly name: string;
  readonly expr: Expr;
}

export function bindItems(binder: Binder, syntax: readonly ast.SelectItem[], scope: Scope): Item[] {
  const items: Item[] = [];
  for (const item of syntax) {
    const bound = item.kind === 'star' ? expandStar(item, scope) : [bindItem(binder, item, scope)];
    if (items.length + bound.length > MAX_COLUMNS) throw tooLarge('columns', MAX_COLUMNS);
    items.push(...bound);
  }
  return items;
}

function bindItem(binder: Binder, item: ast.SelectItem & { kind: 'value' }, scope: Scope): Item {
  const expr = binder.expression(item.value, scope);
  return { expr, name: item.alias?.text ?? outputName(item.value, expr, scope) };
}

function expandStar({ table, offset }: ast.SelectItem & { kind: 'star' }, scope: Scope): Item[] {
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

/** The item that a position or a bare name in ORDER BY or GROUP BY stands for, if any. */
export function referencedItem(
  items: readonly Item[],
  syntax: ast.Expression,
  clause: string,
): Item | undefined {
  const { offset } = syntax;
  if (syntax.kind === 'number' || syntax.kind === 'string') {
    if (syntax.kind === 'string' || !/^-?\d+$/.test(syntax.text)) {
      const hint = 'Name a column, in double quotes if need be, or give its position.';
      throw syntaxError(`a constant in ${clause} must be a whole number`, offset, hint);
    }
    const item = items[Number(syntax.text) - 1];
    if (item) return item;
    const message = `${clause} position ${syntax.text} is not in the select list`;
    throw new ShoalError('invalidColumnReference', message, { offset });
  }
  if (syntax.kind !== 'column' || syntax.table) return undefined;
  const [item, ...others] = matchName(items, syntax.name.text, ({ name }) => name);
  if (others.every((other) => exprKey(other.expr) === exprKey(item.expr))) return item;
  const message = `${clause} "${syntax.name.text}" is ambiguous`;
  throw new ShoalError('ambiguousColumn', message, { offset });
}

/** Lets a clause's expressions use the select list's aliases, as DuckDB does. */
export function withAliases(binder: Binder, items: readonly ast.SelectItem[], scope: Scope): Scope {
  const bindAlias = ({ text, offset }: ast.Name) => {
    const values = items.filter((item) => item.kind === 'value');
    const [item, other] = matchName(values, text, ({ alias }) => alias?.text);
    if (other) throw new ShoalError('ambiguousColumn', `alias "${text}" is ambiguous`);
    const expr = item && binder.expression(item.value, scope);
    if (expr && isVolatile(expr)) {
      const hint = 'Compute it in a subquery.';
      throw unsupported(`reusing the volatile expression "${text}"`, offset, hint);
    }
    return expr;
  };
  return { ...scope, bindAlias };
}
