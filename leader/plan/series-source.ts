import {
  cutSeries,
  SERIES_MORSEL_ROWS,
  type SeriesScanSpec,
} from '../../shared/formats/series/scan-spec.ts';
import { rangeOfValues } from '../../shared/types/range.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import type { TableSource } from './table-source.ts';

const NAME = 'generate_series';
const MAX_SPLITS = 256;

/** `count` values of an exact type, from `start` on. */
export function seriesSource(
  type: SqlType,
  start: bigint,
  step: bigint,
  count: number,
): TableSource {
  const range = rangeOfValues([start, start + step * BigInt(Math.max(count - 1, 0))]);
  const splitRows = Math.ceil(count / MAX_SPLITS / SERIES_MORSEL_ROWS) * SERIES_MORSEL_ROWS;
  return {
    name: NAME,
    rowCount: count,
    columns: [{ name: NAME, type, statistics: { ...range, nullCount: 0, distinctCount: count } }],
    planScan({ columns }) {
      const parts = [...cutSeries({ start, step, rows: count }, splitRows)];
      const splits = parts.map((part, index) => ({ ...part, id: `${index}`, weight: part.rows }));
      const spec: SeriesScanSpec = { format: 'series', columns, splits };
      return { spec, counters: { RowsTotal: count }, bytes: 0 };
    },
    distrust() {},
  };
}
