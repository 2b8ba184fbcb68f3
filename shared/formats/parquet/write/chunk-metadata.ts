// What the footer and the page index say of a chunk, by the field numbers of parquet.thrift.

import type { Encoding, PageType } from 'hyparquet';
import {
  BoundaryOrders,
  CompressionCodecs,
  Encodings,
  PageTypes,
  ParquetTypes,
} from 'hyparquet/src/constants.js';
import { isFloat } from '../../../types/sql-type.ts';
import type { Codec } from './compress.ts';
import type { WrittenChunk, WrittenPage } from './encode-chunk.ts';
import type { Leaf } from './leaves.ts';
import { compareBounds, hasOrder, type Summary } from './summary.ts';
import { quickStruct, type Struct } from './thrift-bytes.ts';

export interface Extent {
  readonly offset: number;
  readonly size: number;
}

const NO_BYTES = new Uint8Array(0);

/** Many readers would skip a NaN by bounds that leave it out, so with one there are no bounds. */
function statisticsOf({ nulls, nans, bounds }: Summary, leaf: Leaf): Struct {
  const { lower, upper } = (nans === 0 && bounds) || {};
  return {
    field_3: BigInt(nulls),
    field_5: upper?.bytes,
    field_6: lower?.bytes,
    field_7: upper?.isExact,
    field_8: lower?.isExact,
    field_9: isFloat(leaf.field.type) ? BigInt(nans) : undefined,
  };
}

function pagesOfKind(type: PageType, encoding: Encoding, count: number): Struct {
  return { field_1: PageTypes.indexOf(type), field_2: Encodings.indexOf(encoding), field_3: count };
}

export function columnMetadata(
  leaf: Leaf,
  chunk: WrittenChunk,
  codec: Codec,
  offset: number,
  bloomFilter: Extent | undefined,
): Struct {
  const { isCoded, pages } = chunk;
  const encodings: Encoding[] = isCoded ? ['PLAIN', 'RLE', 'RLE_DICTIONARY'] : ['PLAIN', 'RLE'];
  return {
    field_1: ParquetTypes.indexOf(leaf.physical),
    field_2: encodings.map((name) => Encodings.indexOf(name)),
    field_3: leaf.path,
    field_4: CompressionCodecs.indexOf(codec.name),
    field_5: BigInt(chunk.count),
    field_6: BigInt(chunk.uncompressedSize),
    field_7: BigInt(chunk.bytes.length),
    field_9: BigInt(offset + pages[0].offset),
    field_11: isCoded ? BigInt(offset) : undefined,
    field_12: statisticsOf(chunk.summary, leaf),
    field_13: [
      ...(isCoded ? [pagesOfKind('DICTIONARY_PAGE', 'PLAIN', 1)] : []),
      pagesOfKind('DATA_PAGE', isCoded ? 'RLE_DICTIONARY' : 'PLAIN', pages.length),
    ],
    field_14: bloomFilter && BigInt(bloomFilter.offset),
    field_15: bloomFilter?.size,
  };
}

export function offsetIndex({ pages }: WrittenChunk, offset: number): Struct {
  return {
    field_1: pages.map((page) =>
      quickStruct(BigInt(offset + page.offset), page.size, BigInt(page.firstRow)),
    ),
  };
}

function ascends(pages: readonly WrittenPage[]): boolean {
  const all = pages.flatMap(({ summary }) => summary.bounds ?? []);
  return all
    .slice(1)
    .every(
      ({ lower, upper }, before) =>
        compareBounds(all[before].lower, lower) <= 0 &&
        compareBounds(all[before].upper, upper) <= 0,
    );
}

/** Undefined if there are no bounds to give. */
export function columnIndex(leaf: Leaf, { pages, summary }: WrittenChunk): Struct | undefined {
  if (summary.nans > 0 || !hasOrder(leaf)) return undefined;
  return {
    field_1: pages.map((page) => page.isAllNull),
    field_2: pages.map((page) => page.summary.bounds?.lower.bytes ?? NO_BYTES),
    field_3: pages.map((page) => page.summary.bounds?.upper.bytes ?? NO_BYTES),
    field_4: BoundaryOrders.indexOf(ascends(pages) ? 'ASCENDING' : 'UNORDERED'),
    field_5: pages.map((page) => BigInt(page.summary.nulls)),
    field_8: isFloat(leaf.field.type) ? pages.map(() => 0n) : undefined,
  };
}
