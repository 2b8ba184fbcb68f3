// The format is described at https://www.sqlite.org/sqllogictest/doc/trunk/about.wiki

import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Row } from '../../harness/compare.ts';

const ENGINE = 'postgresql';
const HASHED = /^\d+ values hashing to /;

export interface QueryRecord {
  readonly line: number;
  readonly sql: string;
  /** A letter for each column: I, R or T. */
  readonly types: string;
  readonly sort: string;
  /** Queries with one label have one result. */
  readonly label?: string;
  /** A line for each value, or one with their hash. */
  readonly expected: readonly string[];
}

/** The statements can all run first: none after a query changes any rows. */
export function readRecords(path: string) {
  const statements: string[] = [];
  const queries: QueryRecord[] = [];
  let line = 1;
  for (const block of readFileSync(path, 'utf8').replaceAll('\r', '').split('\n\n')) {
    const lines = block.split('\n').filter((each) => each && !each.startsWith('#'));
    const start = lines.findIndex((each) => !/^(skipif|onlyif) /.test(each));
    if (start >= 0 && lines.slice(0, start).every(admitsEngine)) {
      const [kind, types, sort, label] = lines[start].split(' ');
      const divider = lines.includes('----') ? lines.indexOf('----') : lines.length;
      const sql = lines.slice(start + 1, divider).join('\n');
      const expected = lines.slice(divider + 1);
      const isSetUp = queries.length === 0 || sql.startsWith('CREATE INDEX');
      if (kind === 'query') queries.push({ line, sql, types, sort, label, expected });
      else if (lines[start] === 'statement ok' && isSetUp) statements.push(sql);
      else if (kind !== 'hash-threshold') throw new Error(`${path}:${line}: ${lines[start]}`);
    }
    line += block.split('\n').length + 1;
  }
  return { statements, queries };
}

function admitsEngine(condition: string): boolean {
  const [word, engine] = condition.split(' ');
  return (word === 'onlyif') === (engine === ENGINE);
}

/** The rows as the record would have them, and their hash. */
export function render({ types, sort, expected }: QueryRecord, rows: readonly Row[]) {
  const texts = rows.map((row) => row.map((value, index) => renderValue(value, types[index])));
  // NUL sorts first, so this compares value by value.
  if (sort === 'rowsort') texts.sort((a, b) => (a.join('\0') < b.join('\0') ? -1 : 1));
  const values = sort === 'valuesort' ? texts.flat().sort() : texts.flat();
  const md5 = createHash('md5').update(values.map((value) => `${value}\n`).join(''));
  const hash = `${values.length} values hashing to ${md5.digest('hex')}`;
  return { lines: HASHED.test(expected[0]) ? [hash] : values, hash };
}

function renderValue(value: string | null, type: string): string {
  if (value === null) return 'NULL';
  if (type === 'I') return `${Math.trunc(Number(value))}`;
  if (type === 'R') return Number(value).toFixed(3);
  return value === '' ? '(empty)' : value.replace(/[^ -~]/g, '@');
}
