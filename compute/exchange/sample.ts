import { HEAP } from '../../shared/memory/allocator.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { encodeBatch } from '../../shared/vectors/ipc.ts';
import { rowRange, selectRows } from '../../shared/vectors/select.ts';
import { rowsIn, type SavedPiece, type SavedRows, savedPieces, walk } from '../spill/saved-rows.ts';

const SAMPLE_ROWS = 2048;

/** Some columns of evenly spaced rows, encoded. */
export function sampleOf(saved: SavedRows, columns: readonly number[]) {
  // An odd step does not fall in with a key that cycles through 2, 10 or 1,000 values.
  const step = Math.ceil(rowsIn(saved) / SAMPLE_ROWS) | 1;
  let sample: BatchBuilder | undefined;
  let next = 0;
  for (const piece of savedPieces(saved)) {
    const rows: number[] = [];
    for (; next < piece.end; next += step) rows.push(next);
    next -= piece.end;
    for (const selection of pick(piece, rows, columns)) {
      sample ??= new BatchBuilder(
        selection.columns.map(({ vector }) => vector),
        HEAP,
      );
      sample.append(selection);
    }
  }
  return sample && encodeBatch(sample.view());
}

/** Of a spilled piece, only these rows are read. */
function* pick(piece: SavedPiece, rows: readonly number[], columns: readonly number[]) {
  const isResident = 'batch' in piece;
  const read = isResident ? [piece] : rows.map((row) => ({ ...piece, start: row, end: row + 1 }));
  for (const { batch } of walk(read, HEAP, columns)) {
    yield selectRows(batch, isResident ? Int32Array.from(rows) : rowRange(0, batch.rows));
  }
}
