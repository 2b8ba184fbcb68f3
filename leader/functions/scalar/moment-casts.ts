// Casts among dates, times and timestamps.

import { divideRounded } from '../../../shared/types/decimal.ts';
import { momentFactor } from '../../../shared/types/moments.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import { isTimestamp, type TypeKind } from '../../../shared/types/sql-type.ts';
import { js, rt } from '../../codegen/fragments/code.ts';
import { asBigInt, asNumber, bigintScalar, numberScalar } from '../../codegen/values/scalar.ts';
import { dayOf, timeOf } from '../emitters.ts';
import { type Behaviour, rangeOf } from '../overloads.ts';
import { mapRange } from '../ranges.ts';
import { daysOf } from './date-arguments.ts';

export function toFinerUnit(factor: bigint, mayGuess: boolean): Behaviour {
  return {
    range: ([value]) => mapRange(rangeOf(value), (count) => count * factor),
    mayGuess,
    emit: ({ args: [value], wide }) =>
      wide
        ? bigintScalar(js`${asBigInt(value)} * ${factor}`)
        : numberScalar(js`${asNumber(value)} * ${Number(factor)}`),
  };
}

/** Rounds half away from zero. */
export function toCoarserUnit(divisor: bigint): Behaviour {
  return {
    range: ([value]) => mapRange(rangeOf(value), (count) => divideRounded(count, divisor)),
    emit: ({ args: [value], wide }) =>
      wide
        ? bigintScalar(js`${rt.divideRounded}(${asBigInt(value)}, ${divisor})`)
        : numberScalar(js`${rt.roundedQuotient}(${asNumber(value)}, ${Number(divisor)})`),
  };
}

const toDate: Behaviour = {
  range: ([timestamp]) => daysOf(timestamp),
  emit: ({ args: [timestamp] }) => numberScalar(dayOf(timestamp)),
};

const toTime: Behaviour = {
  range: (_, result) => rangeOfType(result),
  emit: ({ args: [timestamp] }) => numberScalar(timeOf(timestamp)),
};

export function momentCast(from: TypeKind, to: TypeKind): Behaviour {
  if (to === 'date') return toDate;
  if (to === 'time') return toTime;
  const factor = momentFactor(from, to);
  // In nanoseconds, 2^53 is April 1970: no guess would hold.
  const inMicros = isTimestamp({ kind: to }) && to !== 'timestamp_ns';
  return factor ? toFinerUnit(factor, inMicros) : toCoarserUnit(1000n);
}
