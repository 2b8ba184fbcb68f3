import { isVolatile } from '../functions/properties.ts';
import { columnRef, passThrough } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type { Aggregate, Filter, Ids, Plan, Project, Projection } from '../plan/plan.ts';
import { mapOperands } from '../plan/walk-expr.ts';
import { mapExprs, mapInputs, outputOf } from '../plan/walk-plan.ts';
import type * as ast from '../sql/ast.ts';
import type { Scope } from './scope.ts';

/** A call such as `random()`. It reads nothing and cannot fail, so it may be made early. */
export function isDraw(expr: Expr): boolean {
  return expr.kind === 'call' && expr.args.length === 0 && isVolatile(expr);
}

/**
 * `CASE floor(random() * 3) WHEN ...` copies its operand into every branch, and yet must draw one
 * number for each row. The copies are given one and the same call, which then becomes a column.
 */
export class Draws {
  private readonly ids: Ids;
  private readonly byScope = new Map<Scope, Map<ast.Call, Expr>>();
  private readonly copied = new Set<Expr>();

  constructor(ids: Ids) {
    this.ids = ids;
  }

  /** What this call was first bound to in this scope. */
  canonical(syntax: ast.Call, scope: Scope, draw: Expr): Expr {
    const known = this.byScope.get(scope) ?? new Map<ast.Call, Expr>();
    this.byScope.set(scope, known);
    const first = known.get(syntax);
    if (first) this.copied.add(first);
    else known.set(syntax, draw);
    return first ?? draw;
  }

  /** Moves the node's copied draws into a projection below it. */
  hoist(plan: Filter | Project | Aggregate): Plan {
    if (this.copied.size === 0) return plan;
    const hoisted = new Map<Expr, Projection>();
    const replace = (expr: Expr): Expr => {
      if (!this.copied.has(expr)) return mapOperands(expr, replace);
      const item = hoisted.get(expr) ?? { column: this.ids.column('draw', expr.type), expr };
      hoisted.set(expr, item);
      return columnRef(item.column);
    };
    const rewritten = mapExprs(plan, replace);
    if (hoisted.size === 0) return plan;
    const items = [...outputOf(plan.input).map(passThrough), ...hoisted.values()];
    return mapInputs(rewritten, (input) => ({ kind: 'project', input, items }));
  }
}
