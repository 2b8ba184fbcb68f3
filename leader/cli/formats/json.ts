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
