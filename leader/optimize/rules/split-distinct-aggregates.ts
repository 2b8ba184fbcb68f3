import { aggregateProperties } from '../../functions/aggregates.ts';
import { columnRef } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { exprKey } from '../../plan/expr-key.ts';
import type { Aggregate, AggregateCall, Ids, Plan, Scan } from '../../plan/plan.ts';
import { columnsUsed, substitute } from '../../plan/walk-expr.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import { caseWhen, extend, join, newItem, readShare, renaming } from '../build-plan.ts';
import { bottomUp, rewriteOperands } from '../rewrite.ts';

/**
 * `f(DISTINCT x)` is `f(x)` over the distinct pairs of group and `x`, which an aggregation below
 * provides. Calls that need different rows are computed apart, from one shared input. Each of
 * those has exactly one row for each group, so joining them on the keys loses and doubles none.
 */
export function splitDistinctAggregates(plan: Plan, ids: Ids): Plan {
  return bottomUp(plan, (node) => {
    if (node.kind !== 'aggregate' || !node.calls.some((call) => call.distinct)) return node;
    const families = new Map<string, AggregateCall[]>();
    for (const call of node.calls) {
      const distinct = call.distinct && !aggregateProperties(call.name).ignoresDuplicates;
      const family = distinct
        ? [call.filter ?? [], call.args.slice(-1)].flat().map(exprKey).join()
        : '';
      families.set(family, [...(families.get(family) ?? []), { ...call, distinct }]);
    }
    const [first, ...others] = families.values();
    if (others.length === 0) return deduplicate({ ...node, calls: first }, ids);
    return computeApart(node, [first, ...others], ids);
  });
}

/** For an aggregate whose calls are all plain, or all DISTINCT over the same values. */
function deduplicate(plan: Aggregate, ids: Ids): Plan {
  const [{ distinct, args, filter }] = plan.calls;
  if (!distinct) return plan;
  const groups = plan.keys.map(({ column, expr }) => newItem(column.name, expr, ids));
  const keyOf = (arg: Expr) => newItem('value', filter ? caseWhen(filter, arg) : arg, ids);
  const distinctBy = args[args.length - 1];
  const values = [keyOf(distinctBy)];
  const passed = filter ? [newItem('passed', filter, ids)] : [];
  const [{ column: shared }] = values;
  const overShared = (expr: Expr): Expr =>
    exprKey(expr) === exprKey(distinctBy) ? columnRef(shared) : rewriteOperands(expr, overShared);
  const argumentOf = ({ args: [arg] }: AggregateCall) => {
    const above = overShared(arg);
    if ([...columnsUsed([above])].every((id) => id === shared.id)) return above;
    // An earlier rule has hidden that it is a function of the value. As a key, it parts no rows.
    const item = keyOf(arg);
    values.push(item);
    return columnRef(item.column);
  };
  const calls = plan.calls.map((call) => ({
    ...call,
    distinct: false,
    args: [argumentOf(call)],
    filter: filter && columnRef(passed[0].column),
  }));
  return {
    kind: 'aggregate',
    input: { ...plan, keys: [...groups, ...values, ...passed], calls: [] },
    keys: plan.keys.map(({ column }, at) => ({ column, expr: columnRef(groups[at].column) })),
    calls,
  };
}

function computeApart(plan: Aggregate, families: AggregateCall[][], ids: Ids): Plan {
  const groups = plan.keys.map(({ column, expr }) => newItem(column.name, expr, ids));
  const definition = extend(plan.input, groups);
  const scan = bareScanOf(plan);
  const columns = outputOf(scan ?? definition);
  const id = ids.next();

  const [first, ...others] = families.map((family, index) => {
    const input = scan ? withNewIds(scan, ids) : readShare(id, columns, ids);
    const toInput = renaming(columns, input.columns);
    const read = (expr: Expr) => substitute(expr, toInput);
    const keys = plan.keys.map(({ column, expr }, at) => ({
      column: index === 0 ? column : { ...column, id: ids.next() },
      expr: read(scan ? expr : columnRef(groups[at].column)),
    }));
    const calls = family.map((call) => ({
      ...call,
      args: call.args.map(read),
      filter: call.filter && read(call.filter),
    }));
    return deduplicate({ kind: 'aggregate', input, keys, calls }, ids);
  });

  const body = others.reduce((left, right) => {
    const keys = plan.keys.map(({ column }, at) => ({
      left: columnRef(column),
      right: columnRef(outputOf(right)[at]),
      nullsMatch: true,
    }));
    return { ...join('inner', left, right, []), keys };
  }, first);
  return scan ? body : { kind: 'share', id, definition, body };
}

/** Stored columns are quicker to read again than to copy, and keep their dictionaries. */
function bareScanOf({ input, keys }: Aggregate): Scan | undefined {
  const isBare = input.kind === 'scan' && keys.every(({ expr }) => expr.kind === 'column');
  return isBare && input.source.version ? input : undefined;
}

function withNewIds(scan: Scan, ids: Ids): Scan {
  return { ...scan, columns: scan.columns.map((column) => ({ ...column, id: ids.next() })) };
}
