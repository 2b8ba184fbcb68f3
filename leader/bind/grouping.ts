import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import { isVolatile } from '../functions/properties.ts';
import { columnRef } from '../plan/build-expr.ts';
import type { ColumnId, Expr, ExprOf } from '../plan/expr.ts';
import { exprKey } from '../plan/expr-key.ts';
import type { AggregateCall, Plan } from '../plan/plan.ts';
import { mapOperands } from '../plan/walk-expr.ts';
import { mapExprs, mapInputs } from '../plan/walk-plan.ts';
import type { Binder } from './binder.ts';
import { isDraw } from './draws.ts';
import type { Namespace } from './namespace.ts';
import { Projections } from './projections.ts';
import { columnsRead } from './walk-nested.ts';

/**
 * The aggregation of one SELECT. Its clauses are first bound over the input's columns, with a
 * column in place of each aggregate; `lift` then restates them over the groups.
 */
export class Grouping {
  private readonly binder: Binder;
  private readonly input: Namespace;
  private readonly keys: Projections;
  private readonly calls = new Map<ColumnId, AggregateCall>();
  private readonly callsByKey = new Map<string, AggregateCall>();

  constructor(binder: Binder, input: Namespace) {
    this.binder = binder;
    this.input = input;
    this.keys = new Projections(binder.ids, (id) => input.owns(id));
  }

  get hasCalls(): boolean {
    return this.calls.size > 0;
  }

  /** Whether the column is the result of one of these aggregates. */
  computes(id: ColumnId): boolean {
    return this.calls.has(id);
  }

  isAggregated(expr: Expr): boolean {
    return columnsRead(expr).some((id) => this.computes(id));
  }

  /** Equal calls share one column. */
  define(call: Omit<AggregateCall, 'column'>, type: SqlType): Expr {
    const { name, args, distinct, filter } = call;
    const key = JSON.stringify([name, distinct, args.map(exprKey), filter && exprKey(filter)]);
    let defined = args.some(isVolatile) ? undefined : this.callsByKey.get(key);
    if (!defined) {
      defined = { ...call, column: this.binder.ids.column(name, type) };
      this.callsByKey.set(key, defined);
      this.calls.set(defined.column.id, defined);
    }
    return columnRef(defined.column);
  }

  addKey(expr: Expr, name: string): void {
    if (!this.keys.find(expr)) this.keys.add(expr, name);
  }

  plan(input: Plan): Plan {
    const calls = [...this.calls.values()];
    return this.binder.draws.hoist({ kind: 'aggregate', input, keys: this.keys.items, calls });
  }

  lift(expr: Expr): Expr {
    if (expr.kind === 'literal') return expr;
    if (expr.kind === 'column' && !this.input.owns(expr.id)) return expr;
    const key = this.keys.find(expr);
    if (key) return columnRef(key);
    if (expr.kind === 'column') throw this.ungrouped(expr);
    if (isDraw(expr)) return expr;
    const lifted = mapOperands(expr, (operand) => this.lift(operand));
    const hasPlan = lifted.kind === 'subquery' || lifted.kind === 'exists';
    return hasPlan ? { ...lifted, plan: this.liftPlan(lifted.plan) } : lifted;
  }

  private liftPlan(plan: Plan): Plan {
    const lifted = mapInputs(plan, (input) => this.liftPlan(input));
    return mapExprs(lifted, (expr) => this.lift(expr));
  }

  private ungrouped(expr: ExprOf<'column'>): ShoalError {
    const reference = this.binder.references.get(expr);
    const source = this.input.columns.find((column) => exprKey(column.expr) === exprKey(expr));
    const name = reference?.text ?? source?.name;
    const message = `column "${name}" must appear in GROUP BY or be used in an aggregate`;
    return new ShoalError('groupingError', message, { offset: reference?.offset });
  }
}
