import { isExact, isFloat, isNumeric, type SqlType, scaleOf } from '../types/sql-type.ts';
import { readDatum } from '../vectors/datums.ts';
import { hashInt32 } from '../vectors/hash.ts';
import type { TextVector, Vector } from '../vectors/vector.ts';
import { type Counts, keepCommon, keyOfValue, mergeCounts } from './common-values.ts';
import { mergeRegisters } from './distinct-count.ts';
import { hashValues } from './hash-values.ts';

export interface ColumnSketch {
  /** The types of one family hold the same value as the same datum. */
  readonly family: string;
  /** The rows that are not NULL, and for text their size. */
  readonly values: number;
  readonly bytes: number;
  readonly registers: Uint8Array;
  readonly common: Counts<string>;
}

export function familyOf(type: SqlType): string {
  if (isFloat(type)) return 'float';
  return isNumeric(type) && isExact(type) ? `scale ${scaleOf(type)}` : type.kind;
}

/** One row of every `step`, at a place that varies so that periodic data does not fool it. */
class Sample {
  private readonly counts = new Map<number, number>();
  private readonly rowOfHash = new Map<number, number>();
  private taken = 0;
  private nextRow: number;

  constructor(
    private readonly vector: Vector,
    private readonly step: number,
  ) {
    this.nextRow = step >> 1;
  }

  take(hashes: Int32Array, firstRow: number): void {
    while (this.nextRow < firstRow + hashes.length) {
      const row = this.nextRow - firstRow;
      if (this.vector.validity?.[this.nextRow] !== 0) {
        const count = this.counts.get(hashes[row]) ?? 0;
        this.counts.set(hashes[row], count + this.step);
        if (count === 0) this.rowOfHash.set(hashes[row], this.nextRow);
      }
      this.taken++;
      this.nextRow = this.taken * this.step + ((hashInt32(this.taken) >>> 1) % this.step);
    }
  }

  commonValues(type: SqlType): Counts<string> {
    const common = new Map<string, number>();
    for (const [hash, count] of keepCommon(this.counts)) {
      const key = keyOfValue(readDatum(this.vector, this.rowOfHash.get(hash) ?? 0, type));
      if (key !== undefined) common.set(key, count);
    }
    return common;
  }
}

function textBytes({ offsets, codes, validity }: TextVector, rows: number): number {
  if (!codes && !validity) return offsets[rows] - offsets[0];
  let bytes = 0;
  for (let row = 0; row < rows; row++) {
    const entry = codes === null ? row : codes[row];
    if (validity === null || validity[row] === 1) bytes += offsets[entry + 1] - offsets[entry];
  }
  return bytes;
}

/** Distinct values cannot be counted from a sample, so only the common ones are. */
export function sketchColumn(
  vector: Vector,
  rows: number,
  type: SqlType,
  sampleStep: number,
): ColumnSketch {
  const sample = new Sample(vector, Math.min(sampleStep, rows));
  const { values, registers } = hashValues(vector, rows, (hashes, at) => sample.take(hashes, at));
  return {
    family: familyOf(type),
    values,
    bytes: vector.class === 'text' ? textBytes(vector, rows) : 0,
    registers,
    common: sample.commonValues(type),
  };
}

export function mergeColumns(a: ColumnSketch, b: ColumnSketch): ColumnSketch {
  return {
    family: a.family,
    values: a.values + b.values,
    bytes: a.bytes + b.bytes,
    registers: mergeRegisters(a.registers, b.registers),
    common: mergeCounts(a.common, b.common),
  };
}
