import {
  mapWindowOperands,
  WHOLE_PARTITION,
  type WindowCall,
} from '../../shared/task/window-spec.ts';
import { BIGINT, type SqlType } from '../../shared/types/sql-type.ts';
import { onlyIf } from '../functions/build-call.ts';
import { columnRef, compare, literal } from '../plan/build-expr.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import { exprKey } from '../plan/expr-key.ts';
import type { Plan, Window } from '../plan/plan.ts';
import type * as ast from '../sql/ast.ts';
import type { Binder } from './binder.ts';
import { withColumns } from './build.ts';
import { NamedWindows } from './named-windows.ts';
import { type Lift, Precomputed } from './precomputed.ts';

/** How a window arranges its rows. */
export type Arrangement = Pick<Window, 'partitionBy' | 'orderBy'>;

/** The window functions of one SELECT, over its input and its aggregates. */
export class Windows {
  readonly named: NamedWindows;
  readonly precomputed: Precomputed;
  /** A call that is bound again, through its alias, must have the same value. */
  readonly bound = new Map<ast.Call, Expr>();
  /** And so must the keys of a named window. */
  readonly keys = new Map<ast.Expression, Expr>();
  private readonly main: WindowStack;
  private readonly spreads: WindowStack;

  constructor(binder: Binder, definitions: readonly ast.NamedWindow[]) {
    this.named = new NamedWindows(definitions);
    this.precomputed = new Precomputed(binder);
    this.main = new WindowStack(binder);
    this.spreads = new WindowStack(binder);
  }

  computes(id: ColumnId): boolean {
    return this.main.results.has(id) || this.spreads.results.has(id);
  }

  operand(expr: Expr): number {
    return this.main.operand(expr);
  }

  define(arrangement: Arrangement, call: WindowCall, type: SqlType): Expr {
    return this.main.define(arrangement, call, type);
  }

  /** Computes an expression over calls in each partition's first row alone, and gives it to all. */
  spread(arrangement: Arrangement, expr: Expr): Expr {
    const { main, spreads } = this;
    const number = main.define(arrangement, { name: 'row_number' }, BIGINT);
    const value = spreads.operand(onlyIf(compare('=', number, literal(1n, BIGINT)), expr));
    const partitionBy = arrangement.partitionBy.map((key) => spreads.operand(main.operands[key]));
    const call = { name: 'first', value, distinct: false, frame: WHOLE_PARTITION } as const;
    return spreads.define({ partitionBy, orderBy: [] }, call, expr.type);
  }

  plan(input: Plan, lift: Lift): Plan {
    return this.spreads.plan(this.main.plan(this.precomputed.plan(input, lift), lift), lift);
  }
}

/** Calls that do not read each other. Their operands are numbers until `plan` makes columns. */
class WindowStack {
  readonly operands: Expr[] = [];
  readonly results = new Set<ColumnId>();
  private readonly binder: Binder;
  private readonly operandsByKey = new Map<string, number>();
  private readonly windows = new Map<
    string,
    Arrangement & { calls: Map<string, Window['calls'][number]> }
  >();

  constructor(binder: Binder) {
    this.binder = binder;
  }

  /** Equal expressions share a number. */
  operand(expr: Expr): number {
    const key = exprKey(expr);
    const number = this.operandsByKey.get(key) ?? this.operands.push(expr) - 1;
    this.operandsByKey.set(key, number);
    return number;
  }

  /** Equal calls share one column, and equal arrangements one node. */
  define(arrangement: Arrangement, call: WindowCall, type: SqlType): Expr {
    const windowKey = JSON.stringify(arrangement);
    const window = this.windows.get(windowKey) ?? { ...arrangement, calls: new Map() };
    this.windows.set(windowKey, window);
    const callKey = JSON.stringify(call);
    const column = window.calls.get(callKey)?.column ?? this.binder.ids.column(call.name, type);
    window.calls.set(callKey, { ...call, column });
    this.results.add(column.id);
    return columnRef(column);
  }

  plan(rows: Plan, lift: Lift): Plan {
    if (this.windows.size === 0) return rows;
    const { plan, ids } = withColumns(this.binder, rows, this.operands.map(lift));
    const idOf = (operand: number) => ids[operand];
    return [...this.windows.values()].reduce(
      (input: Plan, { partitionBy, orderBy, calls }): Plan => ({
        kind: 'window',
        input,
        partitionBy: partitionBy.map(idOf),
        orderBy: orderBy.map((key) => ({ ...key, column: idOf(key.column) })),
        calls: [...calls.values()].map((call) => mapWindowOperands(call, idOf)),
      }),
      plan,
    );
  }
}
