import type { SqlType } from '../../types/sql-type.ts';
import type { Field } from './model.ts';

/** A new column. It takes the first id, and its parts those that follow. */
export function defineField(
  name: string,
  type: SqlType,
  required: boolean,
  nextId: () => number,
): Field {
  return { id: nextId(), name, type, required, children: childrenOf(type, nextId) };
}

function childrenOf(type: SqlType, nextId: () => number): Field[] {
  switch (type.kind) {
    case 'list':
      return [defineField('element', type.element, false, nextId)];
    case 'map':
      return [
        defineField('key', type.key, true, nextId),
        defineField('value', type.value, false, nextId),
      ];
    case 'struct':
      return type.fields.map((field) => defineField(field.name, field.type, false, nextId));
    default:
      return [];
  }
}

/** The fields and their parts at any depth, each before its parts. */
export function allFields(fields: readonly Field[]): Field[] {
  return fields.flatMap((field) => [field, ...allFields(field.children)]);
}
