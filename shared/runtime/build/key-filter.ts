import type { Allocator } from '../../memory/allocator.ts';
import { isNarrow, type ValueClass } from '../../types/value-class.ts';
import { BLOCK_ROWS } from '../../vectors/blocks.ts';
import type { Bounds } from '../../vectors/bounds.ts';
import { ALL_BUCKETS, type Chunk } from '../../vectors/chunk.ts';
import { hashRows } from '../../vectors/hash-rows.ts';
import { boundsOfColumn, countRows } from '../../vectors/row-set.ts';
import { sliceVector } from '../../vectors/slice.ts';
import type { Batch, Vector } from '../../vectors/vector.ts';
import { addKeyHash } from '../compiled/key-hashes.ts';
import type { KeyFilter } from '../join-table.ts';
import type { Build } from './build-step.ts';
import { clearSteps, WORDS_PER_ROW } from './clear-words.ts';
import { type Addressing, keySlots, NO_SLOT } from './key-slots.ts';
import { suitsBitmap } from './table-size.ts';

const HASH_BITS_PER_KEY = 16;
const MIN_HASH_WIDTH = 12;
const MAX_HASH_WIDTH = 30;

const UNBOUNDED = { min: -Infinity, max: Infinity };
const EMPTY = { min: 1, max: 0 };

/** Sets the bits of all keys. It is one step, since any two keys may share a word. */
export interface FilterStep extends Addressing {
  readonly kind: 'filter';
  readonly batches: readonly Batch[];
  readonly bits: Int32Array;
  readonly hashes: Int32Array;
  /** One number, to count the rows that give a key. */
  readonly keys: Float64Array;
}

export interface FilterOptions {
  readonly mayIndexDirectly: boolean;
  readonly exactKeyLimit: number;
  /** For its bits. */
  readonly maxBytes?: number;
}

/** The chunks have one column. */
export function planKeyFilter(
  chunks: readonly Chunk[],
  options: FilterOptions,
  memory: Allocator,
): Build<KeyFilter> {
  const rows = countRows({ chunks, buckets: ALL_BUCKETS });
  const batches = chunks.map(({ batch }) => batch);
  const keys = { rows, class: batches.at(0)?.columns[0].class, bounds: boundsOfColumn(chunks, 0) };
  const { clear, add, result } = layOutKeyFilter(keys, options, memory);
  const step = add(batches);
  return { phases: [clear, [step]], cost: rows / 2 + step.bits.length / WORDS_PER_ROW, result };
}

/** For keys that are added a few batches at a time: one step after another, and after `clear`. */
export function layOutKeyFilter(
  { rows, class: valueClass, bounds }: { rows: number; class?: ValueClass; bounds?: Bounds },
  { mayIndexDirectly, exactKeyLimit, maxBytes = Infinity }: FilterOptions,
  memory: Allocator,
) {
  const { min, max } = !valueClass || isNarrow(valueClass) ? (bounds ?? EMPTY) : UNBOUNDED;
  const span = max - min + 1;
  const direct = mayIndexDirectly && suitsBitmap(rows, span) && span <= 8 * maxBytes;
  const idealWidth = Math.ceil(Math.log2(rows * HASH_BITS_PER_KEY));
  const widest = Math.min(Math.floor(Math.log2(8 * maxBytes)), MAX_HASH_WIDTH);
  const width = Math.max(Math.min(idealWidth, widest), MIN_HASH_WIDTH);
  const shift = 32 - width;
  const bits = memory.allocate(Int32Array, direct ? (span >>> 5) + 1 : 1 << (width - 5));
  const slots = direct || rows > exactKeyLimit ? 0 : 2 ** Math.ceil(Math.log2(2 * rows + 1));
  const hashes = memory.allocate(Int32Array, 4 * slots <= maxBytes ? slots : 0).fill(0);
  const keys = memory.allocate(Float64Array, 1).fill(0);
  const base = direct ? min : 0;
  return {
    clear: clearSteps(bits),
    add: (batches: readonly Batch[]): FilterStep => {
      return { kind: 'filter', batches, bits, hashes, keys, direct, base, shift };
    },
    result: (): KeyFilter => ({ bits, hashes, direct, min, max, shift, keys: keys[0] }),
  };
}

export function* setKeyBits(step: FilterStep): Generator<undefined, void, void> {
  for (const { rows, columns } of step.batches) {
    for (let start = 0; start < rows; start += BLOCK_ROWS) {
      const count = Math.min(BLOCK_ROWS, rows - start);
      const vector = sliceVector(columns[0], start, start + count);
      const slots = keySlots([{ vector, nullsMatch: false }], count, step);
      step.keys[0] += setBits(slots, count, step.bits);
      if (step.hashes.length > 0) addHashes(vector, count, step.hashes);
      yield;
    }
  }
}

function addHashes(vector: Vector, rows: number, table: Int32Array): void {
  const hashes = new Int32Array(rows);
  hashRows([vector], rows, hashes);
  for (const hash of hashes) addKeyHash(table, hash);
}

function setBits(slots: Int32Array, rows: number, bits: Int32Array): number {
  let keys = 0;
  for (let row = 0; row < rows; row++) {
    const slot = slots[row];
    if (slot === NO_SLOT) continue;
    bits[slot >>> 5] |= 1 << slot;
    keys++;
  }
  return keys;
}
