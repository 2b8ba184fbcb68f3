import { type DecodedPart, decodePart } from '../../shared/formats/text/decode-part.ts';
import { FaultError, within } from '../../shared/formats/text/fault.ts';
import { PADDING, Passage } from '../../shared/formats/text/passage.ts';
import { type Allocator, HEAP } from '../../shared/memory/allocator.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import type { ScanColumn } from '../../shared/task/scan-spec.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import { addressOfVector, arrayAt, vectorAt } from './addresses.ts';
import { constantVector } from './generated-vectors.ts';
import { MeteredAllocator } from './metered-allocator.ts';
import type { KeptColumn, ScanReceipt } from './scan.ts';
import type { TextInput } from './text-input.ts';

/** A fault goes back in the receipt, since it takes I/O to find its line. */
export function decodeTextMorsel(
  columns: readonly ScanColumn[],
  input: TextInput,
  pool: Pool,
  scratch: Allocator,
): { batch: Batch; receipt: ScanReceipt } {
  const bytes = arrayAt(Uint8Array, input.bytes, pool);
  const passage = new Passage(bytes, bytes.length - PADDING, input.isLast);
  const wanted = input.columns.flatMap((each, index) => {
    if (each.kind !== 'field') return [];
    const memory =
      each.owner === undefined ? undefined : new MeteredAllocator(pool.scope(each.owner));
    return { ...columns[index], ...each, memory };
  });
  let decoded: DecodedPart;
  try {
    const request = { ...input, columns: wanted };
    const memoryFor = (slot: number) => wanted[slot].memory ?? scratch;
    decoded = within(input.offset, () => decodePart(passage, request, scratch, memoryFor));
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    const none = columns.map(({ shape }) => constantVector(null, shape.class, 1, HEAP));
    return {
      batch: { rows: 0, columns: none },
      receipt: { kept: [], counters: {}, fault: error.fault },
    };
  }

  const { rows } = decoded;
  const kept: (KeptColumn | undefined)[] = [];
  let slot = 0;
  const vectors = input.columns.map((each, index) => {
    const name = columns[index].shape.class;
    if (each.kind === 'cached') return vectorAt(name, each.address, pool);
    if (each.kind === 'constant')
      return constantVector(each.value, name, Math.max(rows, 1), scratch);
    const { memory } = wanted[slot];
    const vector = decoded.columns[slot++];
    const hasNulls = vector.validity !== null;
    kept[index] = memory && {
      address: addressOfVector(vector, pool),
      bytes: memory.heldBytes,
      hasNulls,
      extent: undefined,
    };
    return vector;
  });
  const badRecords = decoded.badRecords?.map((bad) => ({ ...bad, at: input.offset + bad.at }));
  const receipt = { kept, counters: {}, badRecords };
  return { batch: { rows, columns: vectors }, receipt };
}
