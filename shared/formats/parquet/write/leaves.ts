// How Shoal's types are stored. Parquet's schema has the field numbers of parquet.thrift.

import type { ConvertedType, FieldRepetitionType, ParquetType } from 'hyparquet';
import { ConvertedTypes, FieldRepetitionTypes, ParquetTypes } from 'hyparquet/src/constants.js';
import {
  type DecimalType,
  isNested,
  type NestedType,
  type SqlType,
} from '../../../types/sql-type.ts';
import type { Field } from '../../iceberg/model.ts';
import type { Levels } from '../schema.ts';
import type { Struct } from './thrift-bytes.ts';

interface Storage {
  readonly physical: ParquetType;
  /** Of a FIXED_LEN_BYTE_ARRAY. */
  readonly length?: number;
  readonly logical?: Struct;
  /** For readers that predate logical types. */
  readonly converted?: ConvertedType;
}

/** A flat column, or a flat part of a nested one. It has a chunk in each row group. */
export interface Leaf extends Storage {
  readonly field: Field;
  readonly path: readonly string[];
  readonly levels: Levels;
}

export interface Schema {
  readonly elements: readonly Struct[];
  /** For each column. */
  readonly leaves: readonly (readonly Leaf[])[];
}

type FlatKind = Exclude<SqlType, NestedType | DecimalType>['kind'];

const MICROS = { field_2: {} };
const NANOS = { field_3: {} };
const FIXED = 'FIXED_LEN_BYTE_ARRAY';

const ORDINARY: Readonly<Record<FlatKind, Storage>> = {
  boolean: { physical: 'BOOLEAN' },
  smallint: { physical: 'INT32', converted: 'INT_16' },
  integer: { physical: 'INT32' },
  bigint: { physical: 'INT64' },
  real: { physical: 'FLOAT' },
  double: { physical: 'DOUBLE' },
  varchar: { physical: 'BYTE_ARRAY', logical: { field_1: {} }, converted: 'UTF8' },
  blob: { physical: 'BYTE_ARRAY' },
  uuid: { physical: FIXED, length: 16, logical: { field_14: {} } },
  date: { physical: 'INT32', logical: { field_6: {} }, converted: 'DATE' },
  time: { physical: 'INT64', logical: { field_7: { field_1: false, field_2: MICROS } } },
  timestamp: { physical: 'INT64', logical: { field_8: { field_1: false, field_2: MICROS } } },
  timestamptz: {
    physical: 'INT64',
    logical: { field_8: { field_1: true, field_2: MICROS } },
    converted: 'TIMESTAMP_MICROS',
  },
  timestamp_ns: { physical: 'INT64', logical: { field_8: { field_1: false, field_2: NANOS } } },
  interval: { physical: FIXED, length: 12, converted: 'INTERVAL' },
};

/** Iceberg v2 lacks three of our types. */
const ICEBERG: typeof ORDINARY = {
  ...ORDINARY,
  smallint: ORDINARY.integer,
  timestamp_ns: ORDINARY.bigint,
  interval: { physical: FIXED, length: 16 },
};

/** The narrowest that holds the digits, as Iceberg demands. */
function decimalStorage({ precision, scale }: DecimalType): Storage {
  const logical = { field_5: { field_1: scale, field_2: precision } };
  const annotations = { logical, converted: 'DECIMAL' } as const;
  if (precision <= 18) return { physical: precision <= 9 ? 'INT32' : 'INT64', ...annotations };
  const length = Math.ceil((precision * Math.log2(10) + 1) / 8);
  return { physical: FIXED, length, ...annotations };
}

const GROUPS = {
  list: { items: 'list', field_6: ConvertedTypes.indexOf('LIST'), field_10: { field_3: {} } },
  map: { items: 'key_value', field_6: ConvertedTypes.indexOf('MAP'), field_10: { field_2: {} } },
};

const repetitionOf = (name: FieldRepetitionType) => FieldRepetitionTypes.indexOf(name);

/** With `iceberg`, it has field ids and only Iceberg's types. */
export function schemaOf(fields: readonly Field[], iceberg: boolean): Schema {
  const elements: Struct[] = [{ field_4: 'schema', field_5: fields.length }];

  function add(field: Field, parents: readonly string[], above: Levels): Leaf[] {
    const { type, children, fixedBytes } = field;
    const path = [...parents, field.name];
    const levels = { ...above, definition: above.definition + Number(!field.required) };
    const named = {
      field_3: repetitionOf(field.required ? 'REQUIRED' : 'OPTIONAL'),
      field_4: field.name,
    };
    const field_9 = iceberg ? field.id : undefined;
    if (!isNested(type)) {
      const isDecimal = type.kind === 'decimal';
      const usual = isDecimal ? decimalStorage(type) : (iceberg ? ICEBERG : ORDINARY)[type.kind];
      const storage: Storage = fixedBytes ? { physical: FIXED, length: fixedBytes } : usual;
      elements.push({
        field_1: ParquetTypes.indexOf(storage.physical),
        field_2: storage.length,
        ...named,
        field_6: storage.converted && ConvertedTypes.indexOf(storage.converted),
        ...(isDecimal && { field_7: type.scale, field_8: type.precision }),
        field_9,
        field_10: storage.logical,
      });
      return [{ ...storage, field, path, levels }];
    }
    if (type.kind === 'struct') {
      elements.push({ ...named, field_5: children.length, field_9 });
      return children.flatMap((child) => add(child, path, levels));
    }
    const { items, field_6, field_10 } = GROUPS[type.kind];
    elements.push(
      { ...named, field_5: 1, field_6, field_9, field_10 },
      { field_3: repetitionOf('REPEATED'), field_4: items, field_5: children.length },
    );
    const inside = { definition: levels.definition + 1, repetition: levels.repetition + 1 };
    return children.flatMap((child) => add(child, [...path, items], inside));
  }

  const leaves = fields.map((field) => add(field, [], { definition: 0, repetition: 0 }));
  return { elements, leaves };
}
