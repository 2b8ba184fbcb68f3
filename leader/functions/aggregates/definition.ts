import type { RankedName } from '../../../shared/task/window-spec.ts';
import type { SqlType } from '../../../shared/types/sql-type.ts';
import { and, isNull, not } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { onlyIf } from '../build-call.ts';
import { castTo } from '../coerce.ts';
import type { Heading } from '../overloads.ts';
import { listType } from '../scalar/constructors.ts';
import type { AggregateName } from './primitives.ts';

export interface Ordering {
  readonly expr: Expr;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

/** An aggregate as a user wrote it. */
export interface AggregateUse {
  readonly name: string;
  readonly args: readonly Expr[];
  readonly distinct: boolean;
  readonly orderBy: readonly Ordering[];
  /** Whether the order was written in WITHIN GROUP. */
  readonly withinGroup: boolean;
  /** A window may find percentiles or a mode itself, without a list of values. Gives their list. */
  findRanked?(wanted: Ranked): Expr | undefined;
}

export interface Ranked {
  readonly name: RankedName;
  readonly value: Expr;
  /** A list of DOUBLE, but none for a mode. */
  readonly fractions?: Expr;
  readonly descending: boolean;
}

/**
 * Registers one call with the binder, of a group or a window, and gives its column. It has at most
 * one argument, skips NULL, and takes the use's FILTER and, unless told otherwise, its DISTINCT.
 * With DISTINCT a second may follow, of which the first is a function: it tells which rows repeat.
 */
export type Define = (
  name: AggregateName,
  args: readonly Expr[],
  type: SqlType,
  distinct?: boolean,
) => Expr;

export interface AggregateFunction extends Heading {
  readonly takesWithinGroup?: boolean;
  /** A scalar expression over the calls that it defines. Undefined if the arguments do not fit. */
  bind(use: AggregateUse, define: Define): Expr | undefined;
}

type Binding = (arg: Expr, define: Define, use: AggregateUse) => Expr | undefined;

export function unary(heading: Heading, bind: Binding): AggregateFunction {
  return {
    ...heading,
    bind: (use, define) => (use.args.length === 1 ? bind(use.args[0], define, use) : undefined),
  };
}

export function collect(value: Expr, define: Define, distinct?: boolean): Expr {
  return define('collect', [castTo(value, value.type)], listType(value.type), distinct);
}

/** NULL if one of the `needed` is. */
export function ifPresent(needed: readonly Expr[], result: Expr): Expr {
  return onlyIf(and(needed.map((each) => not(isNull(each)))), result);
}
