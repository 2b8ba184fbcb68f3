// Conversions between instants and the clocks of time zones.

import { MICROS_PER_SECOND, SECONDS_PER_DAY } from '../../../shared/types/calendar.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import {
  BIGINT,
  INTERVAL,
  TIMESTAMP,
  TIMESTAMP_NS,
  TIMESTAMPTZ,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { zoneNamed } from '../../../shared/types/time-zone.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asInterval, bigintScalar, numberScalar } from '../../codegen/values/scalar.ts';
import { assignValue, declareValue, pin } from '../../codegen/values/value.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo } from '../coerce.ts';
import type { CallSite, Operand } from '../definition.ts';
import { builtText, dayOf, resultClass, spread, timeOf, timestampAt } from '../emitters.ts';
import { type Implementation, overloaded } from '../overloads.ts';
import { rangeBetween } from '../ranges.ts';
import { atZone } from '../session-zone.ts';
import {
  adjusting,
  checking,
  dayAndTime,
  prepared,
  textAsTimestamp,
  timestampsAround,
} from './date-arguments.ts';

import { addInterval } from './datetime-arithmetic.ts';

const checkZone = checking(0, zoneNamed);

/** Microseconds that the zone is ahead of UTC, at an instant or at a time on its clocks. */
export function aheadOf({ code }: CallSite, zone: Operand, value: Operand): Code {
  const routine = value.type.kind === 'timestamptz' ? rt.aheadAtInstant : rt.aheadAtLocal;
  const ahead = js`${routine}(${prepared(code, rt.zoneNamed, zone)}, ${dayAndTime(value)})`;
  return code.constant('ahead', ahead);
}

function converting(from: typeof TIMESTAMP | typeof TIMESTAMPTZ): Implementation {
  return {
    takes: [VARCHAR, from],
    gives: from === TIMESTAMP ? TIMESTAMPTZ : TIMESTAMP,
    raises: true,
    mayGuess: true,
    bind: checkZone,
    range: ([, value]) => timestampsAround(value, 1, 1),
    emit(site) {
      const [zone, value] = site.args;
      const ahead = aheadOf(site, zone, value);
      const shift = from === TIMESTAMP ? js`-${ahead}` : ahead;
      return timestampAt(site, dayOf(value), js`${timeOf(value)} + ${shift}`);
    },
  };
}

const IN_UTC = literal('UTC', VARCHAR);

/** As in PostgreSQL, a date or an untyped literal is taken as an instant. */
function asInstant(arg: Expr): Expr {
  const isVague = arg.type.kind === 'date' || (arg.kind === 'literal' && arg.untyped);
  return isVague ? castTo(arg, TIMESTAMPTZ) : arg;
}

const atTimeZone = overloaded(
  {
    name: 'timezone',
    usage: 'x AT TIME ZONE zone, timezone(zone, x)',
    summary:
      "The TIMESTAMP that a [zone's](dates.md#time-zones) clocks show at a TIMESTAMPTZ, or the TIMESTAMPTZ at which they show a TIMESTAMP.",
  },
  [
    converting(TIMESTAMP),
    converting(TIMESTAMPTZ),
    {
      takes: [VARCHAR, TIMESTAMP_NS],
      rewrite: ([zone, value]) => atZone(zone, castTo(value, TIMESTAMP)),
    },
    {
      takes: [INTERVAL, TIMESTAMP],
      rewrite: ([offset, value]) => atZone(IN_UTC, addInterval('-', value, offset)),
    },
    {
      takes: [INTERVAL, TIMESTAMPTZ],
      rewrite: ([offset, value]) => addInterval('+', atZone(IN_UTC, value), offset),
    },
  ],
);

function inZone(zone: Expr, value: Expr): Expr {
  return checkZone([zone], () => atZone(zone, value));
}

const convertTimezone = overloaded(
  {
    name: 'convert_timezone',
    usage: 'convert_timezone(to, x), convert_timezone(from, to, x)',
    summary: 'The TIMESTAMP in one zone when it is `x` in another, or in UTC.',
  },
  [
    {
      takes: [VARCHAR, TIMESTAMP],
      rewrite: ([to, value]) => inZone(to, { kind: 'cast', value, type: TIMESTAMPTZ }),
    },
    { takes: [VARCHAR, TIMESTAMPTZ], rewrite: ([to, value]) => inZone(to, value) },
    ...[TIMESTAMP, TIMESTAMPTZ].map((type) => ({
      takes: [VARCHAR, VARCHAR, type],
      rewrite: ([from, to, value]: readonly Expr[]) =>
        inZone(to, inZone(from, castTo(value, TIMESTAMP))),
    })),
  ],
);

export const ZONE_CONVERSIONS = [
  adjusting((at) => at === 1, asInstant, atTimeZone),
  adjusting((at, count) => at === count - 1, textAsTimestamp, convertTimezone),
];

function internal(name: string, summary: string, implementation: Implementation) {
  return overloaded({ name, usage: `${name}(x, zone)`, summary }, [implementation]);
}

export const ZONE_OFFSET = internal('offset_in_zone', 'Seconds east of Greenwich.', {
  takes: [TIMESTAMPTZ, VARCHAR],
  gives: BIGINT,
  range: () => rangeBetween(-SECONDS_PER_DAY, SECONDS_PER_DAY),
  emit: (site) =>
    numberScalar(js`${aheadOf(site, site.args[1], site.args[0])} / ${MICROS_PER_SECOND}`),
});

const readInstant: Implementation = {
  takes: [VARCHAR, VARCHAR],
  gives: TIMESTAMPTZ,
  mayGuess: true,
  emit({ code, args: [text, name], wide }) {
    const zone = prepared(code, rt.zoneNamed, name);
    const instant = js`${rt.parseTimestampTz}(${rt.decodeText}(${spread([text])}), ${zone})`;
    return wide ? bigintScalar(instant) : numberScalar(js`Number(${instant})`);
  },
};

/** What the session's zone makes of operators and casts. That zone is known to exist. */
export const IN_SESSION_ZONE = [
  ZONE_OFFSET,
  internal('text_in_zone', 'The cast of a TIMESTAMPTZ to text.', {
    takes: [TIMESTAMPTZ, VARCHAR],
    gives: VARCHAR,
    emit({ code, args: [value, name] }) {
      const text = js`${rt.formatInZone}(${dayAndTime(value)}, ${prepared(code, rt.zoneNamed, name)})`;
      return builtText(code, (buffer) => code.run(js`${buffer}.appendString(${text})`));
    },
  }),
  internal('instant_in_zone', 'The cast of text to TIMESTAMPTZ.', { ...readInstant, raises: true }),
  {
    ...internal('try_instant_in_zone', 'The same, or NULL.', {
      ...readInstant,
      range: () => rangeOfType(TIMESTAMPTZ),
      emit(site) {
        const { code } = site;
        const outcome = declareValue(code, { class: resultClass(site), nullable: true });
        code.nest(js`try`, () => assignValue(code, outcome, pin(code, readInstant.emit(site))));
        code.nest(js`catch (error)`, () => code.run(js`${rt.forgiveBadValue}(error)`));
        return outcome;
      },
    }),
    givesNull: true,
  },
  internal('add_in_zone', "The sum, where months and days are those of the zone's calendar.", {
    takes: [TIMESTAMPTZ, INTERVAL, VARCHAR],
    gives: TIMESTAMPTZ,
    mayGuess: true,
    emit(site) {
      const { code, args } = site;
      const { months, days, micros } = asInterval(args[1]);
      const zone = prepared(code, rt.zoneNamed, args[2]);
      const until = js`${rt.secondsUntil}(${zone}, ${dayAndTime(args[0])}, ${months}, ${days})`;
      const seconds = code.constant('seconds', until);
      const moved = js`Math.trunc(${seconds} / ${SECONDS_PER_DAY}) + ${rt.dayOfTimestamp}(${micros})`;
      const rest = js`${seconds} % ${SECONDS_PER_DAY} * ${MICROS_PER_SECOND} + ${rt.timeOfTimestamp}(${micros})`;
      return timestampAt(site, js`${dayOf(args[0])} + ${moved}`, js`${timeOf(args[0])} + ${rest}`);
    },
  }),
];
