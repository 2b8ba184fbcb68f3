// Functions that take the name of a unit or field. Each binds to the function of that name.

import {
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
} from '../../../shared/types/calendar.ts';
import {
  BIGINT,
  DOUBLE,
  INTERVAL,
  TIMESTAMP,
  TIMESTAMPTZ,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { type TimeUnit, UNIT_LENGTHS } from '../../../shared/types/time-unit.ts';
import { zoneNamed } from '../../../shared/types/time-zone.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { intervalScalar } from '../../codegen/values/scalar.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { adoptType, castTo } from '../coerce.ts';
import type { ScalarFunction } from '../definition.ts';
import { dayOf, timeOf, timestampAt } from '../emitters.ts';
import { type Implementation, type Overload, overloaded, writtenText } from '../overloads.ts';
import { atZone, isZoned, sessionZoneName } from '../session-zone.ts';
import {
  chosenBy,
  MOMENTS,
  takesUnit,
  timestampsAround,
  untypedAsTimestamp,
} from './date-arguments.ts';
import { DATE_FIELDS } from './date-fields.ts';
import { aheadOf, ZONE_OFFSET } from './date-zones.ts';

const TRUNCATION_PREFIX = 'start_of_';

/** The parts of an interval that are smaller than the unit's go, and the unit's own is cut. */
function ofInterval(unit: TimeUnit): Implementation {
  const [size, cutPart] = UNIT_LENGTHS[unit];
  const cut = (part: Code) => js`${part} - ${part} % ${size}`;
  return {
    takes: [INTERVAL],
    gives: INTERVAL,
    emit({
      args: [
        {
          parts: [months, days, micros],
        },
      ],
    }) {
      if (cutPart === 'months')
        return intervalScalar({ months: cut(months), days: js`0`, micros: js`0` });
      if (cutPart === 'days') return intervalScalar({ months, days: cut(days), micros: js`0` });
      return intervalScalar({ months, days, micros: cut(micros) });
    },
  };
}

/** `mostDays` is the furthest that `day` moves back. */
function truncation(
  unit: TimeUnit,
  mostDays: number,
  inZone: Overload,
  day: (day: Code) => Code,
  time?: (time: Code) => Code,
): ScalarFunction {
  const name = TRUNCATION_PREFIX + unit;
  const moments = MOMENTS.map(
    (type): Implementation => ({
      takes: [type],
      gives: type === TIMESTAMPTZ ? type : TIMESTAMP,
      range: ([value]) => timestampsAround(value, mostDays, 0),
      mayGuess: true,
      emit: (site) =>
        timestampAt(site, day(dayOf(site.args[0])), time?.(timeOf(site.args[0])) ?? 0),
    }),
  );
  const heading = { name, usage: `${name}(x[, zone])`, summary: `The start of the ${unit}.` };
  return overloaded(heading, [...moments, ofInterval(unit), inZone]);
}

/** The offset stays, so that the hour which a zone's clocks show twice is two hours. */
function withinDay(unit: TimeUnit, micros: number): ScalarFunction {
  const floored = (time: Code) => js`Math.floor(${time} / ${micros}) * ${micros}`;
  const inZone: Implementation = {
    takes: [TIMESTAMPTZ, VARCHAR],
    gives: TIMESTAMPTZ,
    raises: true,
    mayGuess: true,
    range: ([value]) => timestampsAround(value, 1, 0),
    emit(site) {
      const [value, zone] = site.args;
      const ahead = aheadOf(site, zone, value);
      return timestampAt(
        site,
        dayOf(value),
        js`${floored(js`${timeOf(value)} + ${ahead}`)} - ${ahead}`,
      );
    },
  };
  return truncation(unit, 0, inZone, (day) => day, floored);
}

function overDays(unit: TimeUnit, mostDays: number, routine?: Code): ScalarFunction {
  const inZone: Overload = {
    takes: [TIMESTAMPTZ, VARCHAR],
    rewrite([value, zone]) {
      const args = [atZone(zone, value)];
      return atZone(zone, { kind: 'call', name: TRUNCATION_PREFIX + unit, args, type: TIMESTAMP });
    },
  };
  return truncation(unit, mostDays, inZone, (day) => (routine ? js`${routine}(${day})` : day));
}

export const TRUNCATIONS = [
  withinDay('microsecond', 1),
  withinDay('millisecond', 1000),
  withinDay('second', MICROS_PER_SECOND),
  withinDay('minute', MICROS_PER_MINUTE),
  withinDay('hour', MICROS_PER_HOUR),
  overDays('day', 0),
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

type Field = Pick<ScalarFunction, 'name' | 'bind'>;

/** A field of the session zone's offset: whole units of `seconds`, and fewer than `span` of them. */
function offsetField(name: string, seconds: bigint, span = 86_400n): Field {
  const apply = (operator: string, left: Expr, right: bigint): Expr => ({
    kind: 'call',
    name: operator,
    args: [left, literal(right, BIGINT)],
    type: BIGINT,
  });
  const bind = ([value]: readonly Expr[]) => {
    const instant = adoptType(value, TIMESTAMPTZ);
    const offset =
      instant.type.kind === 'timestamptz'
        ? ZONE_OFFSET.bind([instant, sessionZoneName()])
        : undefined;
    return offset && apply('%', apply('/', offset, seconds), span);
  };
  return { name, bind };
}

const OFFSET_FIELDS = [
  offsetField('timezone', 1n),
  offsetField('timezone_hour', 3600n),
  offsetField('timezone_minute', 60n, 60n),
];

const SHORT_FIELDS: Readonly<Record<string, string[]>> = {
  dayofweek: ['dow', 'dw'],
  dayofyear: ['doy', 'dy', 'yearday'],
};

const BY_FIELD = new Map<string, Field>([
  ...DATE_FIELDS.flatMap((each) =>
    [each.name, ...(each.aliases ?? []), ...(SHORT_FIELDS[each.name] ?? [])].map(
      (name) => [name, each] as const,
    ),
  ),
  ...OFFSET_FIELDS.map((each) => [each.name, each] as const),
]);

/** As fields, these keep their fraction. Their functions give whole numbers. */
const FRACTIONAL_FIELDS = new Map([
  ['second', MICROS_PER_SECOND],
  ['millisecond', 1000],
]);

const datePart: ScalarFunction = {
  name: 'date_part',
  aliases: ['datepart', 'pgdate_part'],
  usage: "extract(field FROM x), date_part('field', x)",
  summary:
    'A [field](dates.md#date-parts) of a date, time, timestamp or interval. `second` and `millisecond` keep their fraction, as DOUBLE.',
  canFail: false,
  bind(args) {
    if (!takesUnit(args, 2)) return undefined;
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
  aliases: ['datetrunc'],
  usage: "date_trunc('unit', x[, zone])",
  summary:
    'The TIMESTAMP (or TIMESTAMPTZ, for one) at which the unit around a date or timestamp starts, from `microsecond` to `millennium`. Weeks start on Monday. An interval is cut to whole units.',
  canFail: false,
  bind(args) {
    if (!takesUnit(args, 2) && !takesUnit(args, 3)) return undefined;
    const unit = chosenBy('date_trunc', args[0], BY_UNIT);
    if (!unit) return literal(null, TIMESTAMP);
    const [, value, zone = isZoned(value) ? sessionZoneName() : undefined] = args;
    if (!zone) return unit.bind([untypedAsTimestamp(value)]);
    const name = writtenText(zone);
    if (name !== undefined) zoneNamed(name);
    return unit.bind([value, zone]);
  },
};

export const DATE_UNITS = [dateTrunc, datePart];
