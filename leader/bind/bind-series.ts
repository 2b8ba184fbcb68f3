import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import {
  addMonths,
  dayOfWideTimestamp,
  timeOfWideTimestamp,
  wideTimestampAt,
} from '../../shared/types/calendar.ts';
import { type Interval, isInterval } from '../../shared/types/datum.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import { noOverload } from '../functions/overloads.ts';
import { seriesArguments } from '../functions/scalar/series.ts';
import type { Expr } from '../plan/expr.ts';
import { seriesSource } from '../plan/series-source.ts';
import { tooLarge } from '../sql/limits.ts';
import type { Binder } from './binder.ts';
import { constantValue } from './constant.ts';
import { type Relation, scanOf } from './relation.ts';

/** `range` is DuckDB's: it counts in BIGINT and leaves out its upper bound. */
export const SERIES_FUNCTIONS = ['generate_series', 'range'];

const MAX_MONTHLY_ROWS = 1_000_000;

interface Bounds {
  readonly start: bigint;
  readonly stop: bigint;
  readonly inclusive: boolean;
}

/** Makes its rows as they are read. The arguments are typed, and constant. */
export function constantSeries(binder: Binder, name: string, typed: readonly Expr[]): Relation {
  const { type } = typed[0];
  const [start, stop, step] = typed.map((arg) => constantValue(binder, arg));
  if (typeof start !== 'bigint' || typeof stop !== 'bigint' || step === null) {
    return listed(binder, type, []);
  }

  const bounds = { start, stop, inclusive: name !== 'range' };
  if (typeof step === 'bigint') return evenlySpaced(binder, type, bounds, step);
  assert(isInterval(step), 'a step is exact or an interval');
  if (step.months !== 0) return listed(binder, type, monthlyValues(bounds, step));
  return evenlySpaced(binder, type, bounds, wideTimestampAt(step.days, step.micros));
}

/** Gives start, stop and step, with the defaults filled in. */
export function typeSeries(name: string, args: readonly Expr[]): Expr[] {
  const typed = seriesArguments(name, args);
  if (typed) return typed;
  const hint = 'It takes a start, a stop and a step: exact numbers, or two times and an interval.';
  throw noOverload(name, args, hint);
}

function evenlySpaced(binder: Binder, type: SqlType, bounds: Bounds, step: bigint): Relation {
  if (step === 0n) throw new ShoalError('invalidParameterValue', 'the step cannot be zero');
  const sign = step > 0n ? 1n : -1n;
  const span = (bounds.stop - bounds.start) * sign - (bounds.inclusive ? 0n : 1n);
  if (span < 0n) return listed(binder, type, []);
  const count = Number(span / (step * sign) + 1n);
  if (!Number.isSafeInteger(count)) throw tooLarge('rows in a series', Number.MAX_SAFE_INTEGER);
  return scanOf(seriesSource(type, bounds.start, step, count), binder.ids);
}

/** Months differ in length, so each value is found from the one before. */
function monthlyValues({ start, stop, inclusive }: Bounds, step: Interval): bigint[] {
  const sign = Math.sign(step.months);
  if (step.days * sign < 0 || step.micros * sign < 0) {
    throw new ShoalError('invalidParameterValue', 'the parts of the step must have one sign');
  }
  const values: bigint[] = [];
  let value = start;
  while (value === stop ? inclusive : value < stop === sign > 0) {
    if (values.push(value) > MAX_MONTHLY_ROWS) {
      throw tooLarge('rows in a series by months', MAX_MONTHLY_ROWS);
    }
    const day = addMonths(dayOfWideTimestamp(value), step.months) + step.days;
    value = wideTimestampAt(day, timeOfWideTimestamp(value)) + BigInt(step.micros);
  }
  return values;
}

function listed(binder: Binder, type: SqlType, values: readonly bigint[]): Relation {
  const columns = [binder.ids.column('generate_series', type)];
  const rows = values.map((value) => [value]);
  return { plan: { kind: 'values', columns, rows }, output: columns };
}
