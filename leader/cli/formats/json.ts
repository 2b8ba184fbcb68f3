import { distinctNames, type TextRow } from '../../client/rows.ts';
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
