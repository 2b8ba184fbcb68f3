import { assert } from '../../shared/errors/assert.ts';
import { bucketRows } from '../../shared/formats/iceberg/bucket.ts';
import { type Allocator, HEAP } from '../../shared/memory/allocator.ts';
import { compareRows } from '../../shared/runtime/sort/compare-rows.ts';
import { freeKeys, normalizeKeys } from '../../shared/runtime/sort/normalize.ts';
import { BUCKET_BITS, type Routing } from '../../shared/task/routing.ts';
import type { RowHasher } from '../../shared/vectors/chunk.ts';
import { decodeBatch } from '../../shared/vectors/ipc.ts';
import { rowRange, selectRows } from '../../shared/vectors/select.ts';
import type { Batch } from '../../shared/vectors/vector.ts';

type Numberer = (batch: Batch, numbers: Int32Array) => void;

/** Gives each row a hash whose top bits are the bucket that the routing wants for it. */
export function routedHasher(routing: Routing, scratch: Allocator): RowHasher {
  const hashOf = Int32Array.from(routing.buckets, (bucket) => bucket << (32 - BUCKET_BITS));
  const number = numbererOf(routing, scratch);
  return (batch, hashes) => {
    number(batch, hashes);
    for (let row = 0; row < batch.rows; row++) hashes[row] = hashOf[hashes[row]];
  };
}

function numbererOf(routing: Routing, scratch: Allocator): Numberer {
  switch (routing.by) {
    case 'distkey':
      return ({ columns, rows }, numbers) => {
        const count = routing.buckets.length - 1;
        bucketRows(columns[routing.column], rows, routing.type, count, numbers);
        for (let row = 0; row < rows; row++) if (numbers[row] < 0) numbers[row] = count;
      };
    case 'value':
      return ({ columns, rows }, numbers) => {
        const vector = columns[routing.column];
        assert(vector.class !== 'text', 'rows are routed by a small integer');
        numbers.set(vector.values.subarray(0, rows));
      };
    case 'range':
      return rangeNumberer(routing, scratch);
    case 'turn':
      return ({ rows }, numbers) => {
        for (let row = 0; row < rows; row++) numbers[row] = row % routing.buckets.length;
      };
    case 'nothing':
      return (_, numbers) => numbers.fill(0);
  }
}

function rangeNumberer(routing: Routing & { by: 'range' }, scratch: Allocator): Numberer {
  const batch = decodeBatch(routing.bounds, HEAP);
  const ownKeys = routing.keys.map((key, column) => ({ ...key, column }));
  const bounds = normalizeKeys(selectRows(batch, rowRange(0, batch.rows)), ownKeys, HEAP);
  return (input, numbers) => {
    const all = rowRange(0, input.rows, scratch);
    const keys = normalizeKeys(selectRows(input, all), routing.keys, scratch);
    for (let row = 0; row < input.rows; row++) {
      let low = 0;
      for (let high = batch.rows; low < high; ) {
        const middle = (low + high) >>> 1;
        if (compareRows(bounds, middle, keys, row) < 0) low = middle + 1;
        else high = middle;
      }
      numbers[row] = low;
    }
    freeKeys(keys, scratch);
    scratch.free(all);
  };
}
