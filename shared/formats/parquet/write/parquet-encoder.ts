import { bytesOf } from '../../../memory/copy-bytes.ts';
import type { FileLayout, IndexKind, ParquetFormat } from '../../../task/file-format.ts';
import { isFloat, isNested } from '../../../types/sql-type.ts';
import type { Batch, Vector } from '../../../vectors/vector.ts';
import { VERSION } from '../../../version.ts';
import type { FileEncoder } from '../../file-encoder.ts';
import type { ColumnMetrics, Field } from '../../iceberg/model.ts';
import { type BitmapIndexPlace, bitmapDirectoryEntry } from '../bitmap-index.ts';
import { encodeBitmapIndex } from './bitmap-index.ts';
import { canHaveBloomFilter } from './bloom-filter.ts';
import { columnIndex, columnMetadata, type Extent, offsetIndex } from './chunk-metadata.ts';
import { CODECS, type Codec } from './compress.ts';
import { type ChunkOptions, encodeChunk, type LeafData } from './encode-chunk.ts';
import { type Leaf, type Schema, schemaOf } from './leaves.ts';
import { shred } from './shred.ts';
import { type Bound, hasOrder, mergeSummaries, type Summary } from './summary.ts';
import { type Struct, thriftBytes } from './thrift-bytes.ts';

/** What is kept of a chunk until the end of the file. */
interface PlacedChunk extends Extent {
  readonly leaf: Leaf;
  readonly uncompressedSize: number;
  readonly summary: Summary;
  readonly metadata: Struct;
  readonly columnIndex: Uint8Array | undefined;
  readonly offsetIndex: Uint8Array;
}

interface RowGroup {
  readonly rows: number;
  readonly chunks: readonly PlacedChunk[];
}

const MAGIC = 'PAR1';

function leafDataOf(field: Field, vector: Vector, rows: number): LeafData[] {
  if (vector.class === 'text' && isNested(field.type)) return shred(field, vector, rows);
  const levels = { rows, count: rows, definitions: vector.validity, repetitions: null };
  return [{ ...levels, vector, vectorRows: rows }];
}

function metricsOf({ type }: Field, chunks: readonly PlacedChunk[]): ColumnMetrics {
  const { nulls, nans, bounds } = chunks.map((chunk) => chunk.summary).reduce(mergeSummaries);
  const asValue = ({ bytes, key }: Bound) =>
    type.kind === 'varchar' ? bytesOf(bytes).toString() : key;
  return {
    bytes: chunks.reduce((sum, chunk) => sum + chunk.size, 0),
    nullCount: nulls,
    ...(isFloat(type) && { nanCount: nans }),
    ...(bounds && { lower: asValue(bounds.lower), upper: asValue(bounds.upper) }),
  };
}

/**
 * Each row group's chunks are followed by its Bloom filters and bitmap indexes. The page indexes of
 * all lie together before the footer, so that one read fetches many.
 */
export class ParquetEncoder implements FileEncoder {
  private readonly schema: Schema;
  private readonly codec: Codec;
  private readonly rowGroups: RowGroup[] = [];
  private readonly bitmaps: BitmapIndexPlace[] = [];
  /** The end of the file so far, which the caller has yet to be given. */
  private readonly pending: Uint8Array[] = [];
  private size = 0;

  constructor(private readonly layout: FileLayout<ParquetFormat>) {
    this.schema = schemaOf(layout.fields, layout.format.iceberg);
    this.codec = CODECS[layout.format.codec];
    this.append(new TextEncoder().encode(MAGIC));
  }

  *encode({ rows, columns }: Batch): Generator<void, Uint8Array[]> {
    if (rows === 0) return [];
    const written = [];
    for (const [column, field] of this.layout.fields.entries()) {
      const vector = columns[column];
      for (const [index, data] of leafDataOf(field, vector, rows).entries()) {
        const leaf = this.schema.leaves[column][index];
        const chunk = encodeChunk(leaf, data, this.optionsFor(leaf));
        written.push({ leaf, vector, chunk, ...this.append(chunk.bytes) });
        yield;
      }
    }

    const chunks: PlacedChunk[] = [];
    for (const { leaf, vector, chunk, offset, size } of written) {
      const { uncompressedSize, summary, bloomFilter } = chunk;
      const filter = bloomFilter && this.append(bloomFilter);
      if (this.hasIndex(leaf, 'bitmap')) {
        this.appendBitmapIndex(encodeBitmapIndex(vector, rows, leaf.field.type), chunks.length);
        yield;
      }
      const pageBounds = columnIndex(leaf, chunk);
      chunks.push({
        leaf,
        offset,
        size,
        uncompressedSize,
        summary,
        metadata: columnMetadata(leaf, chunk, this.codec, offset, filter),
        columnIndex: pageBounds && thriftBytes(pageBounds),
        offsetIndex: thriftBytes(offsetIndex(chunk, offset)),
      });
    }
    this.rowGroups.push({ rows, chunks });
    return this.pending.splice(0);
  }

  finish(): ReturnType<FileEncoder['finish']> {
    const footer = thriftBytes(this.footer(this.appendPageIndexes()));
    const tail = Buffer.alloc(4 + MAGIC.length);
    tail.write(MAGIC, tail.writeUInt32LE(footer.length));
    const metrics = new Map<number, ColumnMetrics>();
    for (const [index, { leaf }] of this.rowGroups[0]?.chunks.entries() ?? []) {
      const chunks = this.rowGroups.map((group) => group.chunks[index]);
      if (leaf.path.length === 1) metrics.set(leaf.field.id, metricsOf(leaf.field, chunks));
    }
    return { pieces: [Buffer.concat([...this.pending, footer, tail])], metrics };
  }

  private append(bytes: Uint8Array): Extent {
    this.pending.push(bytes);
    this.size += bytes.length;
    return { offset: this.size - bytes.length, size: bytes.length };
  }

  private appendBitmapIndex(index: Uint8Array | undefined, leaf: number): void {
    if (!index) return;
    const { offset, size } = this.append(index);
    this.bitmaps.push({ rowGroup: this.rowGroups.length, leaf, offset, bytes: size });
  }

  /** Gives the footer's entry for each chunk of each row group. */
  private appendPageIndexes(): Struct[][] {
    const columnIndexes = this.rowGroups.map(({ chunks }) =>
      chunks.map((chunk) => chunk.columnIndex && this.append(chunk.columnIndex)),
    );
    return this.rowGroups.map(({ chunks }, group) =>
      chunks.map((chunk, leaf) => {
        const offsets = this.append(chunk.offsetIndex);
        const bounds = columnIndexes[group][leaf];
        return {
          field_2: 0n,
          field_3: chunk.metadata,
          field_4: BigInt(offsets.offset),
          field_5: offsets.size,
          field_6: bounds && BigInt(bounds.offset),
          field_7: bounds?.size,
        };
      }),
    );
  }

  private hasIndex({ field, path }: Leaf, kind: IndexKind): boolean {
    const { indexes } = this.layout.format;
    return path.length === 1 && indexes.some((it) => it.field === field.id && it.kind === kind);
  }

  private optionsFor(leaf: Leaf): ChunkOptions {
    const [leading] = this.layout.format.sortedBy;
    return {
      codec: this.codec,
      order: leading === undefined ? 'none' : leading === leaf.field.id ? 'leading' : 'other',
      hasBloomFilter: this.hasIndex(leaf, 'bloom') && canHaveBloomFilter(leaf),
    };
  }

  /** Up to the first key whose order Parquet cannot state. */
  private sortingColumns(): Struct[] | undefined {
    const leaves = this.schema.leaves.flat();
    const columns: Struct[] = [];
    for (const id of this.layout.format.sortedBy) {
      const index = leaves.findIndex((leaf) => leaf.field.id === id && hasOrder(leaf));
      if (index < 0) break;
      // Neither descending, nor with NULLs first.
      columns.push({ field_1: index, field_2: false, field_3: false });
    }
    return columns.length > 0 ? columns : undefined;
  }

  private footer(columns: readonly Struct[][]): Struct {
    const total = (sizes: number[]) => BigInt(sizes.reduce((a, b) => a + b, 0));
    const sortingColumns = this.sortingColumns();
    const { key, value } = bitmapDirectoryEntry(this.bitmaps);
    return {
      field_1: 1,
      field_2: this.schema.elements,
      field_3: total(this.rowGroups.map(({ rows }) => rows)),
      field_4: this.rowGroups.map(({ rows, chunks }, group) => ({
        field_1: columns[group],
        field_2: total(chunks.map((chunk) => chunk.uncompressedSize)),
        field_3: BigInt(rows),
        field_4: sortingColumns,
        field_5: BigInt(chunks[0].offset),
        field_6: total(chunks.map((chunk) => chunk.size)),
      })),
      field_5: this.bitmaps.length > 0 ? [{ field_1: key, field_2: value }] : undefined,
      field_6: `Shoal version ${VERSION}`,
      // Each leaf's bounds follow the order of its type.
      field_7: this.schema.leaves.flat().map(() => ({ field_1: {} })),
    };
  }
}
