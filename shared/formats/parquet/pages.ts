import { crc32 } from 'node:zlib';
import type { CompressionCodec, Encoding, PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { viewOf } from '../data-view.ts';
import { decompress } from './codecs.ts';
import { expectValid } from './corruption.ts';
import { levelWidth, runsOfPackedLevels } from './hybrid.ts';
import { Arena } from './kernels/arena.ts';
import type { Levels } from './schema.ts';

export interface Page {
  readonly header: PageHeader;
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

export function isDictionaryCoded({ encoding }: Page): boolean {
  return encoding === 'RLE_DICTIONARY' || encoding === 'PLAIN_DICTIONARY';
}

function* pagesIn(bytes: Uint8Array): Generator<Page, undefined> {
  const reader = { view: viewOf(bytes), offset: 0 };
  while (reader.offset < bytes.length) {
    const header = parquetHeader(reader);
    const { compressed_page_size: stored, uncompressed_page_size: size } = header;
    const body = bytes.subarray(reader.offset, reader.offset + stored);
    const plausible =
      body.length === stored && Number.isInteger(size) && size >= 0 && size <= MAX_PAGE_BYTES;
    expectValid(plausible, 'an impossible page size');
    reader.offset += stored;
    if (header.type === 'INDEX_PAGE') continue;

    const details =
      header.dictionary_page_header ?? header.data_page_header ?? header.data_page_header_v2;
    const whole = details?.encoding && Number.isInteger(details.num_values);
    expectValid(whole && details.num_values >= 0, 'a bad page header');
    expectValid(
      !header.dictionary_page_header || details.num_values <= size * 8,
      'a bad dictionary',
    );
    yield { header, encoding: details.encoding, count: details.num_values, body };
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
      if (page.header.dictionary_page_header) {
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
  const { header, body, count } = page;
  const { crc, uncompressed_page_size: size } = header;
  const { data_page_header: v1, data_page_header_v2: v2 } = header;
  expectValid(crc === undefined || crc === (crc32(body) | 0), 'a page that fails its checksum');
  Arena.turnPage();
  if (v2) {
    // The levels lie in front of the compressed part.
    const start = v2.repetition_levels_byte_length;
    const end = start + v2.definition_levels_byte_length;
    expectValid(start >= 0 && start <= end && end <= Math.min(body.length, size), 'bad levels');
    const stored = body.subarray(end);
    return {
      repetitions: levels.repetition > 0 ? body.subarray(0, start) : undefined,
      definitions: levels.definition > 0 ? body.subarray(start, end) : undefined,
      values: v2.is_compressed ? decompress(codec, stored, size - end) : stored,
    };
  }
  const bytes = decompress(codec, body, size);
  if (!v1) return { repetitions: undefined, definitions: undefined, values: bytes };
  const first = splitLevels(bytes, count, levels.repetition, v1.repetition_level_encoding);
  const second = splitLevels(first.rest, count, levels.definition, v1.definition_level_encoding);
  return { repetitions: first.levels, definitions: second.levels, values: second.rest };
}
