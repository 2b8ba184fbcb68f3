import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { isVolatile } from '../functions/properties.ts';
import { exprKey } from '../plan/expr-key.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError, unsupported } from '../sql/errors.ts';
import { MAX_COLUMNS, tooLarge } from '../sql/limits.ts';
import { bindStar } from './bind-star.ts';
import type { Binder } from './binder.ts';
import { matchName } from './names.ts';
import { outputName } from './output-name.ts';
import type { Item } from './relation.ts';
import type { Scope } from './scope.ts';

export function bindItems(binder: Binder, select: ast.Select, scope: Scope): Item[] {
  const { items: syntax, offset } = select;
  const items: Item[] = [];
  for (const [index, item] of syntax.entries()) {
    const own = withAliases(binder, syntax, scope, index);
    const bound =
      item.kind === 'star' ? bindStar(binder, item, own) : [bindItem(binder, item, own)];
    if (items.length + bound.length > MAX_COLUMNS) throw tooLarge('columns', MAX_COLUMNS);
    items.push(...bound);
  }
  if (items.length > 0) return items;
  throw syntaxError('EXCLUDE leaves the select list empty', offset);
}

function bindItem(binder: Binder, item: ast.SelectItem & { kind: 'value' }, scope: Scope): Item {
  const expr = binder.expression(item.value, scope);
  return { expr, name: item.alias?.text ?? outputName(item.value, expr, scope) };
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

/** Lets expressions use the aliases of the first `count` items, as DuckDB and Redshift do. */
export function withAliases(
  binder: Binder,
  items: readonly ast.SelectItem[],
  scope: Scope,
  count = items.length,
): Scope {
  const bindAlias = ({ text, offset }: ast.Name) => {
    const values = items.slice(0, count).filter((item) => item.kind === 'value');
    const [item, other] = matchName(values, text, ({ alias }) => alias?.text);
    if (other) throw new ShoalError('ambiguousColumn', `alias "${text}" is ambiguous`);
    if (!item) return undefined;
    const expr = binder.expression(
      item.value,
      withAliases(binder, items, scope, items.indexOf(item)),
    );
    if (!isVolatile(expr)) return expr;
    const hint = 'Compute it in a subquery.';
    throw unsupported(`reusing the volatile expression "${text}"`, offset, hint);
  };
  return { ...scope, bindAlias };
}
