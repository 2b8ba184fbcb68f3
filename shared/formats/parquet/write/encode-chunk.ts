import type { Encoding, PageType } from 'hyparquet';
import { Encodings, PageTypes } from 'hyparquet/src/constants.js';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { assert } from '../../../errors/assert.ts';
import { batchBytes } from '../../../vectors/size.ts';
import type { Vector } from '../../../vectors/vector.ts';
import { levelWidth } from '../hybrid.ts';
import { bloomFilterOf } from './bloom-filter.ts';
import type { Codec } from './compress.ts';
import { cutPages, type LeafLevels, type PageSpan } from './cut-pages.ts';
import type { Leaf } from './leaves.ts';
import { writeRepeat, writeRuns } from './runs.ts';
import { scratch } from './scratch.ts';
import { storedValues } from './stored-values.ts';
import { mergeSummaries, type Summary, summaryOf } from './summary.ts';
import { quickStruct, writeThrift } from './thrift-bytes.ts';
import { type Dictionary, MAX_DICTIONARY_ENTRIES, type Values } from './values.ts';

/** One leaf of a row group. */
export interface LeafData extends LeafLevels {
  /** The values, among which there may be NULLs to leave out. */
  readonly vector: Vector;
  readonly vectorRows: number;
}

export interface ChunkOptions {
  readonly codec: Codec;
  /** What the file's order has to do with the leaf. */
  readonly order: 'none' | 'other' | 'leading';
  readonly hasBloomFilter: boolean;
}

export interface WrittenPage {
  /** Within the chunk, and with the header. */
  readonly offset: number;
  readonly size: number;
  readonly firstRow: number;
  readonly isAllNull: boolean;
  readonly summary: Summary;
}

export interface WrittenChunk {
  readonly bytes: Uint8Array;
  readonly uncompressedSize: number;
  /** Values and NULLs. */
  readonly count: number;
  /** Whether it begins with a dictionary, which all its pages then use. */
  readonly isCoded: boolean;
  readonly pages: readonly WrittenPage[];
  readonly summary: Summary;
  readonly bloomFilter: Uint8Array | undefined;
}

/**
 * By order: how often values must repeat to be worth a dictionary, and the size of pages. A search
 * of a sorted file reads a page and the dictionary of each column, so both are kept small there.
 */
const TUNING = {
  none: { repeats: 4, maxRows: 16_384, pageBytes: 256 * 1024 },
  other: { repeats: 8, maxRows: 8192, pageBytes: 12 * 1024 },
  leading: { repeats: 8, maxRows: 2048, pageBytes: 12 * 1024 },
};
/** Each page costs a reader some microseconds, in every full scan. */
const MIN_PAGE_ROWS = 2048;
/** Readers hold a page whole, so long values make for fewer rows still. */
const MAX_PAGE_BYTES = 2 ** 20;

/** No chunk needs more scratch memory than this, and three copies of its values. */
const SCRATCH_BYTES = { fixed: 4 * 2 ** 20, perValue: 96 };

const chunk = new ByteWriter();
const page = new ByteWriter();

function codeWidth({ entries }: Dictionary): number {
  return Math.max(1, levelWidth(entries.count - 1));
}

/** A power of two, so that the pages of different columns end together. */
function rowsPerPage(bytesPerRow: number, { order }: ChunkOptions): number {
  const { maxRows, pageBytes } = TUNING[order];
  const fitting = (bytes: number) => 2 ** Math.floor(Math.log2(Math.max(1, bytes / bytesPerRow)));
  return Math.min(Math.max(MIN_PAGE_ROWS, fitting(pageBytes)), maxRows, fitting(MAX_PAGE_BYTES));
}

function writeLevels(levels: Uint8Array | null, greatest: number, { start, end }: PageSpan): void {
  if (greatest === 0) return;
  const lengthAt = page.index;
  page.appendUint32(0);
  if (levels) {
    const widened = scratch.allocate(Uint16Array, end - start);
    widened.set(levels.subarray(start, end));
    writeRuns(page, widened, levelWidth(greatest));
  } else {
    writeRepeat(page, greatest, end - start, levelWidth(greatest));
  }
  page.view.setUint32(lengthAt, page.index - lengthAt - 4, true);
}

/** The entries that some codes stand for, each once. */
function entriesUsed(codes: Uint16Array, entries: Values): Values {
  const isUnseen = scratch.allocate(Uint8Array, entries.count).fill(1);
  const used = scratch.allocate(Int32Array, Math.min(entries.count, codes.length));
  let count = 0;
  for (let at = 0; at < codes.length && count < used.length; at++) {
    used[count] = codes[at];
    count += isUnseen[codes[at]];
    isUnseen[codes[at]] = 0;
  }
  return entries.pick(used.subarray(0, count));
}

/** Gives values that have the same bounds and NaNs as those written, and are quicker to go through. */
function writeValues(
  values: Values,
  dictionary: Dictionary | undefined,
  span: PageSpan,
  leaf: Leaf,
) {
  const own = values.slice(span.firstValue, span.endValue);
  if (!dictionary) {
    page.appendBytes(own.plain());
    return own;
  }
  const codes = dictionary.codes.subarray(span.firstValue, span.endValue);
  page.appendUint8(codeWidth(dictionary));
  writeRuns(page, codes, codeWidth(dictionary));
  return leaf.physical.endsWith('BYTE_ARRAY') ? entriesUsed(codes, dictionary.entries) : own;
}

/** Moves `page` to `chunk`, and gives the bytes that compression saved. */
function flushPage(type: PageType, count: number, encoding: Encoding, codec: Codec): number {
  const size = page.index;
  const body = codec.compress(page.getBytes());
  const rle = Encodings.indexOf('RLE');
  // A checksum, and the particulars of a data page, an index page and a dictionary.
  const rest =
    type === 'DATA_PAGE'
      ? [undefined, quickStruct(count, Encodings.indexOf(encoding), rle, rle)]
      : [undefined, undefined, undefined, quickStruct(count, Encodings.indexOf(encoding))];
  writeThrift(chunk, quickStruct(PageTypes.indexOf(type), size, body.length, ...rest));
  chunk.appendBytes(body);
  page.index = 0;
  return size - body.length;
}

function writePage(
  leaf: Leaf,
  data: LeafData,
  values: Values,
  dictionary: Dictionary | undefined,
  span: PageSpan,
): Summary {
  const nulls = span.end - span.start - (span.endValue - span.firstValue);
  writeLevels(data.repetitions, leaf.levels.repetition, span);
  writeLevels(nulls > 0 ? data.definitions : null, leaf.levels.definition, span);
  return summaryOf(writeValues(values, dictionary, span, leaf), nulls, leaf);
}

function writeChunk(leaf: Leaf, data: LeafData, options: ChunkOptions): WrittenChunk {
  chunk.index = page.index = 0;
  const { codec, order } = options;
  const values = storedValues(data.vector, data.vectorRows, leaf);
  assert(leaf.levels.definition > 0 || values.count === data.count, 'a required value is there');
  const maxEntries = Math.min(values.count / TUNING[order].repeats, MAX_DICTIONARY_ENTRIES) | 0;
  const dictionary = maxEntries > 0 ? values.dictionary(maxEntries) : undefined;
  let savedBytes = 0;
  if (dictionary) {
    page.appendBytes(dictionary.entries.plain());
    savedBytes += flushPage('DICTIONARY_PAGE', dictionary.entries.count, 'PLAIN', codec);
  }

  const valueBytes = dictionary ? (values.count * codeWidth(dictionary)) / 8 : values.plainBytes();
  const spans = cutPages(data, leaf.levels, rowsPerPage(valueBytes / data.rows, options));
  const pages = spans.map((span): WrittenPage => {
    const offset = chunk.index;
    const count = span.end - span.start;
    const summary = scratch.briefly(() => writePage(leaf, data, values, dictionary, span));
    savedBytes += flushPage('DATA_PAGE', count, dictionary ? 'RLE_DICTIONARY' : 'PLAIN', codec);
    const size = chunk.index - offset;
    return { offset, size, firstRow: span.firstRow, isAllNull: summary.nulls === count, summary };
  });

  return {
    bytes: chunk.getBytes().slice(),
    uncompressedSize: chunk.index + savedBytes,
    count: data.count,
    isCoded: dictionary !== undefined,
    pages,
    summary: pages.map(({ summary }) => summary).reduce(mergeSummaries),
    bloomFilter: options.hasBloomFilter
      ? bloomFilterOf(dictionary?.entries ?? values, leaf)
      : undefined,
  };
}

export function encodeChunk(leaf: Leaf, data: LeafData, options: ChunkOptions): WrittenChunk {
  const { vector, vectorRows, count } = data;
  const entryBytes = vector.class === 'text' && vector.codes ? vector.bytes.length : 0;
  const valueBytes = batchBytes({ rows: vectorRows, columns: [vector] });
  const bytes = SCRATCH_BYTES.fixed + count * SCRATCH_BYTES.perValue + entryBytes + 3 * valueBytes;
  return scratch.open(bytes, () => writeChunk(leaf, data, options));
}
