import { maxFrameBytes, maxListBytes } from '../../../shared/runtime/compiled/collected-lists.ts';
import { WHOLE_PARTITION } from '../../../shared/task/window-spec.ts';
import { columnRef } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { Aggregate, Ids, Plan, Window } from '../../plan/plan.ts';
import { mapExprs, mapInputs, outputOf } from '../../plan/walk-plan.ts';
import { caseWhen, extend, newItem } from '../build-plan.ts';
import type { Estimator } from '../estimate.ts';
import { mostRows } from '../percentiles/most-rows.ts';
import { Ranker, type WholeCall } from '../percentiles/ranker.ts';
import { sortedAgain, sortedInput } from '../percentiles/sorted-input.ts';
import { bottomUp, rewriteInputs } from '../rewrite.ts';

/** What a list adds to each value. */
const ITEM_BYTES = 2;
/** A list is sorted without a pause, and that of a query without GROUP BY on the leader. */
const MAX_LIST_ITEMS = 1_000_000;
const PASS_COLUMNS = ['filter', 'sort', 'window', 'join'];
const GO_BY_ORDER = ['first', 'last', 'collect'];

interface Setting {
  readonly ids: Ids;
  mayNotFit(collector: Aggregate | Window, value: Expr): boolean;
}

/** An aggregation or a window whose lists may be too large. */
interface Collector {
  readonly ranker: Ranker;
  /** With the ranker's input and calls. */
  ranked(): Plan;
}

/**
 * A percentile or a mode is picked from a list of the values of its group or partition, which must
 * fit in memory. Unless the tables are too small for that to fail, windows, which spill, rank the rows
 * first, and the list gets only the one or two values that the result rests on.
 */
export function rankPercentiles(
  plan: Plan,
  memoryBytes: number,
  estimator: () => Estimator,
  ids: Ids,
): Plan {
  const mayNotFit = ({ kind, input }: Aggregate | Window, value: Expr) => {
    const allowed = Math.min(
      maxListBytes(memoryBytes),
      kind === 'window' ? maxFrameBytes(memoryBytes) : Infinity,
    );
    const values: Plan = { kind: 'project', input, items: [newItem('value', value, ids)] };
    const rows = mostRows(input, estimator());
    const bytes = rows * (estimator().rowBytes(values) + ITEM_BYTES);
    // Half, since estimates err.
    return rows > MAX_LIST_ITEMS || bytes >= allowed / 2;
  };
  const setting = { ids, mayNotFit };
  return bottomUp(plan, (node) =>
    node.kind === 'project' || node.kind === 'filter' ? rankFor(node, setting) : node,
  );
}

/** Serves one node's expressions, from each collector whose lists reach it. */
function rankFor(node: Plan & { input: Plan }, setting: Setting): Plan {
  let reader: Plan = node;
  function visit(plan: Plan): Plan {
    const below = rewriteSources(plan, visit);
    const collector = collectorOf(below, setting);
    if (!collector) return below;
    const rewritten = mapExprs(reader, (expr) => collector.ranker.rewrite(expr));
    if (collector.ranker.calls.length === 0) return below;
    reader = rewritten;
    return collector.ranked();
  }
  const input = visit(node.input);
  return input === node.input ? node : mapInputs(reader, () => input);
}

/** Rewrites the inputs whose columns the plan passes on, whatever they are. */
function rewriteSources(plan: Plan, rewrite: (input: Plan) => Plan): Plan {
  if (plan.kind === 'share') {
    return rewriteInputs(plan, (input) => (input === plan.body ? rewrite(input) : input));
  }
  return PASS_COLUMNS.includes(plan.kind) ? rewriteInputs(plan, rewrite) : plan;
}

function collectorOf(plan: Plan, setting: Setting): Collector | undefined {
  if (plan.kind === 'aggregate') return ofGroups(plan, setting);
  return plan.kind === 'window' ? ofPartitions(plan, setting) : undefined;
}

function ofGroups(plan: Aggregate, { ids, mayNotFit }: Setting): Collector | undefined {
  const lists = plan.calls.flatMap(({ name, column, args: [arg], filter }): WholeCall[] =>
    name === 'collect' && mayNotFit(plan, arg)
      ? [{ name, column, value: filter ? caseWhen(filter, arg) : arg }]
      : [],
  );
  if (lists.length === 0) return undefined;
  const groups = plan.keys.map(({ column, expr }) => newItem(column.name, expr, ids));
  const partitionBy = groups.map(({ column }) => column.id);
  const keys = plan.keys.map(({ column }, at) => ({ column, expr: columnRef(groups[at].column) }));
  const ofKeys = new Map(keys.map(({ column, expr }) => [column.id, expr]));
  const sorted = sortedInput(plan.input);
  const ranker = new Ranker(
    extend(sorted?.plan ?? plan.input, groups),
    partitionBy,
    lists,
    ids,
    ofKeys,
  );
  function ranked(): Plan {
    const others = plan.calls.filter(({ column }) => !ranker.replaces(column));
    // A window does not keep the order of a sorted subquery.
    const input =
      sorted && others.some(({ name }) => GO_BY_ORDER.includes(name))
        ? sortedAgain(ranker.input, sorted)
        : ranker.input;
    const calls = ranker.calls.map(({ value, ...call }) => ({
      ...call,
      args: [value],
      distinct: false,
    }));
    return { ...plan, input, keys, calls: [...plan.calls, ...calls] };
  }
  return { ranker, ranked };
}

function ofPartitions(plan: Window, { ids, mayNotFit }: Setting): Collector | undefined {
  const lists = plan.calls.flatMap((call): WholeCall[] => {
    if (call.name !== 'collect' || !call.once) return [];
    return outputOf(plan.input)
      .filter(({ id }) => id === call.value)
      .map((value) => ({ name: 'collect' as const, column: call.column, value: columnRef(value) }))
      .filter(({ value }) => mayNotFit(plan, value));
  });
  if (lists.length === 0) return undefined;
  const ranker = new Ranker(plan.input, plan.partitionBy, lists, ids);
  function ranked(): Plan {
    const operands = ranker.calls.map(({ value }) => newItem('value', value, ids));
    const calls = ranker.calls.map(({ name, column }, at) => ({
      name,
      column,
      value: operands[at].column.id,
      distinct: false,
      frame: WHOLE_PARTITION,
      ...(name === 'collect' && { once: true as const }),
    }));
    return { ...plan, input: extend(ranker.input, operands), calls: [...plan.calls, ...calls] };
  }
  return { ranker, ranked };
}
