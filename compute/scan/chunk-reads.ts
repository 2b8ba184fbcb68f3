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
  };
}

/** With `prefersWhole`, a chunk that must be read for the most part is also decoded whole. */
export function partOfChunk(
  group: RowGroup,
  index: number,
  ranges: RowRanges,
  map: PageMap | undefined,
  prefersWhole: boolean,
): ChunkRead {
  const whole = wholeChunk(group, index);
  const flat = group.flat(index);
  if (!flat) return whole;
  if (map) {
    const { extents, rows, keep, skippedPages } = choosePages(flat.chunk, map, ranges);
    if (!prefersWhole || rows <= group.rows * MOST_OF_A_PART) {
      return {
        index,
        chunk: { ...whole.chunk, rows, keep },
        extents,
        covers: ranges,
        skippedPages,
      };
    }
  }
  return prefersWhole
    ? whole
    : { ...whole, chunk: { ...whole.chunk, keep: ranges }, covers: ranges };
}

export function bytesToRead(reads: readonly ChunkRead[]): number {
  return reads.flatMap(({ extents }) => extents).reduce((sum, { bytes }) => sum + bytes, 0);
}

/** The bytes to read, and as many again for those whose values are kept. */
export function workOf(reads: readonly ChunkRead[]): number {
  return reads.reduce((work, read) => {
    const { keep, rows } = read.chunk;
    return work + bytesToRead([read]) * (1 + (keep ? countRows(keep) / rows : 1));
  }, 0);
}
