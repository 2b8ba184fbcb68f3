import { assert, defined } from '../../errors/assert.ts';
import type { Allocator } from '../../memory/allocator.ts';
import { copyBytes } from '../../memory/copy-bytes.ts';
import { expectValid } from './corruption.ts';
import { gather } from './gather.ts';
import type { LeafType } from './leaf-types.ts';
import { type ChunkPages, isDictionaryCoded } from './pages.ts';
import { TextEntries } from './text-entries.ts';
import type { DecodedChunk, Nulls, ValueDecoder } from './value-decoder.ts';

const MAX_CODES = 2 ** 16;
/** A page header's word is not taken for more than this before its page is opened. */
const MAX_EXPECTED_RATIO = 32;

function readDictionary(
  plain: Uint8Array,
  count: number,
  leaf: LeafType,
  memory: Allocator,
): TextEntries {
  expectValid(count <= plain.length, 'too few values');
  const entries = new TextEntries(count, plain.length - (leaf.width ? 0 : count * 4), memory);
  entries.appendPlain(plain, count, leaf);
  return entries;
}

/** Keeps the file's dictionary, and a code for each row. */
class CodedTextDecoder implements ValueDecoder {
  private readonly codes: Uint16Array;
  private filled = 0;
  private dictionary: TextEntries | undefined;

  constructor(
    private readonly leaf: LeafType,
    rows: number,
    private readonly memory: Allocator,
  ) {
    this.codes = memory.allocate(Uint16Array, rows);
  }

  setDictionary(plain: Uint8Array, count: number): void {
    this.dictionary = readDictionary(plain, count, this.leaf, this.memory);
  }

  appendPlain(): void {
    assert(false, 'every page of coded text has codes');
  }

  appendCodes(codes: Int32Array, shortCodes: Uint8Array): void {
    copyBytes(shortCodes, this.codes, 2 * this.filled);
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
  private dictionary: TextEntries | undefined;

  constructor(
    private readonly leaf: LeafType,
    private readonly entries: TextEntries,
    private readonly scratch: Allocator,
  ) {}

  setDictionary(plain: Uint8Array, count: number): void {
    this.dictionary = readDictionary(plain, count, this.leaf, this.scratch);
  }

  appendPlain(plain: Uint8Array, count: number): void {
    this.entries.appendPlain(plain, count, this.leaf);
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
function expectedBytes({ dictionary, data }: ChunkPages, rows: number): number {
  const dictionaryBytes = dictionary?.size ?? 0;
  const entryBytes = dictionary?.count ? dictionaryBytes / dictionary.count : 0;
  let total = 0;
  for (const page of data) {
    const { count, size, body } = page;
    const plainBytes = isDictionaryCoded(page) ? count * entryBytes : size;
    total += Math.max(0, Math.min(plainBytes - count * 4, body.length * MAX_EXPECTED_RATIO));
  }
  const stored = data.reduce((sum, page) => sum + page.count, 0);
  return rows === 0 ? 0 : Math.ceil((total * rows) / stored);
}

export function textDecoder(
  leaf: LeafType,
  pages: ChunkPages,
  rows: number,
  memory: Allocator,
  scratch: Allocator,
): ValueDecoder {
  const entries = pages.dictionary?.count ?? 0;
  if (entries > 0 && entries <= MAX_CODES && pages.data.every(isDictionaryCoded)) {
    return new CodedTextDecoder(leaf, rows, memory);
  }
  return new PlainTextDecoder(
    leaf,
    new TextEntries(rows, expectedBytes(pages, rows), memory),
    scratch,
  );
}
