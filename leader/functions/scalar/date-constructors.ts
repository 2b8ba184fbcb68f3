// Functions that make dates, times and intervals of numbers.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { MICROS_PER_SECOND } from '../../../shared/types/calendar.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import {
  DATE,
  DOUBLE,
  INTEGER,
  INTERVAL,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asNumber, bigintScalar, numberScalar } from '../../codegen/values/scalar.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo } from '../coerce.ts';
import type { ScalarFunction } from '../definition.ts';
import { calling, exactly, spread, timestampAt, unpackedInterval } from '../emitters.ts';
import {
  type Implementation,
  overloaded,
  type Parameter,
  rangeOf,
  writtenText,
} from '../overloads.ts';
import { atZone } from '../session-zone.ts';

const DAY: readonly Parameter[] = ['whole', 'whole', 'whole'];
const CLOCK: readonly Parameter[] = ['whole', 'whole', DOUBLE];

const makeDate = overloaded(
  { name: 'make_date', usage: 'make_date(year, month, day)', summary: 'A negative year is BC.' },
  [{ takes: DAY, gives: DATE, raises: true, mayGuess: true, emit: calling(rt.makeDate) }],
);

const makeTime = overloaded(
  { name: 'make_time', usage: 'make_time(hour, minute, second)', summary: 'A TIME.' },
  [
    {
      takes: CLOCK,
      gives: TIME,
      raises: true,
      range: () => rangeOfType(TIME),
      emit: calling(rt.makeTime),
    },
  ],
);

const makeTimestamp = overloaded(
  {
    name: 'make_timestamp',
    usage: 'make_timestamp(year, month, day, hour, minute, second), make_timestamp(microseconds)',
    summary: 'A TIMESTAMP, of its fields or of the microseconds since 1970.',
  },
  [
    {
      takes: [...DAY, ...CLOCK],
      gives: TIMESTAMP,
      raises: true,
      mayGuess: true,
      emit(site) {
        const day = js`${rt.makeDate}(${spread(site.args.slice(0, 3))})`;
        return timestampAt(site, day, js`${rt.makeTime}(${spread(site.args.slice(3))})`);
      },
    },
    {
      takes: ['whole'],
      gives: TIMESTAMP,
      range: ([micros]) => rangeOf(micros),
      emit: exactly((micros) => micros),
    },
  ],
);

function localTimestamp(args: readonly Expr[]): Expr {
  return { kind: 'call', name: makeTimestamp.name, args: args.slice(0, 6), type: TIMESTAMP };
}

const makeTimestampTz = overloaded(
  {
    name: 'make_timestamptz',
    usage: 'make_timestamptz(year, month, day, hour, minute, second[, zone])',
    summary: "A TIMESTAMPTZ, of its fields in this zone or else the session's.",
  },
  [
    { takes: [...DAY, ...CLOCK], rewrite: (args) => castTo(localTimestamp(args), TIMESTAMPTZ) },
    {
      takes: [...DAY, ...CLOCK, VARCHAR],
      rewrite: (args) => atZone(eastward(args[6]), localTimestamp(args)),
    },
  ],
);

/** Here PostgreSQL reads a bare offset as ISO 8601 does, and not as POSIX. */
function eastward(zone: Expr): Expr {
  const flipped = writtenText(zone)?.replace(/^[+-]/, (sign) => (sign === '+' ? '-' : '+'));
  if (zone.kind === 'literal') return flipped ? { ...zone, value: flipped } : zone;
  throw new ShoalError('featureNotSupported', 'the zone of make_timestamptz must be a constant', {
    hint: 'Use make_timestamp(...) AT TIME ZONE zone.',
  });
}

const INTERVAL_FIELDS: readonly Parameter[] = [...DAY, ...DAY, DOUBLE];

const wholeInterval = overloaded(
  {
    name: 'make_interval',
    usage: 'make_interval(years, months, weeks, days, hours, minutes, seconds)',
    summary: 'An INTERVAL. Arguments that are left off the end are 0.',
  },
  [
    {
      takes: INTERVAL_FIELDS,
      gives: INTERVAL,
      raises: true,
      emit({ code, args }) {
        const [years, months, weeks, days, hours, minutes, seconds] = args.map(asNumber);
        const calendar = js`${rt.makeInterval}(${years} * 12 + ${months}, ${weeks} * 7 + ${days}, ${hours} * 60 + ${minutes}, ${seconds})`;
        return unpackedInterval(code, calendar);
      },
    },
  ],
);

const makeInterval: ScalarFunction = {
  ...wholeInterval,
  bind(args) {
    const rest = INTERVAL_FIELDS.slice(args.length).map(() => literal(0n, INTEGER));
    return wholeInterval.bind([...args, ...rest]);
  },
};

function justifying(name: string, summary: string, routine: Code): ScalarFunction {
  return overloaded({ name, usage: `${name}(interval)`, summary }, [
    {
      takes: [INTERVAL],
      gives: INTERVAL,
      raises: true,
      emit: ({ code, args }) => unpackedInterval(code, js`${routine}(${spread(args)})`),
    },
  ]);
}

/** The overload of `to_timestamp` for seconds since 1970. */
export const FROM_EPOCH: Implementation = {
  takes: [DOUBLE],
  gives: TIMESTAMPTZ,
  raises: true,
  mayGuess: true,
  emit({ code, args, wide }) {
    const micros = code.constant('micros', js`${rt.microsPastSecond}(${asNumber(args[0])})`);
    const seconds = js`Math.floor(${asNumber(args[0])})`;
    return wide
      ? bigintScalar(js`BigInt(${seconds}) * ${BigInt(MICROS_PER_SECOND)} + BigInt(${micros})`)
      : numberScalar(js`${seconds} * ${MICROS_PER_SECOND} + ${micros}`);
  },
};

export const DATE_CONSTRUCTORS = [
  makeDate,
  makeTime,
  makeTimestamp,
  makeTimestampTz,
  makeInterval,
  justifying('justify_hours', 'Turns each 24 hours into a day.', rt.justifyHours),
  justifying('justify_days', 'Turns each 30 days into a month.', rt.justifyDays),
  justifying('justify_interval', 'Does both, and gives all parts one sign.', rt.justifyInterval),
];
