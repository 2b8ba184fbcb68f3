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
export interface PageChoice {
  readonly extents: readonly Extent[];
  readonly rows: number;
  readonly keep: RowRanges;
  readonly skippedPages: number;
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

/** The pages that hold any of `wanted`, after the dictionary if one of them may need that. */
export function choosePages(chunk: Chunk, map: PageMap, wanted: RowRanges): PageChoice {
  const { starts } = map;
  const chosen: number[] = [];
  const covered = new RangeBuilder();
  for (let page = 0, at = 0; page < map.extents.length; page++) {
    while (at < wanted.length && wanted[at + 1] <= starts[page]) at += 2;
    if (at === wanted.length || wanted[at] >= starts[page + 1]) continue;
    chosen.push(page);
    covered.add(starts[page], starts[page + 1]);
  }
  const extents = chosen.map((page) => map.extents[page]);
  const dictionary = { offset: chunk.offset, bytes: map.extents[0].offset - chunk.offset };
  if (dictionary.bytes > 0 && chosen[0] < (chunk.guides.codedPages ?? Infinity)) {
    extents.unshift(dictionary);
  }
  return {
    extents: joinAdjacent(extents),
    rows: covered.rows,
    keep: positionsIn(covered.finish(), wanted),
    skippedPages: map.extents.length - chosen.length,
  };
}

function joinAdjacent(extents: readonly Extent[]): Extent[] {
  const joined: { offset: number; bytes: number }[] = [];
  for (const { offset, bytes } of extents) {
    const last = joined.at(-1);
    if (last && last.offset + last.bytes === offset) last.bytes += bytes;
    else joined.push({ offset, bytes });
  }
  return joined;
}
