import { aggregateProperties } from '../../functions/aggregates.ts';
import { isVolatile } from '../../functions/properties.ts';
import { columnRef, passThrough } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Aggregate, AggregateCall, Ids, Join, Plan } from '../../plan/plan.ts';
import { columnsUsed } from '../../plan/walk-expr.ts';
import { exprsOf, outputOf } from '../../plan/walk-plan.ts';
import { SIDES, type Side } from '../equalities.ts';
import { estimateExpr } from '../estimate/column-estimate.ts';
import type { Estimator } from '../estimate.ts';
import { isHarmless } from '../guards.ts';
import { topDown } from '../rewrite.ts';
import { type ColumnSet, outputIds, readsAny, readsOnly } from '../scope.ts';

/** Narrower keys, about two of text, are grouped by no slower than the join's own. */
const MIN_KEY_BYTES = 32;
/** The join must give this many times as many rows as the early aggregation would. */
const MIN_REDUCTION = 4;
/** Or this many, where all that it spares is the join and the calls' conditions. */
const MIN_REDUCTION_FOR_CONDITIONS = 32;
/** A side whose rows are all unlike, as a dimension's are, gains nothing. */
const MIN_SIDE_REDUCTION = 2;
/** A join that drops more of the side's rows than this leaves too little to group. */
const MIN_JOINED_FRACTION = 0.5;

/**
 * Sales that are joined to customers and grouped by their names can first be grouped by the
 * customer's key. Rows of one side that agree on all that the join and the grouping read of them
 * find the same matches and fall into the same groups, so their partial results can stand for them.
 * It also pays below a left join, which no key filter thins, if the grouping above is about as fine.
 * A call's condition on the other side holds for all of those rows or for none, and so is tested
 * once on their partial result, as when a day's sales go to the column of its weekday.
 */
export function aggregateEarly(plan: Plan, estimator: Estimator, ids: Ids): Plan {
  return topDown(plan, (node) => {
    if (node.kind !== 'aggregate' || node.input.kind !== 'join') return node;
    const join = node.input;
    if (join.conditions.length > 0) return node;
    for (const side of sidesToGroup(node, join)) {
      const parts = node.calls.map((call) => withoutCondition(call, outputIds(join[side])));
      const bare = { ...node, calls: parts.map(({ call }) => call) };
      if (!canSplit(bare, join, side)) continue;
      const early = groupSide(bare, join, side, ids);
      // Without keys it would make a row of none.
      if (early.keys.length === 0) continue;
      const joined = estimator.rows(join);
      const isGroupJoin = join.type === 'left' && estimator.rows(node) * 2 >= estimator.rows(early);
      const sparesConditions =
        parts.some(({ condition }) => condition) &&
        joined >= estimator.rows(early) * MIN_REDUCTION_FOR_CONDITIONS;
      const pays =
        (isGroupJoin || sparesConditions || hasWideKeys(node, join, side, estimator)) &&
        joined >= estimator.rows(early) * MIN_REDUCTION &&
        estimator.rows(join[side]) >= estimator.rows(early) * MIN_SIDE_REDUCTION &&
        joined >= estimator.rows(join[side]) * MIN_JOINED_FRACTION;
      if (!pays) continue;
      const calls = parts.map((part, at) => merging(part, early.calls[at]));
      return { ...node, input: { ...join, [side]: early }, calls };
    }
    return node;
  });
}

/** Calls skip NULLs, so a row that an outer join pads adds nothing to those on a column. */
function sidesToGroup({ calls }: Aggregate, { type }: Join): readonly Side[] {
  if (type === 'inner') return SIDES;
  const skipPadding = calls.every(({ args }) => args.length === 1 && args[0].kind === 'column');
  return type === 'left' && skipPadding ? ['right'] : [];
}

/** A call that is to see only the rows that pass a condition. */
interface Conditional {
  readonly call: AggregateCall;
  readonly condition?: Expr;
}

/** Takes out a FILTER that does not read the `side`, or a CASE that comes to the same. */
function withoutCondition(call: AggregateCall, side: ColumnSet): Conditional {
  const isApart = (test: Expr) => !readsAny(test, side) && !isVolatile(test);
  const { filter, args } = call;
  if (filter && isApart(filter)) return { call: { ...call, filter: undefined }, condition: filter };
  const [arg] = args;
  if (filter || args.length !== 1 || arg.kind !== 'case') return { call };
  const [{ when, result }, ...others] = arg.branches;
  const isElseNull = arg.otherwise.kind === 'literal' && arg.otherwise.value === null;
  if (others.length > 0 || !isElseNull || !isApart(when)) return { call };
  return { call: { ...call, args: [result] }, condition: when };
}

/** The calls now run on rows that match nothing too, so they must be harmless. */
function canSplit(plan: Aggregate, join: Join, side: Side): boolean {
  const columns = outputIds(join[side]);
  const operands = plan.calls.flatMap(({ args, filter }) => [...args, ...(filter ? [filter] : [])]);
  return (
    operands.every((it) => readsOnly(it, columns) && isHarmless(it)) &&
    keysOf(plan, join).every(
      (it) => it.kind === 'column' || !(readsAny(it, columns) || isVolatile(it)),
    )
  );
}

function keysOf({ keys }: Aggregate, join: Join): Expr[] {
  return [...keys.map(({ expr }) => expr), ...exprsOf(join)];
}

function hasWideKeys({ keys }: Aggregate, join: Join, side: Side, estimator: Estimator): boolean {
  const others = keys.filter(({ expr }) => !readsAny(expr, outputIds(join[side])));
  const widths = others.map(({ expr }) => estimateExpr(expr, estimator.lookupInSides(join)).bytes);
  return widths.reduce((a, b) => a + b, 0) >= MIN_KEY_BYTES;
}

function groupSide(plan: Aggregate, join: Join, side: Side, ids: Ids): Aggregate {
  const read = columnsUsed(keysOf(plan, join));
  const keys = outputOf(join[side]).filter(({ id }) => read.has(id));
  const calls = plan.calls.map((it) => ({ ...it, column: { ...it.column, id: ids.next() } }));
  return { kind: 'aggregate', input: join[side], keys: keys.map(passThrough), calls };
}

function merging({ call, condition }: Conditional, partial: AggregateCall): AggregateCall {
  const { column, name } = call;
  const args = [columnRef(partial.column)];
  return {
    column,
    name: aggregateProperties(name).merge,
    args,
    distinct: false,
    filter: condition,
  };
}
