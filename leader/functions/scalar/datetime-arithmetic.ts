// The overloads of the arithmetic operators for dates, times, timestamps and intervals.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { MICROS_PER_DAY } from '../../../shared/types/calendar.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import {
  BIGINT,
  DATE,
  DOUBLE,
  INTERVAL,
  type SqlType,
  TIME,
  TIMESTAMP,
  TIMESTAMP_NS,
  TIMESTAMPTZ,
  typeName,
} from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import type { Kernel } from '../../codegen/fragments/module.ts';
import {
  asInterval,
  asNumber,
  intervalScalar,
  numberScalar,
  type Scalar,
} from '../../codegen/values/scalar.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo } from '../coerce.ts';
import { dayOf, exactly, spread, timeOf, timestampAt, unpackedInterval } from '../emitters.ts';
import {
  type Behaviour,
  type Implementation,
  type Overload,
  overloaded,
  type Rewrite,
  rangeOf,
} from '../overloads.ts';
import { negatedRange, sumRange } from '../ranges.ts';
import { isZoned, sessionZoneName } from '../session-zone.ts';

/** The overload, and another that takes its two arguments the other way round. */
function commuted(overload: Implementation): Overload[] {
  const takes = overload.takes.toReversed();
  const { bind = (args, call) => call(args) } = overload;
  return [overload, { ...overload, takes, bind: (args, call) => bind(args.toReversed(), call) }];
}

function checkedInterval(code: Kernel, formulas: readonly Code[]): Scalar {
  const [months, days, micros] = formulas.map((formula) => code.constant('part', formula));
  code.run(js`${rt.checkInterval}(${list([months, days, micros])})`);
  return intervalScalar({ months, days, micros });
}

function combineIntervals(formula: (a: Code, b: Code) => Code): Implementation {
  return {
    takes: [INTERVAL, INTERVAL],
    gives: INTERVAL,
    raises: true,
    emit: ({ code, args: [a, b] }) =>
      checkedInterval(
        code,
        a.parts.map((part, at) => formula(part, b.parts[at])),
      ),
  };
}

function scaleInterval(routine: Code): Implementation {
  return {
    takes: [INTERVAL, DOUBLE],
    gives: INTERVAL,
    raises: true,
    emit: ({ code, args }) => unpackedInterval(code, js`${routine}(${spread(args)})`),
  };
}

function addInZone([instant, interval]: readonly Expr[], isBackwards: boolean): Expr {
  const negated: Expr = { kind: 'call', name: '-', args: [interval], type: INTERVAL };
  const args = [instant, isBackwards ? negated : interval, sessionZoneName()];
  return { kind: 'call', name: 'add_in_zone', args, type: TIMESTAMPTZ };
}

/** Months go first, so a month and a day from January 31st is March 1st. */
function shiftTimestamp(type: SqlType, signed: (part: Code) => Code): Implementation {
  return {
    takes: [type, INTERVAL],
    gives: type,
    mayGuess: true,
    bind: (args, call) => (isZoned(args[0]) ? addInZone(args, signed === backwards) : call(args)),
    emit(site) {
      const [timestamp, interval] = site.args;
      const { months, days, micros } = asInterval(interval);
      const moved = js`${rt.addMonths}(${dayOf(timestamp)}, ${signed(months)})`;
      const day = js`${moved} + ${signed(js`${days} + ${rt.dayOfTimestamp}(${micros})`)}`;
      const time = js`${timeOf(timestamp)} + ${signed(js`${rt.timeOfTimestamp}(${micros})`)}`;
      return timestampAt(site, day, time);
    },
  };
}

/** Redshift takes a number beside a timestamp as days, as in `getdate() - 7`. */
function shiftByDays(name: '+' | '-', type: SqlType): Rewrite {
  return {
    takes: [type, 'whole'],
    rewrite([timestamp, days]) {
      const day = literal({ months: 0, days: 1, micros: 0 }, INTERVAL);
      const args = [day, castTo(days, DOUBLE)];
      return addInterval(name, timestamp, { kind: 'call', name: '*', args, type: INTERVAL });
    },
  };
}

/** A time goes round the clock, so months and days leave it as it is. */
function shiftTime(signed: (part: Code) => Code): Implementation {
  return {
    takes: [TIME, INTERVAL],
    gives: TIME,
    range: () => rangeOfType(TIME),
    emit({ args: [time, interval] }) {
      const shift = signed(js`${rt.timeOfTimestamp}(${asInterval(interval).micros})`);
      return numberScalar(js`${rt.timeOfTimestamp}(${asNumber(time)} + ${shift})`);
    },
  };
}

/** Intervals have no nanoseconds, so a TIMESTAMP_NS is rounded and worked on as a TIMESTAMP. */
function inMicros(name: string, takes: readonly SqlType[], gives: SqlType): Rewrite {
  const rounded = (arg: Expr) => (arg.type.kind === 'interval' ? arg : castTo(arg, TIMESTAMP));
  return {
    takes,
    rewrite(args) {
      const ordered = takes[0] === INTERVAL ? args.toReversed() : args;
      return { kind: 'call', name, args: ordered.map(rounded), type: gives };
    },
  };
}

const subtractDays: Behaviour = {
  range: ([a, b]) => sumRange(rangeOf(a), negatedRange(rangeOf(b))),
  emit: exactly((a, b) => js`${a} - ${b}`),
};

const subtractTimestamps: Behaviour = {
  emit({ code, args: [a, b] }) {
    const days = code.constant('days', js`${dayOf(a)} - ${dayOf(b)}`);
    const micros = code.constant('micros', js`${timeOf(a)} - ${timeOf(b)}`);
    const borrowed = code.constant('borrowed', js`${rt.borrowedDay}(${days}, ${micros})`);
    return intervalScalar({
      months: js`0`,
      days: js`${days} - ${borrowed}`,
      micros: js`${micros} + ${borrowed} * ${MICROS_PER_DAY}`,
    });
  },
};

const forwards = (part: Code) => part;
const backwards = (part: Code) => js`-${part}`;

// The order decides what an untyped literal is: one of the other operand's type, if that can be.

export const ADDITION: readonly Overload[] = [
  ...commuted({
    takes: [DATE, 'whole'],
    gives: DATE,
    range: ([a, b]) => sumRange(rangeOf(a), rangeOf(b)),
    emit: exactly((a, b) => js`${a} + ${b}`),
  }),
  combineIntervals((a, b) => js`${a} + ${b}`),
  ...commuted(shiftTimestamp(TIMESTAMP, forwards)),
  ...commuted(shiftTimestamp(TIMESTAMPTZ, forwards)),
  inMicros('+', [TIMESTAMP_NS, INTERVAL], TIMESTAMP),
  inMicros('+', [INTERVAL, TIMESTAMP_NS], TIMESTAMP),
  ...commuted(shiftTime(forwards)),
  ...commuted({
    takes: [DATE, TIME],
    gives: TIMESTAMP,
    mayGuess: true,
    emit: (site) => timestampAt(site, dayOf(site.args[0]), asNumber(site.args[1])),
  }),
  shiftByDays('+', TIMESTAMP),
  shiftByDays('+', TIMESTAMPTZ),
];

export const SUBTRACTION: readonly Overload[] = [
  { takes: [DATE, DATE], gives: BIGINT, ...subtractDays },
  { takes: [DATE, 'whole'], gives: DATE, ...subtractDays },
  { takes: [TIMESTAMP, TIMESTAMP], gives: INTERVAL, ...subtractTimestamps },
  { takes: [TIMESTAMPTZ, TIMESTAMPTZ], gives: INTERVAL, ...subtractTimestamps },
  inMicros('-', [TIMESTAMP_NS, TIMESTAMPTZ], INTERVAL),
  inMicros('-', [TIMESTAMPTZ, TIMESTAMP_NS], INTERVAL),
  inMicros('-', [TIMESTAMP_NS, TIMESTAMP_NS], INTERVAL),
  {
    takes: [TIME, TIME],
    gives: INTERVAL,
    emit: ({ args: [a, b] }) =>
      intervalScalar({ months: js`0`, days: js`0`, micros: js`${asNumber(a)} - ${asNumber(b)}` }),
  },
  combineIntervals((a, b) => js`${a} - ${b}`),
  shiftTimestamp(TIMESTAMP, backwards),
  shiftTimestamp(TIMESTAMPTZ, backwards),
  inMicros('-', [TIMESTAMP_NS, INTERVAL], TIMESTAMP),
  shiftTime(backwards),
  shiftByDays('-', TIMESTAMP),
  shiftByDays('-', TIMESTAMPTZ),
  {
    takes: [INTERVAL],
    gives: INTERVAL,
    raises: true,
    emit: ({ code, args: [value] }) =>
      checkedInterval(
        code,
        value.parts.map((part) => js`0 - ${part}`),
      ),
  },
];

/** The sum or difference, for functions that are said in terms of one. */
export function addInterval(name: '+' | '-', value: Expr, interval: Expr): Expr {
  const operator = overloaded(
    { name, usage: '', summary: '' },
    name === '+' ? ADDITION : SUBTRACTION,
  );
  const sum = operator.bind([value, interval]);
  if (sum) return sum;
  const operands = `${typeName(value.type)} ${name} ${typeName(interval.type)}`;
  throw new ShoalError('undefinedFunction', `operator does not exist: ${operands}`);
}

export const MULTIPLICATION: readonly Overload[] = commuted(scaleInterval(rt.multiplyInterval));

export const DIVISION: readonly Overload[] = [scaleInterval(rt.divideInterval)];
