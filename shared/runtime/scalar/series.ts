import { ShoalError } from '../../errors/shoal-error.ts';
import {
  addMonths,
  dayOfWideTimestamp,
  timeOfWideTimestamp,
  wideTimestampAt,
} from '../../types/calendar.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';

const MAX_SERIES_LENGTH = 10_000_000;

interface Bounds {
  readonly start: bigint;
  readonly stop: bigint;
  readonly inclusive: boolean;
}

function checkLength(length: number): void {
  if (length <= MAX_SERIES_LENGTH) return;
  const message = `a series in a list may have at most ${MAX_SERIES_LENGTH} values`;
  const hint = 'A series in FROM with constant arguments may be longer.';
  throw new ShoalError('programLimitExceeded', message, { hint });
}

export function writeSeries(out: NestedWriter, bounds: Bounds, step: bigint): void {
  if (step === 0n) throw new ShoalError('invalidParameterValue', 'the step cannot be zero');
  const { start, stop, inclusive } = bounds;
  const sign = step > 0n ? 1n : -1n;
  const span = (stop - start) * sign - (inclusive ? 0n : 1n);
  const length = span < 0n ? 0 : Number(span / (step * sign) + 1n);
  checkLength(length);
  const [first, stride] = [Number(start), Number(step)];
  if (Number.isSafeInteger(Math.abs(first) + Math.abs(stride) * length)) {
    for (let at = 0; at < length; at++) out.writeInteger(first + at * stride);
  } else {
    for (let at = 0; at < length; at++) out.writeBigInt(start + BigInt(at) * step);
  }
}

/** Months differ in length, so with them each value is found from the one before. */
export function writeTimeSeries(
  out: NestedWriter,
  bounds: Bounds,
  months: number,
  days: number,
  micros: number,
): void {
  if (months === 0) {
    writeSeries(out, bounds, wideTimestampAt(days, micros));
    return;
  }
  if (days * months < 0 || micros * months < 0) {
    throw new ShoalError('invalidParameterValue', 'the parts of the step must have one sign');
  }
  const { start, stop, inclusive } = bounds;
  for (let value = start; value === stop ? inclusive : value < stop === months > 0; ) {
    out.writeBigInt(value);
    const day = addMonths(dayOfWideTimestamp(value), months) + days;
    value = wideTimestampAt(day, timeOfWideTimestamp(value)) + BigInt(micros);
  }
}
