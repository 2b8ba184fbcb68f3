import { assert } from '../../shared/errors/assert.ts';
import { HEAP } from '../../shared/memory/allocator.ts';
import { copyBytes } from '../../shared/memory/copy-bytes.ts';
import type { RangeRead, Spool } from '../../shared/storage/storage.ts';
import type { Spill } from './spill-space.ts';
import { readSpilled, type SpilledChunk } from './spilled-chunk.ts';

const BLOCK_BYTES = 1 << 20;

/** Keeps downloaded files as spilled columns of bytes, which count against the quota as rows do. */
export function spoolTo(spill: Spill): Spool {
  return async (pieces) => {
    const blocks: SpilledChunk[] = [];
    let held: Uint8Array[] = [];
    let heldBytes = 0;
    const write = (bytes: Uint8Array) => {
      const values = new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
      blocks.push(
        spill.write({ rows: values.length, columns: [{ class: 'int8', validity: null, values }] }),
      );
    };
    for await (const piece of pieces) {
      held.push(piece);
      heldBytes += piece.length;
      if (heldBytes < BLOCK_BYTES) continue;
      let rest = Buffer.concat(held);
      for (; rest.length >= BLOCK_BYTES; rest = rest.subarray(BLOCK_BYTES))
        write(rest.subarray(0, BLOCK_BYTES));
      [held, heldBytes] = [[rest], rest.length];
    }
    if (heldBytes > 0) write(Buffer.concat(held));
    return (ranges) => {
      for (const range of ranges) fill(range, blocks);
    };
  };
}

function fill({ offset, into }: RangeRead, blocks: readonly SpilledChunk[]): void {
  for (let done = 0; done < into.length; ) {
    const block = blocks[Math.floor((offset + done) / BLOCK_BYTES)];
    const start = (offset + done) % BLOCK_BYTES;
    const end = Math.min(start + into.length - done, BLOCK_BYTES);
    const [column] = readSpilled(block, HEAP, { start, end }).columns;
    assert(column.class === 'int8', 'a column of bytes');
    copyBytes(column.values, into, done);
    done += end - start;
  }
}
