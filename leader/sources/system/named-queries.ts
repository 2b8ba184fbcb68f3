// System tables give their rows before a statement is bound, so no filter can be pushed to them. For
// those that unpack a profile for each query, this finds the commonest filter in the syntax.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BIGINT } from '../../../shared/types/sql-type.ts';
import type { Binder } from '../../bind/binder.ts';
import { constantValue } from '../../bind/constant.ts';
import { emptyScope } from '../../bind/scope.ts';
import { castTo } from '../../functions/coerce.ts';
import type * as ast from '../../sql/ast.ts';

/** The ids of the only queries whose rows the statement can use. Undefined if it may use any. */
export function namedQueries(
  root: object,
  table: ast.NamedTable,
  column: string,
  binder: Binder,
): Set<number> | undefined {
  const idOf = (syntax: ast.Expression) =>
    Number(constantValue(binder, castTo(binder.expression(syntax, emptyScope('WHERE')), BIGINT)));
  const values = requiredValues(root, table, column);
  try {
    return values && new Set(values.map(idOf));
  } catch (error) {
    // The statement's own binder will say what is wrong, if anything is.
    if (error instanceof ShoalError) return undefined;
    throw error;
  }
}

/**
 * Values of which the table's column must equal one, by the WHERE of the SELECT that reads it.
 * The WHERE still applies, and it also drops any row that an outer join pads for lack of the others.
 */
function requiredValues(
  root: object,
  table: ast.NamedTable,
  column: string,
): readonly ast.Expression[] | undefined {
  if (table.alias?.columns.length) return undefined;
  const where = selectOf(root, table)?.where;
  const { text: tableName } = (table.alias ?? table).name;
  const isColumn = (it: ast.Expression) =>
    it.kind === 'column' && it.name.text === column && (it.table?.text ?? tableName) === tableName;
  for (const term of where ? conjuncts(where) : []) {
    if (term.kind === 'in' && isColumn(term.value) && term.items.every(isFixed)) return term.items;
    if (term.kind !== 'compare' || term.op !== '=') continue;
    if (isColumn(term.left) && isFixed(term.right)) return [term.right];
    if (isColumn(term.right) && isFixed(term.left)) return [term.left];
  }
  return undefined;
}

function conjuncts(condition: ast.Expression): ast.Expression[] {
  return condition.kind === 'and' ? condition.args.flatMap(conjuncts) : [condition];
}

function isFixed(value: ast.Expression): boolean {
  if (value.kind === 'cast') return isFixed(value.value);
  if (value.kind === 'call') return value.name === 'pg_last_query_id';
  return value.kind === 'number' || value.kind === 'string' || value.kind === 'parameter';
}

function selectOf(root: object, table: ast.NamedTable): ast.Select | undefined {
  const pending = new Set<object>([root]);
  for (const node of pending) {
    if (isSelect(node) && node.from && showsColumnsOf(node.from, table)) return node;
    for (const child of Object.values(node)) {
      if (typeof child === 'object' && child !== null) pending.add(child);
    }
  }
  return undefined;
}

function isSelect(node: object): node is ast.Select {
  return 'kind' in node && node.kind === 'select';
}

function showsColumnsOf(from: ast.Table, table: ast.NamedTable): boolean {
  if (from.kind !== 'join') return from === table;
  if (from.alias) return false;
  const showsRight = from.type !== 'semi' && from.type !== 'anti';
  return showsColumnsOf(from.left, table) || (showsRight && showsColumnsOf(from.right, table));
}
