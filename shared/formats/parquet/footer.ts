import type { CompressionCodec } from 'hyparquet';
import { CompressionCodecs } from 'hyparquet/src/constants.js';
import { defined } from '../../errors/assert.ts';
import { UNKNOWN_ZONE } from '../../pruning/zone.ts';
import { bitmapDirectory } from './bitmap-index.ts';
import { type ChunkGuides, locateGuides, NO_GUIDES } from './chunk-guides.ts';
import { CompactReader } from './compact-protocol.ts';
import { blameFile, expectValid } from './corruption.ts';
import { type Field, type Leaf, parseSchema, type ReadableField } from './schema.ts';
import { type ChunkStatistics, parseStatistics } from './statistics.ts';
import {
  parseThrift,
  parseThriftFooter,
  type ThriftChunk,
  type ThriftColumn,
  type ThriftFooter,
  type ThriftRowGroup,
} from './thrift.ts';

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
  /** It is parsed when first asked for, and so may prove corrupt only then. */
  chunkOf(field: ReadableField): Chunk;
}

export interface Footer {
  readonly fields: ReadonlyMap<string, Field>;
  /** Those that have an id. */
  readonly fieldsById: ReadonlyMap<number, Field>;
  /** Those that have rows. */
  readonly rowGroups: readonly RowGroup[];
  readonly storedBytes: number;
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

/** What the row groups of one footer share. */
interface ChunkSource {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly dataEnd: number;
  readonly fieldsByLeaf: ReadonlyMap<number, ReadableField>;
  readonly orders: ThriftFooter['field_7'];
  readonly bitmapIndexOf: ReturnType<typeof bitmapDirectory>;
}

class StoredRowGroup implements RowGroup {
  private readonly chunks = new Map<number, Chunk>();

  constructor(
    readonly firstRow: number,
    readonly rows: number,
    private readonly ordinal: number,
    private readonly offsets: ThriftRowGroup['field_1'],
    private readonly source: ChunkSource,
  ) {}

  chunkOf({ leaf }: ReadableField): Chunk {
    const known = this.chunks.get(leaf);
    if (known) return known;
    // As the file has it: a table may see a field retyped, or without some of its leaves.
    const field = defined(this.source.fieldsByLeaf.get(leaf), 'field of the file');
    const chunk = blameFile(this.source.path, 'the footer', () => this.parseChunk(field));
    this.chunks.set(leaf, chunk);
    return chunk;
  }

  private parseChunk(field: ReadableField): Chunk {
    const { bytes, dataEnd, orders, bitmapIndexOf } = this.source;
    const parseLeaf = ({ leaf }: Leaf) => {
      const offset = this.offsets[leaf];
      const column = Number.isInteger(offset)
        ? parseThrift<ThriftColumn>(new CompactReader(bytes, offset))
        : {};
      expectValid(column.field_3, `no metadata for column "${field.name}"`);
      return { column, chunk: column.field_3 };
    };
    if (field.kind === 'nested') {
      return spanLeaves(
        field.leaves.map((leaf) => parseLeaf(leaf).chunk),
        dataEnd,
      );
    }
    const { column, chunk } = parseLeaf(field);
    const order = orders?.[field.leaf];
    const knownOrder = !order || Boolean(order.field_1 ?? order.field_2);
    const statistics = parseStatistics(chunk.field_12 ?? {}, field, this.rows, knownOrder);
    const bitmapIndex = bitmapIndexOf(this.ordinal, field.leaf);
    const guides = locateGuides(column, chunk, bitmapIndex, dataEnd, knownOrder);
    return locateChunk(chunk, dataEnd, statistics, guides);
  }
}

interface Schema extends Pick<Footer, 'fields' | 'fieldsById'>, Pick<ChunkSource, 'fieldsByLeaf'> {
  readonly stored: Buffer;
}

/** The files of a table come one after another, and as a rule have one schema. */
let lastSchema: Schema | undefined;

function schemaAt(bytes: Uint8Array, offsets: readonly number[]): Schema {
  expectValid(offsets.length > 0 && offsets.every(Number.isInteger), 'no schema');
  const reader = new CompactReader(bytes, offsets.at(-1));
  parseThrift(reader);
  const stored = bytes.subarray(offsets[0], reader.offset);
  if (lastSchema?.stored.equals(stored)) return lastSchema;
  const fields = parseSchema(offsets.map((at) => parseThrift(new CompactReader(bytes, at))));
  const readable = fields.filter((field) => field.kind !== 'unsupported');
  lastSchema = {
    stored: Buffer.from(stored),
    fields: new Map(fields.map((field) => [field.name, field])),
    fieldsById: new Map(
      fields.flatMap((field) => (field.id === undefined ? [] : [[field.id, field]])),
    ),
    fieldsByLeaf: new Map(readable.map((field) => [field.leaf, field])),
  };
  return lastSchema;
}

/** `start` is the footer's place in the file at `path`. */
export function parseFooter(bytes: Uint8Array, start: number, path: string): Footer {
  const raw = parseThriftFooter(bytes);
  const { fields, fieldsById, fieldsByLeaf } = schemaAt(bytes, raw.field_2);
  const source = {
    path,
    // A copy, or the footer would keep all that was read with it.
    bytes: new Uint8Array(bytes),
    dataEnd: start,
    fieldsByLeaf,
    orders: raw.field_7,
    bitmapIndexOf: bitmapDirectory(raw.field_5),
  };
  const rowGroups: RowGroup[] = [];
  let firstRow = 0;
  for (const [ordinal, { field_1: offsets, field_3: rowCount }] of raw.field_4.entries()) {
    const rows = Number(rowCount);
    expectValid(Number.isSafeInteger(rows) && rows >= 0, 'an impossible row count');
    if (rows === 0) continue;
    rowGroups.push(new StoredRowGroup(firstRow, rows, ordinal, offsets, source));
    firstRow += rows;
  }
  return { fields, fieldsById, rowGroups, storedBytes: bytes.length };
}
