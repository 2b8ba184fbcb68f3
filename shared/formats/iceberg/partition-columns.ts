// How a manifest records the partition of each file, and a manifest list those of each manifest.

import { assert } from '../../errors/assert.ts';
import { compareDatums } from '../../types/compare.ts';
import { type Datum, isInterval } from '../../types/datum.ts';
import { type DecimalType, INTEGER, type SqlType, type TypeKind } from '../../types/sql-type.ts';
import type { AvroField, AvroMap, AvroSchema, AvroValue } from '../avro/schema.ts';
import { optional } from './avro-schemas.ts';
import { allFields } from './fields.ts';
import type { FieldSummary } from './manifest-list.ts';
import type { PartitionSpec } from './metadata.ts';
import type { ContentFile } from './model.ts';
import type { Schema } from './schema.ts';
import { encodeValue, unscaledBytes } from './single-value.ts';
import { resultType } from './transforms.ts';

const UUID_BYTES = 16;

export interface PartitionColumn {
  readonly id: number;
  /** In Avro. */
  readonly name: string;
  readonly type: SqlType;
  readonly fixedBytes: number | undefined;
}

const AVRO_TYPES: Partial<Record<TypeKind, AvroSchema>> = {
  boolean: 'boolean',
  integer: 'int',
  bigint: 'long',
  real: 'float',
  double: 'double',
  varchar: 'string',
  blob: 'bytes',
  date: { type: 'int', logicalType: 'date' },
  time: { type: 'long', logicalType: 'time-micros' },
  timestamp: { type: 'long', logicalType: 'timestamp-micros', 'adjust-to-utc': false },
  timestamptz: { type: 'long', logicalType: 'timestamp-micros', 'adjust-to-utc': true },
};

/** Avro's names are narrower than SQL's. Readers go by the field's id. */
function avroName(name: string): string {
  return name.replace(/^\d|\W/gu, (odd) => `_x${odd.codePointAt(0)?.toString(16).toUpperCase()}`);
}

/** A source is taken from the last schema that has it. One that was dropped gives only NULLs. */
export function partitionColumns(
  { fields }: PartitionSpec,
  schemas: readonly Schema[],
): PartitionColumn[] {
  const sources = fields.length > 0 ? schemas.flatMap((schema) => allFields(schema.fields)) : [];
  return fields.map(({ id, name, sourceId, transform }) => {
    const source = sources.findLast((field) => field.id === sourceId);
    const type = resultType(transform, source?.type ?? INTEGER);
    const fixedBytes = type.kind === 'blob' ? source?.fixedBytes : undefined;
    return { id, name: avroName(name), type, fixedBytes };
  });
}

function decimalBytes({ precision }: DecimalType): number {
  return unscaledBytes(10n ** BigInt(precision) - 1n).length;
}

function avroType({ id, type, fixedBytes }: PartitionColumn): AvroSchema {
  const fixed = (size: number) => ({ type: 'fixed', name: `fixed_${id}`, size });
  if (type.kind === 'uuid') return { ...fixed(UUID_BYTES), logicalType: 'uuid' };
  if (type.kind === 'decimal') {
    const { precision, scale } = type;
    return { ...fixed(decimalBytes(type)), logicalType: 'decimal', precision, scale };
  }
  const plain = fixedBytes === undefined ? AVRO_TYPES[type.kind] : fixed(fixedBytes);
  assert(plain !== undefined, 'a partition has one of the flat types of Iceberg');
  return plain;
}

export function partitionField(column: PartitionColumn): AvroField {
  return optional(column.id, column.name, avroType(column));
}

function avroValue(value: Datum, type: SqlType): AvroValue {
  assert(!isInterval(value), 'no partition is an interval');
  const isDecimal = type.kind === 'decimal' && typeof value === 'bigint';
  return isDecimal ? unscaledBytes(value, decimalBytes(type)) : value;
}

export function partitionRecord(
  columns: readonly PartitionColumn[],
  { partition }: ContentFile,
): AvroMap {
  return new Map(columns.map(({ name, type }, at) => [name, avroValue(partition[at].value, type)]));
}

export function summarizePartition(values: readonly Datum[], type: SqlType): FieldSummary {
  const distinct = new Set(values);
  const ordered = [...distinct]
    .flatMap((value) => (value === null || Number.isNaN(value) ? [] : [value]))
    .sort(compareDatums);
  const [lower, upper] = [ordered.at(0), ordered.at(-1)].map((value) =>
    value === undefined ? undefined : encodeValue(value, type),
  );
  return { containsNull: distinct.has(null), containsNaN: distinct.has(Number.NaN), lower, upper };
}
