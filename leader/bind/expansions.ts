import { columnRef } from '../plan/build-expr.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import { exprKey } from '../plan/expr-key.ts';
import type { Plan } from '../plan/plan.ts';
import type * as ast from '../sql/ast.ts';
import type { Binder } from './binder.ts';
import type { Lift } from './precomputed.ts';
import { type Expansion, elementOf, unnested } from './unnest-plan.ts';
import { columnsRead } from './walk-nested.ts';

/**
 * The calls of `unnest` and `generate_series` in one select list. They advance side by side, after
 * those that are inside their arguments.
 */
export class Expansions {
  /** A call that is bound again, through its alias, must have the same value. */
  readonly bound = new Map<ast.Call, Expr>();
  private readonly binder: Binder;
  private readonly levels: Map<string, Expansion>[] = [];
  private readonly levelOf = new Map<ColumnId, number>();

  constructor(binder: Binder) {
    this.binder = binder;
  }

  computes(id: ColumnId): boolean {
    return this.levelOf.has(id);
  }

  /** The column of the list's elements. Equal lists share it. */
  define(list: Expr, name: string): Expr {
    const below = columnsRead(list).map((id) => this.levelOf.get(id) ?? -1);
    const level = below.reduce((a, b) => Math.max(a, b), -1) + 1;
    this.levels[level] ??= new Map();
    const key = exprKey(list);
    const expansion = this.levels[level].get(key) ?? {
      list,
      element: elementOf(this.binder, list, name),
    };
    this.levels[level].set(key, expansion);
    this.levelOf.set(expansion.element.id, level);
    return columnRef(expansion.element);
  }

  plan(input: Plan, lift: Lift): Plan {
    return this.levels.reduce((rows: Plan, level) => {
      const lifted = [...level.values()].map(({ list, element }) => ({
        list: lift(list),
        element,
      }));
      return unnested(this.binder, rows, lifted);
    }, input);
  }
}
