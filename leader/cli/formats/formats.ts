import { jsonOf } from '../../../shared/types/json-text.ts';
import type { QueryResult } from '../../client/connection.ts';
import { textBatches } from '../../client/rows.ts';
import { counted } from '../counted.ts';
import { formatCsv } from './csv.ts';
import { formatJson } from './json.ts';
import { formatTable } from './table.ts';

// None prints before its first rows have come, so a query that fails early leaves no output.
const FORMATS = { table: formatTable, csv: formatCsv, json: formatJson };

export type FormatName = keyof typeof FORMATS;

function formatResult(result: QueryResult, format: FormatName): AsyncIterable<string> {
  const batches = format === 'json' ? textBatches(result, jsonOf) : textBatches(result);
  return FORMATS[format](result.columns, batches);
}

/** All that `shoal sql` prints for a statement. */
export async function* formatOutcome(result: QueryResult, format: FormatName) {
  if (result.columns.length > 0) yield* formatResult(result, format);
  const rows = result.rowsAffected;
  if (rows !== undefined && format === 'table') {
    yield `(${counted(rows, 'row')} affected)\n`;
  }
}
