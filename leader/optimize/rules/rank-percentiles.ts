import { unpackNested } from '../../../shared/types/nested-datums.ts';
import { BIGINT, DOUBLE } from '../../../shared/types/sql-type.ts';
import { callOf, onlyIf } from '../../functions/build-call.ts';
import { castTo } from '../../functions/coerce.ts';
import { bindCall } from '../../functions/registry.ts';
import { listOf } from '../../functions/scalar/constructors.ts';
import { COMMONEST, INTERPOLATED, PICKED } from '../../functions/scalar/finishers.ts';
import { elementAt } from '../../functions/scalar/subscript.ts';
import { columnRef, compare, isNull, literal, not, or } from '../../plan/build-expr.ts';
import type { Column, ColumnId, Expr } from '../../plan/expr.ts';
import type {
  Aggregate,
  AggregateCall,
  Ids,
  OrderKey,
  Plan,
  Projection,
  Window,
} from '../../plan/plan.ts';
import { mapExprs, mapInputs } from '../../plan/walk-plan.ts';
import { caseWhen, extend, newItem } from '../build-plan.ts';
import type { Estimator } from '../estimate.ts';
import { bottomUp, rewriteOperands } from '../rewrite.ts';

/** What a list adds to each value. */
const ITEM_BYTES = 2;
const WHOLE_PARTITION = { start: { by: 'unbounded' }, end: { by: 'unbounded' } } as const;
const ONE = literal(1, DOUBLE);
const FINISHERS = [PICKED, INTERPOLATED, COMMONEST].map(({ name }) => name);

/** A row's place among its group's values, from 1, and their number. Both are DOUBLE. */
interface Ranks {
  readonly row: Expr;
  readonly count: Expr;
}

/**
 * A percentile or a mode is picked from a list of its group's values, which must fit in memory. Where
 * one group could be too large for that, windows, which spill, rank the rows first, and the list gets
 * only the one or two values that the result rests on.
 */
export function rankPercentiles(
  plan: Plan,
  maxListBytes: number,
  estimator: () => Estimator,
  ids: Ids,
): Plan {
  const mayNotFit = ({ input }: Aggregate, { args: [value] }: AggregateCall) => {
    const values: Plan = { kind: 'project', input, items: [newItem('value', value, ids)] };
    return estimator().rows(input) * (estimator().rowBytes(values) + ITEM_BYTES) >= maxListBytes;
  };
  return bottomUp(plan, (node) => {
    if (node.kind !== 'project' && node.kind !== 'filter') return node;
    const between: Plan[] = [];
    let below = node.input;
    for (; isPassedThrough(below); below = below.input) between.push(below);
    if (below.kind !== 'aggregate' || !below.calls.some(({ name }) => name === 'collect'))
      return node;
    // Its other calls may go by that order, which a window would not keep.
    if (isSorted(below.input)) return node;
    const ranker = new Ranker(below, mayNotFit, ids);
    const rewritten = mapExprs(node, (expr) => ranker.rewrite(expr));
    const ranked = ranker.result();
    if (!ranked) return node;
    return [rewritten, ...between].reduceRight(
      (input, each) => mapInputs(each, () => input),
      ranked,
    );
  });
}

function isPassedThrough(plan: Plan): plan is Plan & { kind: 'filter' | 'sort' | 'window' } {
  return plan.kind === 'filter' || plan.kind === 'sort' || plan.kind === 'window';
}

function isSorted(plan: Plan): boolean {
  const keepsOrder = plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit';
  return keepsOrder ? isSorted(plan.input) : plan.kind === 'sort';
}

/** Adds windows under one aggregation, and calls to it. The lists that nothing reads are pruned. */
class Ranker {
  private input: Plan;
  private readonly keys: readonly Projection[];
  private readonly calls: AggregateCall[] = [];
  private readonly values = new Map<AggregateCall, Column>();

  constructor(
    private readonly aggregate: Aggregate,
    private readonly mayNotFit: (aggregate: Aggregate, call: AggregateCall) => boolean,
    private readonly ids: Ids,
  ) {
    this.keys = aggregate.keys.map(({ column, expr }) => newItem(column.name, expr, ids));
    this.input = extend(aggregate.input, this.keys);
  }

  /** Undefined if no expression has changed. */
  result(): Plan | undefined {
    const { aggregate, input } = this;
    if (this.calls.length === 0) return undefined;
    const keys = aggregate.keys.map(({ column }, at) => ({
      column,
      expr: columnRef(this.keys[at].column),
    }));
    return { ...aggregate, input, keys, calls: [...aggregate.calls, ...this.calls] };
  }

  rewrite(outer: Expr): Expr {
    const expr = rewriteOperands(outer, (operand) => this.rewrite(operand));
    if (expr.kind !== 'call' || !FINISHERS.includes(expr.name)) return expr;
    const [list, ...rest] = expr.args;
    const call = this.aggregate.calls.find(
      ({ name, column }) => name === 'collect' && list.kind === 'column' && list.id === column.id,
    );
    const direction = rest[rest.length - 1];
    if (!call || direction.kind !== 'literal' || !this.mayNotFit(this.aggregate, call)) return expr;
    const descending = direction.value === 1n;
    if (expr.name === COMMONEST.name) {
      return { ...expr, args: [this.commonest(call, descending), direction] };
    }
    const fractions = fractionsIn(rest[0]);
    if (!fractions) return expr;
    const ranks = this.rank(call, descending);
    const finishers = fractions.map((fraction) => {
      const find = expr.name === PICKED.name ? this.pick : this.neighbours;
      const [values, share] = find(call, literal(fraction, DOUBLE), ranks);
      return { values, result: callOf(expr, [values, listOf([share]), direction], expr.type) };
    });
    const results = listOf(finishers.map(({ result }) => elementAt(result, 1)));
    return onlyIf(not(isNull(finishers[0].values)), results);
  }

  /** The list of one value, and a fraction that picks it. */
  private readonly pick = (call: AggregateCall, fraction: Expr, { row, count }: Ranks) => {
    const wanted = bindCall('greatest', [
      bindCall('ceil', [bindCall('*', [fraction, count])]),
      ONE,
    ]);
    return [this.collect(call, compare('=', row, wanted)), fraction];
  };

  /** The list of the values around the fraction, and how far it lies from the first to the second. */
  private readonly neighbours = (call: AggregateCall, fraction: Expr, { row, count }: Ranks) => {
    const place = bindCall('*', [fraction, bindCall('-', [count, ONE])]);
    const [before, after] = ['floor', 'ceil'].map((round) => bindCall(round, [place]));
    const isAt = (each: Expr) => compare('=', bindCall('-', [row, ONE]), each);
    const column = this.ids.column('share', DOUBLE);
    const args = [bindCall('-', [place, before])];
    this.calls.push({ column, name: 'min', args, distinct: false, filter: isAt(before) });
    return [this.collect(call, or([isAt(before), isAt(after)])), columnRef(column)];
  };

  private commonest(call: AggregateCall, descending: boolean): Expr {
    const value = this.valueOf(call);
    const count = this.count(value, [value.id]);
    const row = this.number([ordered(count, true), ordered(value, descending)]);
    return this.collect(call, compare('=', columnRef(row), literal(1n, BIGINT)));
  }

  private rank(call: AggregateCall, descending: boolean): Ranks {
    const value = this.valueOf(call);
    const columns = [this.number([ordered(value, descending)]), this.count(value, [])];
    const [row, count] = columns.map((column) => castTo(columnRef(column), DOUBLE));
    return { row, count };
  }

  /** NULL in the rows that the call does not collect. */
  private valueOf(call: AggregateCall): Column {
    const known = this.values.get(call);
    if (known) return known;
    const { args, filter } = call;
    const item = newItem('value', filter ? caseWhen(filter, args[0]) : args[0], this.ids);
    this.input = extend(this.input, [item]);
    this.values.set(call, item.column);
    return item.column;
  }

  private number(orderBy: readonly OrderKey[]): Column {
    const column = this.ids.column('row_number', BIGINT);
    this.addWindow([], orderBy, { name: 'row_number', column });
    return column;
  }

  private count({ id: value }: Column, alsoBy: readonly ColumnId[]): Column {
    const column = this.ids.column('count', BIGINT);
    this.addWindow(alsoBy, [], {
      name: 'count',
      value,
      distinct: false,
      frame: WHOLE_PARTITION,
      column,
    });
    return column;
  }

  private addWindow(
    alsoBy: readonly ColumnId[],
    orderBy: readonly OrderKey[],
    call: Window['calls'][number],
  ) {
    const partitionBy = [...this.keys.map(({ column }) => column.id), ...alsoBy];
    this.input = { kind: 'window', input: this.input, partitionBy, orderBy, calls: [call] };
  }

  private collect(call: AggregateCall, filter: Expr): Expr {
    const column = { ...call.column, id: this.ids.next() };
    this.calls.push({ ...call, column, args: [columnRef(this.valueOf(call))], filter });
    return columnRef(column);
  }
}

/** Undefined unless they are constants that raise no error. */
function fractionsIn(list: Expr): number[] | undefined {
  if (list.kind !== 'literal' || list.type.kind !== 'list' || !(list.value instanceof Uint8Array)) {
    return undefined;
  }
  const items = unpackNested(list.value, list.type);
  const fractions = items
    .filter((item) => typeof item === 'number')
    .filter((it) => it >= 0 && it <= 1);
  return items.length > 0 && fractions.length === items.length ? fractions : undefined;
}

function ordered({ id: column }: Column, descending: boolean): OrderKey {
  return { column, descending, nullsFirst: false };
}
