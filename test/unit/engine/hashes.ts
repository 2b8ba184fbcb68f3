import {
  combineHashes,
  hashFloat64,
  hashInt128,
  hashInterval,
  hashText,
  NULL_HASH,
} from '../../../shared/vectors/hash.ts';

function hashValue(value) {
  if (value === null) return NULL_HASH;
  if (typeof value === 'number') return hashFloat64(value);
  if (typeof value === 'string') return hashText(Buffer.from(value), 0, Buffer.byteLength(value));
  if (typeof value === 'object') return hashInterval(value.months, value.days, value.micros);
  return hashInt128(...[0n, 32n, 64n, 96n].map((bit) => Number(BigInt.asIntN(32, value >> bit))));
}

/** The hash of a row of datums, a value at a time, with every integer taken as the widest class. */
export const hashOf = (values) => values.map(hashValue).reduce((a, b) => combineHashes(a, b));
