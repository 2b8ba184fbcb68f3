// Functions that measure from one date or time to another.

import { MICROS_PER_DAY } from '../../../shared/types/calendar.ts';
import { magnitude, type Range, symmetricRange } from '../../../shared/types/range.ts';
import { BIGINT, DOUBLE, INTERVAL, TIME, TIMESTAMPTZ } from '../../../shared/types/sql-type.ts';
import { UNIT_LENGTHS } from '../../../shared/types/time-unit.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asNumber, bigintScalar, numberScalar, type Scalar } from '../../codegen/values/scalar.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { adoptType, castTo, isUntyped } from '../coerce.ts';
import type { ArgumentFacts, CallSite, Operand, ScalarFunction } from '../definition.ts';
import { dayOf, timeOf, unpackedInterval } from '../emitters.ts';
import { type Behaviour, type Heading, type Implementation, overloaded } from '../overloads.ts';
import { negatedRange, sumRange } from '../ranges.ts';
import { isZoned, onSessionClock } from '../session-zone.ts';
import {
  adjusting,
  chosenBy,
  dayAndTime,
  daysOf,
  MOMENTS,
  takesUnit,
  textAsTimestamp,
} from './date-arguments.ts';

const PAIRS = MOMENTS.flatMap((from) => MOMENTS.map((to) => [from, to]));

const asLocal = (arg: Expr) => onSessionClock(textAsTimestamp(arg));

/** The most of a unit between two moments, if a day has at most `perDay` of them. */
function spanRange([from, to]: readonly ArgumentFacts[], perDay: number): Range {
  const days = magnitude(sumRange(daysOf(to), negatedRange(daysOf(from))));
  return symmetricRange((days + 1n) * BigInt(perDay));
}

/** What is measured in a unit shorter than a day. `count` gets the days between, and both times. */
function inClockUnit(
  micros: number,
  count: (days: Code, from: Code, to: Code) => Code,
): Implementation[] {
  const perDay = MICROS_PER_DAY / micros;
  const emit = ({ code, args: [from, to], wide }: CallSite): Scalar => {
    const days = code.constant('days', js`${dayOf(to)} - ${dayOf(from)}`);
    const rest = count(days, timeOf(from), timeOf(to));
    return wide
      ? bigintScalar(js`BigInt(${days}) * ${BigInt(perDay)} + BigInt(${rest})`)
      : numberScalar(js`${days} * ${perDay} + ${rest}`);
  };
  const moments: Behaviour = { mayGuess: true, range: (args) => spanRange(args, perDay), emit };
  const clocks: Implementation = {
    takes: [TIME, TIME],
    gives: BIGINT,
    range: () => symmetricRange(BigInt(perDay)),
    emit: ({ args: [from, to] }) => numberScalar(count(js`0`, asNumber(from), asNumber(to))),
  };
  return [...PAIRS.map((takes) => ({ takes, gives: BIGINT, ...moments })), clocks];
}

function inCalendarUnit(count: (from: Operand, to: Operand) => Code): Implementation[] {
  return PAIRS.map((takes) => ({
    takes,
    gives: BIGINT,
    range: (args) => spanRange(args, 1),
    emit: ({ args: [from, to] }) => numberScalar(count(from, to)),
  }));
}

/** `ordinal` numbers the unit that a day lies in. */
function numbered(ordinal: (day: Code) => Code): Implementation[] {
  return inCalendarUnit((from, to) => js`${ordinal(dayOf(to))} - ${ordinal(dayOf(from))}`);
}

function boundaries(size: number, part: string): Implementation[] {
  if (part === 'micros') {
    const ordinal = (time: Code) => js`Math.floor(${time} / ${size})`;
    return inClockUnit(size, (_, from, to) => js`${ordinal(to)} - ${ordinal(from)}`);
  }
  // Weeks start on Sunday, and 1970 on a Thursday.
  if (part === 'days') return numbered((day) => js`Math.floor((${day} + 4) / ${size})`);
  // Centuries and millennia start with the year 1.
  const origin = size >= UNIT_LENGTHS.century[0] ? 12 : 0;
  return numbered((day) => js`Math.floor((${rt.monthIndex}(${day}) - ${origin}) / ${size})`);
}

function wholeUnits(size: number, part: string): Implementation[] {
  if (part === 'micros') {
    return inClockUnit(
      size,
      (days, from, to) => js`${rt.wholeUnitsPast}(${days}, ${to} - ${from}, ${size})`,
    );
  }
  const routine = part === 'days' ? rt.wholeDays : rt.wholeMonths;
  return inCalendarUnit(
    (from, to) => js`Math.trunc(${routine}(${dayAndTime(from)}, ${dayAndTime(to)}) / ${size})`,
  );
}

/** Hours and shorter units are elapsed time, whatever the session's clocks do. */
function measure(name: string, overloads: Implementation[], isElapsed = false): ScalarFunction {
  const heading = { name, usage: `${name}(from, to)`, summary: 'A difference in one unit.' };
  const definition = overloaded(heading, overloads);
  const bind = (args: readonly Expr[]) => {
    const typed = args.find((arg) => !isUntyped(arg))?.type;
    if (typed?.kind === 'time') return definition.bind(args.map((arg) => adoptType(arg, TIME)));
    const asInstant = (arg: Expr) => castTo(arg, TIMESTAMPTZ);
    const asTyped = (arg: Expr) => (typed?.kind === 'timestamptz' ? adoptType(arg, typed) : arg);
    return definition.bind(
      args.map(asTyped).map(isElapsed && args.some(isZoned) ? asInstant : asLocal),
    );
  };
  return { ...definition, bind };
}

function measures(prefix: string, overloadsOf: typeof boundaries): Map<string, ScalarFunction> {
  return new Map(
    Object.entries(UNIT_LENGTHS).map(([unit, [size, part]]) => [
      unit,
      measure(prefix + unit, overloadsOf(size, part), part === 'micros'),
    ]),
  );
}

const BOUNDARIES = measures('boundaries_of_', boundaries);
const WHOLE_UNITS = measures('whole_', wholeUnits);

const byLeadingDigits = (years: number) =>
  numbered((day) => js`Math.trunc(${rt.yearOf}(${day}) / ${years})`);

/** Where DuckDB's `date_diff` is not Redshift's `datediff`. */
const DUCKDB_UNITS = new Map([
  [
    'week',
    measure(
      'weeks_of_days',
      inCalendarUnit((from, to) => js`Math.trunc((${dayOf(to)} - ${dayOf(from)}) / 7)`),
    ),
  ],
  ['century', measure('hundreds_of_year', byLeadingDigits(100))],
  ['millennium', measure('thousands_of_year', byLeadingDigits(1000))],
]);

export const UNIT_MEASURES = [BOUNDARIES, WHOLE_UNITS, DUCKDB_UNITS].flatMap((each) => [
  ...each.values(),
]);

function byUnit(heading: Heading, choices: ReadonlyMap<string, ScalarFunction>): ScalarFunction {
  return {
    ...heading,
    canFail: false,
    bind(args) {
      if (!takesUnit(args, 3)) return undefined;
      const unit = chosenBy(heading.name, args[0], choices);
      return unit ? unit.bind(args.slice(1)) : literal(null, BIGINT);
    },
  };
}

const monthsBetween = overloaded(
  {
    name: 'months_between',
    usage: 'months_between(later, earlier)',
    summary:
      'The months, as DOUBLE: whole if both are the same day of their months, or the last, and else with a fraction of 31 days.',
  },
  PAIRS.map((takes) => ({
    takes,
    gives: DOUBLE,
    emit: ({ args: [later, earlier] }) =>
      numberScalar(js`${rt.monthsBetween}(${dayAndTime(later)}, ${dayAndTime(earlier)})`),
  })),
);

const age = overloaded(
  {
    name: 'age',
    usage: 'age(later, earlier), age(x)',
    summary: 'The INTERVAL in years, months, days and time. `age(x)` is `age(current_date, x)`.',
  },
  PAIRS.map((takes) => ({
    takes,
    gives: INTERVAL,
    emit: ({ code, args: [later, earlier] }) =>
      unpackedInterval(code, js`${rt.ageOf}(${dayAndTime(later)}, ${dayAndTime(earlier)})`),
  })),
);

export const DATE_DIFFERENCES = [
  byUnit(
    {
      name: 'datediff',
      usage: 'datediff(unit, from, to)',
      summary:
        'How many boundaries of a [unit](dates.md#date-parts) are crossed: from December 31st to January 1st is one year. Weeks start on Sunday.',
    },
    BOUNDARIES,
  ),
  byUnit(
    {
      name: 'date_diff',
      usage: "date_diff('unit', from, to)",
      summary: 'The same, except that a week is any seven days, and a century starts in 2000.',
    },
    new Map([...BOUNDARIES, ...DUCKDB_UNITS]),
  ),
  byUnit(
    {
      name: 'date_sub',
      aliases: ['datesub'],
      usage: "date_sub('unit', from, to)",
      summary: 'How many whole units have passed.',
    },
    WHOLE_UNITS,
  ),
  ...[monthsBetween, age].map((each) => adjusting(() => true, asLocal, each)),
];
