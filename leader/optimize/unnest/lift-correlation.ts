import { columnRef, passThrough } from '../../plan/build-expr.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { Aggregate, Filter, Ids, Join, Plan, Project, Window } from '../../plan/plan.ts';
import { exprsOf, outputOf } from '../../plan/walk-plan.ts';
import { filter, keyCondition, newItem } from '../build-plan.ts';
import { asKey } from '../equalities.ts';
import { advance, isHarmless } from '../guards.ts';
import { ROLES } from '../join-kinds.ts';
import { type ColumnSet, columnsOf, isCorrelated, outputIds, readsAny } from '../scope.ts';

/** They raise if their count or fraction is out of range. */
const FAILING_CALLS: ReadonlySet<string> = new Set([
  'ntile',
  'nth_value',
  'percentile_cont',
  'percentile_disc',
]);

/** For each outer row, the subquery's rows are those of `plan` that pass `conditions`. */
export interface Decorrelated {
  readonly plan: Plan;
  readonly conditions: readonly Expr[];
}

/**
 * Lifts the conjuncts that read `outer` columns to the top of a subquery, where they can be a
 * join's conditions. What they pass then runs on rows that no outer row asks for, so it must be
 * harmless. Undefined if they cannot all be lifted.
 */
export function liftCorrelation(plan: Plan, outer: ColumnSet, ids: Ids): Decorrelated | undefined {
  if (!isCorrelated(plan, outer)) return { plan, conditions: [] };
  const lift = (input: Plan) => liftCorrelation(input, outer, ids);
  const passable = () => exprsOf(plan).every((expr) => !readsAny(expr, outer) && isHarmless(expr));
  switch (plan.kind) {
    case 'filter': {
      const input = lift(plan.input);
      return input && liftFromFilter(plan, input, outer);
    }
    case 'project': {
      const input = passable() ? lift(plan.input) : undefined;
      return input && liftOverProject(plan, input);
    }
    case 'aggregate': {
      const input = plan.keys.length > 0 && passable() ? lift(plan.input) : undefined;
      return input && liftOverAggregate(plan, input, outer, ids);
    }
    case 'join': {
      const [left, right] = [lift(plan.left), lift(plan.right)];
      return left && right && liftOverJoin(plan, left, right, outer);
    }
    case 'window': {
      const input = lift(plan.input);
      return input && liftOverWindow(plan, input, outer);
    }
    case 'unnest': {
      const input = lift(plan.input);
      return input && { ...input, plan: { ...plan, input: input.plan } };
    }
    case 'sort':
      return lift(plan.input);
    case 'share': {
      const body = isCorrelated(plan.definition, outer) ? undefined : lift(plan.body);
      return body && { ...body, plan: { ...plan, body: body.plan } };
    }
    default:
      return undefined;
  }
}

/** A conjunct that can fail leaves together with the correlated ones that guard it. */
function liftFromFilter(plan: Filter, input: Decorrelated, outer: ColumnSet): Decorrelated {
  const all = [...input.conditions, ...plan.conjuncts];
  const lifted = new Set(input.conditions);
  const { moved, kept } = advance(all, (it) => !lifted.has(it) && !readsAny(it, outer));
  return { plan: filter(input.plan, moved), conditions: kept };
}

function liftOverProject(plan: Project, input: Decorrelated): Decorrelated {
  const missing = new Set(input.conditions.flatMap(columnsOf));
  for (const { column } of plan.items) missing.delete(column.id);
  const added = outputOf(input.plan).filter(({ id }) => missing.has(id));
  const items = [...plan.items, ...added.map(passThrough)];
  return { plan: { ...plan, input: input.plan, items }, conditions: input.conditions };
}

/** The rows with `inner = outer` are exactly one group of a grouping by `inner`. */
export function liftOverAggregate(
  plan: Aggregate,
  input: Decorrelated,
  outer: ColumnSet,
  ids: Ids,
): Decorrelated | undefined {
  const keys = [...plan.keys];
  const conditions: Expr[] = [];
  for (const condition of input.conditions) {
    const key = asKey(condition, (id) => outer.has(id));
    if (!key || !isHarmless(key.right)) return undefined;
    const item = newItem(nameOf(key.right, input.plan), key.right, ids);
    keys.push(item);
    conditions.push(keyCondition({ ...key, right: columnRef(item.column) }));
  }
  return { plan: { ...plan, input: input.plan, keys }, conditions };
}

/** The rows with `column = outer` are exactly one partition of a partitioning by `column`. */
function liftOverWindow(
  plan: Window,
  { plan: input, conditions }: Decorrelated,
  outer: ColumnSet,
): Decorrelated | undefined {
  const keys = partitionKeys({ plan: input, conditions }, outer);
  const partitionBy = keys && [...new Set([...keys, ...plan.partitionBy])];
  const harmless = plan.calls.every((call) => !FAILING_CALLS.has(call.name));
  return partitionBy && harmless
    ? { plan: { ...plan, input, partitionBy }, conditions }
    : undefined;
}

/** The plan's columns that the conditions equate to outer values, if that is all they do. */
function partitionKeys(
  { plan, conditions }: Decorrelated,
  outer: ColumnSet,
): ColumnId[] | undefined {
  const keys = conditions.flatMap((condition) => {
    const inner = asKey(condition, (id) => outer.has(id))?.right;
    return inner?.kind === 'column' && outputIds(plan).has(inner.id) ? inner.id : [];
  });
  return keys.length === conditions.length ? keys : undefined;
}

function nameOf(expr: Expr, plan: Plan): string {
  const column = expr.kind === 'column' && outputOf(plan).find(({ id }) => id === expr.id);
  return column ? column.name : 'key';
}

function liftOverJoin(
  plan: Join,
  left: Decorrelated,
  right: Decorrelated,
  outer: ColumnSet,
): Decorrelated | undefined {
  const joined = { ...plan, left: left.plan, right: right.plan };
  const conditions = [...left.conditions, ...right.conditions];
  if (plan.type === 'inner') {
    const all = [...conditions, ...plan.conditions];
    const { moved, kept } = advance(all, (it) => !conditions.includes(it) && !readsAny(it, outer));
    return { plan: { ...joined, conditions: moved }, conditions: kept };
  }
  const roles = ROLES[plan.type];
  const passable =
    plan.type !== 'single' &&
    plan.conditions.every((it) => !readsAny(it, outer) && isHarmless(it)) &&
    (roles.left.intact || left.conditions.length === 0) &&
    (roles.right.intact || right.conditions.length === 0);
  return passable ? { plan: joined, conditions } : undefined;
}
