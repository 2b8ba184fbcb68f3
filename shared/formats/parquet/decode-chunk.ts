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
import { decodeHybrid, isAllOnes } from './hybrid.ts';
import { isDictionaryCoded, listPages, type OpenPage, openPage, type Page } from './pages.ts';
import type { FlatField } from './schema.ts';
import { textDecoder } from './text-decoders.ts';
import { toPlain } from './to-plain.ts';
import type { DecodedChunk, Nulls } from './value-decoder.ts';
import type { Workspace } from './workspace.ts';

/** A column chunk as it is stored, with all that it takes to decode it. */
export interface EncodedChunk {
  readonly path: string;
  readonly field: FlatField;
  readonly codec: CompressionCodec;
  readonly rows: number;
  readonly bytes: Uint8Array;
}

export interface DecodeContext {
  /** Where the vector goes. */
  readonly memory: Allocator;
  readonly workspace: Workspace;
  readonly counters: Counters;
}

/** Gathers the definition levels of a chunk. It takes no memory until it meets a NULL. */
class NullTracker {
  private readonly rows: number;
  private readonly context: DecodeContext;
  private validity: Uint8Array | undefined;
  private row = 0;

  constructor(rows: number, context: DecodeContext) {
    this.rows = rows;
    this.context = context;
  }

  /** Gives the number of the page's rows that have a value. */
  addPage(levels: Uint8Array | undefined, rows: number): number {
    const first = this.row;
    this.row += rows;
    if (!levels || isAllOnes(levels, rows)) return rows;
    const flags = this.context.workspace.words(rows);
    decodeHybrid(levels, 1, flags);
    let values = 0;
    for (let i = 0; i < rows; i++) values += flags[i];
    if (values === rows) return rows;
    this.validity ??= this.context.memory.allocate(Uint8Array, this.rows).fill(1);
    this.validity.set(flags, first);
    return values;
  }

  finish(): Nulls | undefined {
    const { validity, rows } = this;
    if (!validity) return undefined;
    const ranks = this.context.workspace.words(rows + 1);
    ranks[0] = 0;
    for (let row = 0, rank = 0; row < rows; row++) {
      rank += validity[row];
      ranks[row + 1] = rank;
    }
    return { validity, ranks };
  }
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

function decodePages(chunk: EncodedChunk, column: ScanColumn, context: DecodeContext) {
  const { field, rows } = chunk;
  const { memory, workspace, counters } = context;
  const pages = listPages(chunk.bytes, rows);
  const decoder =
    column.shape.class === 'text'
      ? textDecoder(pages, rows, memory, workspace.memory)
      : new FixedDecoder(field, column.shape.class, rows, memory, workspace);
  const entries = pages.dictionary?.count ?? 0;
  if (pages.dictionary && entries > 0) {
    const { values } = openCounted(pages.dictionary, chunk, counters);
    decoder.setDictionary(toPlain(values, 'PLAIN', entries, field, workspace), entries);
  }

  const nulls = new NullTracker(rows, context);
  for (const page of pages.data) {
    const { levels, values } = openCounted(page, chunk, counters);
    const count = nulls.addPage(levels, page.count);
    if (count === 0) continue;
    if (isDictionaryCoded(page)) {
      const codes = workspace.words(count);
      const greatest = decodeHybrid(values.subarray(1), values[0], codes);
      expectValid(greatest < entries, 'a code outside the dictionary');
      decoder.appendCodes(codes);
    } else {
      decoder.appendPlain(toPlain(values, page.encoding, count, field, workspace), count);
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

/** Decodes a chunk into the column's shape. Throws a `Miss` if its values do not fit that. */
export function decodeChunk(
  chunk: EncodedChunk,
  column: ScanColumn,
  context: DecodeContext,
): DecodedChunk {
  const { path, codec } = chunk;
  if (!hasCodec(codec)) {
    const message = `Parquet file "${path}" is compressed with ${codec}, which is not supported`;
    throw new ShoalError('featureNotSupported', message);
  }
  return blameFile(path, `column "${column.name}"`, () => {
    const decoded = decodePages(chunk, column, context);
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
