import { assert, defined } from '../../errors/assert.ts';
import type { Allocator } from '../../memory/allocator.ts';
import { gather } from './gather.ts';
import { type ChunkPages, isDictionaryCoded } from './pages.ts';
import { TextEntries } from './text-entries.ts';
import type { DecodedChunk, Nulls, ValueDecoder } from './value-decoder.ts';

const MAX_CODES = 2 ** 16;
/** A page header's word is not taken for more than this before its page is opened. */
const MAX_EXPECTED_RATIO = 32;

function readDictionary(plain: Uint8Array, count: number, memory: Allocator): TextEntries {
  const entries = new TextEntries(count, plain.length - count * 4, memory);
  entries.appendPlain(plain, count);
  return entries;
}

/** Keeps the file's dictionary, and a code for each row. */
class CodedTextDecoder implements ValueDecoder {
  private readonly memory: Allocator;
  private readonly codes: Uint16Array;
  private filled = 0;
  private dictionary: TextEntries | undefined;

  constructor(rows: number, memory: Allocator) {
    this.memory = memory;
    this.codes = memory.allocate(Uint16Array, rows);
  }

  setDictionary(plain: Uint8Array, count: number): void {
    this.dictionary = readDictionary(plain, count, this.memory);
  }

  appendPlain(): void {
    assert(false, 'every page of coded text has codes');
  }

  appendCodes(codes: Int32Array): void {
    this.codes.set(codes, this.filled);
    this.filled += codes.length;
  }

  finish(nulls: Nulls | undefined): DecodedChunk {
    const { codes } = this;
    if (nulls) {
      codes[this.filled] = 0;
      gather(codes, nulls.ranks.subarray(0, -1), codes);
    }
    const { bytes, offsets } = defined(this.dictionary, 'dictionary');
    const validity = nulls?.validity ?? null;
    return { vector: { class: 'text', validity, bytes, offsets, codes }, extent: undefined };
  }
}

/** Gives each row an entry of its own. */
class PlainTextDecoder implements ValueDecoder {
  private readonly entries: TextEntries;
  private readonly scratch: Allocator;
  private dictionary: TextEntries | undefined;

  constructor(entries: TextEntries, scratch: Allocator) {
    this.entries = entries;
    this.scratch = scratch;
  }

  setDictionary(plain: Uint8Array, count: number): void {
    this.dictionary = readDictionary(plain, count, this.scratch);
  }

  appendPlain(plain: Uint8Array, count: number): void {
    this.entries.appendPlain(plain, count);
  }

  appendCodes(codes: Int32Array): void {
    this.entries.appendFrom(defined(this.dictionary, 'dictionary'), codes);
  }

  finish(nulls: Nulls | undefined): DecodedChunk {
    this.dictionary?.free();
    const { bytes, offsets } = this.entries;
    if (nulls) gather(offsets, nulls.ranks, offsets);
    const validity = nulls?.validity ?? null;
    return { vector: { class: 'text', validity, bytes, offsets, codes: null }, extent: undefined };
  }
}

/** Exact, but for the levels, if the pages are PLAIN and have no NULLs. */
function expectedBytes({ dictionary, data }: ChunkPages): number {
  const dictionaryBytes = dictionary?.header.uncompressed_page_size ?? 0;
  const entryBytes = dictionary?.count ? dictionaryBytes / dictionary.count : 0;
  let total = 0;
  for (const page of data) {
    const { count, header, body } = page;
    const plainBytes = isDictionaryCoded(page) ? count * entryBytes : header.uncompressed_page_size;
    total += Math.max(0, Math.min(plainBytes - count * 4, body.length * MAX_EXPECTED_RATIO));
  }
  return Math.ceil(total);
}

export function textDecoder(
  pages: ChunkPages,
  rows: number,
  memory: Allocator,
  scratch: Allocator,
): ValueDecoder {
  const entries = pages.dictionary?.count ?? 0;
  if (entries > 0 && entries <= MAX_CODES && pages.data.every(isDictionaryCoded)) {
    return new CodedTextDecoder(rows, memory);
  }
  return new PlainTextDecoder(new TextEntries(rows, expectedBytes(pages), memory), scratch);
}
