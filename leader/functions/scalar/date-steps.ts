// Functions that move along the calendar.

import { weekdayNamed } from '../../../shared/runtime/scalar/date-steps.ts';
import { MICROS_PER_DAY } from '../../../shared/types/calendar.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import {
  DATE,
  INTERVAL,
  isMoment,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { UNIT_LENGTHS } from '../../../shared/types/time-unit.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asBigInt, asNumber, numberScalar } from '../../codegen/values/scalar.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { adoptType, castTo } from '../coerce.ts';
import type { CallSite, ScalarFunction } from '../definition.ts';
import { dayOf, timeOf, timestampAt } from '../emitters.ts';
import { type Implementation, overloaded, rangeOf } from '../overloads.ts';
import { mapRange, rangeBetween, sumRange } from '../ranges.ts';
import { isZoned } from '../session-zone.ts';
import {
  adjusting,
  checking,
  chosenBy,
  daysOf,
  FIRST,
  localMoment,
  MOMENTS,
  prepared,
  takesUnit,
  textAsTimestamp,
  timestampsAround,
} from './date-arguments.ts';
import { addInterval } from './datetime-arithmetic.ts';

const LONGEST_MONTH = 31;

/** Moves the day, by at most `mostDays` a step, and keeps the time. */
function overDays(mostDays: number, move: (day: Code, count: Code) => Code): Implementation[] {
  return MOMENTS.map((type) => ({
    takes: [type, 'whole'],
    gives: type === TIMESTAMPTZ ? type : TIMESTAMP,
    mayGuess: true,
    bind: ([value, count], call) =>
      isZoned(value)
        ? castTo({ ...call([localMoment(value), count]), type: TIMESTAMP }, TIMESTAMPTZ)
        : call([value, count]),
    range([value, count]) {
      const { min, max } = rangeOf(count);
      const [back, on] = [-min, max].map((steps) => Math.max(Number(steps), 0) * mostDays);
      return timestampsAround(value, back, on);
    },
    emit(site) {
      const [value, count] = site.args;
      return timestampAt(site, move(dayOf(value), asNumber(count)), timeOf(value));
    },
  }));
}

function withinDay(micros: number): Implementation[] {
  const perDay = MICROS_PER_DAY / micros;
  const split = ({ args: [, count], wide }: CallSite) =>
    wide
      ? [
          js`Number(${asBigInt(count)} / ${BigInt(perDay)})`,
          js`Number(${asBigInt(count)} % ${BigInt(perDay)})`,
        ]
      : [js`Math.trunc(${asNumber(count)} / ${perDay})`, js`${asNumber(count)} % ${perDay}`];
  const moments = MOMENTS.map(
    (type): Implementation => ({
      takes: [type, 'whole'],
      gives: type === TIMESTAMPTZ ? type : TIMESTAMP,
      mayGuess: true,
      range: ([value, count]) =>
        sumRange(
          timestampsAround(value, 0, 0),
          mapRange(rangeOf(count), (steps) => steps * BigInt(micros)),
        ),
      emit(site) {
        const [[value], [days, rest]] = [site.args, split(site)];
        return timestampAt(
          site,
          js`${dayOf(value)} + ${days}`,
          js`${timeOf(value)} + ${rest} * ${micros}`,
        );
      },
    }),
  );
  const clock: Implementation = {
    takes: [TIME, 'whole'],
    gives: TIME,
    range: () => rangeOfType(TIME),
    emit: (site) =>
      numberScalar(
        js`${rt.timeOfTimestamp}(${asNumber(site.args[0])} + ${split(site)[1]} * ${micros})`,
      ),
  };
  return [...moments, clock];
}

function stepsOf(size: number, part: string): Implementation[] {
  if (part === 'micros') return withinDay(size);
  if (part === 'days') return overDays(size, (day, count) => js`${day} + ${count} * ${size}`);
  return overDays(size * LONGEST_MONTH, (day, count) =>
    size % 12 === 0
      ? js`${rt.addYears}(${day}, ${count} * ${size / 12})`
      : js`${rt.addMonths}(${day}, ${count} * ${size})`,
  );
}

const STEPS = new Map(
  Object.entries(UNIT_LENGTHS).map(([unit, [size, part]]) => {
    const name = `plus_${unit}`;
    const heading = { name, usage: `${name}(x, count)`, summary: `So many of a ${unit} later.` };
    return [unit, overloaded(heading, stepsOf(size, part))];
  }),
);

export const UNIT_STEPS = [...STEPS.values()];

const dateAdd: ScalarFunction = {
  name: 'dateadd',
  aliases: ['date_add'],
  usage: 'dateadd(unit, count, x), date_add(x, interval)',
  summary:
    'So many [units](dates.md#date-parts) later. A date gives a TIMESTAMP. A month after January 31st is the end of February, and a year after February 29th is March 1st.',
  canFail: false,
  bind(args) {
    if (args.length === 2) {
      const [value, length] = [textAsTimestamp(args[0]), adoptType(args[1], INTERVAL)];
      return isMoment(value.type) || value.type.kind === 'time'
        ? addInterval('+', value, length)
        : undefined;
    }
    if (!takesUnit(args, 3)) return undefined;
    const step = chosenBy('dateadd', args[0], STEPS);
    return step ? step.bind([textAsTimestamp(args[2]), args[1]]) : literal(null, TIMESTAMP);
  },
};

const addMonths = overloaded(
  {
    name: 'add_months',
    usage: 'add_months(x, count)',
    summary: 'The TIMESTAMP so many months later. The last day of a month stays the last.',
  },
  overDays(LONGEST_MONTH, (day, count) => js`${rt.addMonthsKeepingEnd}(${day}, ${count})`),
);

const lastDay = overloaded(
  { name: 'last_day', usage: 'last_day(x)', summary: 'The last DATE of the month.' },
  MOMENTS.map((type) => ({
    takes: [type],
    gives: DATE,
    range: ([value]) => sumRange(daysOf(value), rangeBetween(0, LONGEST_MONTH - 1)),
    emit: ({ args: [value] }) => numberScalar(js`${rt.lastDayOfMonth}(${dayOf(value)})`),
  })),
);

const nextDay = overloaded(
  {
    name: 'next_day',
    usage: "next_day(x, 'Tuesday')",
    summary: 'The first DATE after `x` that is this day of the week, whose name may be cut short.',
  },
  MOMENTS.map((type) => ({
    takes: [type, VARCHAR],
    gives: DATE,
    raises: true,
    bind: checking(1, weekdayNamed),
    range: ([value]) => sumRange(daysOf(value), rangeBetween(1, 7)),
    emit: ({ code, args: [value, name] }) =>
      numberScalar(
        js`${rt.nextWeekday}(${dayOf(value)}, ${prepared(code, rt.weekdayNamed, name)})`,
      ),
  })),
);

const trunc = overloaded(
  {
    name: 'trunc_to_date',
    aliases: ['trunc', 'date'],
    usage: 'trunc(x), date(x)',
    summary: 'The DATE of a timestamp.',
  },
  [...MOMENTS, VARCHAR].map((type) => ({
    takes: [type],
    rewrite: ([value]) => castTo(value, DATE),
  })),
);

const asLocal = (arg: Expr) => localMoment(textAsTimestamp(arg));

export const DATE_STEPS = [
  dateAdd,
  trunc,
  ...[addMonths, lastDay, nextDay].map((each) => adjusting(FIRST, asLocal, each)),
];
