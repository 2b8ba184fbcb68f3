import { WHOLE_PARTITION } from '../../../shared/task/window-spec.ts';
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
import type { Ids, OrderKey, Plan, Window } from '../../plan/plan.ts';
import { columnsUsed, substitute } from '../../plan/walk-expr.ts';
import { caseWhen, extend, newItem } from '../build-plan.ts';
import { rewriteOperands } from '../rewrite.ts';

const ONE = literal(1, DOUBLE);
const FINISHERS = [PICKED, INTERPOLATED, COMMONEST].map(({ name }) => name);

type Call = Extract<Expr, { kind: 'call' }>;

/** A row's place among its group's values, from 1, and their number. Both are DOUBLE. */
interface Ranks {
  readonly row: Expr;
  readonly count: Expr;
}

/** A call over all the rows of a group or a partition. It skips those whose value is NULL. */
export interface WholeCall {
  readonly name: 'collect' | 'min';
  readonly column: Column;
  readonly value: Expr;
}

/** Adds windows under an aggregation or a window, and calls for it. Lists that nothing reads are pruned. */
export class Ranker {
  readonly calls: WholeCall[] = [];
  private readonly values = new Map<WholeCall, Column>();

  /** `lists` are the calls that may collect too much. */
  constructor(
    public input: Plan,
    private readonly partitionBy: readonly ColumnId[],
    private readonly lists: readonly WholeCall[],
    private readonly ids: Ids,
    /** For the columns of an aggregation's keys, their values in its input. */
    private readonly keys: ReadonlyMap<ColumnId, Expr> = new Map(),
  ) {}

  /** Whether some expression now does without that list. */
  replaces(list: Column): boolean {
    return [...this.values.keys()].some(({ column }) => column.id === list.id);
  }

  rewrite(outer: Expr): Expr {
    const expr = rewriteOperands(outer, (operand) => this.rewrite(operand));
    if (expr.kind !== 'call' || !FINISHERS.includes(expr.name)) return expr;
    const [list, ...rest] = expr.args;
    const call = this.lists.find(({ column }) => list.kind === 'column' && list.id === column.id);
    const direction = rest[rest.length - 1];
    if (!call || direction.kind !== 'literal') return expr;
    const descending = direction.value === 1n;
    if (expr.name === COMMONEST.name) {
      return { ...expr, args: [this.commonest(call, descending), direction] };
    }
    const fractions = fractionsIn(rest[0]);
    if (!fractions) return this.slide(call, expr, descending) ?? expr;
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
  private readonly pick = (call: WholeCall, fraction: Expr, { row, count }: Ranks) => {
    const wanted = bindCall('greatest', [
      bindCall('ceil', [bindCall('*', [fraction, count])]),
      ONE,
    ]);
    return [this.collect(call, compare('=', row, wanted)), fraction];
  };

  /** The list of the values around the fraction, and how far it lies from the first to the second. */
  private readonly neighbours = (call: WholeCall, fraction: Expr, { row, count }: Ranks) => {
    const place = bindCall('*', [fraction, bindCall('-', [count, ONE])]);
    const [before, after] = ['floor', 'ceil'].map((round) => bindCall(round, [place]));
    const isAt = (each: Expr) => compare('=', bindCall('-', [row, ONE]), each);
    const column = this.ids.column('share', DOUBLE);
    const value = caseWhen(isAt(before), bindCall('-', [place, before]));
    this.calls.push({ name: 'min', column, value });
    return [this.collect(call, or([isAt(before), isAt(after)])), columnRef(column)];
  };

  /** For fractions that differ by group. Slower than ranks, since each row gets the result. */
  private slide(
    call: WholeCall,
    { name, args: [, fractions] }: Call,
    descending: boolean,
  ): Expr | undefined {
    if ([...columnsUsed([fractions])].some((id) => !this.keys.has(id))) return undefined;
    const item = newItem('fractions', substitute(fractions, this.keys), this.ids);
    const { id: value } = this.valueOf(call);
    const [ofRow, column] = [0, 1].map(() => ({ ...call.column, id: this.ids.next() }));
    this.input = extend(this.input, [item]);
    this.addWindow([], [], {
      name: name === PICKED.name ? 'percentile_disc' : 'percentile_cont',
      value,
      fractions: item.column.id,
      descending,
      distinct: false,
      frame: WHOLE_PARTITION,
      column: ofRow,
    });
    this.calls.push({ name: 'min', column, value: columnRef(ofRow) });
    return columnRef(column);
  }

  private commonest(call: WholeCall, descending: boolean): Expr {
    const value = this.valueOf(call);
    const count = this.count(value, [value.id]);
    const row = this.number([ordered(count, true), ordered(value, descending)]);
    return this.collect(call, compare('=', columnRef(row), literal(1n, BIGINT)));
  }

  private rank(call: WholeCall, descending: boolean): Ranks {
    const value = this.valueOf(call);
    const columns = [this.number([ordered(value, descending)]), this.count(value, [])];
    const [row, count] = columns.map((column) => castTo(columnRef(column), DOUBLE));
    return { row, count };
  }

  private valueOf(call: WholeCall): Column {
    const known = this.values.get(call);
    if (known) return known;
    const item = newItem('value', call.value, this.ids);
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
    const partitionBy = [...this.partitionBy, ...alsoBy];
    this.input = { kind: 'window', input: this.input, partitionBy, orderBy, calls: [call] };
  }

  private collect(call: WholeCall, filter: Expr): Expr {
    const column = { ...call.column, id: this.ids.next() };
    this.calls.push({ ...call, column, value: caseWhen(filter, columnRef(this.valueOf(call))) });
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
