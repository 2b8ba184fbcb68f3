// Iceberg's schemas in their JSON form, and its types as Shoal's.

import { ShoalError } from '../../errors/shoal-error.ts';
import type { Datum } from '../../types/datum.ts';
import {
  decimal,
  isNested,
  MAX_DECIMAL_PRECISION,
  MAX_TYPE_DEPTH,
  type SqlType,
} from '../../types/sql-type.ts';
import { parseDefault } from './default-value.ts';
import type { Part } from './document.ts';
import type { Field } from './model.ts';

export interface SchemaField extends Field {
  readonly children: readonly SchemaField[];
  readonly comment?: string;
  /** Its value in the files that were written before it was added. */
  readonly initialDefault?: Datum;
  /** Its value in a new row that is given none. Only a flat column's is known. */
  readonly writeDefault?: Datum;
}

export interface Schema {
  readonly id: number;
  readonly fields: readonly SchemaField[];
}

type Shape = Pick<SchemaField, 'type' | 'children' | 'fixedBytes'>;

const PRIMITIVES = [
  ['boolean', 'boolean'],
  ['int', 'integer'],
  ['long', 'bigint'],
  ['float', 'real'],
  ['double', 'double'],
  ['string', 'varchar'],
  ['binary', 'blob'],
  ['uuid', 'uuid'],
  ['date', 'date'],
  ['time', 'time'],
  ['timestamp', 'timestamp'],
  ['timestamptz', 'timestamptz'],
  // Iceberg v2 lacks these. They are only written: a name is read as its first entry.
  ['int', 'smallint'],
  ['long', 'timestamp_ns'],
  ['fixed[16]', 'interval'],
] as const;

function parsePrimitive(name: string): Shape {
  const [, length] = /^fixed\[\s*(\d+)\s*\]$/.exec(name) ?? [];
  if (length) return { type: { kind: 'blob' }, children: [], fixedBytes: Number(length) };
  const [, precision, scale] = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(name) ?? [];
  if (Number(scale) <= Number(precision) && Number(precision) <= MAX_DECIMAL_PRECISION) {
    return { type: decimal(Number(precision), Number(scale)), children: [] };
  }
  const kind = PRIMITIVES.find(([known]) => known === name)?.[1];
  if (!kind) throw new ShoalError('featureNotSupported', `the type ${name} is not supported`);
  return { type: { kind }, children: [] };
}

function parseType(json: Part, depth: number): Shape {
  if (typeof json.value === 'string') return parsePrimitive(json.value.toLowerCase());
  if (depth >= MAX_TYPE_DEPTH) {
    throw new ShoalError('featureNotSupported', `a type is nested over ${MAX_TYPE_DEPTH} deep`);
  }
  const part = (name: string): SchemaField => ({
    id: json.get(`${name}-id`).integer(),
    name,
    required: name === 'key' || json.find(`${name}-required`)?.value === true,
    ...parseType(json.get(name), depth + 1),
  });
  const kind = json.get('type').text();
  if (kind === 'list') {
    const element = part('element');
    return { type: { kind, element: element.type }, children: [element] };
  }
  if (kind === 'map') {
    const [key, value] = [part('key'), part('value')];
    return { type: { kind, key: key.type, value: value.type }, children: [key, value] };
  }
  const children = parseFields(json, depth + 1);
  const fields = children.map(({ name, type }) => ({ name, type }));
  return { type: { kind: 'struct', fields }, children };
}

function parseFields(struct: Part, depth: number): SchemaField[] {
  return struct
    .get('fields')
    .items()
    .map((json) => {
      const shape = parseType(json.get('type'), depth);
      const initial = json.find('initial-default');
      const given = depth > 0 || isNested(shape.type) ? undefined : json.find('write-default');
      return {
        id: json.get('id').integer(),
        name: json.get('name').text(),
        required: json.find('required')?.value === true,
        ...shape,
        comment: json.find('doc')?.text(),
        initialDefault: initial && parseDefault(initial, shape.type, depth),
        writeDefault: given && parseDefault(given, shape.type, depth),
      };
    });
}

export function parseSchema(json: Part): Schema {
  return { id: json.find('schema-id')?.integer() ?? 0, fields: parseFields(json, 0) };
}

function primitiveName(type: SqlType): string | undefined {
  if (type.kind === 'decimal') return `decimal(${type.precision}, ${type.scale})`;
  return PRIMITIVES.find(([, kind]) => kind === type.kind)?.[0];
}

function typeJson({ type, children, fixedBytes }: SchemaField): unknown {
  if (type.kind === 'struct') return { type: 'struct', fields: children.map(fieldJson) };
  const part = (name: string, field: SchemaField) => ({
    [`${name}-id`]: field.id,
    [name]: typeJson(field),
    ...(name !== 'key' && { [`${name}-required`]: field.required }),
  });
  if (type.kind === 'list') return { type: 'list', ...part('element', children[0]) };
  if (type.kind === 'map')
    return { type: 'map', ...part('key', children[0]), ...part('value', children[1]) };
  return fixedBytes === undefined ? primitiveName(type) : `fixed[${fixedBytes}]`;
}

function fieldJson(field: SchemaField): unknown {
  const { id, name, required, comment } = field;
  return { id, name, required, type: typeJson(field), doc: comment };
}

export function schemaJson({ id, fields }: Schema): unknown {
  return { type: 'struct', 'schema-id': id, fields: fields.map(fieldJson) };
}

/** Whether Iceberg would record the two alike. */
export function sameFields(a: readonly SchemaField[], b: readonly SchemaField[]): boolean {
  return JSON.stringify(a.map(fieldJson)) === JSON.stringify(b.map(fieldJson));
}
