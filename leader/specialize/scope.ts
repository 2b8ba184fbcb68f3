import { defined } from '../../shared/errors/assert.ts';
import type { Range } from '../../shared/types/range.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import { Constants } from './constants.ts';
import type { Slot, Term } from './descriptor.ts';
import type { Facts } from './facts.ts';
import type { Specialized } from './specialize-call.ts';
import { type ExprScope, specializeExpr } from './specialize-expr.ts';

type Known = Omit<Specialized, 'type'>;

/** The columns that a segment has so far, and what it takes from outside its code. */
export class Scope implements ExprScope {
  readonly constants = new Constants();
  /** The ids of the key filters that it tests. */
  readonly keyFilters: number[] = [];
  private readonly columns = new Map<ColumnId, Known>();
  private readonly seen = new Map<Slot, Range>();
  private slots = 0;

  constructor(readonly mayGuess: boolean) {}

  /** Gives a new slot to a column, which may go by any number of ids. */
  define(ids: readonly ColumnId[], { class: valueClass, nullable, range, seen }: Facts): Slot {
    const slot = this.slots++;
    if (seen) this.seen.set(slot, seen);
    const term: Term = { op: 'column', slot, class: valueClass, nullable };
    for (const id of ids) this.alias(id, { term, range });
    return slot;
  }

  alias(id: ColumnId, known: Known): void {
    this.columns.set(id, known);
  }

  column(id: ColumnId): Known {
    return defined(this.columns.get(id), `column ${id}`);
  }

  /** The real range of a term's values, if it is a column that an earlier stream saved. */
  seenRange(term: Term): Range | undefined {
    return term.op === 'column' ? this.seen.get(term.slot) : undefined;
  }

  keyFilter(id: number): number {
    if (!this.keyFilters.includes(id)) this.keyFilters.push(id);
    return this.keyFilters.indexOf(id);
  }

  expr(expr: Expr): Specialized {
    return specializeExpr(expr, this);
  }
}
