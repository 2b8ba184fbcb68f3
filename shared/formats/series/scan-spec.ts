import type { ScanSpec, Split } from '../../task/scan-spec.ts';

export const SERIES_MORSEL_ROWS = 65_536;

/** `rows` values, from `start` on. */
export interface Series {
  readonly start: bigint;
  readonly step: bigint;
  readonly rows: number;
}

export interface SeriesScanSpec extends ScanSpec {
  readonly format: 'series';
  readonly splits: readonly (Split & Series)[];
}

export function isSeriesScan(spec: ScanSpec): spec is SeriesScanSpec {
  return spec.format === 'series';
}

/** Cuts a series into parts of `partRows` rows, and a last one of the rest. */
export function* cutSeries({ start, step, rows }: Series, partRows: number): Generator<Series> {
  for (let row = 0; row < rows; row += partRows) {
    yield { start: start + step * BigInt(row), step, rows: Math.min(partRows, rows - row) };
  }
}
