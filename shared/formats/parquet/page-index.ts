import { positionsIn, RangeBuilder } from '../../pruning/range-sets.ts';
import type { Zone } from '../../pruning/zone.ts';
import type { Extent } from './chunk-guides.ts';
import { expectValid } from './corruption.ts';
import type { Chunk } from './footer.ts';
import type { RowRanges } from './row-ranges.ts';
import type { FlatField } from './schema.ts';
import { parseStatistics } from './statistics.ts';
import { parseThrift, type ThriftColumnIndex, type ThriftOffsetIndex } from './thrift.ts';

/** The data pages of a chunk, from its offset index. */
export interface PageMap {
  /** The first row of each page, and the row after the last. */
  readonly starts: readonly number[];
  readonly extents: readonly Extent[];
}

/** The part of a chunk that holds some rows, in the terms of an `EncodedChunk`. */
interface PageChoice {
  readonly extents: readonly Extent[];
  readonly rows: number;
  readonly keep: RowRanges;
  /** The rows of the pages that will be decoded, and how many pages will not. */
  readonly rowsNeeded: number;
  readonly skippedPages: number;
}

/** About what an offset index spends on a page. */
const INDEX_BYTES_PER_PAGE = 12;

/** From the footer alone. Zero for a chunk without an index. */
export function guessPages(chunk: Chunk | undefined): number {
  return (chunk?.guides.offsetIndex?.bytes ?? 0) / INDEX_BYTES_PER_PAGE;
}

export function parseOffsetIndex(bytes: Uint8Array, chunk: Chunk, rows: number): PageMap {
  const pages = parseThrift<ThriftOffsetIndex>(bytes).field_1;
  const starts = [...pages.map((page) => Number(page.field_3)), rows];
  const extents = pages.map((page) => ({ offset: Number(page.field_1), bytes: page.field_2 }));
  expectValid(starts[0] === 0, 'rows before the first page');
  let end = chunk.offset;
  for (const [page, { offset, bytes: size }] of extents.entries()) {
    expectValid(
      offset >= end && size > 0 && starts[page] <= starts[page + 1],
      'pages out of order',
    );
    end = offset + size;
  }
  expectValid(end <= chunk.offset + chunk.bytes, 'a page outside its chunk');
  return { starts, extents };
}

export function parseColumnIndex(bytes: Uint8Array, field: FlatField, { starts }: PageMap): Zone[] {
  const index = parseThrift<ThriftColumnIndex>(bytes);
  const { field_1: allNull, field_2: mins, field_3: maxes, field_5: nulls, field_8: nans } = index;
  const lists = [allNull, mins, maxes, nulls ?? allNull, nans ?? allNull];
  expectValid(
    lists.every(({ length }) => length === starts.length - 1),
    'a wrong number of pages',
  );
  return allNull.map((isAllNull, page) => {
    const rows = starts[page + 1] - starts[page];
    // Some writers flag a page as NULL when they merely have no bounds for it, and then count -1.
    const raw = isAllNull
      ? { field_3: nulls?.[page] }
      : { field_3: nulls?.[page], field_5: maxes[page], field_6: mins[page], field_7: false };
    return parseStatistics({ ...raw, field_9: nans?.[page] }, field, rows, true);
  });
}

/** The pages that hold any of the wanted rows. */
function pagesWith({ starts, extents }: PageMap, wanted: RowRanges): number[] {
  const pages: number[] = [];
  for (let page = 0, at = 0; page < extents.length; page++) {
    while (at < wanted.length && wanted[at + 1] <= starts[page]) at += 2;
    if (at < wanted.length && wanted[at] < starts[page + 1]) pages.push(page);
  }
  return pages;
}

/**
 * Runs of pages that give the wanted rows, after the dictionary if one of them may need that. A run
 * goes on across up to `gapBytes` of other pages.
 */
export function choosePages(
  chunk: Chunk,
  map: PageMap,
  wanted: RowRanges,
  gapBytes: number,
): PageChoice {
  const { starts } = map;
  const pages = pagesWith(map, wanted);
  const extents: { offset: number; bytes: number }[] = [];
  const dictionaryBytes = map.extents[0].offset - chunk.offset;
  if (dictionaryBytes > 0 && pages[0] < (chunk.guides.codedPages ?? Infinity)) {
    extents.push({ offset: chunk.offset, bytes: dictionaryBytes });
  }
  const covered = new RangeBuilder();
  for (const [at, page] of pages.entries()) {
    const { offset, bytes } = map.extents[page];
    const run = extents.at(-1);
    const goesOn = run && offset - (run.offset + run.bytes) <= gapBytes;
    if (goesOn) run.bytes = offset + bytes - run.offset;
    else extents.push({ offset, bytes });
    const first = goesOn ? (pages[at - 1] ?? 0) : page;
    covered.add(starts[first], starts[page + 1]);
  }
  const keep = positionsIn(covered.finish(), wanted);
  const rowsNeeded = pages.reduce((sum, page) => sum + starts[page + 1] - starts[page], 0);
  const skippedPages = map.extents.length - pages.length;
  return { extents, rows: covered.rows, keep, rowsNeeded, skippedPages };
}
