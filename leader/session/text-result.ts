import { VARCHAR } from '../../shared/types/sql-type.ts';
import { vectorOf } from '../../shared/vectors/datums.ts';
import type { QueryStatistics, StatementResult } from './session.ts';

const NOTHING_COMPILED: QueryStatistics = {
  segmentsCompiled: 0,
  segmentsReused: 0,
  generateMs: 0,
  compileMs: 0,
};

export const NO_RESULT: StatementResult = {
  columns: [],
  batches: [],
  statistics: () => NOTHING_COMPILED,
};

/** Rows that the leader has at hand. */
export function textResult(
  header: readonly string[],
  rows: readonly (string | null)[][],
): StatementResult {
  const columns = header.map((_, index) => rows.map((row) => row[index]));
  return {
    ...NO_RESULT,
    columns: header.map((name) => ({ name, type: VARCHAR })),
    batches: [{ rows: rows.length, columns: columns.map((values) => vectorOf(values, 'text')) }],
  };
}
