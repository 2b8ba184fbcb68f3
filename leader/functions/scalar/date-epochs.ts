// Whole counts of a unit since 1970.

import { MICROS_PER_DAY } from '../../../shared/types/calendar.ts';
import {
  BIGINT,
  DATE,
  TIME,
  TIMESTAMP,
  TIMESTAMP_NS,
  TIMESTAMPTZ,
} from '../../../shared/types/sql-type.ts';
import type { ScalarFunction } from '../definition.ts';
import { type Implementation, overloaded } from '../overloads.ts';
import { adjusting, FIRST, untypedAsTimestamp } from './date-arguments.ts';
import { toCoarserUnit, toFinerUnit } from './moment-casts.ts';

const NANOS_PER_COUNT = [
  [DATE, BigInt(MICROS_PER_DAY) * 1000n],
  [TIMESTAMP, 1000n],
  [TIMESTAMPTZ, 1000n],
  [TIMESTAMP_NS, 1n],
  [TIME, 1000n],
] as const;

function epochIn(
  name: string,
  summary: string,
  nanos: bigint,
  others: Implementation[] = [],
): ScalarFunction {
  const counts = NANOS_PER_COUNT.map(([type, own]) => ({
    takes: [type],
    gives: BIGINT,
    // In nanoseconds, 2^53 is April 1970: no guess would hold.
    ...(own >= nanos ? toFinerUnit(own / nanos, nanos > 1n) : toCoarserUnit(nanos / own)),
  }));
  const definition = overloaded({ name, usage: `${name}(x)`, summary }, [...counts, ...others]);
  return adjusting(FIRST, untypedAsTimestamp, definition);
}

export const EPOCHS = [
  epochIn(
    'epoch_ms',
    'The milliseconds since 1970, rounded; or, of such a count, the TIMESTAMP.',
    1_000_000n,
    [{ takes: ['whole'], gives: TIMESTAMP, ...toFinerUnit(1000n, true) }],
  ),
  epochIn('epoch_us', 'The microseconds since 1970.', 1000n),
  epochIn('epoch_ns', 'The nanoseconds since 1970.', 1n),
];
