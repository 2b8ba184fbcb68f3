import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { ColumnId } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { tooLarge } from '../sql/limits.ts';
import type { Binder } from './binder.ts';
import { isConstant } from './constant.ts';
import { outputName } from './output-name.ts';
import type { Item } from './relation.ts';
import type { Scope } from './scope.ts';
import { referencedItem } from './select-list.ts';

const MAX_GROUPING_SETS = 4096;

type Sets = readonly (readonly Item[])[];

/** The select list, and what its items may hold that is computed after the keys. */
export interface SelectList extends Required<Pick<Scope, 'grouping' | 'windows' | 'expansions'>> {
  readonly items: readonly Item[];
}

/** The grouping sets: a plain GROUP BY has one, and a SELECT without it has the empty one. */
export function bindGroupBy(
  binder: Binder,
  groupBy: ast.Select['groupBy'],
  list: SelectList,
  scope: Scope,
): Sets {
  if (groupBy === 'all') return [implicitKeys(list)];
  const keysOf = (syntax: ast.Expression): Item[] =>
    syntax.kind === 'row' ? syntax.items.flatMap(keysOf) : [bindKey(binder, syntax, list, scope)];
  const setsOf = (item: ast.GroupItem): Sets => {
    switch (item.kind) {
      case 'rollup': {
        checkCount(item.items.length + 1, item.offset);
        const parts = item.items.map(keysOf);
        return [...parts.map((_, index) => parts.slice(0, parts.length - index).flat()), []];
      }
      case 'cube':
        return item.items.reduce(
          (sets: Sets, part) => product(sets, [keysOf(part), []], item.offset),
          [[]],
        );
      case 'groupingSets': {
        const sets: Sets[number][] = [];
        for (const part of item.items) checkCount(sets.push(...setsOf(part)), item.offset);
        return sets;
      }
      default:
        return [keysOf(item)];
    }
  };
  return (groupBy ?? []).reduce(
    (sets: Sets, item) => product(sets, setsOf(item), item.offset),
    [[]],
  );
}

function product(first: Sets, second: Sets, offset: number): Sets {
  checkCount(first.length * second.length, offset);
  return first.flatMap((one) => second.map((other) => [...one, ...other]));
}

function checkCount(sets: number, offset: number): void {
  if (sets > MAX_GROUPING_SETS) throw tooLarge('grouping sets', MAX_GROUPING_SETS, offset);
}

/** For GROUP BY ALL. Constants are left out, so that `SELECT 1, count(*)` always has its row. */
function implicitKeys({ items, grouping, windows, expansions }: SelectList): readonly Item[] {
  const isLater = (id: ColumnId) => grouping.computes(id) || windows.computes(id);
  const plain = items.filter(({ expr }) => ![...expansions.sourcesOf(expr)].some(isLater));
  return grouping.hasCalls ? plain.filter(({ expr }) => !isConstant(expr)) : plain;
}

/** Unlike in ORDER BY, a bare name is an input column before it is an output column. */
function bindKey(binder: Binder, syntax: ast.Expression, list: SelectList, scope: Scope): Item {
  const isInput = syntax.kind === 'column' && scope.namespace.find(syntax.name, syntax.table);
  const referenced = isInput ? undefined : referencedItem(list.items, syntax, scope.clause);
  const expr = referenced?.expr ?? binder.expression(syntax, scope);
  const item = referenced ?? { expr, name: outputName(syntax, expr, scope) };
  const { offset } = syntax;
  const read = [...list.expansions.sourcesOf(item.expr)];
  if (read.some((id) => list.grouping.computes(id))) {
    throw new ShoalError('groupingError', 'aggregates are not allowed in GROUP BY', { offset });
  }
  if (read.some((id) => list.windows.computes(id))) {
    throw new ShoalError('windowingError', 'window functions are not allowed in GROUP BY', {
      offset,
    });
  }
  return item;
}
