import type { WindowCall } from '../../shared/task/window-spec.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { Column, ColumnId, Expr } from './expr.ts';
import type { TableSource } from './table-source.ts';

export interface Scan {
  readonly kind: 'scan';
  readonly source: TableSource;
  /** `field` indexes the source's columns. There may be none, for `count(*)`. */
  readonly columns: readonly (Column & { readonly field: number })[];
}

/** Literal rows. One row of no columns stands for a missing FROM; no rows for an empty input. */
export interface Values {
  readonly kind: 'values';
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Datum[])[];
}

export interface Filter {
  readonly kind: 'filter';
  readonly input: Plan;
  /** Each sees only the rows that passed those before it, if it can fail. */
  readonly conjuncts: readonly Expr[];
}

/** An item that passes a column through may keep its id; any other defines a new one. */
export interface Projection {
  readonly column: Column;
  readonly expr: Expr;
}

/** Outputs exactly its items, which read the input's columns and not each other. */
export interface Project {
  readonly kind: 'project';
  readonly input: Plan;
  readonly items: readonly Projection[];
}

/**
 * `semi`, `anti` and `mark` output the left's columns; `mark` adds whether a match exists, never
 * NULL. `rightSemi` and `rightAnti` output the right's. `single` is a left join in which a second
 * match is an error.
 */
export type JoinKind =
  | 'inner'
  | 'left'
  | 'right'
  | 'full'
  | 'semi'
  | 'anti'
  | 'rightSemi'
  | 'rightAnti'
  | 'mark'
  | 'single';

/** An equality between alike expressions, one over each side. */
export interface JoinKey {
  readonly left: Expr;
  readonly right: Expr;
  readonly nullsMatch: boolean;
  /** Set if the right's values are published to `keyFilter` expressions under the left. */
  readonly filter?: number;
}

/** The right side is built and the left probes it; without keys, in a nested loop. */
export interface Join {
  readonly kind: 'join';
  readonly type: JoinKind;
  readonly left: Plan;
  readonly right: Plan;
  /** Rows match if all keys and all conditions hold. The binder gives conditions only. */
  readonly keys: readonly JoinKey[];
  readonly conditions: readonly Expr[];
  readonly mark?: Column;
  /** From the binder only: the right side reads the left's columns. */
  readonly lateral?: boolean;
}

export interface AggregateCall {
  readonly column: Column;
  /** That of one definition in the aggregate registry. */
  readonly name: string;
  readonly args: readonly Expr[];
  /** From the binder only; the optimiser rewrites it as two aggregations. */
  readonly distinct: boolean;
  readonly filter?: Expr;
}

/** Outputs keys, then calls. Without keys it gives exactly one row. DISTINCT has no calls. */
export interface Aggregate {
  readonly kind: 'aggregate';
  readonly input: Plan;
  readonly keys: readonly Projection[];
  readonly calls: readonly AggregateCall[];
}

export interface OrderKey {
  readonly column: ColumnId;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** The order holds through the projections, filters and limits above it, and no further. */
export interface Sort {
  readonly kind: 'sort';
  readonly input: Plan;
  readonly keys: readonly OrderKey[];
  /** Makes it a Top-N: only this many first rows are output. */
  readonly top?: number;
}

export interface Limit {
  readonly kind: 'limit';
  readonly input: Plan;
  readonly limit?: number;
  readonly offset: number;
}

/** Outputs its input's columns, and then one for each call. The order of its rows is not kept. */
export interface Window {
  readonly kind: 'window';
  readonly input: Plan;
  readonly partitionBy: readonly ColumnId[];
  readonly orderBy: readonly OrderKey[];
  /** Their operands are the ids of the input's columns. */
  readonly calls: readonly (WindowCall & { readonly column: Column })[];
  /** Makes it a Top-N: only this many first rows of each partition are output. */
  readonly top?: number;
  /** Whether the peers of the last of those are output too. */
  readonly withTies?: boolean;
}

/**
 * Outputs each row once for every place in its longest list, followed by the lists' elements at
 * that place and then the place itself. Shorter lists are padded with NULL.
 */
export interface Unnest {
  readonly kind: 'unnest';
  readonly input: Plan;
  readonly lists: readonly { readonly list: ColumnId; readonly element: Column }[];
  /** A BIGINT that counts from 1. */
  readonly ordinal: Column;
}

/** An input, and those of its columns that feed its parent's, in order and of the same types. */
export interface Arm {
  readonly plan: Plan;
  readonly columns: readonly ColumnId[];
}

/** UNION ALL. */
export interface Union {
  readonly kind: 'union';
  readonly columns: readonly Column[];
  readonly inputs: readonly Arm[];
}

/** Outputs the anchor's rows, and those of `step` over the rows last added, until there are none. */
export interface Recursive {
  readonly kind: 'recursive';
  readonly id: number;
  readonly columns: readonly Column[];
  readonly anchor: Arm;
  readonly step: Arm;
  /** Whether a row that was already output is dropped, as by UNION without ALL. */
  readonly distinct: boolean;
}

/** Under the step of a recursion: the rows last added. It has all that one's columns, in order. */
export interface LastRows {
  readonly kind: 'lastRows';
  readonly id: number;
  readonly columns: readonly Column[];
}

/** Computes `definition` once for the `shared` leaves under `body`, and outputs `body`. */
export interface Share {
  readonly kind: 'share';
  readonly id: number;
  readonly definition: Plan;
  readonly body: Plan;
}

export interface Shared {
  readonly kind: 'shared';
  readonly id: number;
  /** `from` is the definition's column. */
  readonly columns: readonly (Column & { readonly from: ColumnId })[];
}

export type Plan =
  | Scan
  | Values
  | Filter
  | Project
  | Join
  | Aggregate
  | Sort
  | Limit
  | Window
  | Unnest
  | Union
  | Recursive
  | LastRows
  | Share
  | Shared;

/** A whole query: the plan, and which of its columns the client gets, under which names. */
export interface Query {
  readonly plan: Plan;
  /** An id may stand more than once, and so may a name. */
  readonly output: readonly Column[];
}

/** Hands out the ids of columns, shares and key filters for one statement. */
export class Ids {
  #last = 0;

  get last(): number {
    return this.#last;
  }

  next(): number {
    return ++this.#last;
  }

  /** Goes on after the ids of a plan that an earlier statement made. */
  skipTo(last: number): void {
    this.#last = Math.max(this.#last, last);
  }

  column(name: string, type: Column['type']): Column {
    return { id: this.next(), name, type };
  }
}
