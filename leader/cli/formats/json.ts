import type { Datum } from '../../../shared/types/datum.ts';
import { formatDatum } from '../../../shared/types/format.ts';
import { entriesOf, itemType, unpackNested } from '../../../shared/types/nested-datums.ts';
import {
  isNested,
  isNumeric,
  type NestedType,
  type SqlType,
} from '../../../shared/types/sql-type.ts';
import type { TextRow } from '../../client/rows.ts';
import type { ResultColumn } from '../../session/session.ts';

/** The values in `batches` are what `jsonOf` gives. */
export async function* formatJson(
  columns: readonly ResultColumn[],
  batches: AsyncIterable<TextRow[]>,
): AsyncIterable<string> {
  const keys = distinctNames(columns.map(({ name }) => name)).map((name) => JSON.stringify(name));
  const member = (text: string | null, at: number) => `${keys[at]}:${text ?? 'null'}`;
  let isEmpty = true;
  for await (const rows of batches) {
    if (rows.length === 0) continue;
    const objects = rows.map((row) => `{${row.map(member).join(',')}}`);
    yield `${isEmpty ? '[' : ','}\n${objects.join(',\n')}`;
    isEmpty = false;
  }
  yield isEmpty ? '[]\n' : '\n]\n';
}

/** Written as text, since a JavaScript number would lose digits. */
export function jsonOf(value: Datum, type: SqlType): string {
  if (value === null) return 'null';
  if (value instanceof Uint8Array && isNested(type))
    return nestedJson(unpackNested(value, type), type);
  const text = formatDatum(value, type);
  const isBare = type.kind === 'boolean' || (isNumeric(type) && Number.isFinite(Number(text)));
  return isBare ? text : JSON.stringify(text);
}

/** A map is an object too, with the text of its keys. */
function nestedJson(items: readonly Datum[], type: NestedType): string {
  const json = (item: Datum, at: number) => jsonOf(item, itemType(type, at));
  if (type.kind === 'list') return `[${items.map(json).join(',')}]`;
  const member = (name: string, text: string) => `${JSON.stringify(name)}:${text}`;
  const members =
    type.kind === 'struct'
      ? items.map((item, at) => member(type.fields[at].name, json(item, at)))
      : entriesOf(items).map(([key, item]) =>
          member(formatDatum(key ?? 'NULL', type.key), jsonOf(item, type.value)),
        );
  return `{${members.join(',')}}`;
}

/** A name's repeats become `name_1`, `name_2` and so on, skipping those that columns have. */
function distinctNames(names: readonly string[]): string[] {
  const taken = new Set(names);
  return names.map((name, at) => {
    if (names.indexOf(name) === at) return name;
    let suffix = 1;
    while (taken.has(`${name}_${suffix}`)) suffix++;
    taken.add(`${name}_${suffix}`);
    return `${name}_${suffix}`;
  });
}
