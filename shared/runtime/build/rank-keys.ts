import { zero } from '../../memory/copy-bytes.ts';
import { countOnes } from '../../vectors/bits.ts';
import { inSteps, type Pausing } from '../steps.ts';
import { type FilterStep, setKeyBits } from './key-filter.ts';

/** Sets a bit for each key, and then counts the bits before each word. */
export interface RankStep extends Omit<FilterStep, 'kind'> {
  readonly kind: 'rank';
  readonly ranks: Int32Array;
}

export function* rankKeys(step: RankStep): Pausing {
  const { bits, ranks } = step;
  yield* inSteps(bits.length, (from, to) => zero(bits.subarray(from, to)));
  yield* setKeyBits({ ...step, kind: 'filter' });
  let keys = 0;
  yield* inSteps(bits.length, (from, to) => {
    keys = countBefore(bits, from, to, keys, ranks);
  });
}

function countBefore(bits: Int32Array, from: number, to: number, first: number, ranks: Int32Array) {
  let keys = first;
  for (let word = from; word < to; word++) {
    ranks[word] = keys;
    keys += countOnes(bits[word]);
  }
  return keys;
}
