import type { CompressionCodec } from 'hyparquet';
import { defined } from '../../errors/assert.ts';
import { Miss } from '../../errors/miss.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import { formatByteSize } from '../../memory/byte-size.ts';
import type { ScanColumn } from '../../task/scan-spec.ts';
import { containsRange, type Range, rangeOfType } from '../../types/range.ts';
import { typeName } from '../../types/sql-type.ts';
import { CLASS_RANGES } from '../../types/value-class.ts';
import { hasCodec } from './codecs.ts';
import { blameFile, expectValid } from './corruption.ts';
import { type DecodeContext, LeafDecoder } from './decode-leaf.ts';
import { decodeNested } from './decode-nested.ts';
import type { LeafChunk } from './footer.ts';
import { NullTracker } from './null-tracker.ts';
import { firstPage, listPages, type Page } from './pages.ts';
import { countRows, RangeCursor, type RowRanges } from './row-ranges.ts';
import type { FlatField, ReadableField } from './schema.ts';
import type { DecodedChunk } from './value-decoder.ts';
import { isStoredAs, Unrepresentable } from './widening.ts';
import { PageTooLarge } from './workspace.ts';

export type { DecodeContext };

/**
 * A column chunk as it is stored, or some of its pages, with all that it takes to decode them.
 *
 * To decode part of a flat column, give its dictionary page, if it has one, and the chosen data
 * pages as `parts`, the sum of those pages' rows as `rows`, and the wanted rows as `keep`.
 */
export interface EncodedChunk {
  readonly path: string;
  readonly field: ReadableField;
  readonly codec: CompressionCodec;
  /** For a nested field, whose one part is its whole chunk. */
  readonly leaves?: readonly LeafChunk[];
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

function decodeFlat(
  chunk: EncodedChunk,
  field: FlatField,
  column: ScanColumn,
  context: DecodeContext,
) {
  const pages = listPages(chunk.parts, chunk.rows);
  const capacity = chunk.keep ? countRows(chunk.keep) : chunk.rows;
  const target = { type: column.type, class: column.shape.class, capacity };
  const decoder = new LeafDecoder(field, chunk.codec, pages, target, context);
  const nulls = new NullTracker(capacity, context.memory, context.workspace);
  const cursor = chunk.keep && new RangeCursor(chunk.keep);
  for (const page of pages.data) {
    const keptRows = cursor?.take(page.count);
    if (keptRows && countRows(keptRows) === 0) continue;
    const { definitions, values } = decoder.open(page);
    const { count, keep } = nulls.addPage(definitions, page.count, keptRows);
    decoder.append(page, values, count, keep);
  }
  return decoder.finish(nulls.finish());
}

function decodeField(
  chunk: EncodedChunk,
  column: ScanColumn,
  context: DecodeContext,
): DecodedChunk {
  const { field, parts } = chunk;
  if (field.kind === 'flat') return decodeFlat(chunk, field, column, context);
  const leaves = defined(chunk.leaves, 'leaves').map(({ start, end, ...leaf }) => {
    return { ...leaf, bytes: parts[0].subarray(start, end) };
  });
  return { vector: decodeNested(field, column.type, leaves, chunk, context), extent: undefined };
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

function tooLarge({ bytes, limitBytes }: PageTooLarge, path: string, { name }: ScanColumn) {
  const message = `out of memory: column "${name}" of "${path}" has a page of ${formatByteSize(bytes)}, and this node opens at most ${formatByteSize(limitBytes)}`;
  return new ShoalError('outOfMemory', message, {
    hint: 'Start the nodes with a higher --memory-limit, or write the file with smaller pages or row groups.',
  });
}

/** Runs `decode`, and holds its values to the column's shape. */
function checked(
  { path, field, codec }: Pick<EncodedChunk, 'path' | 'field' | 'codec'>,
  column: ScanColumn,
  decode: () => DecodedChunk,
): DecodedChunk {
  if (!hasCodec(codec)) {
    const message = `Parquet file "${path}" is compressed with ${codec}, which is not supported`;
    throw new ShoalError('featureNotSupported', message);
  }
  return blameFile(path, `column "${column.name}"`, () => {
    try {
      const decoded = decode();
      // If the column already admits its whole type, running again would not help.
      const typeRange = rangeOfType(column.type);
      if (decoded.extent && typeRange && admits(column, typeRange)) {
        const fits = containsRange(typeRange, decoded.extent);
        if (!fits && !isStoredAs(field.type, column.type)) throw new Unrepresentable();
        expectValid(fits, `a value out of range for ${typeName(column.type)}`);
      }
      if (bearsOut(column, decoded.vector.validity !== null, decoded.extent)) return decoded;
      throw new Miss({ kind: 'statistics', path });
    } catch (error) {
      if (error instanceof PageTooLarge) throw tooLarge(error, path, column);
      if (!(error instanceof Unrepresentable)) throw error;
      const message = `column "${column.name}" of "${path}" has a value that ${typeName(column.type)}, its type among these files, cannot hold exactly`;
      throw new ShoalError('numericValueOutOfRange', message);
    }
  });
}

/** Decodes a chunk into the column's shape. Throws a `Miss` if its values do not fit that. */
export function decodeChunk(
  chunk: EncodedChunk,
  column: ScanColumn,
  context: DecodeContext,
): DecodedChunk {
  return checked(chunk, column, () => decodeField(chunk, column, context));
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
  const { path, field, codec, parts } = stored;
  if (field.kind !== 'flat') return undefined;
  const page = blameFile(path, `column "${column.name}"`, () => firstPage(parts[0]));
  if (!page?.isDictionary) return undefined;
  const rows = page.count;
  const decoded = checked(stored, column, () => {
    const entries: Page = { ...page, encoding: 'PLAIN' };
    const pages = { dictionary: undefined, data: [entries] };
    const target = { type: column.type, class: column.shape.class, capacity: rows };
    const decoder = new LeafDecoder(field, codec, pages, target, context);
    decoder.append(entries, decoder.open(entries).values, rows);
    return decoder.finish();
  });
  return { ...decoded, rows };
}
