import type { CompressionCodec } from 'hyparquet';
import { CompressionCodecs } from 'hyparquet/src/constants.js';
import { UNKNOWN_ZONE } from '../../pruning/zone.ts';
import { bitmapDirectory } from './bitmap-index.ts';
import { type ChunkGuides, locateGuides, NO_GUIDES } from './chunk-guides.ts';
import { expectValid } from './corruption.ts';
import { type Field, type Leaf, parseSchema } from './schema.ts';
import { type ChunkStatistics, parseStatistics } from './statistics.ts';
import { parseThrift, type ThriftChunk, type ThriftFooter } from './thrift.ts';

/** The pages of one column in one row group. */
export interface Chunk {
  readonly offset: number;
  readonly bytes: number;
  readonly uncompressedBytes: number;
  /** The stored size of the dictionary page; 0 if the footer tells of none. */
  readonly dictionaryBytes: number;
  readonly codec: CompressionCodec;
  readonly statistics: ChunkStatistics;
  readonly guides: ChunkGuides;
  /** A nested field's chunk spans those of its leaves. */
  readonly leaves?: readonly LeafChunk[];
}

export interface LeafChunk {
  /** Where it lies in its field's chunk. */
  readonly start: number;
  readonly end: number;
  readonly codec: CompressionCodec;
  /** Its values and NULLs. */
  readonly entries: number;
}

export interface RowGroup {
  /** Its place among the rows of the file. */
  readonly firstRow: number;
  readonly rows: number;
  /** By the `leaf` of each field that can be read. */
  readonly chunks: readonly Chunk[];
}

export interface Footer {
  readonly fields: ReadonlyMap<string, Field>;
  /** Those that have an id. */
  readonly fieldsById: ReadonlyMap<number, Field>;
  /** Those that have rows. */
  readonly rowGroups: readonly RowGroup[];
}

export const MAGIC = 'PAR1';

/** The field of that name, or else one that differs only by case. */
export function findField({ fields }: Footer, name: string): Field | undefined {
  const exact = fields.get(name);
  if (exact) return exact;
  const folded = name.toLowerCase();
  return [...fields.values()].find((field) => field.name.toLowerCase() === folded);
}

/** Undefined also for a field that has no type, and so no values. */
export function findTypedField(footer: Footer, name: string): Field | undefined {
  const field = findField(footer, name);
  return field?.kind === 'flat' && field.isUntyped ? undefined : field;
}

function locateChunk(
  raw: ThriftChunk,
  dataEnd: number,
  statistics: ChunkStatistics = UNKNOWN_ZONE,
  guides = NO_GUIDES,
): Chunk {
  const dataOffset = Number(raw.field_9);
  // Some writers give 0 for a page that is not there.
  const offset = Math.min(Number(raw.field_11) || dataOffset, dataOffset || dataEnd);
  const bytes = Number(raw.field_7);
  const codec = CompressionCodecs[raw.field_4];
  const inside = offset >= MAGIC.length && bytes > 0 && offset + bytes <= dataEnd;
  expectValid(inside, 'a column chunk outside the file');
  expectValid(codec, 'an unknown codec');
  const dictionaryBytes = Math.max(0, dataOffset - offset);
  const uncompressedBytes = Number(raw.field_6);
  return { offset, bytes, uncompressedBytes, dictionaryBytes, codec, statistics, guides };
}

function spanLeaves(raws: readonly ThriftChunk[], dataEnd: number): Chunk {
  const located = raws.map((raw) => locateChunk(raw, dataEnd));
  const offset = located.reduce((least, chunk) => Math.min(least, chunk.offset), dataEnd);
  const leaves = located.map(({ offset: at, bytes, codec }, index) => {
    const entries = Number(raws[index].field_5);
    return { start: at - offset, end: at - offset + bytes, codec, entries };
  });
  return {
    offset,
    bytes: leaves.reduce((greatest, { end }) => Math.max(greatest, end), 0),
    uncompressedBytes: located.reduce((sum, chunk) => sum + chunk.uncompressedBytes, 0),
    dictionaryBytes: 0,
    codec: located[0].codec,
    statistics: UNKNOWN_ZONE,
    guides: NO_GUIDES,
    leaves,
  };
}

function digest(raw: ThriftFooter, dataEnd: number): Footer {
  const { field_2: schema, field_4: groups, field_7: orders } = raw;
  const fields = parseSchema(schema);
  const readable = fields.filter((field) => field.kind !== 'unsupported');
  const rowGroups: RowGroup[] = [];
  const bitmapIndexOf = bitmapDirectory(raw.field_5);
  let firstRow = 0;
  for (const [ordinal, { field_1: columns, field_3: rowCount }] of groups.entries()) {
    const rows = Number(rowCount);
    expectValid(Number.isSafeInteger(rows) && rows >= 0, 'an impossible row count');
    if (rows === 0) continue;
    const chunks: Chunk[] = [];
    for (const field of readable) {
      const chunkOf = ({ leaf }: Leaf) => {
        const chunk = columns[leaf]?.field_3;
        expectValid(chunk, `no metadata for column "${field.name}"`);
        return chunk;
      };
      if (field.kind === 'nested') {
        chunks[field.leaf] = spanLeaves(field.leaves.map(chunkOf), dataEnd);
        continue;
      }
      const chunk = chunkOf(field);
      const order = orders?.[field.leaf];
      const knownOrder = !order || Boolean(order.field_1 ?? order.field_2);
      const statistics = parseStatistics(chunk.field_12 ?? {}, field, rows, knownOrder);
      const bitmapIndex = bitmapIndexOf(ordinal, field.leaf);
      const guides = locateGuides(columns[field.leaf], chunk, bitmapIndex, dataEnd, knownOrder);
      chunks[field.leaf] = locateChunk(chunk, dataEnd, statistics, guides);
    }
    rowGroups.push({ firstRow, rows, chunks });
    firstRow += rows;
  }
  const fieldsById = new Map<number, Field>();
  for (const field of fields) if (field.id !== undefined) fieldsById.set(field.id, field);
  return { fields: new Map(fields.map((field) => [field.name, field])), fieldsById, rowGroups };
}

/** `start` is the footer's place in its file. */
export function parseFooter(bytes: Uint8Array, start: number): Footer {
  return digest(parseThrift<ThriftFooter>(bytes), start);
}
