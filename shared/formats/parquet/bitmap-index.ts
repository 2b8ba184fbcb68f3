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
import { viewOf } from '../data-view.ts';
import type { Extent } from './chunk-guides.ts';
import { expectValid } from './corruption.ts';
import type { ThriftKeyValue } from './thrift.ts';

const DIRECTORY_KEY = 'shoal.bitmap-indexes.1';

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
