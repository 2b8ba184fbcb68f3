import { countRows, type RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import type { Allocator } from '../../shared/memory/allocator.ts';
import { allocateValues } from '../../shared/vectors/allocate.ts';
import { sliceVector } from '../../shared/vectors/slice.ts';
import { LAYOUTS, type ValueArray, type Vector } from '../../shared/vectors/vector.ts';

/** From this length, a native copy repays its call. */
const MIN_NATIVE_ELEMENTS = 32;

function copyRanges<T extends ValueArray | Uint8Array | Uint16Array>(
  from: T,
  ranges: RowRanges,
  to: T,
  stride = 1,
): T {
  for (let at = 0, filled = 0; at < ranges.length; at += 2) {
    const start = ranges[at] * stride;
    const end = ranges[at + 1] * stride;
    if (end - start < MIN_NATIVE_ELEMENTS) {
      for (let element = start; element < end; element++) to[filled++] = from[element];
    } else {
      to.set(from.subarray(start, end), filled);
      filled += end - start;
    }
  }
  return to;
}

/** Some ranges of a vector's rows, end to end. A dictionary is shared, not copied. */
export function pickRows(vector: Vector, ranges: RowRanges, memory: Allocator): Vector {
  if (ranges.length === 2) return sliceVector(vector, ranges[0], ranges[1]);
  return joinRanges(vector, ranges, memory);
}

/** The same in a vector that shares nothing. */
export function copyRows(vector: Vector, ranges: RowRanges, memory: Allocator): Vector {
  const joined = joinRanges(vector, ranges, memory);
  if (joined.class !== 'text' || !joined.codes) return joined;
  const bytes = memory.allocate(Uint8Array, joined.bytes.length);
  const offsets = memory.allocate(Int32Array, joined.offsets.length);
  bytes.set(joined.bytes);
  offsets.set(joined.offsets);
  return { ...joined, bytes, offsets };
}

function joinRanges(vector: Vector, ranges: RowRanges, memory: Allocator): Vector {
  const rows = countRows(ranges);
  const validity =
    vector.validity && copyRanges(vector.validity, ranges, memory.allocate(Uint8Array, rows));
  if (vector.class !== 'text') {
    const values = allocateValues(vector.class, rows, memory);
    copyRanges(vector.values, ranges, values, LAYOUTS[vector.class].stride);
    return { class: vector.class, validity, values };
  }
  if (vector.codes) {
    const codes = copyRanges(vector.codes, ranges, memory.allocate(Uint16Array, rows));
    return { ...vector, validity, codes };
  }
  const spans = ranges.map((row) => vector.offsets[row]);
  const bytes = copyRanges(vector.bytes, spans, memory.allocate(Uint8Array, countRows(spans)));
  const offsets = memory.allocate(Int32Array, rows + 1).fill(0, 0, 1);
  for (let at = 0, filled = 0; at < ranges.length; at += 2) {
    const shift = offsets[filled] - spans[at];
    for (let row = ranges[at]; row < ranges[at + 1]; row++) {
      offsets[++filled] = vector.offsets[row + 1] + shift;
    }
  }
  return { class: 'text', validity, bytes, offsets, codes: null };
}
