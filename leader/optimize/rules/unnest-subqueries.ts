import { coalesce, conjunctsOf, FALSE, isNull, not, TRUE } from '../../plan/build-expr.ts';
import type { Expr, ExprOf } from '../../plan/expr.ts';
import type { Filter, Ids, Join, Plan } from '../../plan/plan.ts';
import { mapOperands, someExpr } from '../../plan/walk-expr.ts';
import { exprsOf, mapExprs } from '../../plan/walk-plan.ts';
import { filter, join } from '../build-plan.ts';
import { advance } from '../guards.ts';
import { rewriteInputs } from '../rewrite.ts';
import { hasSubquery, outputIds, readsAny, readsOnly, refersTo } from '../scope.ts';
import { joinAny, joinScalar, keepWhereAny } from '../unnest/join-subquery.ts';
import { OuterRows } from '../unnest/outer-rows.ts';
import { forExistence } from '../unnest/peel-subquery.ts';
import { splitFullJoin } from '../unnest/split-full-join.ts';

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
  const rewritten = mapExprs(node, (expr) => joinSubqueries(expr, outer));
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
    const test = testOf(conjunct, outer);
    keepWhereAny(outer, unnestSubqueries(conjunct.plan, outer.ids), test, wanted);
  } else {
    const value = joinSubqueries(conjunct, outer);
    outer.filter([wanted ? value : not(value)]);
  }
}

/** Gives `expr` with each subquery replaced by what it joined to `outer`. */
function joinSubqueries(expr: Expr, outer: OuterRows): Expr {
  if (!hasSubquery(expr)) return expr;
  switch (expr.kind) {
    case 'exists':
      return joinAny(outer, unnestSubqueries(forExistence(expr.plan), outer.ids), TRUE);
    case 'subquery': {
      const plan = unnestSubqueries(expr.plan, outer.ids);
      if (expr.mode === 'any') return joinAny(outer, plan, testOf(expr, outer));
      return joinScalar(outer, plan, expr.result);
    }
    case 'case':
      return joinInCase(expr, outer);
    case 'and':
    case 'or':
    case 'coalesce': {
      const reached: Expr[] = [];
      return mapOperands(expr, (operand) => {
        const value = outer.under(reached, () => joinSubqueries(operand, outer));
        reached.push(UNDECIDED[expr.kind](value));
        return value;
      });
    }
    default:
      return mapOperands(expr, (operand) => joinSubqueries(operand, outer));
  }
}

/** When an operand leaves the next one to be evaluated. */
const UNDECIDED = {
  and: (value: Expr) => coalesce(value, TRUE),
  or: (value: Expr) => not(coalesce(value, FALSE)),
  coalesce: isNull,
};

function joinInCase(expr: ExprOf<'case'>, outer: OuterRows): Expr {
  const reached: Expr[] = [];
  const joinIf = (guards: Expr[], part: Expr) =>
    outer.under(guards, () => joinSubqueries(part, outer));
  const branches = expr.branches.map((branch) => {
    const when = joinIf(reached, branch.when);
    const taken = coalesce(when, FALSE);
    const result = joinIf([...reached, taken], branch.result);
    reached.push(not(taken));
    return { when, result };
  });
  return { ...expr, branches, otherwise: joinIf(reached, expr.otherwise) };
}

/** The comparison of an ANY, whose outer operand is evaluated once for each outer row. */
function testOf({ plan, result }: ExprOf<'subquery'>, outer: OuterRows): Expr {
  const test = joinSubqueries(result, outer);
  return mapOperands(test, (it) => (readsAny(it, outputIds(plan)) ? it : outer.settle(it)));
}

function unnestJoin(plan: Join, ids: Ids): Plan {
  const { type, left, right, conditions } = plan;
  if (plan.lateral) return unnestLateral(plan, ids);
  if (!conditions.some(hasSubquery)) return rewriteInputs(plan, (it) => unnestSubqueries(it, ids));
  if (type === 'left') return unnestLateral(plan, ids);
  if (type === 'right') return unnestLateral(join('left', right, left, conditions), ids);
  if (type === 'full') return unnestFullJoin(plan, ids);
  return unnestFilter(
    { kind: 'filter', input: { ...plan, conditions: [] }, conjuncts: conditions },
    ids,
  );
}

/** There is no lateral full join, so each subquery is computed below it, on the side it reads. */
function unnestFullJoin(plan: Join, ids: Ids): Plan {
  const { left, right, conditions } = plan;
  const readsLeft = (expr: Expr) => refersTo(expr, outputIds(left));
  const readsBoth = (expr: Expr) => readsLeft(expr) && refersTo(expr, outputIds(right));
  if (conditions.some((it) => someExpr(it, (part) => 'plan' in part && readsBoth(part)))) {
    return unnestSubqueries(splitFullJoin(plan, ids), ids);
  }
  const sides = [left, right].map((side) => new OuterRows(unnestSubqueries(side, ids), ids));
  const joinToSide = (expr: Expr): Expr =>
    readsBoth(expr)
      ? mapOperands(expr, joinToSide)
      : joinSubqueries(expr, sides[readsLeft(expr) ? 0 : 1]);
  const plain = conditions.map(joinToSide);
  return join('full', sides[0].finish(), sides[1].finish(), plain);
}

/** For each left row, the matches are the right's rows that pass the conditions. */
function unnestLateral({ type, left, right, conditions }: Join, ids: Ids): Plan {
  const outer = new OuterRows(unnestSubqueries(left, ids), ids);
  const nested = conditions.some(hasSubquery);
  const matches = unnestSubqueries(nested ? filter(right, conditions) : right, ids);
  outer.join(type, outer.decorrelate(matches), nested ? [] : conditions);
  return outer.finish();
}
