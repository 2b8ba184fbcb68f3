import type { TextRow } from '../../client/rows.ts';
import type { ResultColumn } from '../../session/session.ts';

export async function* formatCsv(
  columns: readonly ResultColumn[],
  batches: AsyncIterable<TextRow[]>,
): AsyncIterable<string> {
  let header = line(columns.map(({ name }) => name));
  for await (const rows of batches) {
    yield header + rows.map(line).join('');
    header = '';
  }
  yield header;
}

function line(row: TextRow): string {
  return `${row.map(field).join(',')}\n`;
}

/** The empty string is quoted, which tells it from NULL. */
function field(value: string | null): string {
  if (value === null) return '';
  return /^$|[",\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
}
