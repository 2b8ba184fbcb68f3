// What runs while the faults fall, in text that DuckDB takes too.

import type { Moment } from './rig.ts';

export const FILES = 6;
const FILE_ROWS = 5000;

export const factsOf = (file: number) =>
  `SELECT i, i * 7919 % 3000 AS g, i % 97 AS v
  FROM generate_series(${file * FILE_ROWS + 1}, ${(file + 1) * FILE_ROWS}) t(i)`;

export interface Statement {
  readonly name: string;
  /** Those that it is sure to come to. */
  readonly moments: readonly Moment[];
  /** Those after which it is sure to use S3. By default, all. */
  readonly storeMoments?: readonly Moment[];
  /** Run before the fault is armed. */
  readonly setup?: readonly string[];
  readonly sql: readonly string[];
  /** In place of `sql`, if DuckDB spells it otherwise. */
  readonly oracle?: readonly string[];
  /** Reads what a write has left, in order. */
  readonly check?: string;
  readonly oracleCheck?: string;
  /** Its rows come in no order, each node's as they are made. */
  readonly streams?: boolean;
}

const READ: Moment[] = ['scan', 'exchange', 'merge'];
const COMMIT: Moment[] = ['files', 'metadata', 'log'];
const DROP = 'DROP TABLE IF EXISTS t';
const EMPTY = [DROP, 'CREATE TABLE t (g BIGINT, v BIGINT)'];
const FILLED = [DROP, 'CREATE TABLE t AS SELECT g, v FROM facts WHERE i <= 4000'];
const check = 'SELECT g, v FROM t ORDER BY g, v';

/** The value as it is, by code that no other number gives: the leader must ask Redis for it. */
function disguised(value: string, number: number): string {
  const wrap = (inner: string, digit: string) =>
    digit === '1' ? `abs(${inner})` : `greatest(${inner}, 0)`;
  return [...number.toString(2)].reduce(wrap, value);
}

/** `id` is new for each fault. */
export function statements(id: number, needsNewCode: boolean): Statement[] {
  const total = needsNewCode ? disguised('sum(v)', id) : 'sum(v)';
  // The leader merges the subquery's rows, and the nodes then scan again.
  const totals = `SELECT g, (${total})::BIGINT AS v FROM facts
    WHERE i > (SELECT i FROM facts ORDER BY i LIMIT 1 OFFSET 99) GROUP BY g`;
  const read = { moments: READ, storeMoments: ['scan'] };
  const write = { moments: [...READ, ...COMMIT], check };
  const out = `s3://lake/out/${id}/`;
  return [
    {
      ...read,
      name: 'sorted groups',
      sql: [`SELECT g, ${total} FROM facts GROUP BY g ORDER BY g`],
    },
    {
      ...read,
      name: 'join',
      sql: [`SELECT count(*), sum(a.v * b.i) FROM facts a JOIN facts b USING (g)`],
    },
    {
      ...read,
      name: 'random shuffle',
      sql: [
        `SELECT sum(n), sum(s) FROM (SELECT count(*) AS n, ${total} AS s
        FROM (SELECT v, floor(random() * 5000) AS r FROM facts) GROUP BY r)`,
      ],
    },
    {
      ...read,
      name: 'unordered window',
      sql: [`SELECT i, sum(v) OVER (PARTITION BY g ORDER BY i) FROM facts`],
      streams: true,
    },
    {
      name: 'subquery',
      moments: READ,
      storeMoments: ['scan', 'merge'],
      sql: [`${totals} ORDER BY g`],
    },
    { ...write, name: 'INSERT', setup: EMPTY, sql: [`INSERT INTO t ${totals}`] },
    { ...write, name: 'CTAS', setup: [DROP], sql: [`CREATE TABLE t AS ${totals}`] },
    {
      ...write,
      name: 'UPDATE',
      setup: FILLED,
      sql: [`UPDATE t SET v = t.v + s.v FROM (${totals}) s WHERE s.g = t.g`],
    },
    {
      ...write,
      name: 'transaction',
      setup: FILLED,
      sql: [
        'BEGIN',
        `DELETE FROM t WHERE g IN (SELECT g FROM (${totals}) WHERE v % 2 = 0)`,
        `INSERT INTO t ${totals}`,
        'COMMIT',
      ],
    },
    {
      name: 'COPY',
      moments: ['scan', ...COMMIT],
      setup: EMPTY,
      sql: ["COPY t (g, v) FROM 's3://lake/in/' CSV"],
      oracle: ['INSERT INTO t SELECT g, v FROM facts'],
      check,
    },
    {
      name: 'UNLOAD',
      moments: [...READ, 'files'],
      sql: [`UNLOAD ($$${totals}$$) TO '${out}' PARQUET`],
      oracle: [],
      check: `SELECT g, v FROM '${out}*' ORDER BY g, v`,
      oracleCheck: `${totals} ORDER BY g`,
    },
    {
      name: 'VACUUM',
      moments: ['scan', ...COMMIT],
      setup: [...FILLED, 'DELETE FROM t WHERE v < 50'],
      sql: ['VACUUM t'],
      oracle: [],
      check,
    },
  ];
}
