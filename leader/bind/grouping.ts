import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { INTEGER, type SqlType } from '../../shared/types/sql-type.ts';
import { columnRef, literal } from '../plan/build-expr.ts';
import type { Column, ColumnId, Expr, ExprOf } from '../plan/expr.ts';
import { exprKey } from '../plan/expr-key.ts';
import type { Aggregate, AggregateCall, Plan } from '../plan/plan.ts';
import { mapOperands } from '../plan/walk-expr.ts';
import { mapExprs, mapInputs } from '../plan/walk-plan.ts';
import type * as ast from '../sql/ast.ts';
import type { Binder } from './binder.ts';
import { extended } from './build.ts';
import { isDraw } from './draws.ts';
import { aggregateBySets } from './grouping-sets.ts';
import type { Namespace } from './namespace.ts';
import { Precomputed } from './precomputed.ts';
import { Projections } from './projections.ts';
import type { Item } from './relation.ts';

interface Key {
  readonly expr: Expr;
  readonly offset: number;
}

/**
 * The aggregation of one SELECT. Its clauses are first bound over the input's columns, with a
 * column in place of each aggregate; `lift` then restates them over the groups.
 */
export class Grouping {
  readonly operands: Precomputed;
  /** A call that is bound again, through its alias, must have the same value. */
  readonly bound = new Map<ast.Call, Expr>();
  /** The elements of the select list's lists that are grouped by, and so part of the input. */
  readonly expanded = new Set<ColumnId>();
  private readonly binder: Binder;
  private readonly input: Namespace;
  private readonly keys: Projections;
  private readonly calls = new Map<ColumnId, AggregateCall>();
  private readonly callsByKey = new Map<string, AggregateCall>();
  private readonly masks = new Map<ColumnId, { column: Column; args: readonly Key[] }>();
  private readonly masksByKey = new Map<string, Column>();
  /** With several sets, a key's column in the result, where it may be NULL. */
  private readonly results = new Map<ColumnId, Column>();
  private readonly constantKeys = new Set<Expr>();
  private sets: readonly ReadonlySet<ColumnId>[] = [];

  constructor(binder: Binder, input: Namespace) {
    this.binder = binder;
    this.input = input;
    this.operands = new Precomputed(binder);
    this.keys = new Projections(binder.ids, (id) => this.isInput(id));
  }

  get hasCalls(): boolean {
    return this.calls.size > 0 || this.masks.size > 0;
  }

  /** Whether the column is the result of one of these aggregates. */
  computes(id: ColumnId): boolean {
    return this.calls.has(id) || this.masks.has(id);
  }

  /** Equal calls share one column. */
  define(call: Omit<AggregateCall, 'column'>, type: SqlType): Expr {
    const { name, args, distinct, filter } = call;
    const key = JSON.stringify([name, distinct, args.map(exprKey), filter && exprKey(filter)]);
    let defined = this.callsByKey.get(key);
    if (!defined) {
      defined = { ...call, column: this.binder.ids.column(name, type) };
      this.callsByKey.set(key, defined);
      this.calls.set(defined.column.id, defined);
    }
    return columnRef(defined.column);
  }

  /** The column of `grouping(args)`. */
  defineMask(args: readonly Key[]): Expr {
    const key = args.map(({ expr }) => exprKey(expr)).join();
    const column = this.masksByKey.get(key) ?? this.binder.ids.column('grouping', INTEGER);
    this.masksByKey.set(key, column);
    this.masks.set(column.id, { column, args });
    return columnRef(column);
  }

  /** A plain GROUP BY is one set. */
  groupBy(sets: readonly (readonly Item[])[]): void {
    const columns = new Map<Item, Column>();
    for (const key of new Set(sets.flat())) {
      columns.set(key, this.keys.find(key.expr) ?? this.keys.add(key.expr, key.name));
      if (key.expr.kind === 'literal') this.constantKeys.add(key.expr);
    }
    this.sets = sets.map((set) => new Set(set.flatMap((key) => columns.get(key)?.id ?? [])));
    if (sets.length === 1) return;
    for (const { column } of this.keys.items) {
      this.results.set(column.id, this.binder.ids.column(column.name, column.type));
    }
  }

  plan(rows: Plan): Plan {
    const { binder, sets, results } = this;
    const input = this.operands.plan(rows);
    const calls = [...this.calls.values()];
    const finest: Aggregate = { kind: 'aggregate', input, keys: this.keys.items, calls };
    const masks = [...this.masks.values()].map(({ column, args }) => ({
      column,
      keys: args.map((arg) => this.maskedKey(arg)),
    }));
    if (sets.length > 1) return aggregateBySets(binder, finest, { sets, results, masks });
    const zeros = masks.map(({ column }) => ({ column, expr: literal(0n, INTEGER) }));
    return extended(binder, binder.draws.hoist(finest), zeros);
  }

  lift(expr: Expr): Expr {
    if (expr.kind === 'column' && this.operands.computes(expr.id)) {
      const message =
        'a subquery or a volatile value as the setting of an aggregate is not supported';
      throw new ShoalError('featureNotSupported', message);
    }
    // Other sets make a key NULL even if it is a literal, but not every literal that equals it.
    if (expr.kind === 'literal' && !(this.sets.length > 1 && this.constantKeys.has(expr))) {
      return expr;
    }
    const key = this.keys.find(expr);
    const result = key && this.results.get(key.id);
    if (result) return columnRef(result);
    if (expr.kind === 'column' && !this.isInput(expr.id)) return expr;
    if (key) return columnRef(key);
    if (expr.kind === 'column') throw this.ungrouped(expr);
    if (isDraw(expr)) return expr;
    const lifted = mapOperands(expr, (operand) => this.lift(operand));
    const hasPlan = lifted.kind === 'subquery' || lifted.kind === 'exists';
    return hasPlan ? { ...lifted, plan: this.liftPlan(lifted.plan) } : lifted;
  }

  private isInput(id: ColumnId): boolean {
    return this.input.owns(id) || this.expanded.has(id);
  }

  private liftPlan(plan: Plan): Plan {
    const lifted = mapInputs(plan, (input) => this.liftPlan(input));
    return mapExprs(lifted, (expr) => this.lift(expr));
  }

  private maskedKey({ expr, offset }: Key): ColumnId {
    const key = this.keys.find(expr);
    if (key) return key.id;
    const message = 'the arguments of GROUPING must be expressions of GROUP BY';
    throw new ShoalError('groupingError', message, { offset });
  }

  private ungrouped(expr: ExprOf<'column'>): ShoalError {
    const reference = this.binder.references.get(expr);
    const source = this.input.columns.find((column) => exprKey(column.expr) === exprKey(expr));
    const name = reference?.text ?? source?.name ?? 'unnest';
    const message = `column "${name}" must appear in GROUP BY or be used in an aggregate`;
    return new ShoalError('groupingError', message, { offset: reference?.offset });
  }
}
