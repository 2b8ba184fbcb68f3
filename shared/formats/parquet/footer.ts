import type { CompressionCodec } from 'hyparquet';
import { CompressionCodecs } from 'hyparquet/src/constants.js';
import { ShoalError } from '../../errors/shoal-error.ts';
import type { StoredFile } from '../../storage/storage.ts';
import { storageFor } from '../../storage/storage-for.ts';
import { blameFile, expectValid } from './corruption.ts';
import { type Field, type FlatField, parseSchema } from './schema.ts';
import { type ChunkStatistics, parseStatistics } from './statistics.ts';
import { parseThriftFooter, type ThriftChunk, type ThriftFooter } from './thrift.ts';

/** The pages of one column in one row group. */
export interface Chunk {
  readonly offset: number;
  readonly bytes: number;
  readonly uncompressedBytes: number;
  /** The stored size of the dictionary page; 0 if the footer tells of none. */
  readonly dictionaryBytes: number;
  readonly codec: CompressionCodec;
  readonly statistics: ChunkStatistics;
}

export interface RowGroup {
  readonly rows: number;
  /** By leaf, for the flat fields. */
  readonly chunks: readonly Chunk[];
}

export interface Footer {
  readonly fields: ReadonlyMap<string, Field>;
  /** Those that have rows. */
  readonly rowGroups: readonly RowGroup[];
}

const MAGIC = 'PAR1';
const ENCRYPTED_MAGIC = 'PARE';
/** The footer's length and the magic. */
const TRAILER_BYTES = 8;
const FIRST_READ_BYTES = 64 * 1024;
const MAX_FOOTER_BYTES = 256 * 1024 * 1024;

/** The field of that name, or else one that differs only by case. */
export function findField({ fields }: Footer, name: string): Field | undefined {
  const exact = fields.get(name);
  if (exact) return exact;
  const folded = name.toLowerCase();
  return [...fields.values()].find((field) => field.name.toLowerCase() === folded);
}

function locateChunk(raw: ThriftChunk, dataEnd: number): Omit<Chunk, 'statistics'> {
  const dataOffset = Number(raw.field_9);
  // Some writers give 0 for a page that is not there.
  const offset = Math.min(Number(raw.field_11) || dataOffset, dataOffset || dataEnd);
  const bytes = Number(raw.field_7);
  const codec = CompressionCodecs[raw.field_4];
  const inside = offset >= MAGIC.length && bytes > 0 && offset + bytes <= dataEnd;
  expectValid(inside, 'a column chunk outside the file');
  expectValid(codec, 'an unknown codec');
  const dictionaryBytes = Math.max(0, dataOffset - offset);
  return { offset, bytes, uncompressedBytes: Number(raw.field_6), dictionaryBytes, codec };
}

function digest(raw: ThriftFooter, dataEnd: number): Footer {
  const { field_2: schema, field_4: groups, field_7: orders } = raw;
  const fields = parseSchema(schema);
  expectValid(fields.length > 0, 'no columns');
  const flat = fields.filter((field): field is FlatField => field.kind === 'flat');
  const rowGroups: RowGroup[] = [];
  for (const { field_1: columns, field_3: rowCount } of groups) {
    const rows = Number(rowCount);
    expectValid(Number.isSafeInteger(rows) && rows >= 0, 'an impossible row count');
    if (rows === 0) continue;
    const chunks: Chunk[] = [];
    for (const field of flat) {
      const chunk = columns[field.leaf]?.field_3;
      expectValid(chunk, `no metadata for column "${field.name}"`);
      const order = orders?.[field.leaf];
      const knownOrder = !order || Boolean(order.field_1 ?? order.field_2);
      const statistics = parseStatistics(chunk.field_12 ?? {}, field, rows, knownOrder);
      chunks[field.leaf] = { ...locateChunk(chunk, dataEnd), statistics };
    }
    rowGroups.push({ rows, chunks });
  }
  return { fields: new Map(fields.map((field) => [field.name, field])), rowGroups };
}

async function readRange(file: StoredFile, offset: number, length: number): Promise<Buffer> {
  const into = Buffer.allocUnsafe(length);
  await storageFor(file.path).read(file, [{ offset, into }]);
  return into;
}

/** Says why a file that does not end as Parquet should cannot be read. */
async function diagnose(file: StoredFile, ending: string): Promise<ShoalError> {
  const { path, size } = file;
  if (size === 0) return new ShoalError('dataCorrupted', `file "${path}" is empty`);
  if (ending === ENCRYPTED_MAGIC) {
    return new ShoalError('featureNotSupported', `Parquet file "${path}" is encrypted`);
  }
  const head = await readRange(file, 0, Math.min(size, MAGIC.length));
  if (head.toString('latin1') !== MAGIC) {
    return new ShoalError('dataCorrupted', `file "${path}" is not a Parquet file`);
  }
  return new ShoalError('dataCorrupted', `Parquet file "${path}" is truncated: it has no footer`, {
    hint: 'It may still be being written, or was only partly copied.',
  });
}

export async function readFooter(file: StoredFile): Promise<Footer> {
  const { path, size } = file;
  const tailBytes = Math.min(size, FIRST_READ_BYTES);
  const tail = await readRange(file, size - tailBytes, tailBytes);
  const ending = tail.subarray(-MAGIC.length).toString('latin1');
  if (ending !== MAGIC || size < MAGIC.length + TRAILER_BYTES) throw await diagnose(file, ending);

  const length = tail.readUInt32LE(tailBytes - TRAILER_BYTES);
  const start = size - TRAILER_BYTES - length;
  blameFile(path, 'the footer', () => expectValid(start >= MAGIC.length, 'an impossible length'));
  if (length > MAX_FOOTER_BYTES) {
    throw new ShoalError('programLimitExceeded', `the footer of "${path}" is over 256 MiB`);
  }
  const bytes =
    length + TRAILER_BYTES <= tailBytes
      ? tail.subarray(-TRAILER_BYTES - length, -TRAILER_BYTES)
      : await readRange(file, start, length);
  return blameFile(path, 'the footer', () => digest(parseThriftFooter(bytes), start));
}
