export type Row = (string | null)[];

export interface Expected {
  readonly rows: Row[];
  /** For each column, whether it is REAL or DOUBLE. All others must match to the letter. */
  readonly floats: readonly boolean[];
}

export interface Ordering {
  /** The columns that fix the order. Rows that tie on them may come in any order. */
  readonly keys: readonly number[];
  /** The part of the expected rows that was asked for. Where it cuts a tie, any of them will do. */
  readonly offset?: number;
  readonly limit?: number;
}

/** Sums of floats depend on the order of their terms. */
const RELATIVE_TOLERANCE = 1e-9;

/** Describes the first way in which `actual` is not a right answer, if there is one. */
export function findDifference(
  actual: readonly Row[],
  expected: Expected,
  { keys, offset = 0, limit = Infinity }: Ordering = { keys: [] },
): string | undefined {
  const wanted = expected.rows.slice(offset, offset + limit);
  const agree = (a: Row, b: Row, column: number) =>
    a[column] === b[column] || (expected.floats[column] && areClose(a[column], b[column]));
  const report = (fault: string) =>
    `${fault}\nexpected:\n${preview(wanted)}\ngot:\n${preview(actual)}`;

  if (actual.length !== wanted.length) {
    return report(`${actual.length} rows, not ${wanted.length}`);
  }

  const exactPart = (row: Row) =>
    JSON.stringify(row.map((cell, column) => (expected.floats[column] ? null : cell)));
  const unmatched = new Map<string, Row[]>();
  for (const row of expected.rows) {
    const key = exactPart(row);
    const alike = unmatched.get(key);
    if (alike) alike.push(row);
    else unmatched.set(key, [row]);
  }

  for (const [position, row] of actual.entries()) {
    const alike = unmatched.get(exactPart(row)) ?? [];
    const match = alike.findIndex((other) => row.every((_, column) => agree(row, other, column)));
    if (match < 0) return report(`row ${position + 1} is not expected: ${JSON.stringify(row)}`);
    alike.splice(match, 1);
    if (!keys.every((column) => agree(row, wanted[position], column))) {
      return report(`row ${position + 1} is out of order: ${JSON.stringify(row)}`);
    }
  }
  return undefined;
}

function areClose(a: string | null, b: string | null): boolean {
  if (!a || !b) return false;
  const [x, y] = [Number(a), Number(b)];
  const scale = Math.max(Math.abs(x), Math.abs(y));
  return Number.isFinite(scale) && Math.abs(x - y) <= RELATIVE_TOLERANCE * scale;
}

function preview(rows: readonly Row[]): string {
  const lines = rows.slice(0, 12).map((row) => `  ${JSON.stringify(row)}`);
  if (rows.length > lines.length) lines.push(`  and ${rows.length - lines.length} more`);
  return lines.join('\n');
}
