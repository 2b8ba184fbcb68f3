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

  /** The columns that the expression reads, with those that the lists behind them read. */
  sourcesOf(expr: Expr): Set<ColumnId> {
    const sources = new Set(columnsRead(expr));
    for (const { list, element } of this.levels
      .toReversed()
      .flatMap((level) => [...level.values()])) {
      if (sources.has(element.id)) for (const id of columnsRead(list)) sources.add(id);
    }
    return sources;
  }

  /** Those that GROUP BY reads come before the aggregation, and the others after it. */
  plan(input: Plan, lift: Lift, isDue: (element: ColumnId) => boolean): Plan {
    return this.levels.reduce((rows: Plan, level) => {
      const due = [...level.values()].filter(({ element }) => isDue(element.id));
      const lifted = due.map(({ list, element }) => ({ list: lift(list), element }));
      return due.length > 0 ? unnested(this.binder, rows, lifted) : rows;
    }, input);
  }
}
