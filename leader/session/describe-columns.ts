import { typeName } from '../../shared/types/sql-type.ts';
import type { ResultColumn, StatementResult } from './session.ts';
import { textResult } from './text-result.ts';

/** DuckDB's columns. No column of a file or query has a constraint or a default. */
const HEADER = ['column_name', 'column_type', 'null', 'key', 'default', 'extra'];

export function describeColumns(columns: readonly ResultColumn[]): StatementResult {
  const rows = columns.map(({ name, type }) => [name, typeName(type), 'YES', null, null, null]);
  return textResult(HEADER, rows);
}
