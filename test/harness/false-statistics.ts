import { readFileSync, writeFileSync } from 'node:fs';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { ByteWriter } from 'hyparquet-writer';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';

/** Bounds are stored values: unscaled for a decimal, days for a date. Null removes a figure. */
export interface Statistics {
  readonly min?: bigint | number | string | Uint8Array | null;
  readonly max?: bigint | number | string | Uint8Array | null;
  readonly nullCount?: number | null;
}

const [INT32, INT64, FLOAT, DOUBLE] = [1, 2, 4, 5];

/** Rewrites a file's footer in place. `edit` gets it as Thrift fields, `field_1` and so on. */
export function rewriteFooter(path: string, edit: (footer) => void): void {
  const file = readFileSync(path);
  const start = file.length - 8 - file.readUInt32LE(file.length - 8);
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  const footer = deserializeTCompactProtocol({ view, offset: start });
  edit(footer);
  // The serialiser guesses each field's Thrift type, and would get this one's (a byte) wrong.
  for (const element of footer.field_2) if (element.field_10?.field_10) delete element.field_10;
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, footer);
  writer.appendUint32(writer.offset);
  const rewritten = [file.subarray(0, start), Buffer.from(writer.getBuffer()), Buffer.from('PAR1')];
  writeFileSync(path, Buffer.concat(rewritten));
}

function encode(value: Statistics['min'], physicalType: number): Uint8Array | undefined {
  if (value === null || value === undefined) return undefined;
  if (value instanceof Uint8Array || typeof value === 'string') return Buffer.from(value);
  const array = {
    [INT32]: () => Int32Array.of(Number(value)),
    [INT64]: () => BigInt64Array.of(BigInt(value)),
    [FLOAT]: () => Float32Array.of(Number(value)),
    [DOUBLE]: () => Float64Array.of(Number(value)),
  }[physicalType];
  if (!array) throw new Error('give the bounds of this column as bytes');
  return new Uint8Array(array().buffer);
}

/** Makes a file claim these statistics for a column in one row group: by default the last. */
export function falsifyStatistics(
  path: string,
  column: string,
  claim: Statistics,
  rowGroup = -1,
): void {
  rewriteFooter(path, (footer) => {
    const chunk = footer.field_4
      .at(rowGroup)
      .field_1.map((entry) => entry.field_3)
      .find((metadata) => Buffer.from(metadata.field_3[0]).toString() === column);
    const truth = chunk.field_12;
    const nullCount = typeof claim.nullCount === 'number' ? BigInt(claim.nullCount) : undefined;
    chunk.field_12 = {
      field_3: 'nullCount' in claim ? nullCount : truth.field_3,
      field_4: truth.field_4,
      field_5: 'max' in claim ? encode(claim.max, chunk.field_1) : truth.field_5,
      field_6: 'min' in claim ? encode(claim.min, chunk.field_1) : truth.field_6,
    };
  });
}
