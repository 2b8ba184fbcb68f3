import { MICROS_PER_DAY } from './calendar.ts';
import { decimal, type TypeKind } from './sql-type.ts';

/**
 * Nanoseconds since 1970, with room for every date. Only the binder casts to it: that is how a
 * TIMESTAMP_NS, which spans five centuries, is compared exactly with types that span more.
 */
export const NANOSECONDS = decimal(24, 0);

export const NANOS_PER_UNIT: Partial<Record<TypeKind, bigint>> = {
  date: BigInt(MICROS_PER_DAY) * 1000n,
  timestamp: 1000n,
  timestamptz: 1000n,
  timestamp_ns: 1n,
};

/** What a cast of a date or timestamp multiplies it by, if the cast is to a unit that is no coarser. */
export function momentFactor(from: TypeKind, to: TypeKind): bigint | undefined {
  const coarse = NANOS_PER_UNIT[from];
  const fine = to === NANOSECONDS.kind ? 1n : NANOS_PER_UNIT[to];
  return coarse && fine && coarse >= fine ? coarse / fine : undefined;
}
