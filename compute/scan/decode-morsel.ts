import { type DecodeContext, decodeChunk } from '../../shared/formats/parquet/decode-chunk.ts';
import { maxPageBytes, Workspace } from '../../shared/formats/parquet/workspace.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import type { ScanColumn, ScanSpec } from '../../shared/task/scan-spec.ts';
import { vectorOf } from '../../shared/vectors/datums.ts';
import type { Batch, Vector } from '../../shared/vectors/vector.ts';
import { addressOfVector, arrayAt, vectorAt } from './addresses.ts';
import { constantVector, seriesVector } from './generated-vectors.ts';
import { MeteredAllocator } from './metered-allocator.ts';
import { copyRows, pickRows } from './pick-rows.ts';
import {
  type ChunkInput,
  type ColumnInput,
  type KeptColumn,
  ownersIn,
  type ScanMorsel,
  type ScanReceipt,
} from './scan.ts';
import { decodeTextMorsel } from './text-morsel.ts';

/** Decodes a chunk for the cache if it has an owner, else into the morsel's own memory. */
function decodeInput(
  { chunk, parts, owner }: ChunkInput,
  column: ScanColumn,
  pool: Pool,
  context: DecodeContext,
): { vector: Vector; kept?: KeptColumn } {
  const encoded = { ...chunk, parts: parts.map((part) => arrayAt(Uint8Array, part, pool)) };
  if (owner === undefined) return decodeChunk(encoded, column, context);
  const memory = new MeteredAllocator(pool.scope(owner));
  const pagesBefore = context.counters.TotalPagesNum ?? 0;
  const { vector, extent } = decodeChunk(encoded, column, { ...context, memory });
  const address = addressOfVector(vector, pool);
  const hasNulls = vector.validity !== null;
  const pages = (context.counters.TotalPagesNum ?? 0) - pagesBefore;
  return { vector, kept: { address, bytes: memory.heldBytes, hasNulls, extent, pages } };
}

/** Makes a morsel's batch, on a slice. It lasts until `scratch` is freed or the receipt is given. */
export function decodeMorsel(
  spec: Pick<ScanSpec, 'format' | 'columns'>,
  morsel: ScanMorsel,
  pool: Pool,
  scratch: Allocator,
): { batch: Batch; receipt: ScanReceipt } {
  if (morsel.text) return decodeTextMorsel(spec.columns, morsel.text, pool, scratch);
  const { rows } = morsel;
  const context = {
    memory: scratch,
    workspace: new Workspace(scratch, maxPageBytes(pool.handle.bytes)),
    counters: {},
  };
  const kept: (KeptColumn | undefined)[] = [];
  const copies: Pick<KeptColumn, 'address' | 'bytes'>[] = [];

  function vectorFor(input: ColumnInput, index: number): Vector {
    const column = spec.columns[index];
    switch (input.kind) {
      case 'cached':
        return vectorAt(column.shape.class, input.address, pool);
      case 'constant':
        return constantVector(input.value, column.shape.class, rows, scratch);
      case 'absent':
        return vectorOf([], column.shape.class);
      case 'series':
        return seriesVector(input.series, column.shape.class, scratch);
      case 'parquet': {
        const decoded = decodeInput(input, column, pool, context);
        kept[index] = decoded.kept;
        return decoded.vector;
      }
    }
  }

  function picked(vector: Vector, index: number): Vector {
    const [pick, keeper] = [morsel.picks?.[index], morsel.keepers?.[index]];
    if (!pick) return vector;
    if (keeper === undefined) return pickRows(vector, pick, scratch);
    const memory = new MeteredAllocator(pool.scope(keeper));
    const copy = copyRows(vector, pick, memory);
    copies[index] = { address: addressOfVector(copy, pool), bytes: memory.heldBytes };
    return copy;
  }

  try {
    const columns = morsel.columns.map(vectorFor).map(picked);
    return { batch: { rows, columns }, receipt: { kept, copies, counters: context.counters } };
  } catch (error) {
    // The morsel may be tried again, once there is more memory.
    for (const owner of ownersIn(morsel)) pool.release(owner);
    throw error;
  }
}
