// Avro, as far as Iceberg's manifests need it. avsc will not do: it believes the counts in a damaged
// file, drops field ids from the schemas it writes, and refuses names that other engines write.

/** A schema as its JSON has it. Attributes that only Iceberg reads ride along. */
export type AvroSchema = string | readonly AvroSchema[] | AvroType;

export interface AvroType {
  readonly type: AvroSchema;
  readonly name?: string;
  readonly fields?: readonly AvroField[];
  readonly items?: AvroSchema;
  readonly values?: AvroSchema;
  readonly size?: number;
  readonly [attribute: string]: unknown;
}

export interface AvroField {
  readonly name: string;
  readonly type: AvroSchema;
  readonly [attribute: string]: unknown;
}

/** A long is a number where that is exact. A record is a Map, and so is an array of pairs. */
export type AvroValue =
  null | boolean | number | bigint | string | Uint8Array | readonly AvroValue[] | AvroMap;
export type AvroMap = ReadonlyMap<AvroValue, AvroValue>;

export const MAGIC = Buffer.from('Obj\x01', 'latin1');
export const SYNC_BYTES = 16;

export function isUnion(schema: AvroSchema): schema is readonly AvroSchema[] {
  return Array.isArray(schema);
}

/** The key and value of an array that stands for a map, since Avro's own maps have text keys. */
export function pairOf({ items }: AvroType): readonly AvroField[] | undefined {
  const fields = typeof items === 'object' && !isUnion(items) ? items.fields : undefined;
  const isPair = fields?.length === 2 && fields[0].name === 'key' && fields[1].name === 'value';
  return isPair ? fields : undefined;
}
