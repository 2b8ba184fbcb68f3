import { assert } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import {
  addMonths,
  dayOfWideTimestamp,
  timeOfWideTimestamp,
  wideTimestampAt,
} from '../../shared/types/calendar.ts';
import { type Interval, isInterval } from '../../shared/types/datum.ts';
import {
  BIGINT,
  INTEGER,
  INTERVAL,
  isMoment,
  isTimestamp,
  type SqlType,
  TIMESTAMP,
  TIMESTAMPTZ,
  typeName,
} from '../../shared/types/sql-type.ts';
import { castTo, coerceTo, isUntyped, unify } from '../functions/coerce.ts';
import { isExactNumeric } from '../functions/type-rules.ts';
import { literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import { seriesSource } from '../plan/series-source.ts';
import type * as ast from '../sql/ast.ts';
import { unsupported } from '../sql/errors.ts';
import { tooLarge } from '../sql/limits.ts';
import type { Binder } from './binder.ts';
import { constantValue, isConstant } from './constant.ts';
import { type Relation, scanOf } from './relation.ts';
import { emptyScope, type Scope } from './scope.ts';

/** `range` is DuckDB's: it counts in BIGINT and leaves out its upper bound. */
export const SERIES_FUNCTIONS = ['generate_series', 'range'];

const MAX_MONTHLY_ROWS = 1_000_000;

interface Bounds {
  readonly start: bigint;
  readonly stop: bigint;
  readonly inclusive: boolean;
}

export function bindSeries(binder: Binder, call: ast.TableFunction, outer: Scope): Relation {
  const scope = emptyScope(call.name, outer);
  const args = call.args.map((syntax) => {
    const arg = binder.expression(syntax, scope);
    if (isConstant(arg)) return arg;
    throw unsupported(`an argument of ${call.name} that is not a constant`, syntax.offset);
  });
  const typed = typeArguments(call, args);
  const { type } = typed[0];
  const [start, stop, step] = typed.map((arg) => constantValue(binder, arg));
  if (typeof start !== 'bigint' || typeof stop !== 'bigint' || step === null) {
    return listed(binder, type, []);
  }

  const bounds = { start, stop, inclusive: call.name !== 'range' };
  if (typeof step === 'bigint') return evenlySpaced(binder, type, bounds, step);
  assert(isInterval(step), 'a step is exact or an interval');
  if (step.months !== 0) return listed(binder, type, monthlyValues(bounds, step));
  return evenlySpaced(binder, type, bounds, wideTimestampAt(step.days, step.micros));
}

/** Gives start, stop and step, with the defaults filled in. */
function typeArguments({ name, options }: ast.TableFunction, args: readonly Expr[]): Expr[] {
  const isTime = ({ type }: Expr) => isMoment(type) || type.kind === 'interval';
  const isNumber = (arg: Expr) => isUntyped(arg) || isExactNumeric(arg.type);
  if (options.length === 0 && args.length === 3 && args.some(isTime)) {
    const type = args.some((arg) => arg.type.kind === 'timestamptz') ? TIMESTAMPTZ : TIMESTAMP;
    const bound = (arg: Expr) => (isTimestamp(arg.type) ? castTo : coerceTo)(arg, type);
    return [bound(args[0]), bound(args[1]), coerceTo(args[2], INTERVAL)];
  }
  if (options.length === 0 && args.length >= 1 && args.length <= 3 && args.every(isNumber)) {
    const counter = name === 'range' || args.every(isUntyped) ? BIGINT : INTEGER;
    const bounds = args.length === 1 ? [literal(0n, counter), ...args] : args;
    return unify([...bounds, literal(1n, counter)], name).slice(0, 3);
  }
  const given = [...args.map((arg) => typeName(arg.type)), ...options.map(({ name }) => name.text)];
  throw new ShoalError(
    'undefinedFunction',
    `function ${name}(${given.join(', ')}) does not exist`,
    {
      hint: 'It takes a start, a stop and a step: exact numbers, or two times and an interval.',
    },
  );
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
