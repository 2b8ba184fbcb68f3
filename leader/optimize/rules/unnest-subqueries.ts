import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { isVolatile } from '../../functions/properties.ts';
import { conjunctsOf, FALSE, not, TRUE } from '../../plan/build-expr.ts';
import type { Expr, ExprOf } from '../../plan/expr.ts';
import type { Filter, Ids, Join, Plan } from '../../plan/plan.ts';
import { mapOperands } from '../../plan/walk-expr.ts';
import { exprsOf, mapExprs } from '../../plan/walk-plan.ts';
import { coalesce, filter, join } from '../build-plan.ts';
import { advance } from '../guards.ts';
import { rewriteInputs } from '../rewrite.ts';
import { hasSubquery, outputIds, readsOnly, refersTo } from '../scope.ts';
import { joinAny, joinScalar, keepWhereAny } from '../unnest/join-subquery.ts';
import { OuterRows } from '../unnest/outer-rows.ts';
import { forExistence } from '../unnest/peel-subquery.ts';

/**
 * Turns subqueries and lateral joins into plain joins, innermost first. While a subquery is joined
 * to the rows just outside it, columns from further out are constants to it; they become ordinary
 * correlation of the enclosing subquery, whose turn comes next. Joined columns stay in the output,
 * where nothing reads them.
 */
export function unnestSubqueries(plan: Plan, ids: Ids): Plan {
  if (plan.kind === 'filter') return unnestFilter(plan, ids);
  if (plan.kind === 'join') return unnestJoin(plan, ids);
  const node = rewriteInputs(plan, (input) => unnestSubqueries(input, ids));
  if (node.kind !== 'project' && node.kind !== 'aggregate') return node;
  if (!exprsOf(node).some(hasSubquery)) return node;
  const outer = new OuterRows(node.input, ids);
  const rewritten = mapExprs(node, (expr) => joinSubqueries(expr, outer, []));
  return rewriteInputs(rewritten, () => outer.finish());
}

/** Plain conjuncts go first, so that a domain is taken of as few rows as possible. */
function unnestFilter(plan: Filter, ids: Ids): Plan {
  if (!plan.conjuncts.some(hasSubquery)) return unnestPlainFilter(plan.input, plan.conjuncts, ids);
  const conjuncts = plan.conjuncts.flatMap(conjunctsOf);
  const { moved, kept } = advance(conjuncts, (conjunct) => !hasSubquery(conjunct));
  const outer = new OuterRows(unnestPlainFilter(plan.input, moved, ids), ids);
  for (const conjunct of kept) keepWhere(conjunct, true, outer);
  return outer.finish();
}

/** The left of a lateral join may become a share, into which no filter is pushed later. */
function unnestPlainFilter(input: Plan, conjuncts: readonly Expr[], ids: Ids): Plan {
  if (input.kind !== 'join' || !input.lateral) {
    return filter(unnestSubqueries(input, ids), conjuncts);
  }
  const left = outputIds(input.left);
  const { moved, kept } = advance(conjuncts, (conjunct) => readsOnly(conjunct, left));
  return filter(unnestJoin({ ...input, left: filter(input.left, moved) }, ids), kept);
}

function keepWhere(conjunct: Expr, wanted: boolean, outer: OuterRows): void {
  if (conjunct.kind === 'not') {
    keepWhere(conjunct.value, !wanted, outer);
  } else if (conjunct.kind === 'exists') {
    keepWhereAny(outer, unnestSubqueries(forExistence(conjunct.plan), outer.ids), TRUE, wanted);
  } else if (conjunct.kind === 'subquery' && conjunct.mode === 'any') {
    const test = joinSubqueries(conjunct.result, outer, []);
    keepWhereAny(outer, unnestSubqueries(conjunct.plan, outer.ids), test, wanted);
  } else {
    const value = joinSubqueries(conjunct, outer, []);
    outer.filter([wanted ? value : not(value)]);
  }
}

/** Gives `expr` with each subquery replaced by what it joined to `outer`. */
function joinSubqueries(expr: Expr, outer: OuterRows, guards: Expr[]): Expr {
  if (!hasSubquery(expr)) return expr;
  if (expr.kind === 'case') return joinInCase(expr, outer, guards);
  if (expr.kind === 'exists') {
    return joinAny(outer, unnestSubqueries(forExistence(expr.plan), outer.ids), TRUE);
  }
  if (expr.kind !== 'subquery') return mapOperands(expr, (it) => joinSubqueries(it, outer, guards));
  const result = joinSubqueries(expr.result, outer, guards);
  const plan = unnestSubqueries(expr.plan, outer.ids);
  if (expr.mode === 'any') return joinAny(outer, plan, result);
  const repeatable = guards.filter((guard) => !isVolatile(guard));
  return joinScalar(outer, plan, result, repeatable);
}

function joinInCase(expr: ExprOf<'case'>, outer: OuterRows, guards: Expr[]): Expr {
  const reached = [...guards];
  const branches = expr.branches.map((branch) => {
    const when = joinSubqueries(branch.when, outer, reached);
    const result = joinSubqueries(branch.result, outer, [...reached, when]);
    reached.push(not(coalesce(when, FALSE)));
    return { when, result };
  });
  return { ...expr, branches, otherwise: joinSubqueries(expr.otherwise, outer, reached) };
}

function unnestJoin(plan: Join, ids: Ids): Plan {
  const { type, left, right, conditions } = plan;
  if (plan.lateral) return unnestLateral(plan, ids);
  if (!conditions.some(hasSubquery)) return rewriteInputs(plan, (it) => unnestSubqueries(it, ids));
  if (type === 'inner') {
    return unnestSubqueries(filter({ ...plan, conditions: [] }, conditions), ids);
  }

  // A subquery that reads one side only is computed on that side, below the outer join.
  const sides = [left, right].map((side) => new OuterRows(unnestSubqueries(side, ids), ids));
  const joinToSide = (expr: Expr): Expr => {
    if (!('plan' in expr)) return mapOperands(expr, joinToSide);
    const [readsLeft, readsRight] = [left, right].map((side) => refersTo(expr, outputIds(side)));
    return readsLeft && readsRight ? expr : joinSubqueries(expr, sides[readsLeft ? 0 : 1], []);
  };
  const rest = conditions.map(joinToSide);
  const [first, second] = sides.map((side) => side.finish());
  if (!rest.some(hasSubquery)) return join(type, first, second, rest);
  if (type === 'left') return unnestLateral(join('left', first, second, rest), ids);
  if (type === 'right') return unnestLateral(join('left', second, first, rest), ids);
  const message = "a subquery in a FULL JOIN's condition may read only one side of the join";
  throw new ShoalError('featureNotSupported', message);
}

/** For each left row, the matches are the right's rows that pass the conditions. */
function unnestLateral({ type, left, right, conditions }: Join, ids: Ids): Plan {
  const outer = new OuterRows(unnestSubqueries(left, ids), ids);
  const nested = conditions.some(hasSubquery);
  const matches = unnestSubqueries(nested ? filter(right, conditions) : right, ids);
  outer.join(type, outer.decorrelate(matches), nested ? [] : conditions);
  return outer.finish();
}
