import { BOOLEAN } from '../../../shared/types/sql-type.ts';
import { isVolatile } from '../../functions/properties.ts';
import { and, columnRef } from '../../plan/build-expr.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { Aggregate, Ids, JoinKind, Plan } from '../../plan/plan.ts';
import { columnsUsed, substitute } from '../../plan/walk-expr.ts';
import { exprsOf, inputsOf, outputOf } from '../../plan/walk-plan.ts';
import {
  caseWhen,
  extend,
  filter,
  join,
  newItem,
  readShare,
  renaming,
  sameValues,
  standIn,
} from '../build-plan.ts';
import { isHarmless } from '../guards.ts';
import { type ColumnSet, isCorrelated, outputIds, readsAny } from '../scope.ts';
import { type Decorrelated, liftCorrelation, liftOverAggregate } from './lift-correlation.ts';
import { Domain, type Tagged, valueOrEmpty } from './push-domain.ts';

/** The rows that subqueries are evaluated for. Each subquery joins its answer on to them. */
export class OuterRows {
  private readonly shares: { id: number; definition: Plan }[] = [];

  /** What holds of the rows that need the subquery at hand: it is in a CASE branch, say. */
  guards: readonly Expr[] = [];

  constructor(
    private plan: Plan,
    readonly ids: Ids,
  ) {}

  get columns(): ColumnSet {
    return outputIds(this.plan);
  }

  /** The rows with all that was joined to them, under the shares that they need. */
  finish(): Plan {
    return this.shares.reduceRight(
      (body, share): Plan => ({ kind: 'share', ...share, body }),
      this.plan,
    );
  }

  /** Runs `work` for an operand that is evaluated only where `more` hold. None may be NULL. */
  under<Result>(more: readonly Expr[], work: () => Result): Result {
    const { guards } = this;
    this.guards = [...guards, ...more.filter((guard) => !isVolatile(guard))];
    const result = work();
    this.guards = guards;
    return result;
  }

  /** A value that joins may read as often as they like, and on any of the rows. */
  settle(value: Expr): Expr {
    const { guards } = this;
    if (guards.length > 0 ? isHarmless(value) : !isVolatile(value)) return value;
    const item = newItem(
      'value',
      guards.length > 0 ? caseWhen(and(guards), value) : value,
      this.ids,
    );
    this.plan = extend(this.plan, [item]);
    return columnRef(item.column);
  }

  filter(conjuncts: readonly Expr[]): void {
    this.plan = filter(this.plan, conjuncts);
  }

  join(type: JoinKind, { plan, conditions }: Decorrelated, more: readonly Expr[] = []): void {
    this.plan = join(type, this.plan, plan, [...conditions, ...more]);
  }

  /** Adds a column that tells whether the subquery has a row that passes `more`. */
  mark({ plan, conditions }: Decorrelated, more: readonly Expr[]): Expr {
    const mark = this.ids.column('found', BOOLEAN);
    this.plan = { ...join('mark', this.plan, plan, [...conditions, ...more]), mark };
    return columnRef(mark);
  }

  share(definition: Plan): number {
    const id = this.ids.next();
    this.shares.push({ id, definition });
    return id;
  }

  /** Frees a subquery, itself without subqueries, of its references to these rows. */
  decorrelate(subquery: Plan): Decorrelated {
    return this.lift(subquery) ?? this.overDomain(subquery, (domain) => domain.push(subquery));
  }

  /** Joins the one row of an aggregate without keys, and gives the values of its calls. */
  joinTotal(total: Aggregate): Map<ColumnId, Expr> {
    const outer = this.columns;
    if (!isCorrelated(total, outer)) {
      this.join('inner', { plan: total, conditions: [] });
      return new Map();
    }
    const liftable = exprsOf(total).every((expr) => !readsAny(expr, outer) && isHarmless(expr));
    const input = liftable ? this.lift(total.input) : undefined;
    const groups =
      (input && liftOverAggregate(total, input, outer, this.ids)) ??
      this.overDomain(total, (domain) => domain.pushIntoGroups(total));
    this.join('left', groups);
    return new Map(total.calls.map((call) => [call.column.id, valueOrEmpty(call)]));
  }

  /** Lifted conditions meet every outer row, so under a guard they must not be able to fail. */
  private lift(subquery: Plan): Decorrelated | undefined {
    const lifted = liftCorrelation(subquery, this.columns, this.ids);
    return this.guards.length === 0 || lifted?.conditions.every(isHarmless) ? lifted : undefined;
  }

  /** The rows are computed once, and read both for their domain and to be joined to the answer. */
  private overDomain(subquery: Plan, push: (domain: Domain) => Tagged): Decorrelated {
    const read = columnsRead(subquery, new Set());
    const columns = outputOf(this.plan);
    const outer = columns.filter(({ id }) => read.has(id));
    const rows = this.share(this.plan);
    this.plan = standIn(rows, this.plan);

    const copy = readShare(rows, columns, this.ids);
    const toCopy = renaming(columns, copy.columns);
    const ofCopy = (expr: Expr) => substitute(expr, toCopy);
    const input = filter(copy, this.guards.map(ofCopy));
    const keys = outer.map((column) => newItem(column.name, ofCopy(columnRef(column)), this.ids));
    const distinct = this.share({ kind: 'aggregate', input, keys, calls: [] });
    const values = keys.map(({ column }) => column);
    const { plan, tags } = push(new Domain(outer, distinct, values, this.ids));
    return { plan, conditions: sameValues(outer, tags) };
  }
}

function columnsRead(plan: Plan, read: Set<ColumnId>): Set<ColumnId> {
  for (const input of inputsOf(plan)) columnsRead(input, read);
  return columnsUsed(exprsOf(plan), read);
}
