// The session's time zone is spelt out in the plan as it is bound: a cast of a TIMESTAMPTZ to DATE
// becomes one of `timezone('Europe/Paris', x)`. Later phases, and the nodes, know no session.

import { AsyncLocalStorage } from 'node:async_hooks';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { parseTimestampTz } from '../../shared/types/parse-datetime.ts';
import {
  isMoment,
  type SqlType,
  TIMESTAMP,
  TIMESTAMPTZ,
  VARCHAR,
} from '../../shared/types/sql-type.ts';
import { type TimeZone, UTC } from '../../shared/types/time-zone.ts';
import { literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';

/** Any implicit cast may need the zone, so it goes with the statement, not from call to call. */
const zones = new AsyncLocalStorage<TimeZone>();

export function sessionZone(): TimeZone {
  return zones.getStore() ?? UTC;
}

/** Tracking a statement slows every promise a little, so that starts with the first other zone. */
export function inSessionZone<Result>(zone: TimeZone, work: () => Result): Result {
  return zone === sessionZone() ? work() : zones.run(zone, work);
}

export function sessionZoneName(): Expr {
  return literal(sessionZone().name, VARCHAR);
}

/** Whether the value is an instant that the session's clocks show otherwise than UTC's. */
export function isZoned({ type }: { readonly type: SqlType }): boolean {
  return type.kind === 'timestamptz' && sessionZone() !== UTC;
}

/** A TIMESTAMPTZ as a TIMESTAMP on the zone's clocks, or the reverse. */
export function atZone(zone: Expr, value: Expr): Expr {
  const type = value.type.kind === 'timestamptz' ? TIMESTAMP : TIMESTAMPTZ;
  return { kind: 'call', name: 'timezone', args: [zone, value], type };
}

/** A value whose day and time of day are those that the session sees. */
export function onSessionClock(value: Expr): Expr {
  return isZoned(value) ? atZone(sessionZoneName(), value) : value;
}

/** The cast, if the session's zone has a say in it. `cast` makes those in which it has none. */
export function zonedCast(
  value: Expr,
  type: SqlType,
  cast: (value: Expr, type: SqlType) => Expr,
): Expr | undefined {
  if (isZoned(value) === isZoned({ type })) return undefined;
  if (value.kind === 'literal' && value.untyped) {
    const { untyped: _, value: text, ...rest } = value;
    const instant = typeof text === 'string' ? parseTimestampTz(text, sessionZone()) : text;
    return { ...rest, value: instant, type };
  }
  const args = [value, sessionZoneName()];
  if (type.kind === 'varchar') return { kind: 'call', name: 'text_in_zone', args, type };
  if (value.type.kind === 'varchar') return { kind: 'call', name: 'instant_in_zone', args, type };
  if (!isMoment(value.type)) return undefined;
  if (!isZoned(value)) return atZone(sessionZoneName(), cast(value, TIMESTAMP));
  return isMoment(type) || type.kind === 'time' ? cast(onSessionClock(value), type) : undefined;
}

/** What TRY_CAST makes of a cast that has become a call. */
export function forgivingZonedCast(cast: Expr): Expr {
  const readsText = cast.kind === 'call' && cast.name === 'instant_in_zone';
  return readsText ? { ...cast, name: 'try_instant_in_zone' } : cast;
}

/** What the session's clocks show at an instant. Both are microseconds since 1970. */
export function localMicros(instant: bigint): bigint {
  return instant + BigInt(sessionZone().offsetAt(Number(instant / 1_000_000n))) * 1_000_000n;
}

/** A series steps by UTC's calendar, whose days and months are not those of other zones. */
export function checkSeriesStep(type: SqlType, step: Expr): Expr {
  const length = step.kind === 'literal' ? step.value : undefined;
  const isOfClock = length instanceof Object && 'days' in length && !length.days && !length.months;
  if (isOfClock || !isZoned({ type })) return step;
  const message = 'a series of TIMESTAMPTZ by days or months is not supported outside UTC';
  const hint = 'Cast its bounds to TIMESTAMP, or give the step as a literal number of hours.';
  throw new ShoalError('featureNotSupported', message, { hint });
}
