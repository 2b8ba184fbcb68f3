import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Datum } from '../../shared/types/datum.ts';
import {
  BIGINT,
  BOOLEAN,
  DOUBLE,
  decimal,
  isFloat,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  scaleOf,
  typeName,
} from '../../shared/types/sql-type.ts';
import type { Expr } from '../plan/expr.ts';
import { castTo, coerceTo } from './coerce.ts';
import { bindCall } from './registry.ts';

/** The aggregates that plans hold. Each is also the name of its accumulator. */
export type AggregateName = 'count' | 'sum' | 'sum_of_counts' | 'min' | 'max' | 'first';

export interface AggregateProperties {
  readonly name: AggregateName;
  readonly onEmpty: Datum;
  readonly ignoresDuplicates: boolean;
  /** The aggregate that combines partial results. */
  readonly merge: AggregateName;
}

const PROPERTIES: readonly AggregateProperties[] = [
  { name: 'count', onEmpty: 0n, ignoresDuplicates: false, merge: 'sum_of_counts' },
  { name: 'sum_of_counts', onEmpty: 0n, ignoresDuplicates: false, merge: 'sum_of_counts' },
  { name: 'sum', onEmpty: null, ignoresDuplicates: false, merge: 'sum' },
  { name: 'min', onEmpty: null, ignoresDuplicates: true, merge: 'min' },
  { name: 'max', onEmpty: null, ignoresDuplicates: true, merge: 'max' },
  // The first value that is not NULL. The calls of one aggregation meet the rows in one order.
  { name: 'first', onEmpty: null, ignoresDuplicates: true, merge: 'first' },
];

/** An aggregate as a user wrote it. */
export interface AggregateUse {
  readonly name: string;
  readonly args: readonly Expr[];
  readonly distinct: boolean;
  readonly orderBy: readonly { expr: Expr; descending: boolean; nullsFirst: boolean }[];
  /** Whether the order was written in WITHIN GROUP. */
  readonly withinGroup: boolean;
}

/**
 * Registers one call with the binder, of a group or a window, and gives its column. It has at most
 * one argument, skips NULL, and takes the use's FILTER and, unless told otherwise, its DISTINCT.
 */
type Define = (name: string, args: readonly Expr[], type: SqlType, distinct?: boolean) => Expr;

/** An aggregate of one argument as users call it. Undefined if the argument does not fit. */
type Binding = (arg: Expr, define: Define) => Expr | undefined;

function typeOfSum(type: SqlType): SqlType | undefined {
  if (type.kind === 'smallint' || type.kind === 'integer') return BIGINT;
  if (type.kind === 'bigint' || type.kind === 'decimal') {
    return decimal(MAX_DECIMAL_PRECISION, scaleOf(type));
  }
  if (isFloat(type)) return DOUBLE;
  return type.kind === 'interval' ? type : undefined;
}

const count: Binding = (arg, define) => define('count', [arg], BIGINT);

const sum: Binding = (arg, define) => {
  const value = arg.kind === 'literal' && arg.untyped ? castTo(arg, DOUBLE) : arg;
  const type = typeOfSum(value.type);
  return type && define('sum', [value], type);
};

const avg: Binding = (arg, define) => {
  const total = sum(arg, define);
  if (!total) return undefined;
  const dividend = total.type.kind === 'interval' ? total : castTo(total, DOUBLE);
  return bindCall('/', [dividend, castTo(define('count', [arg], BIGINT), DOUBLE)]);
};

const BINDINGS = new Map<string, Binding>([
  ['count', count],
  ['sum', sum],
  ['avg', avg],
  ['min', (arg, define) => define('min', [arg], arg.type)],
  ['max', (arg, define) => define('max', [arg], arg.type)],
  ['bool_and', (arg, define) => define('min', [coerceTo(arg, BOOLEAN)], BOOLEAN)],
  ['bool_or', (arg, define) => define('max', [coerceTo(arg, BOOLEAN)], BOOLEAN)],
]);

export function isAggregate(name: string): boolean {
  return BINDINGS.has(name);
}

export function aggregateNames(): string[] {
  return [...BINDINGS.keys()];
}

export function bindAggregate({ name, args }: AggregateUse, define: Define): Expr {
  if (name === 'count' && args.length === 0) return define(name, [], BIGINT);
  const bound = args.length === 1 ? BINDINGS.get(name)?.(args[0], define) : undefined;
  if (bound) return bound;
  const types = args.map((arg) => typeName(arg.type)).join(', ');
  throw new ShoalError('undefinedFunction', `function ${name}(${types}) does not exist`);
}

export function aggregateProperties(name: string): AggregateProperties {
  const properties = PROPERTIES.find((each) => each.name === name);
  return defined(properties, `aggregate ${name}`);
}
