// The rows that the FROM or USING, and the WHERE, of an UPDATE or DELETE select.

import { defined } from '../../../shared/errors/assert.ts';
import { bindFrom } from '../../bind/bind-from.ts';
import { bindJoin, type FromItem } from '../../bind/bind-join.ts';
import { bindPredicate } from '../../bind/bind-predicate.ts';
import { type NamedColumn, Namespace } from '../../bind/namespace.ts';
import type { Scope } from '../../bind/scope.ts';
import { bottomUp } from '../../optimize/rewrite.ts';
import { conjunctsOf, isNull, not } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Plan } from '../../plan/plan.ts';
import { columnsUsed } from '../../plan/walk-expr.ts';
import type * as ast from '../../sql/ast.ts';
import type { Delete, Update } from '../../sql/ast-dml.ts';
import type { RowChanges } from './plan-write.ts';
import { type Modifying, scanTarget, type TargetScan } from './target.ts';

export interface MatchingRows {
  /** After a join, a row of the target may stand more than once. */
  readonly plan: Plan;
  readonly columns: readonly NamedColumn[];
  readonly target: TargetScan;
  readonly outer: Scope;
}

export interface Matching extends Modifying {
  isTarget(table: ast.NamedTable): boolean;
}

interface Joined {
  readonly item: FromItem;
  readonly target: TargetScan;
  readonly conjuncts: readonly Expr[];
}

/**
 * As in Redshift, the target may be named again among the other tables, and then is that table. So
 * is its only mention under an alias in a join, unless the statement reads it under its own name
 * too, which is PostgreSQL's self-join.
 */
export function bindMatching(
  matching: Matching,
  { from, where, target: { alias } }: Update | Delete,
  finish: (rows: MatchingRows) => RowChanges,
): RowChanges {
  const { binder, name } = matching;
  const complete = ({ item, target, conjuncts }: Joined, outer: Scope) => {
    const scope = { parent: outer, namespace: new Namespace(item.columns), clause: 'WHERE' };
    const tests = [
      ...conjuncts,
      ...(where ? conjunctsOf(bindPredicate(binder, where, scope)) : []),
    ];
    const plan =
      tests.length > 0
        ? binder.draws.hoist({ kind: 'filter', input: item.plan, conjuncts: tests })
        : item.plan;
    return finish({ plan, columns: item.columns, target, outer });
  };

  const mentions = from ? namedTables(from).filter(matching.isTarget) : [];
  const same = mentions.find((table) => exposedName(table) === name.text);
  if (from && same) return complete(within(matching, from, same, matching.outer), matching.outer);
  if (from?.kind === 'join' && !alias && mentions.length === 1) {
    let isSelfJoin = false;
    const outer: Scope = {
      parent: matching.outer,
      namespace: new Namespace(scanTarget(matching).columns),
      clause: 'FROM',
      onRead: () => {
        isSelfJoin = true;
      },
    };
    const changes = complete(within(matching, from, mentions[0], outer), outer);
    if (!isSelfJoin) return changes;
  }
  return complete(beside(matching, from), matching.outer);
}

function namedTables(table: ast.Table): ast.NamedTable[] {
  if (table.kind === 'named') return [table];
  if (table.kind !== 'join' || table.alias) return [];
  const hidesRight = table.type === 'semi' || table.type === 'anti';
  return [...namedTables(table.left), ...(hidesRight ? [] : namedTables(table.right))];
}

function exposedName({ alias, name }: ast.NamedTable): string {
  return (alias?.name ?? name).text;
}

function beside(matching: Matching, from: ast.Table | undefined): Joined {
  const { binder, outer } = matching;
  const target = scanTarget(matching);
  if (!from) return { item: target, target, conjuncts: [] };
  const sides = { left: target, right: bindFrom(binder, from, outer), lateral: false };
  const cross = { type: 'inner', condition: { kind: 'cross' }, offset: from.offset } as const;
  return { item: bindJoin(binder, cross, sides, outer), target, conjuncts: [] };
}

function within(
  matching: Matching,
  from: ast.Table,
  mention: ast.NamedTable,
  outer: Scope,
): Joined {
  const item = bindFrom(matching.binder, from, outer);
  const schema = mention.alias ? undefined : matching.table.schema;
  const { expr } = defined(
    item.columns.find((each) => each.table === exposedName(mention) && each.schema === schema),
    'column of the target',
  );
  const read = columnsUsed([expr]);
  let found: TargetScan | undefined;
  const plan = bottomUp(item.plan, (node) => {
    if (node.kind !== 'scan' || !node.columns.some(({ id }) => read.has(id))) return node;
    found = scanTarget(matching, node);
    return found.plan;
  });
  const target = defined(found, 'scan of the target');
  // An outer join may have put NULLs in the target's place.
  return { item: { ...item, plan }, target, conjuncts: [not(isNull(target.row.file))] };
}
