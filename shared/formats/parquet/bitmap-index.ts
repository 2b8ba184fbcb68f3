// A bitmap index lists, for each value of a column chunk, the rows that hold it. Other readers pass
// over it: it lies between the file's other parts, and only the footer's key-value metadata has its
// place. With every number a little-endian 32-bit integer, it is:
//
//   n, the number of distinct values
//   n + 1 offsets of their keys, which ascend as bytes
//   n + 2 offsets of their row lists, that of NULL last
//   the keys, then the row lists
//
// A row list is a bit for each row, or, if that is shorter, varints: a gap and a length for each run.

import { bytesOf } from '../../memory/copy-bytes.ts';
import type { Value } from '../../pruning/zone.ts';
import type { SqlType } from '../../types/sql-type.ts';
import { isWide } from '../../types/value-class.ts';
import { readDatum } from '../../vectors/datums.ts';
import type { Vector } from '../../vectors/vector.ts';
import { viewOf } from '../data-view.ts';
import type { Extent } from './chunk-guides.ts';
import { expectValid } from './corruption.ts';
import type { ThriftKeyValue } from './thrift.ts';

const DIRECTORY_KEY = 'shoal.bitmap-indexes.1';
const MAX_VARINT_BYTES = 5;

export interface BitmapIndexPlace extends Extent {
  readonly rowGroup: number;
  /** The column's place among the chunks of a row group. */
  readonly leaf: number;
}

/** The pair that a footer's key-value metadata needs, if the file has bitmap indexes. */
export function bitmapDirectoryEntry(places: readonly BitmapIndexPlace[]) {
  const lines = places.map((it) => `${it.rowGroup} ${it.leaf} ${it.offset} ${it.bytes}`);
  return { key: DIRECTORY_KEY, value: lines.join('\n') };
}

export function bitmapDirectory(pairs: readonly ThriftKeyValue[] = []) {
  const entry = pairs.find(({ field_1: key }) => key && bytesOf(key).toString() === DIRECTORY_KEY);
  if (!entry?.field_2) return () => undefined;
  const places = new Map<string, Extent>();
  for (const line of bytesOf(entry.field_2).toString().split('\n')) {
    const [rowGroup, leaf, offset, bytes] = line.split(' ').map((it) => Number.parseInt(it, 10));
    places.set(`${rowGroup} ${leaf}`, { offset, bytes });
  }
  return (rowGroup: number, leaf: number) => places.get(`${rowGroup} ${leaf}`);
}

/** Bytes, a character each. A number is its digits, which no widening of its type changes. */
function keyOf(value: Value): string {
  if (typeof value === 'string') return Buffer.from(value).toString('latin1');
  return value instanceof Uint8Array ? bytesOf(value).toString('latin1') : String(value);
}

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

/** Marks rows in bitmaps that have a bit for each row of the chunk, the lowest bit first. */
export class BitmapIndex {
  private readonly view: DataView;
  private readonly count: number;

  /** Throws if the bytes are no index. */
  constructor(private readonly bytes: Uint8Array) {
    this.view = viewOf(bytes);
    this.count = this.view.getUint32(0, true);
    const last = 2 * this.count + 2;
    const ends = this.offset(0) === 4 * (last + 2) && this.offset(last) === bytes.length;
    expectValid(ends, 'a bitmap index of the wrong size');
    for (let at = 0; at < last; at++) {
      expectValid(this.offset(at) <= this.offset(at + 1), 'a bitmap index out of order');
    }
  }

  mark(value: Value | null, bitmap: Uint8Array): void {
    const entry = value === null ? this.count : this.find(keyOf(value));
    if (entry === undefined) return;
    const at = this.count + 1 + entry;
    const list = this.bytes.subarray(this.offset(at), this.offset(at + 1));
    if (list.length < bitmap.length) markRuns(list, bitmap);
    else for (let byte = 0; byte < bitmap.length; byte++) bitmap[byte] |= list[byte];
  }

  private offset(at: number): number {
    return this.view.getUint32(4 + 4 * at, true);
  }

  private find(key: string): number | undefined {
    const text = bytesOf(this.bytes);
    for (let low = 0, high = this.count; low < high; ) {
      const middle = (low + high) >>> 1;
      const found = text.toString('latin1', this.offset(middle), this.offset(middle + 1));
      if (found === key) return middle;
      if (found < key) low = middle + 1;
      else high = middle;
    }
    return undefined;
  }
}

function markRuns(list: Uint8Array, bitmap: Uint8Array): void {
  let at = 0;
  function varint(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = list[at++];
      value |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return value >>> 0;
    }
  }
  for (let row = 0; at < list.length; ) {
    row += varint();
    const end = Math.min(row + varint(), 8 * bitmap.length);
    for (; row < end; row++) bitmap[row >>> 3] |= 1 << (row & 7);
  }
}
