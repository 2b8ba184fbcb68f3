import type { CompressionCodec } from 'hyparquet';
import { Miss } from '../../errors/miss.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import type { Allocator } from '../../memory/allocator.ts';
import type { ScanColumn } from '../../task/scan-spec.ts';
import { addCounters, type Counters } from '../../task/stream-report.ts';
import { containsRange, type Range, rangeOfType } from '../../types/range.ts';
import { typeName } from '../../types/sql-type.ts';
import { CLASS_RANGES } from '../../types/value-class.ts';
import { hasCodec } from './codecs.ts';
import { blameFile, expectValid } from './corruption.ts';
import { FixedDecoder } from './fixed-decoder.ts';
import { decodeHybrid } from './hybrid.ts';
import { NullTracker } from './null-tracker.ts';
import {
  type ChunkPages,
  firstPage,
  isDictionaryCoded,
  listPages,
  type OpenPage,
  openPage,
  type Page,
} from './pages.ts';
import { countRows, keepPlain, keepWords, RangeCursor, type RowRanges } from './row-ranges.ts';
import type { FlatField } from './schema.ts';
import { textDecoder } from './text-decoders.ts';
import { toPlain } from './to-plain.ts';
import type { DecodedChunk, ValueDecoder } from './value-decoder.ts';
import type { Workspace } from './workspace.ts';

/**
 * A column chunk as it is stored, or some of its pages, with all that it takes to decode them.
 *
 * To decode part of a flat column, give its dictionary page, if it has one, and the chosen data
 * pages as `parts`, the sum of those pages' rows as `rows`, and the wanted rows as `keep`.
 */
export interface EncodedChunk {
  readonly path: string;
  readonly field: FlatField;
  readonly codec: CompressionCodec;
  /** The rows of the data pages in `parts`. */
  readonly rows: number;
  /** Runs of whole pages with their headers, in the order of the file. A whole chunk is one. */
  readonly parts: readonly Uint8Array[];
  /**
   * The rows that the vector gets, counted over the given pages as if there were no others; all by
   * default. A page without such rows is not even decompressed.
   */
  readonly keep?: RowRanges;
}

export interface DecodeContext {
  /** Where the vector goes. */
  readonly memory: Allocator;
  readonly workspace: Workspace;
  readonly counters: Counters;
}

function openCounted(page: Page, { codec, field }: EncodedChunk, counters: Counters): OpenPage {
  const start = performance.now();
  const opened = openPage(page, codec, field.optional);
  addCounters(counters, {
    TotalPagesNum: 1,
    UncompressedBytesRead: page.header.uncompressed_page_size,
    DecompressorTimer: performance.now() - start,
  });
  return opened;
}

function decoderFor(
  { field }: EncodedChunk,
  pages: ChunkPages,
  rows: number,
  { shape }: ScanColumn,
  { memory, workspace }: DecodeContext,
): ValueDecoder {
  return shape.class === 'text'
    ? textDecoder(pages, rows, memory, workspace.memory)
    : new FixedDecoder(field, shape.class, rows, memory, workspace);
}

function decodePages(chunk: EncodedChunk, column: ScanColumn, context: DecodeContext) {
  const { field } = chunk;
  const { memory, workspace, counters } = context;
  const pages = listPages(chunk.parts, chunk.rows);
  const rows = chunk.keep ? countRows(chunk.keep) : chunk.rows;
  const decoder = decoderFor(chunk, pages, rows, column, context);
  const entries = pages.dictionary?.count ?? 0;
  if (pages.dictionary && entries > 0) {
    const { values } = openCounted(pages.dictionary, chunk, counters);
    decoder.setDictionary(toPlain(values, 'PLAIN', entries, field, workspace), entries);
  }

  const nulls = new NullTracker(rows, memory, workspace);
  const cursor = chunk.keep && new RangeCursor(chunk.keep);
  for (const page of pages.data) {
    const keptRows = cursor?.take(page.count);
    if (keptRows?.length === 0) continue;
    const { levels, values } = openCounted(page, chunk, counters);
    const { count, keep } = nulls.addPage(levels, page.count, keptRows);
    const kept = keep ? countRows(keep) : count;
    if (kept === 0) continue;
    if (isDictionaryCoded(page)) {
      const codes = workspace.words(count);
      const greatest = decodeHybrid(values.subarray(1), values[0], codes);
      expectValid(greatest < entries, 'a code outside the dictionary');
      decoder.appendCodes(keep && kept < count ? keepWords(codes, keep) : codes);
    } else {
      const plain = toPlain(values, page.encoding, count, field, workspace);
      const width = field.physical === 'BOOLEAN' ? 4 : field.width;
      decoder.appendPlain(keep ? keepPlain(plain, width, keep) : plain, kept);
    }
  }
  return decoder.finish(nulls.finish());
}

function admits({ shape, range }: ScanColumn, extent: Range): boolean {
  if (shape.class === 'text' || shape.class === 'float64' || shape.class === 'interval')
    return true;
  return containsRange(CLASS_RANGES[shape.class], extent) && containsRange(range ?? extent, extent);
}

/** Whether the values are as the compiled code takes the column's to be. */
export function bearsOut(column: ScanColumn, hasNulls: boolean, extent: Range | undefined) {
  return (column.shape.nullable || !hasNulls) && (!extent || admits(column, extent));
}

/** Runs `decode`, and holds its values to the column's shape. */
function checked(
  { path, codec }: Pick<EncodedChunk, 'path' | 'codec'>,
  column: ScanColumn,
  decode: () => DecodedChunk,
): DecodedChunk {
  if (!hasCodec(codec)) {
    const message = `Parquet file "${path}" is compressed with ${codec}, which is not supported`;
    throw new ShoalError('featureNotSupported', message);
  }
  return blameFile(path, `column "${column.name}"`, () => {
    const decoded = decode();
    // If the column already admits its whole type, running again would not help.
    const typeRange = rangeOfType(column.type);
    if (decoded.extent && typeRange && admits(column, typeRange)) {
      const fault = `a value out of range for ${typeName(column.type)}`;
      expectValid(containsRange(typeRange, decoded.extent), fault);
    }
    if (bearsOut(column, decoded.vector.validity !== null, decoded.extent)) return decoded;
    throw new Miss({ kind: 'statistics', path });
  });
}

/** Decodes a chunk into the column's shape. Throws a `Miss` if its values do not fit that. */
export function decodeChunk(
  chunk: EncodedChunk,
  column: ScanColumn,
  context: DecodeContext,
): DecodedChunk {
  return checked(chunk, column, () => decodePages(chunk, column, context));
}

/**
 * The entries of the dictionary page that `parts` begin with, one a row and without codes, as
 * `decodeChunk` would give those values. Undefined if they begin with another kind of page.
 */
export function decodeDictionary(
  stored: Omit<EncodedChunk, 'rows' | 'keep'>,
  column: ScanColumn,
  context: DecodeContext,
): (DecodedChunk & { readonly rows: number }) | undefined {
  const page = blameFile(stored.path, `column "${column.name}"`, () => firstPage(stored.parts[0]));
  if (!page?.header.dictionary_page_header) return undefined;
  const rows = page.count;
  const chunk = { ...stored, rows };
  const decoded = checked(chunk, column, () => {
    const entries: Page = { ...page, encoding: 'PLAIN' };
    const pages = { dictionary: undefined, data: [entries] };
    const decoder = decoderFor(chunk, pages, rows, column, context);
    if (rows > 0) {
      const { values } = openCounted(entries, chunk, context.counters);
      decoder.appendPlain(toPlain(values, 'PLAIN', rows, chunk.field, context.workspace), rows);
    }
    return decoder.finish(undefined);
  });
  return { ...decoded, rows };
}
