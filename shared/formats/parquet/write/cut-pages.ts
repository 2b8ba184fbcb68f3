import type { Levels } from '../schema.ts';

/** The levels of a leaf's values and NULLs in one row group. */
export interface LeafLevels {
  readonly rows: number;
  readonly count: number;
  /** Null if all are values. */
  readonly definitions: Uint8Array | null;
  /** Null if each is a row. */
  readonly repetitions: Uint8Array | null;
}

/** The rows of a page, from `firstRow`: where their levels lie, and where their values. */
export interface PageSpan {
  readonly firstRow: number;
  readonly start: number;
  readonly end: number;
  readonly firstValue: number;
  readonly endValue: number;
}

function skipRows({ repetitions, count }: LeafLevels, start: number, rows: number): number {
  if (!repetitions) return Math.min(count, start + rows);
  let at = start;
  for (let left = rows; at < count; at++) {
    if (repetitions[at] === 0 && left-- === 0) break;
  }
  return at;
}

function countValues({ definitions }: LeafLevels, start: number, end: number, level: number) {
  if (!definitions) return end - start;
  let missing = 0;
  for (let at = start; at < end; at++) missing += (definitions[at] - level) >>> 31;
  return end - start - missing;
}

export function cutPages(data: LeafLevels, { definition }: Levels, pageRows: number): PageSpan[] {
  const spans: PageSpan[] = [];
  for (let firstRow = 0, start = 0, firstValue = 0; start < data.count; firstRow += pageRows) {
    const end = skipRows(data, start, pageRows);
    const endValue = firstValue + countValues(data, start, end, definition);
    spans.push({ firstRow, start, end, firstValue, endValue });
    start = end;
    firstValue = endValue;
  }
  return spans;
}
