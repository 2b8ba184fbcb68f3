import {
  extractCentury,
  extractDecade,
  extractIsoYear,
  extractMillennium,
  extractYear,
} from '../../../shared/runtime/scalar/date-parts.ts';
import {
  JULIAN_EPOCH,
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
} from '../../../shared/types/calendar.ts';
import { type Range, signedRange, symmetricRange } from '../../../shared/types/range.ts';
import {
  BIGINT,
  DATE,
  DOUBLE,
  INTERVAL,
  TIME,
  TIMESTAMP,
  TIMESTAMP_NS,
  TIMESTAMPTZ,
} from '../../../shared/types/sql-type.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import {
  asInterval,
  asNumber,
  type IntervalParts,
  numberScalar,
} from '../../codegen/values/scalar.ts';
import type { ScalarFunction } from '../definition.ts';
import { calling, dayOf, timeOf } from '../emitters.ts';
import { type Implementation, overloaded } from '../overloads.ts';
import { mapRange, rangeBetween } from '../ranges.ts';
import {
  adjusting,
  daysOf,
  FIRST,
  localMoment,
  MOMENTS,
  untypedAsTimestamp,
} from './date-arguments.ts';
import { scaledToDouble } from './number-casts.ts';

/** A field either goes round within fixed bounds, or rises with the day. */
type Bounds = Range | ((days: number) => number);

function ofDay(routine: Code, bounds: Bounds): Implementation[] {
  return MOMENTS.map((type) => ({
    takes: [type],
    gives: BIGINT,
    range: ([value]) =>
      typeof bounds === 'function'
        ? mapRange(daysOf(value), (days) => BigInt(bounds(Number(days))))
        : bounds,
    emit: ({ args: [value] }) => numberScalar(js`${routine}(${dayOf(value)})`),
  }));
}

function ofInterval(
  formula: (parts: IntervalParts) => Code,
  range = signedRange(32),
): Implementation {
  return {
    takes: [INTERVAL],
    gives: BIGINT,
    range: () => range,
    emit: ({ args: [value] }) => numberScalar(formula(asInterval(value))),
  };
}

function inMonths(unit: number): Implementation {
  return ofInterval(({ months }) => js`Math.trunc(${months} / ${unit})`);
}

/** How many whole units a time is into its span: minutes into the hour, say. */
function ofTime(unit: number, span: number): Implementation[] {
  const perSpan = span / unit;
  const count = (micros: Code) => js`Math.trunc(${micros} / ${unit})`;
  const intoSpan = (micros: Code) =>
    js`${count(micros)} - Math.trunc(${micros} / ${span}) * ${perSpan}`;
  const points = MOMENTS.map(
    (type): Implementation => ({
      takes: [type],
      gives: BIGINT,
      range: () => rangeBetween(0, perSpan - 1),
      emit: ({ code, args: [value] }) =>
        numberScalar(intoSpan(code.constant('time', timeOf(value)))),
    }),
  );
  // The hours of an interval do not wrap into its days, and a time may be 24:00.
  const wraps = span !== MICROS_PER_DAY;
  const length = wraps
    ? ofInterval(({ micros }) => intoSpan(micros), symmetricRange(BigInt(perSpan - 1)))
    : ofInterval(({ micros }) => count(micros));
  const clock: Implementation = {
    takes: [TIME],
    gives: BIGINT,
    range: () => rangeBetween(0, perSpan),
    emit: ({ args: [value] }) => numberScalar((wraps ? intoSpan : count)(asNumber(value))),
  };
  return [...points, length, clock];
}

const ALIASES: Readonly<Record<string, string[]>> = {
  day: ['dayofmonth'],
  dayofweek: ['weekday'],
  week: ['weekofyear'],
  year: ['date_part_year'],
};

function field(
  name: string,
  summary: string,
  overloads: Implementation[],
  adjust = localMoment,
): ScalarFunction {
  const aliases = ALIASES[name] ?? [];
  const usage = [name, ...aliases].map((each) => `${each}(x)`).join(', ');
  return adjusting(FIRST, adjust, overloaded({ name, aliases, usage, summary }, overloads));
}

const julian = MOMENTS.map(
  (type): Implementation => ({
    takes: [type],
    gives: DOUBLE,
    emit: ({ args: [value] }) =>
      numberScalar(js`${dayOf(value)} + ${JULIAN_EPOCH} + ${timeOf(value)} / ${MICROS_PER_DAY}`),
  }),
);

export const DATE_FIELDS = [
  field('year', 'The year. The one before 1 is -1.', [
    ...ofDay(rt.extractYear, extractYear),
    inMonths(12),
  ]),
  field('quarter', 'The quarter of the year, from 1 to 4.', [
    ...ofDay(rt.extractQuarter, rangeBetween(1, 4)),
    ofInterval(({ months }) => js`Math.trunc(${months} % 12 / 3) + 1`),
  ]),
  field('month', 'The month, from 1 to 12.', [
    ...ofDay(rt.monthOf, rangeBetween(1, 12)),
    ofInterval(({ months }) => js`${months} % 12`),
  ]),
  field('day', 'The day of the month.', [
    ...ofDay(rt.dayOf, rangeBetween(1, 31)),
    ofInterval(({ days }) => days),
  ]),
  field('hour', 'The hour, from 0 to 23.', ofTime(MICROS_PER_HOUR, MICROS_PER_DAY)),
  field('minute', 'The minute.', ofTime(MICROS_PER_MINUTE, MICROS_PER_HOUR)),
  field('second', 'The whole seconds.', ofTime(MICROS_PER_SECOND, MICROS_PER_MINUTE)),
  field('millisecond', 'The seconds, in whole milliseconds.', ofTime(1000, MICROS_PER_MINUTE)),
  field('microsecond', 'The seconds, in microseconds.', ofTime(1, MICROS_PER_MINUTE)),
  field(
    'dayofweek',
    'From 0 on Sunday to 6. As a field, `dow`.',
    ofDay(rt.weekdayOf, rangeBetween(0, 6)),
  ),
  field('isodow', 'From 1 on Monday to 7.', ofDay(rt.extractIsoWeekday, rangeBetween(1, 7))),
  field(
    'dayofyear',
    'From 1 to 366. As a field, `doy`.',
    ofDay(rt.extractDayOfYear, rangeBetween(1, 366)),
  ),
  field('week', 'The ISO 8601 week, from 1 to 53.', ofDay(rt.extractWeek, rangeBetween(1, 53))),
  field('isoyear', 'The year of that week.', ofDay(rt.extractIsoYear, extractIsoYear)),
  field(
    'yearweek',
    'Those two as one number, like 202401.',
    ofDay(rt.extractYearWeek, signedRange(32)),
  ),
  field('era', '1 from the year 1, and 0 before.', ofDay(rt.extractEra, rangeBetween(0, 1))),
  field('julian', 'The Julian day, with the time as its fraction, as DOUBLE.', julian),
  field('decade', 'The year divided by 10.', [
    ...ofDay(rt.extractDecade, extractDecade),
    inMonths(120),
  ]),
  field('century', 'The century: the 21st began in 2001.', [
    ...ofDay(rt.extractCentury, extractCentury),
    inMonths(1200),
  ]),
  field('millennium', 'The millennium: the third began in 2001.', [
    ...ofDay(rt.extractMillennium, extractMillennium),
    inMonths(12_000),
  ]),
  field(
    'epoch',
    'The seconds since 1970, or since midnight, or in an interval, as DOUBLE.',
    [
      {
        takes: [DATE],
        gives: DOUBLE,
        emit: ({ args }) =>
          numberScalar(js`${asNumber(args[0])} * ${MICROS_PER_DAY / MICROS_PER_SECOND} + 0`),
      },
      ...[TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIME].map(
        (type): Implementation => ({
          takes: [type],
          gives: DOUBLE,
          emit: ({ code, args }) => scaledToDouble(code, args[0], type === TIMESTAMP_NS ? 9 : 6),
        }),
      ),
      { takes: [INTERVAL], gives: DOUBLE, emit: calling(rt.intervalSeconds) },
    ],
    untypedAsTimestamp,
  ),
];
