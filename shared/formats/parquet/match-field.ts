// Finds a table's field in one of its files, which may have been written under an older schema.

import { ShoalError } from '../../errors/shoal-error.ts';
import {
  isBinary,
  isBytes,
  isExact,
  isFloat,
  isNested,
  type SqlType,
  scaleOf,
  typeName,
} from '../../types/sql-type.ts';
import type { Field } from '../iceberg/model.ts';
import type { Footer } from './footer.ts';
import type { Leaf, Part, ReadableField } from './schema.ts';
import type { MappedField } from './table-spec.ts';
import { factorBetween } from './widening.ts';

const INTERVAL_BYTES = 16;

export interface StoredField {
  readonly field: ReadableField;
  /** Set if its values are read as another type than the file says, so its guides do not apply. */
  readonly isRetyped?: boolean;
}

/** Undefined if the table has no name mapping. */
type Mapping = readonly MappedField[] | undefined;

/** The place of a field among some that have no ids. */
function placeByName(names: readonly string[], { id, name }: Field, mapping: Mapping): number {
  const known = mapping ? (mapping.find((it) => it.id === id)?.names ?? []) : [name];
  return names.findIndex((each) => known.includes(each));
}

function mappingBelow({ id }: Field, mapping: Mapping): Mapping {
  return mapping && (mapping.find((it) => it.id === id)?.children ?? []);
}

/** The leaf as it has to be decoded to give that type. Undefined if it cannot be. */
function leafAs<L extends Leaf>(leaf: L, type: SqlType): L | undefined {
  const { type: stored, width } = leaf;
  if (scaleOf(stored) > scaleOf(type)) return undefined;
  if (stored.kind === type.kind) return leaf;
  if (type.kind === 'interval') {
    return isBinary(stored) && width === INTERVAL_BYTES ? { ...leaf, type } : undefined;
  }
  if (isBinary(type) && isBinary(stored)) return leaf;
  if (isBytes(type)) return isBytes(stored) ? { ...leaf, type } : undefined;
  if (stored.kind === 'timestamp_ns' && type.kind.startsWith('timestamp')) {
    return { ...leaf, type, conversion: 'nanos' };
  }
  const isWhole = isExact(stored) && isExact(type) && factorBetween(stored, type) > 0n;
  return isWhole || (isFloat(stored) && isFloat(type)) ? leaf : undefined;
}

/** The part under the field's names, less what has been dropped. Undefined if their types clash. */
function partAs(part: Part, field: Field, mapping: Mapping): Part | undefined {
  const { type: stored } = part;
  if (!isNested(field.type)) {
    const leaf = isNested(stored) ? undefined : leafAs(part.leaves[0], field.type);
    return leaf && { ...part, leaves: [leaf] };
  }
  if (stored.kind !== field.type.kind) return undefined;
  const inner = mappingBelow(field, mapping);
  const names = stored.kind === 'struct' ? stored.fields.map(({ name }) => name) : undefined;
  const hasIds = part.parts.some(({ id }) => id !== undefined);
  const parts: Part[] = [];
  const fields = [];
  for (const [at, child] of field.children.entries()) {
    const byId = () => part.parts.findIndex(({ id }) => id === child.id);
    const place = !names ? at : hasIds ? byId() : placeByName(names, child, inner);
    if (place < 0) continue;
    const matched = partAs(part.parts[place], child, inner);
    if (!matched) return undefined;
    parts.push(matched);
    fields.push({ name: child.name, type: matched.type });
  }
  // With none of its fields left, a struct still needs one to tell where it is NULL.
  if (parts.length === 0) parts.push(part.parts[0]);
  const type: SqlType = names ? { kind: 'struct', fields } : stored;
  return { ...part, type, parts, leaves: parts.flatMap(({ leaves }) => leaves) };
}

function findColumn({ fields, fieldsById }: Footer, field: Field, mapping: Mapping) {
  if (fieldsById.size > 0) return fieldsById.get(field.id);
  return [...fields.values()][placeByName([...fields.keys()], field, mapping)];
}

/** The column that holds a top-level field, if the file has one. */
export function matchField(
  path: string,
  footer: Footer,
  field: Field,
  mapping?: Mapping,
): StoredField | undefined {
  const column = findColumn(footer, field, mapping);
  if (!column || (column.kind === 'flat' && column.isUntyped)) return undefined;
  if (column.kind === 'flat' && !isNested(field.type)) {
    const leaf = leafAs(column, field.type);
    if (leaf) return { field: leaf, isRetyped: leaf !== column };
  } else if (column.kind === 'nested') {
    const part = partAs(column, field, mapping);
    if (part) return { field: { ...column, ...part } };
  }
  const found = column.kind === 'unsupported' ? column.typeName : typeName(column.type);
  const message = `column "${field.name}" is ${typeName(field.type)} in its table but ${found} in "${path}"`;
  throw new ShoalError('datatypeMismatch', message);
}
