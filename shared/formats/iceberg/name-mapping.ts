import type { MappedField } from '../parquet/table-spec.ts';
import { decoding, Part } from './document.ts';
import type { TableMetadata } from './metadata.ts';

function parseMapped(json: Part): MappedField {
  return {
    id: json.find('field-id')?.integer(),
    names: json.list('names').map((name) => name.text()),
    children: json.list('fields').map(parseMapped),
  };
}

/** The ids of the columns of files that have none. `path` is the metadata's, for errors. */
export function nameMappingOf(
  { properties }: TableMetadata,
  path: string,
): MappedField[] | undefined {
  const text = properties.get('schema.name-mapping.default');
  if (text === undefined) return undefined;
  return decoding('name mapping in', path, () =>
    new Part(JSON.parse(text)).items().map(parseMapped),
  );
}
