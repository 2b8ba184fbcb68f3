import { isVolatile } from '../../functions/properties.ts';
import { conjunctsOf } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type {
  Aggregate,
  Join,
  Plan,
  Project,
  Projection,
  Union,
  Unnest,
  Window,
} from '../../plan/plan.ts';
import { substitute } from '../../plan/walk-expr.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import { definitionsOf, filter, keyCondition } from '../build-plan.ts';
import { SIDES, type Side } from '../equalities.ts';
import { staysSmall } from '../expr-size.ts';
import { advance, isHarmless, mayAdvance } from '../guards.ts';
import { ROLES } from '../join-kinds.ts';
import { chooseKeys } from '../joins/choose-keys.ts';
import { rewriteInputs } from '../rewrite.ts';
import { columnsOf, outputIds, readsOnly } from '../scope.ts';
import { foldExpr } from './fold-constants.ts';

/**
 * Moves each conjunct as near to the scans as it can go, and makes keys of equalities between the
 * sides of a join. A conjunct passes an operator if dropping a row before it drops exactly the
 * output that the conjunct would drop after it.
 */
export function pushFilters(plan: Plan): Plan {
  return pushInto(plan, []);
}

/** The rows of `plan` that pass `conjuncts`. */
export function pushInto(plan: Plan, conjuncts: readonly Expr[]): Plan {
  switch (plan.kind) {
    case 'filter': {
      const own = plan.conjuncts.flatMap(conjunctsOf).filter((it) => !isAlwaysTrue(it));
      if (own.some(isNeverTrue)) return noRowsOf(plan);
      return pushInto(plan.input, [...own, ...conjuncts]);
    }
    case 'project':
      return pushThrough(plan, plan.items, conjuncts);
    case 'aggregate':
      // Without keys there is a row whatever the input, so not even a constant may pass.
      if (plan.keys.length > 0) return pushThrough(plan, plan.keys, conjuncts);
      break;
    case 'sort':
      if (plan.top === undefined) return { ...plan, input: pushInto(plan.input, conjuncts) };
      break;
    case 'window': {
      // Whole partitions may go, but no single row: the others' results depend on it.
      const keys = new Set(plan.partitionBy);
      return pushBelow(plan, conjuncts, (it) => readsOnly(it, keys));
    }
    case 'unnest':
      // It drops the rows whose lists are empty, and so is a guard.
      return pushBelow(
        plan,
        conjuncts,
        (it) => readsOnly(it, outputIds(plan.input)) && isHarmless(it),
      );
    case 'share':
      return {
        ...plan,
        definition: pushFilters(plan.definition),
        body: pushInto(plan.body, conjuncts),
      };
    case 'union':
      return pushIntoUnion(plan, conjuncts);
    case 'join':
      return plan.type === 'inner' ? pushIntoInner(plan, conjuncts) : pushIntoJoin(plan, conjuncts);
  }
  return filter(rewriteInputs(plan, pushFilters), conjuncts);
}

function noRowsOf(plan: Plan): Plan {
  return { kind: 'values', columns: outputOf(plan), rows: [] };
}

function isAlwaysTrue(expr: Expr): boolean {
  return expr.kind === 'literal' && expr.value === 1n;
}

function isNeverTrue(expr: Expr): boolean {
  return expr.kind === 'literal' && expr.value !== 1n;
}

function pushThrough(
  plan: Project | Aggregate,
  items: readonly Projection[],
  conjuncts: readonly Expr[],
): Plan {
  if (conjuncts.length === 0) return rewriteInputs(plan, pushFilters);
  const definitions = definitionsOf(items.filter(({ expr }) => !isVolatile(expr)));
  const { moved, kept } = advance(
    conjuncts,
    (it) => columnsOf(it).every((id) => definitions.has(id)) && staysSmall(it, definitions),
  );
  const inlined = moved.flatMap((conjunct) => conjunctsOf(substitute(conjunct, definitions)));
  // A test of a literal item, such as the label of a union's input, is decided here.
  const folded = inlined.map((it) => (columnsOf(it).length === 0 ? foldExpr(it) : it));
  const input = folded.some(isNeverTrue)
    ? noRowsOf(plan.input)
    : pushInto(
        plan.input,
        folded.filter((it) => !isAlwaysTrue(it)),
      );
  return filter({ ...plan, input }, kept);
}

function pushBelow(
  plan: Window | Unnest,
  conjuncts: readonly Expr[],
  passes: (conjunct: Expr) => boolean,
): Plan {
  const { moved, kept } = advance(conjuncts, passes);
  return filter({ ...plan, input: pushInto(plan.input, moved) }, kept);
}

function pushIntoUnion(plan: Union, conjuncts: readonly Expr[]): Plan {
  const inputs = plan.inputs.map((arm) => {
    const toArm = definitionsOf(
      plan.columns.map((column, at) => ({
        column,
        expr: { kind: 'column', id: arm.columns[at], type: column.type },
      })),
    );
    const renamed = conjuncts.map((conjunct) => substitute(conjunct, toArm));
    return { ...arm, plan: pushInto(arm.plan, renamed) };
  });
  return { ...plan, inputs };
}

/** To an inner join, its conditions and the conjuncts above it are all one. */
function pushIntoInner(plan: Join, above: readonly Expr[]): Plan {
  const { left, right, kept } = deal(plan, [...conditionsOf(plan), ...above], SIDES, false);
  return rebuild(plan, left, right, kept);
}

/**
 * A conjunct from above may enter a side whose rows are output as they are. A condition may enter
 * a side whose rows count only when they match.
 */
function pushIntoJoin(plan: Join, above: readonly Expr[]): Plan {
  const roles = ROLES[plan.type];
  const matching = SIDES.filter((side) => roles[side].needsMatch);
  const intact = SIDES.filter((side) => roles[side].intact);
  const own = deal(plan, conditionsOf(plan), matching, false);
  const keepsEveryRow = plan.type === 'left' || plan.type === 'right' || plan.type === 'mark';
  const outer = deal(plan, above, intact, !keepsEveryRow);
  const joined = rebuild(
    plan,
    [...own.left, ...outer.left],
    [...own.right, ...outer.right],
    own.kept,
  );
  return filter(joined, outer.kept);
}

function conditionsOf({ keys, conditions }: Join): Expr[] {
  const rest = conditions.flatMap(conjunctsOf).filter((it) => !isAlwaysTrue(it));
  return [...keys.map(keyCondition), ...rest];
}

/** Deals conjuncts to the `open` sides that can evaluate them. `guarded`: the join is a guard. */
function deal(plan: Join, conjuncts: readonly Expr[], open: readonly Side[], guarded: boolean) {
  const dealt: Record<Side | 'kept', Expr[]> = { left: [], right: [], kept: [] };
  for (const conjunct of conjuncts) {
    const side = open.find((each) => readsOnly(conjunct, outputIds(plan[each])));
    const moves = side && mayAdvance(conjunct, guarded || dealt.kept.length > 0);
    dealt[moves ? side : 'kept'].push(conjunct);
  }
  return dealt;
}

function rebuild(plan: Join, toLeft: Expr[], toRight: Expr[], conditions: Expr[]): Plan {
  const left = outputIds(plan.left);
  return {
    ...plan,
    left: pushInto(plan.left, toLeft),
    right: pushInto(plan.right, toRight),
    ...chooseKeys(conditions, (id) => left.has(id)),
  };
}
