import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol, ThriftStruct } from 'hyparquet-writer/src/thrift.js';

/** A Thrift structure, with its fields in ascending order. A bigint has 64 bits, a number 32. */
export type Struct = { readonly [field: `field_${number}`]: unknown };

type QuickValue = number | bigint | ThriftStruct | undefined;

const TYPE_CODES = { int32: 5, int64: 6, struct: 12 };

function typeCodeOf(value: QuickValue): number {
  if (typeof value === 'number') return TYPE_CODES.int32;
  return typeof value === 'bigint' ? TYPE_CODES.int64 : TYPE_CODES.struct;
}

/** Of fields 1, 2 and so on. It is written faster than a `Struct`, so it is for what each page has. */
export function quickStruct(...values: QuickValue[]): ThriftStruct {
  const fields = values.map((value, at): ThriftStruct['fields'][number] => [
    at + 1,
    typeCodeOf(value),
    value,
  ]);
  return new ThriftStruct(fields);
}

export function writeThrift(out: ByteWriter, struct: Struct | ThriftStruct): void {
  // The library takes either, though it declares only the first.
  serializeTCompactProtocol(out, struct as Struct);
}

const writer = new ByteWriter();

export function thriftBytes(struct: Struct): Uint8Array {
  writer.index = 0;
  writeThrift(writer, struct);
  return writer.getBytes().slice();
}
