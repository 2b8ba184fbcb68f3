// The layout is described in ../bitmap-index.ts.

import { bytesOf } from '../../../memory/copy-bytes.ts';
import type { SqlType } from '../../../types/sql-type.ts';
import { isWide } from '../../../types/value-class.ts';
import { readDatum } from '../../../vectors/datums.ts';
import type { Vector } from '../../../vectors/vector.ts';

const MAX_VARINT_BYTES = 5;

/** The distinct keys, and each row's index among them; for NULL, their count. */
function groupRows(vector: Vector, rows: number): { keys: string[]; groups: Int32Array } {
  const ids = new Map<unknown, number>();
  const idOf = (value: unknown) => ids.get(value) ?? ids.set(value, ids.size).size - 1;
  let groupOf: (row: number) => number;
  if (vector.class === 'text') {
    const { offsets, codes } = vector;
    const bytes = bytesOf(vector.bytes);
    const ofEntry = (at: number) => idOf(bytes.toString('latin1', offsets[at], offsets[at + 1]));
    const ofCode: number[] = [];
    groupOf = codes ? (row) => (ofCode[codes[row]] ??= ofEntry(codes[row])) : ofEntry;
  } else if (isWide(vector.class)) groupOf = (row) => idOf(readDatum(vector, row));
  else groupOf = (row) => idOf(vector.values[row]);

  const groups = new Int32Array(rows);
  for (let row = 0; row < rows; row++) {
    groups[row] = vector.validity?.[row] === 0 ? -1 : groupOf(row);
  }
  return {
    keys: Array.from(ids.keys(), String),
    groups: groups.map((id) => (id < 0 ? ids.size : id)),
  };
}

/** Each group's rows, ascending: those of group `g` are from `starts[g]` to `starts[g + 1]`. */
function listRows(groups: Int32Array, count: number) {
  const starts = new Int32Array(count + 2);
  for (const group of groups) starts[group + 2]++;
  for (let at = 2; at < starts.length; at++) starts[at] += starts[at - 1];
  const members = new Int32Array(groups.length);
  for (let row = 0; row < groups.length; row++) members[starts[groups[row] + 1]++] = row;
  return { starts, members };
}

function writeVarint(value: number, out: Uint8Array, start: number): number {
  let at = start;
  let rest = value;
  for (; rest >= 0x80; rest >>>= 7) out[at++] = rest | 0x80;
  out[at] = rest;
  return at + 1;
}

/** Gives the offset after the list. */
function writeRowList(members: Int32Array, rows: number, out: Uint8Array, start: number): number {
  const bitmapEnd = start + Math.ceil(rows / 8);
  let end = start;
  for (let at = 0, after = 0; at < members.length && end < bitmapEnd; ) {
    const first = members[at];
    end = writeVarint(first - after, out, end);
    for (after = first; members[at] === after; at++) after++;
    end = writeVarint(after - first, out, end);
  }
  if (end < bitmapEnd) return end;
  out.fill(0, start, bitmapEnd);
  for (const row of members) out[start + (row >>> 3)] |= 1 << (row & 7);
  return bitmapEnd;
}

/** The index of one chunk of a flat column. Equal intervals differ in form, and so get none. */
export function encodeBitmapIndex(
  vector: Vector,
  rows: number,
  type: SqlType,
): Uint8Array | undefined {
  if (type.kind === 'interval') return undefined;
  const { keys, groups } = groupRows(vector, rows);
  const count = keys.length;
  const { starts, members } = listRows(groups, count + 1);
  const order = [...keys.keys()].sort((a, b) => (keys[a] < keys[b] ? -1 : 1));

  const offsets: number[] = [];
  let end = 4 * (2 * count + 4);
  const keyBytes = keys.reduce((sum, key) => sum + key.length, 0);
  const out = Buffer.allocUnsafe(end + keyBytes + 2 * MAX_VARINT_BYTES * (rows + 1));
  for (const group of order) {
    offsets.push(end);
    end += out.write(keys[group], end, 'latin1');
  }
  offsets.push(end, end);
  for (const group of [...order, count]) {
    end = writeRowList(members.subarray(starts[group], starts[group + 1]), rows, out, end);
    offsets.push(end);
  }
  out.writeUInt32LE(count, 0);
  for (const [at, offset] of offsets.entries()) out.writeUInt32LE(offset, 4 + 4 * at);
  return new Uint8Array(out.subarray(0, end));
}
