// The overloads of the arithmetic operators for dates, timestamps and intervals.

import { MICROS_PER_DAY } from '../../../shared/types/calendar.ts';
import { BIGINT, DATE, DOUBLE, INTERVAL, TIMESTAMP } from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import type { Kernel } from '../../codegen/fragments/module.ts';
import { asInterval, intervalScalar, type Scalar } from '../../codegen/values/scalar.ts';
import { dayOf, exactly, spread, timeOf, timestampAt, unpackedInterval } from '../emitters.ts';
import { type Behaviour, type Implementation, type Overload, rangeOf } from '../overloads.ts';
import { negatedRange, sumRange } from '../ranges.ts';

/** The overload, and another that takes its two arguments the other way round. */
function commuted(overload: Implementation): Overload[] {
  const takes = overload.takes.toReversed();
  return [overload, { ...overload, takes, bind: (args, call) => call(args.toReversed()) }];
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

/** Months go first, so a month and a day from January 31st is March 1st. */
function shiftTimestamp(signed: (part: Code) => Code): Implementation {
  return {
    takes: [TIMESTAMP, INTERVAL],
    gives: TIMESTAMP,
    mayGuess: true,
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

const subtractDays: Behaviour = {
  range: ([a, b]) => sumRange(rangeOf(a), negatedRange(rangeOf(b))),
  emit: exactly((a, b) => js`${a} - ${b}`),
};

const subtractTimestamps: Implementation = {
  takes: [TIMESTAMP, TIMESTAMP],
  gives: INTERVAL,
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

// The order decides what an untyped literal is: one of the other operand's type, if that can be.

export const ADDITION: readonly Overload[] = [
  ...commuted({
    takes: [DATE, 'whole'],
    gives: DATE,
    range: ([a, b]) => sumRange(rangeOf(a), rangeOf(b)),
    emit: exactly((a, b) => js`${a} + ${b}`),
  }),
  combineIntervals((a, b) => js`${a} + ${b}`),
  ...commuted(shiftTimestamp((part) => part)),
];

export const SUBTRACTION: readonly Overload[] = [
  { takes: [DATE, DATE], gives: BIGINT, ...subtractDays },
  { takes: [DATE, 'whole'], gives: DATE, ...subtractDays },
  subtractTimestamps,
  combineIntervals((a, b) => js`${a} - ${b}`),
  shiftTimestamp((part) => js`-${part}`),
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

export const MULTIPLICATION: readonly Overload[] = commuted(scaleInterval(rt.multiplyInterval));

export const DIVISION: readonly Overload[] = [scaleInterval(rt.divideInterval)];
