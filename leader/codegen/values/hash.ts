import { NULL_HASH } from '../../../shared/vectors/hash.ts';
import { type Code, js, list, rt } from '../fragments/code.ts';
import { inWords, type Scalar } from './scalar.ts';
import type { Value } from './value.ts';

export function hashScalar(scalar: Scalar): Code {
  const { parts } = scalar;
  switch (scalar.class) {
    case 'int8':
    case 'int16':
    case 'int32':
      return js`${rt.hashInt32}(${parts[0]})`;
    case 'int53':
      return js`${rt.hashInt53}(${parts[0]})`;
    case 'int64':
      return js`${rt.hashInt64}(${list(parts)})`;
    case 'int128': {
      const halves = [parts[0], js`${parts[0]} >> 64n`];
      const limbs = halves.flatMap((half) => [
        js`${rt.lowLimb}(${half})`,
        js`${rt.highLimb}(${half})`,
      ]);
      return js`${rt.hashInt128}(${list(limbs)})`;
    }
    case 'float64':
      return js`${rt.hashFloat64}(${parts[0]})`;
    case 'interval':
      return js`${rt.hashInterval}(${list(parts)})`;
    case 'text':
      return scalar.words
        ? js`${rt.hashWords}(${list(inWords(scalar))})`
        : js`${rt.hashText}(${list(parts)})`;
  }
}

/** `known` gives the hashes of some keys' values, by their place. */
export function hashKeys(keys: readonly Value[], known?: ReadonlyMap<number, Code>): Code {
  return keys
    .map((key, index) => {
      const hash = known?.get(index) ?? hashScalar(key);
      return key.valid ? js`${key.valid} ? ${hash} : ${NULL_HASH}` : hash;
    })
    .reduce((hash, next) => js`${rt.combineHashes}(${hash}, ${next})`);
}
