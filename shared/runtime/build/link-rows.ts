import { zero } from '../../memory/copy-bytes.ts';
import { countOnes } from '../../vectors/bits.ts';
import { inSteps, type Pausing, STEP_ROWS } from '../steps.ts';
import { type Clusters, LOAD_BITS, LOAD_ROWS, RANGE_BITS, rowsBefore } from './cluster-rows.ts';

export interface Chains {
  readonly bits: Int32Array;
  readonly ranks: Int32Array;
  readonly heads: Int32Array;
  readonly next: Int32Array;
  /** One word, set to 1 if any chain gets a second row. */
  readonly collided: Int32Array;
}

/** Makes the chains of the ranges from `first` to `end`, whose slots stay in a core's cache. */
export interface LinkStep {
  readonly kind: 'link';
  readonly chains: Chains;
  readonly clusters: Clusters;
  readonly first: number;
  readonly end: number;
}

const RANGE_PLACES = 2 ** RANGE_BITS;
const RANGE_WORDS = RANGE_PLACES / 32;

/** About one for each load. */
export function linkSteps(chains: Chains, clusters: Clusters): LinkStep[] {
  const { loads, ranges } = clusters;
  const width = Math.ceil(ranges / Math.max(loads, 1));
  return Array.from({ length: Math.ceil(ranges / width) }, (_, step) => {
    const first = step * width;
    return { kind: 'link', chains, clusters, first, end: Math.min(first + width, ranges) };
  });
}

export function* linkRows(step: LinkStep): Pausing {
  const { chains, first, end } = step;
  const { heads, next, bits, ranks, collided } = chains;
  if (bits.length > 0) yield* rankKeys(step);
  else zero(heads.subarray(first * RANGE_PLACES, end * RANGE_PLACES));
  yield* byLoad(step, (entries, starts, load) => {
    const firstRow = load * LOAD_ROWS + 1;
    if (linkLoad(entries, starts, first, firstRow, heads, next, bits, ranks)) collided[0] = 1;
  });
}

/** Its ranks count on from the rows before, since it cannot know how many keys those have. */
function* rankKeys(step: LinkStep): Pausing {
  const { chains, clusters, first, end } = step;
  const [bits, ranks] = [chains.bits, chains.ranks].map((words) =>
    words.subarray(first * RANGE_WORDS, end * RANGE_WORDS),
  );
  let rank = rowsBefore(clusters, first);
  zero(chains.heads.subarray(rank, rowsBefore(clusters, end)));
  zero(bits);
  yield* byLoad(step, (entries, starts) => setBits(entries, starts, bits));
  yield* inSteps(bits.length, (from, to) => {
    rank = countBefore(bits, from, to, rank, ranks);
  });
}

/** Each row goes to the front of its chain, so going backwards leaves chains in row order. */
function* byLoad(
  { clusters, first, end }: LinkStep,
  visit: (entries: Int32Array, starts: Int32Array, load: number) => void,
): Pausing {
  let rows = 0;
  for (let load = clusters.loads - 1; load >= 0; load--) {
    const at = load * (clusters.ranges + 1);
    const count = clusters.starts[at + end] - clusters.starts[at + first];
    if (count > 0)
      visit(clusters.entries, clusters.starts.subarray(at + first, at + end + 1), load);
    rows += count;
    if (rows < STEP_ROWS) continue;
    rows = 0;
    yield;
  }
}

function setBits(entries: Int32Array, starts: Int32Array, bits: Int32Array): void {
  for (let range = 0; range + 1 < starts.length; range++) {
    for (let at = starts[range], end = starts[range + 1]; at < end; at++) {
      const bit = (range << RANGE_BITS) | (entries[at] >>> LOAD_BITS);
      bits[bit >> 5] |= 1 << bit;
    }
  }
}

function countBefore(bits: Int32Array, from: number, to: number, first: number, ranks: Int32Array) {
  let keys = first;
  for (let word = from; word < to; word++) {
    ranks[word] = keys;
    keys += countOnes(bits[word]);
  }
  return keys;
}

/** Tells whether a chain got a second row. */
function linkLoad(
  entries: Int32Array,
  starts: Int32Array,
  firstRange: number,
  firstRow: number,
  heads: Int32Array,
  next: Int32Array,
  bits: Int32Array,
  ranks: Int32Array,
): boolean {
  const isRanked = bits.length > 0;
  let displaced = 0;
  for (let range = 0; range + 1 < starts.length; range++) {
    const base = (firstRange + range) << RANGE_BITS;
    for (let at = starts[range + 1] - 1, start = starts[range]; at >= start; at--) {
      const entry = entries[at];
      const row = firstRow + (entry & (LOAD_ROWS - 1));
      let slot = base | (entry >>> LOAD_BITS);
      if (isRanked) slot = ranks[slot >> 5] + countOnes(bits[slot >> 5] & ~(-1 << slot));
      const head = heads[slot];
      heads[slot] = row;
      // The links of these rows lie far apart, and most are 0 already.
      if (head !== 0) next[row] = head;
      displaced |= head;
    }
  }
  return displaced !== 0;
}
