import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import { exprKey } from '../plan/expr-key.ts';
import type { Ids, Projection } from '../plan/plan.ts';

/** Collects the items of a projection, or the keys of an aggregation. */
export class Projections {
  readonly items: Projection[] = [];
  private readonly ids: Ids;
  private readonly isInput: (id: ColumnId) => boolean;
  private readonly byKey = new Map<string, Column>();
  /** Spares `find` from making a key for an expression that can match none. */
  private readonly kinds = new Set<Expr['kind']>();

  constructor(ids: Ids, isInput: (id: ColumnId) => boolean) {
    this.ids = ids;
    this.isInput = isInput;
  }

  find(expr: Expr): Column | undefined {
    return this.kinds.has(expr.kind) ? this.byKey.get(exprKey(expr)) : undefined;
  }

  /** An input column keeps its id. An outer query's column cannot: this node does not own it. */
  add(expr: Expr, name: string): Column {
    const known = expr.kind === 'column' && this.find(expr);
    if (known) return known;
    const id = expr.kind === 'column' && this.isInput(expr.id) ? expr.id : this.ids.next();
    const column = { id, name, type: expr.type };
    this.items.push({ column, expr });
    this.byKey.set(exprKey(expr), column);
    this.kinds.add(expr.kind);
    return column;
  }
}
