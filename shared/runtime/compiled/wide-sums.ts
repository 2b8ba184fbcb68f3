import type { Allocator } from '../../memory/allocator.ts';
import { containsRange, rangeOfType, signedRange } from '../../types/range.ts';
import type { SqlType } from '../../types/sql-type.ts';
import type { FixedVector, Validity } from '../../vectors/vector.ts';
import { failOutOfRange } from './checks.ts';
import { type GrowingColumn, grown, NO_BYTES } from './columns.ts';
import { loadInt128, storeInt128 } from './limbs.ts';

const LIMB = 0x1_0000_0000;
const INT128 = signedRange(128);

/** Cannot overflow: that would take 2^64 rows. */
export function addLimbs(limbs: Int32Array, group: number, low: number, high: number): void {
  let carry = 0;
  for (let limb = 0; limb < 4; limb++) {
    const addend = limb === 0 ? low : limb === 1 ? high : high >> 31;
    const sum = (limbs[group * 4 + limb] >>> 0) + (addend >>> 0) + carry;
    limbs[group * 4 + limb] = sum;
    carry = sum >= LIMB ? 1 : 0;
  }
}

export function carryPending(limbs: Int32Array, pending: Float64Array, group: number): void {
  addLimbs(limbs, group, pending[group] | 0, Math.floor(pending[group] / LIMB) | 0);
  pending[group] = 0;
}

/** Exact sums in 128 bits. Narrow values add up in `pending` until a double would round. */
export class WideSums implements FixedVector, GrowingColumn {
  readonly class = 'int128';
  validity: Validity;
  values: Int32Array = new Int32Array(0);
  pending: Float64Array = new Float64Array(0);
  private readonly type: SqlType;
  private readonly memory: Allocator;

  constructor(type: SqlType, nullable: boolean, memory: Allocator) {
    this.validity = nullable ? NO_BYTES : null;
    this.type = type;
    this.memory = memory;
  }

  grow(rows: number): void {
    this.values = grown(this.values, rows * 4, this.memory);
    this.pending = grown(this.pending, rows, this.memory);
    this.validity &&= grown(this.validity, rows, this.memory);
  }

  clear(rows: number): void {
    this.values.fill(0, 0, rows * 4);
    this.validity?.fill(0, 0, rows);
  }

  bytesOf(rows: number): number {
    return 24 * rows;
  }

  addBigInt(group: number, value: bigint): void {
    const sum = loadInt128(this.values, group) + value;
    if (sum < INT128.min || sum > INT128.max) failOutOfRange(this.type);
    storeInt128(this.values, group, sum);
  }

  /** Completes the totals, and checks them against their type. */
  settle(groups: number): void {
    const allowed = rangeOfType(this.type) ?? INT128;
    const limbs = this.values;
    for (let group = 0; group < groups; group++) {
      carryPending(limbs, this.pending, group);
      const sign = limbs[group * 4 + 1] >> 31;
      // Every type of a sum holds 64 bits.
      if (limbs[group * 4 + 2] === sign && limbs[group * 4 + 3] === sign) continue;
      const total = loadInt128(limbs, group);
      if (!containsRange(allowed, { min: total, max: total })) failOutOfRange(this.type);
    }
  }
}
