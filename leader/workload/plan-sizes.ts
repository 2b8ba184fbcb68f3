import { defined } from '../../shared/errors/assert.ts';
import { suitsBitmap } from '../../shared/runtime/build/table-size.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import { classOf, type ValueClass } from '../../shared/types/value-class.ts';
import {
  type DistributedQuery,
  type PhysicalPlan,
  pipedInputs,
  type Save,
  type ScanNode,
} from '../distribute/physical-plan.ts';
import { scannedColumn } from '../optimize/estimate/column-estimate.ts';
import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type { Projection } from '../plan/plan.ts';
import { factsOfStatistics } from '../specialize/facts.ts';

const CLASS_BYTES: Readonly<Record<ValueClass, number>> = {
  int8: 1,
  int16: 2,
  int32: 4,
  int53: 8,
  int64: 8,
  int128: 16,
  float64: 8,
  interval: 24,
  text: 20,
};

const HASHED_FILTER_BYTES = 3;

interface StoredColumn {
  readonly bytes: number;
  readonly distinct: number;
  /** Of whole numbers, from the least to the greatest. */
  readonly span: number;
}

/** By key filter, the share of rows that it passes. */
type Passes = ReadonlyMap<number, number>;

const NO_PASSES: Passes = new Map();

/**
 * How large a plan's rows are in memory, and how many there are. The optimiser leaves the rows that
 * a key filter drops to the join that publishes it, so the steps between the two are thinned here.
 */
export class PlanSizes {
  private readonly stored = new Map<ColumnId, StoredColumn>();
  private readonly passes = new Map<PhysicalPlan, Passes>();

  constructor(private readonly query: DistributedQuery) {}

  rows(plan: PhysicalPlan): number {
    let rows = plan.rows;
    for (const pass of this.passesOf(plan).values()) rows *= pass;
    return Math.max(1, rows);
  }

  /** `columns` are some that `plan` gives. */
  rowBytes(plan: PhysicalPlan, columns: readonly Column[]): number {
    this.passesOf(plan);
    return columns.reduce(
      (sum, { id, type }) => sum + (this.stored.get(id)?.bytes ?? bytesOfType(type)),
      0,
    );
  }

  /** Of a column that `plan` gives. Infinite if it is computed, or no whole number. */
  span(plan: PhysicalPlan, column: ColumnId): number {
    this.passesOf(plan);
    return this.stored.get(column)?.span ?? Infinity;
  }

  /** Of the bits that a key filter is tested by. */
  filterBytes(filter: number): number {
    const { save, column } = this.publisherOf(filter);
    const [keys, span] = [this.rows(save.input), this.span(save.input, column)];
    return suitsBitmap(keys, span) ? span / 8 : keys * HASHED_FILTER_BYTES;
  }

  /** Of the key filters below the plan whose joins are above it. */
  private passesOf(plan: PhysicalPlan): Passes {
    const known = this.passes.get(plan) ?? this.visit(plan);
    this.passes.set(plan, known);
    return known;
  }

  private visit(plan: PhysicalPlan): Passes {
    const [below = NO_PASSES] = pipedInputs(plan).map((input) => this.passesOf(input));
    switch (plan.kind) {
      case 'scan':
        this.noteScan(plan);
        return NO_PASSES;
      case 'read': {
        const passes = this.passesOf(plan.save.input);
        for (const [at, { id }] of plan.save.columns.entries()) {
          for (const alias of plan.ids[at]) this.copy(id, alias);
        }
        return passes;
      }
      case 'filter':
        return new Map([...below, ...plan.conjuncts.flatMap((it) => this.passOf(it))]);
      case 'project':
        this.noteCopies(plan.items);
        return below;
      case 'aggregate':
        this.noteCopies(plan.keys);
        return below;
      case 'join': {
        const both = [...this.passesOf(plan.build.input), ...below];
        return new Map(both.filter(([filter]) => this.publisherOf(filter).save !== plan.build));
      }
      default:
        return below;
    }
  }

  private passOf(test: Expr): [filter: number, pass: number][] {
    if (test.kind !== 'keyFilter' || test.value.kind !== 'column') return [];
    const { save, column } = this.publisherOf(test.filter);
    const keys = this.rows(save.input);
    const counts = [column, test.value.id].map((id) => this.stored.get(id)?.distinct ?? Infinity);
    const values = Math.min(...counts);
    return keys < values && values < Infinity ? [[test.filter, keys / values]] : [];
  }

  private publisherOf(filter: number): { readonly save: Save; readonly column: ColumnId } {
    return defined(this.query.publishedKeys.get(filter), 'join behind a key filter');
  }

  private noteScan(scan: ScanNode): void {
    for (const { id, field, type } of scan.columns) {
      const { class: valueClass, range } = factsOfStatistics(
        type,
        scan.source.columns[field].statistics,
      );
      const { bytes, distinct, min, max } = scannedColumn(scan, field);
      const isBounded = range && min !== undefined && max !== undefined;
      this.stored.set(id, {
        bytes: valueClass === 'text' ? bytes : CLASS_BYTES[valueClass],
        distinct,
        span: isBounded ? max - min + 1 : Infinity,
      });
    }
  }

  private noteCopies(items: readonly Projection[]): void {
    for (const { column, expr } of items) if (expr.kind === 'column') this.copy(expr.id, column.id);
  }

  private copy(from: ColumnId, to: ColumnId): void {
    const column = this.stored.get(from);
    if (column) this.stored.set(to, column);
  }
}

/** A computed number seldom needs the whole range of a wide type. */
function bytesOfType(type: SqlType): number {
  const valueClass = classOf(type);
  return CLASS_BYTES[valueClass === 'int128' ? 'int53' : valueClass];
}
