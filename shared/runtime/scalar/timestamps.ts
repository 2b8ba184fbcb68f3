import { MICROS_PER_DAY } from '../../types/calendar.ts';

// A timestamp is worked on as its day and the microseconds since that day's midnight.

/** For a safe integer, the quotient is never rounded up to a whole number. */
export function dayOfTimestamp(micros: number): number {
  return Math.floor(micros / MICROS_PER_DAY);
}

export function timeOfTimestamp(micros: number): number {
  return micros - dayOfTimestamp(micros) * MICROS_PER_DAY;
}

// A day is a whole number of ticks of 2^13 microseconds, and any 64-bit timestamp is a safe integer
// of them. So two limbs are split without a BigInt.
const TICK_BITS = 13;
const MICROS_PER_TICK = 1 << TICK_BITS;
const TICKS_PER_DAY = MICROS_PER_DAY / MICROS_PER_TICK;

function ticksOf(low: number, high: number): number {
  return high * (1 << (32 - TICK_BITS)) + (low >>> TICK_BITS);
}

export function dayOfLimbs(low: number, high: number): number {
  return Math.floor(ticksOf(low, high) / TICKS_PER_DAY);
}

export function timeOfLimbs(low: number, high: number): number {
  const ticks = ticksOf(low, high) - dayOfLimbs(low, high) * TICKS_PER_DAY;
  return ticks * MICROS_PER_TICK + (low & (MICROS_PER_TICK - 1));
}

// Likewise in nanoseconds, with ticks of 2^16.
const NANOS_PER_TICK = 1 << 16;
const NANO_TICKS_PER_DAY = (MICROS_PER_DAY * 1000) / NANOS_PER_TICK;

function nanoTicksOf(low: number, high: number): number {
  return high * NANOS_PER_TICK + (low >>> 16);
}

export function dayOfNanos(low: number, high: number): number {
  return Math.floor(nanoTicksOf(low, high) / NANO_TICKS_PER_DAY);
}

/** In whole microseconds, never rounded up into the next day. */
export function timeOfNanos(low: number, high: number): number {
  const ticks = nanoTicksOf(low, high) - dayOfNanos(low, high) * NANO_TICKS_PER_DAY;
  return Math.floor((ticks * NANOS_PER_TICK + (low & (NANOS_PER_TICK - 1))) / 1000);
}

/** The nanoseconds that `timeOfNanos` leaves out. */
export function nanosPastMicro(low: number, high: number): number {
  const ticks = nanoTicksOf(low, high) - dayOfNanos(low, high) * NANO_TICKS_PER_DAY;
  return (ticks * NANOS_PER_TICK + (low & (NANOS_PER_TICK - 1))) % 1000;
}
