import type { SqlType } from '../../shared/types/sql-type.ts';
import type { ObjectId } from '../catalog/objects.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import type { Ids, Plan, Query, Share } from '../plan/plan.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import type { Parameter } from '../session/session.ts';
import type * as ast from '../sql/ast.ts';
import { placed } from '../sql/errors.ts';
import { Depth, QUERY_LEVELS, tooLarge } from '../sql/limits.ts';
import { bindExpression } from './bind-expression.ts';
import { bindQueryBody } from './bind-query.ts';
import type { Catalog } from './catalog.ts';
import { withShares } from './common-table.ts';
import { Draws } from './draws.ts';
import { withAliasesShown } from './look-up.ts';
import { Parameters } from './parameters.ts';
import type { Relation } from './relation.ts';
import { emptyScope, type Scope } from './scope.ts';
import { TextWidths } from './text-widths.ts';
import { visitPlan } from './walk-nested.ts';

const MAX_REPEATS = 100_000;
const REPEATS_PER_QUERY = 10;

export interface BindContext {
  readonly catalog: Catalog;
  readonly ids: Ids;
  readonly parameters: readonly Parameter[];
}

export interface BoundQuery {
  readonly query: Query;
  readonly widths: TextWidths;
  /** The columns that the text names, itself or through `*`. The plan passes others along too. */
  readonly mentioned: ReadonlySet<ColumnId>;
  parameterTypes(): (SqlType | undefined)[];
}

/** Resolves names and types. `creating` is the view that the query is to define, if any. */
export function bind(syntax: ast.Query, context: BindContext, creating?: ObjectId): BoundQuery {
  const binder = new Binder(context);
  if (creating) binder.openViews.add(creating);
  const { plan, output } = withAliasesShown(binder, binder.query(syntax, emptyScope('a query')));
  const query = { plan: withShares(plan, binder.shares), output };
  const { widths, mentioned } = binder;
  return { query, widths, mentioned, parameterTypes: () => binder.parameterTypes(query.plan) };
}

/** What the `bind-*` files share. Expressions and queries recurse into each other through it. */
export class Binder {
  readonly catalog: Catalog;
  readonly ids: Ids;
  readonly parameters: Parameters;
  readonly draws: Draws;
  readonly depth = new Depth();
  readonly widths = new TextWidths();
  /** Each may read those before it. */
  readonly shares: Pick<Share, 'id' | 'definition'>[] = [];
  /** The views whose definitions are being bound. */
  readonly openViews = new Set<ObjectId>();
  /** The column references, for errors that are found only in the bound tree. */
  readonly references = new Map<Expr, ast.Name>();
  readonly mentioned = new Set<ColumnId>();
  private readonly seen = new Set<ast.Expression | ast.QueryBody>();
  private repeats = 0;

  constructor({ catalog, ids, parameters }: BindContext) {
    this.catalog = catalog;
    this.ids = ids;
    this.draws = new Draws(ids);
    this.parameters = new Parameters(parameters);
  }

  expression(syntax: ast.Expression, scope: Scope): Expr {
    this.countRepeat(syntax, 1);
    this.depth.enter(syntax.offset);
    try {
      return bindExpression(this, syntax, scope);
    } catch (error) {
      throw placed(error, syntax.offset);
    } finally {
      this.depth.leave();
    }
  }

  query(syntax: ast.QueryBody, outer: Scope): Relation {
    const levels = syntax.kind === 'query' ? QUERY_LEVELS : 0;
    this.countRepeat(syntax, REPEATS_PER_QUERY);
    this.depth.enter(syntax.offset, levels);
    try {
      return bindQueryBody(this, syntax, outer);
    } catch (error) {
      throw placed(error, syntax.offset);
    } finally {
      this.depth.leave(levels);
    }
  }

  mention(expr: Expr): void {
    columnsUsed([expr], this.mentioned);
  }

  /** As their places in the finished plan tell. */
  parameterTypes(plan: Plan): (SqlType | undefined)[] {
    visitPlan(plan, { expr: (expr) => this.parameters.observe(expr) });
    return this.parameters.types();
  }

  /**
   * Views, aliases and the operands of BETWEEN, NULLIF and CASE are bound anew at each use, so that
   * each copy defines columns of its own. Nested, that doubles the tree at every level.
   */
  private countRepeat(syntax: ast.Expression | ast.QueryBody, cost: number): void {
    if (this.seen.has(syntax)) this.repeats += cost;
    else this.seen.add(syntax);
    if (this.repeats <= MAX_REPEATS) return;
    const what = 'copies of expressions from nested views, BETWEEN, NULLIF or CASE';
    throw tooLarge(what, MAX_REPEATS, syntax.offset);
  }
}
