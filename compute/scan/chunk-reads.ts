import type { Extent } from '../../shared/formats/parquet/chunk-guides.ts';
import { choosePages, type PageMap } from '../../shared/formats/parquet/page-index.ts';
import { countRows, type RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import type { RowGroup } from './row-group.ts';
import type { ChunkInput } from './scan.ts';

/** Past this share of its rows or bytes, a thing is read whole: fewer reads, and of use to all. */
export const MOST_OF_A_PART = 1 / 2;

/** What to read of one column of a row group, and how to decode it. */
export interface ChunkRead {
  readonly index: number;
  readonly chunk: ChunkInput['chunk'];
  readonly extents: readonly Extent[];
  /** An estimate, as stored. */
  readonly decodedBytes: number;
  /** The rows that it gives; all if undefined. */
  readonly covers?: RowRanges;
  readonly skippedPages?: number;
}

export function wholeChunk(group: RowGroup, index: number): ChunkRead {
  const { field, chunk } = group.stored(index);
  const { offset, bytes, codec, leaves } = chunk;
  const { file, rows } = group;
  return {
    index,
    chunk: { path: file.path, field, codec, leaves, rows },
    extents: [{ offset, bytes }],
    decodedBytes: bytes,
  };
}

/** With `prefersWhole`, a chunk that must be read for the most part is also decoded whole. */
export function partOfChunk(
  group: RowGroup,
  index: number,
  ranges: RowRanges,
  map: PageMap | undefined,
  { prefersWhole, gapBytes }: { prefersWhole: boolean; gapBytes: number },
): ChunkRead {
  const whole = wholeChunk(group, index);
  const flat = group.flat(index);
  if (!flat || (!map && prefersWhole)) return whole;
  const choice = map && choosePages(flat.chunk, map, ranges, gapBytes);
  const share = (choice?.rowsNeeded ?? countRows(ranges)) / group.rows;
  if (prefersWhole && share > MOST_OF_A_PART) return whole;
  return {
    index,
    chunk: { ...whole.chunk, rows: choice?.rows ?? group.rows, keep: choice?.keep ?? ranges },
    extents: choice?.extents ?? whole.extents,
    // Without an index, the chunk may well be one page.
    decodedBytes: whole.decodedBytes * (choice ? share : 1),
    covers: ranges,
    skippedPages: choice?.skippedPages,
  };
}

export function bytesToRead(reads: readonly ChunkRead[]): number {
  return reads.flatMap(({ extents }) => extents).reduce((sum, { bytes }) => sum + bytes, 0);
}

export function workOf(reads: readonly ChunkRead[]): number {
  return reads.reduce((work, { decodedBytes }) => work + decodedBytes, bytesToRead(reads));
}
