import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';

/** A Thrift structure, with its fields in ascending order. A bigint has 64 bits, a number 32. */
export type Struct = { readonly [field: `field_${number}`]: unknown };

const writer = new ByteWriter();

export function thriftBytes(struct: Struct): Uint8Array {
  writer.index = 0;
  serializeTCompactProtocol(writer, struct);
  return writer.getBytes().slice();
}
