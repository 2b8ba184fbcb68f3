import { Encodings, PageTypes } from 'hyparquet/src/constants.js';
import type { ThriftChunk, ThriftColumn } from './thrift.ts';

/** Some bytes of a file. */
export interface Extent {
  readonly offset: number;
  readonly bytes: number;
}

/** Where a file keeps what it knows of a chunk beyond its statistics. Each part is optional. */
export interface ChunkGuides {
  /** Older writers do not give its size: `bytes` is then 0. */
  readonly bloomFilter: Extent | undefined;
  readonly bitmapIndex: Extent | undefined;
  readonly columnIndex: Extent | undefined;
  readonly offsetIndex: Extent | undefined;
  /** How many data pages use the dictionary before the writer gave it up: Infinity if it never did. */
  readonly codedPages: number | undefined;
}

export const NO_GUIDES: ChunkGuides = {
  bloomFilter: undefined,
  bitmapIndex: undefined,
  columnIndex: undefined,
  offsetIndex: undefined,
  codedPages: undefined,
};

const DICTIONARY_ENCODINGS = ['PLAIN_DICTIONARY', 'RLE_DICTIONARY'];
const LEVEL_ENCODINGS = ['RLE', 'BIT_PACKED'];

function usesDictionary(encoding: number): boolean {
  return DICTIONARY_ENCODINGS.includes(Encodings[encoding]);
}

function countCodedPages({ field_2: encodings, field_13: counts }: ThriftChunk) {
  if (!counts) {
    // PLAIN in this list may stand for the dictionary page or for data pages, and so tells nothing.
    const ofValues = encodings?.filter((code) => !LEVEL_ENCODINGS.includes(Encodings[code])) ?? [];
    return ofValues.length > 0 && ofValues.every(usesDictionary) ? Infinity : undefined;
  }
  const data = counts.filter(({ field_1: type }) => PageTypes[type] !== 'DICTIONARY_PAGE');
  const coded = data.filter(({ field_2: encoding }) => usesDictionary(encoding));
  if (data.length === 0) return undefined;
  return coded.length === data.length ? Infinity : coded.reduce((sum, it) => sum + it.field_3, 0);
}

/** A guide that lies outside the file is as good as none. */
function locate(offset: bigint | number | undefined, bytes: number | undefined, end: number) {
  if (offset === undefined || bytes === undefined) return undefined;
  const extent = { offset: Number(offset), bytes };
  return extent.offset > 0 && bytes >= 0 && extent.offset + bytes <= end ? extent : undefined;
}

export function locateGuides(
  column: ThriftColumn,
  chunk: ThriftChunk,
  bitmapIndex: Extent | undefined,
  end: number,
  knownOrder: boolean,
): ChunkGuides {
  return {
    bloomFilter: locate(chunk.field_14, chunk.field_15 ?? 0, end),
    bitmapIndex: locate(bitmapIndex?.offset, bitmapIndex?.bytes, end),
    columnIndex: knownOrder ? locate(column.field_6, column.field_7, end) : undefined,
    offsetIndex: locate(column.field_4, column.field_5, end),
    codedPages: countCodedPages(chunk),
  };
}
