import { tenTo } from '../../runtime/scalar/rounding.ts';
import { ZERO } from './ascii.ts';

const SPLITTER = 2 ** 27 + 1;
/** A head below this can take one more digit and stay exact. */
const HEAD_LIMIT = 1e14;
const MAX_TAIL_DIGITS = 5;
/** Far more than the relative error of the correction. */
const DOUBT = 2 ** -30;

/** What `a * b` loses to rounding, exactly: Dekker's product. */
function productError(a: number, b: number): number {
  const aHigh = SPLITTER * a - (SPLITTER * a - a);
  const bHigh = SPLITTER * b - (SPLITTER * b - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/**
 * The nearest double to digits that are too many for one, as programs print doubles. They have a mark
 * at `point`, and at most 22 places. NaN if they are more than 20, or too near a tie to tell.
 */
export function readLongDecimal(
  bytes: Uint8Array,
  start: number,
  point: number,
  end: number,
): number {
  let head = 0;
  let tail = 0;
  let tailDigits = 0;
  for (let at = start; at < end; at++) {
    if (at === point) continue;
    if (head < HEAD_LIMIT) head = head * 10 + (bytes[at] - ZERO);
    else {
      tail = tail * 10 + (bytes[at] - ZERO);
      tailDigits++;
    }
  }
  if (tailDigits > MAX_TAIL_DIGITS) return Number.NaN;
  const high = head * tenTo(tailDigits);
  const low = productError(head, tenTo(tailDigits)) + tail;
  const divisor = tenTo(end - point - 1);
  const quotient = (high + low) / divisor;
  const remainder = high - quotient * divisor + low - productError(quotient, divisor);
  const correction = remainder / divisor;
  const nearest = quotient + correction * (1 + DOUBT);
  return nearest === quotient + correction * (1 - DOUBT) ? nearest : Number.NaN;
}
