// Functions that take the name of a unit or field. Each binds to the function of that name.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../../shared/errors/suggest.ts';
import {
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  wideTimestampAt,
} from '../../../shared/types/calendar.ts';
import { BIGINT, DOUBLE, TIMESTAMP, TIMESTAMPTZ } from '../../../shared/types/sql-type.ts';
import { timeUnitNamed } from '../../../shared/types/time-unit.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { adoptType, castTo } from '../coerce.ts';
import type { ScalarFunction } from '../definition.ts';
import { dayOf, timeOf, timestampAt } from '../emitters.ts';
import { overloaded } from '../overloads.ts';
import { DATE_FIELDS, daysOf, MOMENTS } from './date-fields.ts';

const TRUNCATION_PREFIX = 'start_of_';

/** `mostDays` is the furthest that `day` moves back. */
function truncation(
  unit: string,
  mostDays: number,
  day: (day: Code) => Code,
  time?: (time: Code) => Code,
): ScalarFunction {
  const name = TRUNCATION_PREFIX + unit;
  return overloaded(
    { name, usage: `${name}(x)`, summary: `The start of the ${unit}.` },
    MOMENTS.map((type) => ({
      takes: [type],
      gives: type === TIMESTAMPTZ ? type : TIMESTAMP,
      range([value]) {
        const { min, max } = daysOf(value);
        return {
          min: wideTimestampAt(Number(min) - mostDays, 0),
          max: wideTimestampAt(Number(max) + 1, -1),
        };
      },
      mayGuess: true,
      emit: (site) =>
        timestampAt(site, day(dayOf(site.args[0])), time?.(timeOf(site.args[0])) ?? 0),
    })),
  );
}

function withinDay(unit: string, micros: number): ScalarFunction {
  const floored = (time: Code) => js`Math.floor(${time} / ${micros}) * ${micros}`;
  return truncation(unit, 0, (day) => day, floored);
}

function overDays(unit: string, mostDays: number, routine: Code): ScalarFunction {
  return truncation(unit, mostDays, (day) => js`${routine}(${day})`);
}

export const TRUNCATIONS = [
  withinDay('microsecond', 1),
  withinDay('millisecond', 1000),
  withinDay('second', MICROS_PER_SECOND),
  withinDay('minute', MICROS_PER_MINUTE),
  withinDay('hour', MICROS_PER_HOUR),
  truncation('day', 0, (day) => day),
  overDays('week', 7, rt.truncateToWeek),
  overDays('month', 31, rt.truncateToMonth),
  overDays('quarter', 92, rt.truncateToQuarter),
  overDays('year', 366, rt.truncateToYear),
  overDays('decade', 3660, rt.truncateToDecade),
  overDays('century', 36_600, rt.truncateToCentury),
  overDays('millennium', 366_000, rt.truncateToMillennium),
];

const BY_UNIT = new Map(
  TRUNCATIONS.map((each) => [each.name.replace(TRUNCATION_PREFIX, ''), each]),
);
const BY_FIELD = new Map(DATE_FIELDS.map((each) => [each.name, each]));
const SHORT_FIELDS = new Map([
  ['dow', 'dayofweek'],
  ['doy', 'dayofyear'],
]);

/** As fields, these keep their fraction. Their functions give whole numbers. */
const FRACTIONAL_FIELDS = new Map([
  ['second', MICROS_PER_SECOND],
  ['millisecond', 1000],
]);

/** The function that the first argument names, or null if that is NULL. */
function chosenBy(
  caller: string,
  unit: Expr,
  choices: ReadonlyMap<string, ScalarFunction>,
): ScalarFunction | null {
  if (unit.kind !== 'literal') {
    throw new ShoalError('featureNotSupported', `the unit of ${caller} must be a constant`);
  }
  if (unit.value === null) return null;
  const word = String(unit.value).toLowerCase();
  const chosen = choices.get(timeUnitNamed(word) ?? SHORT_FIELDS.get(word) ?? word);
  if (chosen) return chosen;
  throw new ShoalError('invalidParameterValue', `${caller} has no unit "${word}"`, {
    hint: didYouMean(word, choices.keys()),
  });
}

function takesUnit(args: readonly Expr[]): boolean {
  return args.length === 2 && args[0].type.kind === 'varchar';
}

const datePart: ScalarFunction = {
  name: 'date_part',
  usage: "extract(field FROM x), date_part('field', x)",
  summary:
    'A field of a date, time, timestamp or interval, named as below. `second` and `millisecond` keep their fraction, as DOUBLE.',
  canFail: false,
  bind(args) {
    if (!takesUnit(args)) return undefined;
    const field = chosenBy('date_part', args[0], BY_FIELD);
    if (!field) return literal(null, BIGINT);
    const unit = FRACTIONAL_FIELDS.get(field.name);
    if (unit === undefined) return field.bind([args[1]]);
    const micros = BY_FIELD.get('microsecond')?.bind([args[1]]);
    const divisor = literal(unit, DOUBLE);
    return (
      micros && { kind: 'call', name: '/', args: [castTo(micros, DOUBLE), divisor], type: DOUBLE }
    );
  },
};

const dateTrunc: ScalarFunction = {
  name: 'date_trunc',
  usage: "date_trunc('unit', x)",
  summary:
    'The TIMESTAMP (or TIMESTAMPTZ, for one) at which the unit around a date or timestamp starts, from `microsecond` to `millennium`. Weeks start on Monday.',
  canFail: false,
  bind(args) {
    if (!takesUnit(args)) return undefined;
    const unit = chosenBy('date_trunc', args[0], BY_UNIT);
    return unit ? unit.bind([adoptType(args[1], TIMESTAMP)]) : literal(null, TIMESTAMP);
  },
};

export const DATE_UNITS = [dateTrunc, datePart];
