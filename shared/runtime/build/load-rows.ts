import { assert } from '../../errors/assert.ts';
import { copyBytes } from '../../memory/copy-bytes.ts';
import type { Piece } from '../../vectors/row-set.ts';
import { LAYOUTS, type TextVector, type Vector } from '../../vectors/vector.ts';

/** Copies saved rows into the flat columns of a join table. */
export interface LoadStep {
  readonly kind: 'load';
  readonly pieces: readonly Piece[];
  readonly columns: readonly Vector[];
  readonly firstRow: number;
  /** For each column, where the text of these rows starts. */
  readonly firstBytes: readonly number[];
}

export function textBytes(pieces: readonly Piece[], column: number): number {
  return pieces.reduce((sum, { batch, start, end }) => {
    const vector = batch.columns[column];
    return vector.class === 'text' ? sum + vector.offsets[end] - vector.offsets[start] : sum;
  }, 0);
}

export function loadRows({ pieces, columns, firstRow, firstBytes }: LoadStep): void {
  for (const [column, target] of columns.entries()) {
    let row = firstRow;
    let byte = firstBytes[column];
    for (const { batch, start, end } of pieces) {
      const source = batch.columns[column];
      if (source.validity) target.validity?.set(source.validity.subarray(start, end), row);
      else target.validity?.fill(1, row, row + end - start);
      if (source.class === 'text' && target.class === 'text') {
        byte = loadText(source, start, end, target, row, byte);
      } else {
        assert(source.class !== 'text' && source.class === target.class, 'classes agree');
        const { stride } = LAYOUTS[source.class];
        const values = source.values.subarray(start * stride, end * stride);
        copyBytes(values, target.values, row * stride * values.BYTES_PER_ELEMENT);
      }
      row += end - start;
    }
  }
}

/** Writes only where each row ends: its start belongs to the row before, and to its step. */
function loadText(
  { bytes, offsets }: TextVector,
  start: number,
  end: number,
  target: TextVector,
  row: number,
  byte: number,
): number {
  copyBytes(bytes.subarray(offsets[start], offsets[end]), target.bytes, byte);
  const ends = target.offsets;
  const shift = byte - offsets[start];
  for (let k = 1; k <= end - start; k++) ends[row + k] = offsets[start + k] + shift;
  return offsets[end] + shift;
}
