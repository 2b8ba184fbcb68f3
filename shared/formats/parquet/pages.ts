import type { CompressionCodec, Encoding, PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { viewOf } from '../data-view.ts';
import { decompress } from './codecs.ts';
import { expectValid } from './corruption.ts';

export interface Page {
  readonly header: PageHeader;
  readonly encoding: Encoding;
  /** Entries of a dictionary; rows, NULLs included, of a data page. */
  readonly count: number;
  /** As stored. */
  readonly body: Uint8Array;
}

export interface ChunkPages {
  readonly dictionary: Page | undefined;
  readonly data: readonly Page[];
}

export interface OpenPage {
  /** The run-length coded definition levels; undefined if the column cannot be NULL. */
  readonly levels: Uint8Array | undefined;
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
    const plausible = body.length === stored && size >= 0 && size <= MAX_PAGE_BYTES;
    expectValid(plausible, 'an impossible page size');
    reader.offset += stored;
    if (header.type === 'INDEX_PAGE') continue;

    const details =
      header.dictionary_page_header ?? header.data_page_header ?? header.data_page_header_v2;
    const whole = details?.encoding && Number.isInteger(details.num_values);
    expectValid(whole && details.num_values >= 0, 'a bad page header');
    expectValid(!header.dictionary_page_header || details.num_values <= size, 'a bad dictionary');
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

export function openPage(page: Page, codec: CompressionCodec, optional: boolean): OpenPage {
  const { header, body } = page;
  const size = header.uncompressed_page_size;
  const { data_page_header: v1, data_page_header_v2: v2 } = header;
  if (v2) {
    // The levels lie in front of the compressed part.
    const start = v2.repetition_levels_byte_length;
    const end = start + v2.definition_levels_byte_length;
    expectValid(start >= 0 && start <= end && end <= Math.min(body.length, size), 'bad levels');
    const stored = body.subarray(end);
    const values = v2.is_compressed ? decompress(codec, stored, size - end) : stored;
    return { levels: optional ? body.subarray(start, end) : undefined, values };
  }
  const bytes = decompress(codec, body, size);
  if (!v1 || !optional) return { levels: undefined, values: bytes };
  expectValid(v1.definition_level_encoding === 'RLE', 'levels that are not run-length coded');
  const end = 4 + viewOf(bytes).getUint32(0, true);
  expectValid(end <= size, 'bad levels');
  return { levels: bytes.subarray(4, end), values: bytes.subarray(end) };
}
