import { type Chunk, type Footer, findTypedField } from '../../shared/formats/parquet/footer.ts';
import type { ChunkStatistics } from '../../shared/formats/parquet/statistics.ts';
import { widenZone } from '../../shared/formats/parquet/widening.ts';
import { type Value, type Zone, zoneOfValue } from '../../shared/pruning/zone.ts';
import { compareDatums } from '../../shared/types/compare.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { isBytes, type SqlType } from '../../shared/types/sql-type.ts';
import type { ColumnStatistics } from '../plan/table-source.ts';

type PartChunk = Pick<Chunk, 'bytes' | 'uncompressedBytes' | 'dictionaryBytes' | 'statistics'>;

/** One column in one row group. Its statistics are in the terms of the table's type. */
interface ColumnPart {
  readonly type: SqlType;
  /** The bytes of a stored value, or 0 if they vary. */
  readonly width: number;
  readonly chunk: PartChunk;
  readonly rows: number;
}

const PAGE_HEADER_BYTES = 16;
const MAX_DICTIONARY_RATIO = 4;
const LENGTH_BYTES = 4;
const USUAL_TEXT_BYTES = 16;

/** Also where the file lacks the column: all those rows are NULL. */
export function partsOf(footer: Footer, name: string, type: SqlType): ColumnPart[] {
  const field = findTypedField(footer, name);
  return footer.rowGroups.map((group) => {
    const { rows } = group;
    if (!field || field.kind === 'unsupported') {
      const statistics: ChunkStatistics = { ...zoneOfValue(null), nullCount: rows };
      const chunk = { bytes: 0, uncompressedBytes: 0, dictionaryBytes: 0, statistics };
      return { type, width: 0, rows, chunk };
    }
    const stored = group.chunkOf(field);
    const statistics = widenZone(stored.statistics, field.type, type);
    const chunk = statistics === stored.statistics ? stored : { ...stored, statistics };
    return { type, width: field.kind === 'flat' ? field.width : 0, rows, chunk };
  });
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, n) => total + n, 0);
}

/** Undefined if any bound is. `sign` is 1 for the greatest and -1 for the least. */
function extreme(bounds: readonly (Value | undefined)[], sign: 1 | -1): Value | undefined {
  if (bounds.length === 0 || !bounds.every((bound) => bound !== undefined)) return undefined;
  return bounds.reduce((best, bound) => (compareDatums(bound, best) * sign > 0 ? bound : best));
}

export function boundsOver(zones: readonly Zone[]): Pick<Zone, 'min' | 'max'> {
  const filled = zones.filter((zone) => zone.mayHaveValue);
  const mins = filled.map((zone) => zone.min);
  const maxes = filled.map((zone) => zone.max);
  return { min: extreme(mins, -1), max: extreme(maxes, 1) };
}

/** Codes seldom compress, so what compression saved was mostly saved on the dictionary. */
function dictionaryBytes({ bytes, uncompressedBytes, dictionaryBytes: stored }: PartChunk): number {
  const saved = Math.max(0, uncompressedBytes - bytes);
  return Math.min(stored + saved, stored * MAX_DICTIONARY_RATIO) - PAGE_HEADER_BYTES;
}

function boundBytes({ statistics: { min, max } }: PartChunk): number {
  const known = typeof min === 'string' && typeof max === 'string';
  return known ? (min.length + max.length) / 2 : USUAL_TEXT_BYTES;
}

function distinctIn({ width, chunk, rows }: ColumnPart): number | undefined {
  if (chunk.statistics.distinctCount) return chunk.statistics.distinctCount;
  if (chunk.dictionaryBytes === 0) return undefined;
  const entryBytes = width || LENGTH_BYTES + boundBytes(chunk);
  return Math.max(1, Math.min(rows, dictionaryBytes(chunk) / entryBytes));
}

/** How many values there must be to draw from, for `rows` draws to show `distinct` of them. */
function populationBehind(distinct: number, rows: number, limit: number): number {
  let low = distinct;
  let high = limit;
  while (high > low * 1.001) {
    const middle = Math.sqrt(low * high);
    if (-middle * Math.expm1(-rows / middle) < distinct) low = middle;
    else high = middle;
  }
  return low;
}

/** Whether each part's values begin where those of the one before end. */
function isClustered(parts: readonly ColumnPart[]): boolean {
  return parts.slice(1).every(({ chunk }, index) => {
    const { min } = chunk.statistics;
    const { max } = parts[index].chunk.statistics;
    return min !== undefined && max !== undefined && compareDatums(max, min) <= 0;
  });
}

function estimateDistinct(parts: readonly ColumnPart[]): number | undefined {
  const hints = parts.flatMap((part) => {
    const distinct = distinctIn(part);
    return distinct === undefined ? [] : { distinct, rows: part.rows };
  });
  const rows = sum(parts.map((part) => part.rows));
  const hintedRows = sum(hints.map((hint) => hint.rows));
  // Writers give up on a dictionary where values are many, so a few hints would mislead.
  if (hintedRows * 2 <= rows) return undefined;
  const ifDisjoint = (sum(hints.map((hint) => hint.distinct)) * rows) / hintedRows;
  if (isClustered(parts)) return Math.round(ifDisjoint);
  const richest = hints.reduce((best, hint) => (hint.distinct > best.distinct ? hint : best));
  return Math.round(populationBehind(richest.distinct, richest.rows, ifDisjoint));
}

function meanTextBytes({ chunk, rows }: ColumnPart): number {
  if (chunk.dictionaryBytes > 0) return boundBytes(chunk);
  return Math.max(1, chunk.uncompressedBytes / rows - LENGTH_BYTES);
}

/** Unless every file is `trusted`, only the estimates are given. */
export function storedStatistics(parts: readonly ColumnPart[], trusted: boolean): ColumnStatistics {
  const filled = parts.filter(({ chunk }) => chunk.statistics.mayHaveValue);
  const isText = filled.length > 0 && isBytes(filled[0].type);
  const meanBytes = isText ? sum(filled.map(meanTextBytes)) / filled.length : undefined;
  const distinctCount = estimateDistinct(filled);
  const rows = sum(parts.map((part) => part.rows));
  const storedBytes = sum(parts.map(({ chunk }) => chunk.bytes)) / Math.max(rows, 1);
  if (!trusted) return { distinctCount, meanBytes, storedBytes };

  const { min, max } = boundsOver(filled.map(({ chunk }) => chunk.statistics));
  const nullCounts = parts.map(({ chunk }) => chunk.statistics.nullCount);
  const nullCount = nullCounts.every((count) => count !== undefined) ? sum(nullCounts) : undefined;
  const span = typeof min === 'bigint' && typeof max === 'bigint' ? max - min + 1n : Infinity;
  const capped = distinctCount && Math.min(distinctCount, Number(span));
  return { min, max, nullCount, distinctCount: capped, meanBytes, storedBytes };
}

/** `values` and `rows` are by file. */
export function partitionStatistics(
  values: readonly Datum[],
  rows: readonly number[],
): ColumnStatistics {
  const present = [...new Set(values)].filter((value) => value !== null);
  const lengths = present.flatMap((value) => (typeof value === 'string' ? value.length : []));
  return {
    min: extreme(present, -1),
    max: extreme(present, 1),
    nullCount: sum(rows.filter((_, file) => values[file] === null)),
    distinctCount: present.length,
    isPartition: true,
    meanBytes: lengths.length > 0 ? sum(lengths) / lengths.length : undefined,
  };
}

export function meanSize(files: readonly { readonly size: number }[]): number {
  return Math.round(sum(files.map(({ size }) => size)) / Math.max(files.length, 1));
}
