import type { SqlType } from '../types/sql-type.ts';
import type { ValueClass } from '../types/value-class.ts';
import type { SortKey } from '../vectors/vector.ts';

/** A column: its id in a plan, and its position in a task. */
type Operand = number;

/** One end of a frame. */
export type FrameBound =
  | { readonly by: 'unbounded' }
  /** So many rows, or groups of peers, after the current one. Negative for those before it. */
  | { readonly by: 'rows' | 'groups'; readonly offset: number }
  /**
   * A RANGE with an offset: the frame ends where `key`, which rises or falls with the window's
   * one order key, passes the current row's `edge`. Both are of one type. A NULL key's frame ends
   * with its peers.
   */
  | { readonly by: 'value'; readonly key: Operand; readonly edge: Operand };

export interface Frame {
  readonly start: FrameBound;
  readonly end: FrameBound;
}

export const WHOLE_PARTITION: Frame = { start: { by: 'unbounded' }, end: { by: 'unbounded' } };

export type BitFold = 'bit_and' | 'bit_or' | 'bit_xor';

export type RankedName = 'percentile_cont' | 'percentile_disc' | 'mode';

/** One window function. What can be said in terms of these, such as `avg`, is. */
export type WindowCall =
  /** A BIGINT, but the last two a DOUBLE. */
  | { readonly name: 'row_number' | 'rank' | 'dense_rank' | 'percent_rank' | 'cume_dist' }
  | { readonly name: 'ntile'; readonly buckets: Operand }
  /** `distance` is a BIGINT, and `otherwise` is of the value's type. */
  | {
      readonly name: 'lag' | 'lead';
      readonly value: Operand;
      readonly distance: Operand;
      readonly otherwise: Operand;
      readonly ignoreNulls: boolean;
    }
  /** `place` is a BIGINT that counts from 1. Without it, the frame's first or last value. */
  | {
      readonly name: 'nth_value' | 'last_value';
      readonly value: Operand;
      readonly place?: Operand;
      readonly ignoreNulls: boolean;
      readonly frame: Frame;
    }
  /**
   * The aggregates of plans, with their types. They skip NULL, which also serves for FILTER.
   * `count` without a value counts rows.
   */
  | {
      readonly name: 'count' | 'sum' | 'min' | 'max' | 'first' | 'last' | BitFold | 'collect';
      readonly value?: Operand;
      readonly distinct: boolean;
      /** Tells which rows repeat, if the value does not. It is NULL in the same rows. */
      readonly distinctBy?: Operand;
      readonly frame: Frame;
      /** For a `collect` of whole partitions: only the first row of each gets the list. */
      readonly once?: true;
    }
  /** A list: the percentile at each of `fractions`, a list of DOUBLE, or just the mode. */
  | {
      readonly name: RankedName;
      readonly value: Operand;
      readonly fractions?: Operand;
      readonly descending: boolean;
      readonly distinct: boolean;
      readonly frame: Frame;
    };

/** Rows in partitions, and in an order within each. */
export interface WindowOrder {
  readonly partitionBy: readonly number[];
  readonly orderBy: readonly SortKey[];
  /** Only this many first rows of each partition are kept. */
  readonly top?: number;
  /** Whether the peers of the last row within the top count as within it. */
  readonly withTies?: boolean;
}

export type CallSpec = WindowCall & { readonly type: SqlType; readonly class: ValueClass };

/** Adds a column for each call to rows that hold whole partitions. */
export interface WindowSpec extends WindowOrder {
  readonly calls: readonly CallSpec[];
  /** Whether the window before it has left the rows in its order. */
  readonly isSorted: boolean;
}

/** The one traversal of a call's columns. */
export function mapWindowOperands<Call extends WindowCall>(
  call: Call,
  change: (operand: Operand) => Operand,
): Call {
  const bound = (end: FrameBound): FrameBound =>
    end.by === 'value' ? { ...end, key: change(end.key), edge: change(end.edge) } : end;
  const known: WindowCall & Partial<Record<(typeof OPERANDS)[number], Operand>> = call;
  const operands = OPERANDS.flatMap((name) => {
    const operand = known[name];
    return operand === undefined ? [] : [[name, change(operand)]];
  });
  const frame = 'frame' in known && {
    start: bound(known.frame.start),
    end: bound(known.frame.end),
  };
  return { ...call, ...Object.fromEntries(operands), ...(frame && { frame }) };
}

const OPERANDS = [
  'value',
  'distinctBy',
  'buckets',
  'distance',
  'otherwise',
  'place',
  'fractions',
] as const;

export function windowOperands(call: WindowCall): Operand[] {
  const operands: Operand[] = [];
  mapWindowOperands(call, (operand) => {
    operands.push(operand);
    return operand;
  });
  return operands;
}
