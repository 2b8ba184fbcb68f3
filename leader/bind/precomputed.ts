import { onlyIf } from '../functions/build-call.ts';
import { isVolatile } from '../functions/properties.ts';
import { columnRef } from '../plan/build-expr.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import type { Plan, Projection } from '../plan/plan.ts';
import { someExpr } from '../plan/walk-expr.ts';
import type { Binder } from './binder.ts';
import { extended } from './build.ts';
import { columnsRead } from './walk-nested.ts';

/** Restates an expression over a SELECT's groups, if it has any. */
export type Lift = (expr: Expr) => Expr;

/** A copy of a subquery would define its columns twice, and one of `random()` would draw again. */
export function isCopyable(expr: Expr): boolean {
  return !isVolatile(expr) && !someExpr(expr, (part) => 'plan' in part);
}

/** An aggregate or a frame may use an operand several times. Those that forbid it become columns. */
export class Precomputed {
  private readonly binder: Binder;
  private readonly items = new Map<ColumnId, Projection>();

  constructor(binder: Binder) {
    this.binder = binder;
  }

  computes(id: ColumnId): boolean {
    return this.items.has(id);
  }

  /** An equal expression that may be copied. `guard` is true of the rows on which it is needed. */
  copyable(expr: Expr, guard?: Expr): Expr {
    if (isCopyable(expr)) return expr;
    const column = this.binder.ids.column('operand', expr.type);
    this.items.set(column.id, { column, expr: guard ? onlyIf(guard, expr) : expr });
    return columnRef(column);
  }

  plan(input: Plan, lift: Lift = (expr) => expr): Plan {
    const items = [...this.items.values()].map(({ column, expr }) => ({
      column,
      expr: lift(expr),
    }));
    const readsAnother = ({ expr }: Projection) =>
      columnsRead(expr).some((id) => this.computes(id));
    const first = items.filter((item) => !readsAnother(item));
    return extended(this.binder, extended(this.binder, input, first), items.filter(readsAnother));
  }
}
