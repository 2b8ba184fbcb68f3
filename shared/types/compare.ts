import { assert } from '../errors/assert.ts';
import { type Datum, isInterval } from './datum.ts';
import { orderIntervals } from './interval.ts';

/** Negative, zero or positive, for two values that are alike and not NULL. */
export function compareDatums(a: Datum, b: Datum): number {
  if (typeof a === 'bigint' && typeof b === 'bigint') return a < b ? -1 : a > b ? 1 : 0;
  if (typeof a === 'number' && typeof b === 'number') return compareFloats(a, b);
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  assert(isInterval(a) && isInterval(b), 'compared values are alike');
  return orderIntervals(a.months, a.days, a.micros, b.months, b.days, b.micros);
}

function compareFloats(a: number, b: number): number {
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

/** Code points order as UTF-8 bytes do. UTF-16 units, which `<` compares, do not. */
function compareText(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
