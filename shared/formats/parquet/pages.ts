import { crc32 } from 'node:zlib';
import type { CompressionCodec, Encoding } from 'hyparquet';
import { Encodings, PageTypes } from 'hyparquet/src/constants.js';
import { viewOf } from '../data-view.ts';
import { decompress } from './codecs.ts';
import { CompactReader } from './compact-protocol.ts';
import { expectValid } from './corruption.ts';
import { levelWidth, runsOfPackedLevels } from './hybrid.ts';
import { Arena } from './kernels/arena.ts';
import type { Levels } from './schema.ts';
import { parseThrift, type ThriftPageHeader } from './thrift.ts';

export interface Page {
  readonly header: ThriftPageHeader;
  readonly isDictionary: boolean;
  /** Its bytes, uncompressed. */
  readonly size: number;
  readonly encoding: Encoding;
  /** Entries of a dictionary; values and NULLs of a data page. */
  readonly count: number;
  /** As stored. */
  readonly body: Uint8Array;
}

export interface ChunkPages {
  readonly dictionary: Page | undefined;
  readonly data: readonly Page[];
}

/** Levels are run-length coded, and undefined where the leaf has none. */
export interface OpenPage {
  readonly repetitions: Uint8Array | undefined;
  readonly definitions: Uint8Array | undefined;
  readonly values: Uint8Array;
}

const MAX_PAGE_BYTES = 1 << 30;
/** As words, so many fill the largest page. */
const MAX_PAGE_VALUES = MAX_PAGE_BYTES / 4;

export function isDictionaryCoded({ encoding }: Page): boolean {
  return encoding === 'RLE_DICTIONARY' || encoding === 'PLAIN_DICTIONARY';
}

function isCount(value: unknown, limit: number): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= limit;
}

function* pagesIn(bytes: Uint8Array): Generator<Page, undefined> {
  const reader = new CompactReader(bytes);
  while (reader.offset < bytes.length) {
    const header = parseThrift<ThriftPageHeader>(reader);
    const {
      field_2: size,
      field_3: stored,
      field_5: v1,
      field_7: dictionary,
      field_8: v2,
    } = header;
    const plausible =
      isCount(stored, bytes.length - reader.offset) && isCount(size, MAX_PAGE_BYTES);
    expectValid(plausible, 'an impossible page size');
    const body = bytes.subarray(reader.offset, reader.offset + stored);
    reader.offset += stored;
    if (PageTypes[header.field_1] === 'INDEX_PAGE') continue;

    const count = (dictionary ?? v1 ?? v2)?.field_1;
    const encoding = Encodings[(dictionary ?? v1)?.field_2 ?? v2?.field_4 ?? -1];
    expectValid(encoding && isCount(count, MAX_PAGE_VALUES), 'a bad page header');
    expectValid(!dictionary || count <= size * 8, 'a bad dictionary');
    yield { header, isDictionary: dictionary !== undefined, size, encoding, count, body };
  }
}

export function firstPage(bytes: Uint8Array): Page | undefined {
  return pagesIn(bytes).next().value;
}

/** Walks the headers alone, so that a chunk's counts agree before memory is set aside for them. */
export function listPages(parts: readonly Uint8Array[], count: number): ChunkPages {
  const data: Page[] = [];
  let dictionary: Page | undefined;
  let left = count;
  for (const part of parts) {
    for (const page of pagesIn(part)) {
      if (page.isDictionary) {
        expectValid(!dictionary, 'a second dictionary');
        dictionary = page;
      } else if (page.count > 0) {
        data.push(page);
        left -= page.count;
      }
      // Some writers count bytes after the last page into a chunk.
      if (left <= 0) break;
    }
  }
  expectValid(left === 0, left > 0 ? 'too few values' : 'too many values');
  return { dictionary, data };
}

/** The levels of a version 1 page, and the bytes after them. */
function splitLevels(bytes: Uint8Array, count: number, greatest: number, encoding: Encoding) {
  if (greatest === 0) return { levels: undefined, rest: bytes };
  const packed = encoding === 'BIT_PACKED';
  expectValid(packed || encoding === 'RLE', `levels encoded as ${encoding}`);
  const width = levelWidth(greatest);
  const end = packed ? Math.ceil((count * width) / 8) : 4 + viewOf(bytes).getUint32(0, true);
  expectValid(end <= bytes.length, 'bad levels');
  const levels = packed ? runsOfPackedLevels(bytes, width, count) : bytes.subarray(4, end);
  return { levels, rest: bytes.subarray(end) };
}

/** What it gives lasts until the thread opens another page. */
export function openPage(page: Page, codec: CompressionCodec, levels: Levels): OpenPage {
  const { header, body, count, size } = page;
  const { field_4: crc, field_5: v1, field_8: v2 } = header;
  expectValid(crc === undefined || crc === (crc32(body) | 0), 'a page that fails its checksum');
  Arena.turnPage();
  if (v2) {
    // The levels lie in front of the compressed part.
    const start = v2.field_6;
    const end = start + v2.field_5;
    expectValid(start >= 0 && start <= end && end <= Math.min(body.length, size), 'bad levels');
    const stored = body.subarray(end);
    return {
      repetitions: levels.repetition > 0 ? body.subarray(0, start) : undefined,
      definitions: levels.definition > 0 ? body.subarray(start, end) : undefined,
      values: v2.field_7 !== false ? decompress(codec, stored, size - end) : stored,
    };
  }
  const bytes = decompress(codec, body, size);
  if (!v1) return { repetitions: undefined, definitions: undefined, values: bytes };
  const first = splitLevels(bytes, count, levels.repetition, Encodings[v1.field_4]);
  const second = splitLevels(first.rest, count, levels.definition, Encodings[v1.field_3]);
  return { repetitions: first.levels, definitions: second.levels, values: second.rest };
}
