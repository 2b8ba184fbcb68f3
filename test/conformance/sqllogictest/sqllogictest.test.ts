// SHOAL_SQLLOGICTEST is `all`, the share of the queries to run, or places such as `select1:95`.

import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Connection } from '../../../leader/client/connection.ts';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { Random } from '../../sql/fuzz/random.ts';
import { EXCEPTIONS } from './exceptions.ts';
import { type QueryRecord, readRecords, render } from './records.ts';

if (!process.env.SHOAL_CORPUS) throw new Error('SHOAL_CORPUS must name the folder of the corpus');
const FOLDER = join(process.env.SHOAL_CORPUS, 'sqllogictest');

const CHOICE = process.env.SHOAL_SQLLOGICTEST ?? '0.005';
const SEED = process.env.SHOAL_FUZZ_SEED ?? 1;
const CONNECTIONS = 4;
const TIMEOUT_MS = 2 * 60 * 60 * 1000;

const FILES = [
  'random-aggregates',
  'random-expr',
  'random-groupby',
  'random-select',
  'select1',
  'select2',
  'select4',
  'select5',
].map((name) => {
  const { statements, queries } = readRecords(join(FOLDER, `${name}.test`));
  return { name, statements, total: queries.length, queries: choose(name, queries) };
});

function choose(name: string, queries: readonly QueryRecord[]): QueryRecord[] {
  const share = CHOICE === 'all' ? 1 : Number(CHOICE);
  const places = new Set(CHOICE.split(/[\s,]+/));
  const random = new Random(SEED, name);
  return queries.filter(({ line }) => random.chance(share) || places.has(`${name}:${line}`));
}

/** Each INSERT is a commit and a file, so those into the same columns are made one. */
function withInsertsMerged(statements: readonly string[]): string[] {
  const rowsByHead = new Map<string, string[]>();
  for (const sql of statements) {
    const [, head = sql, row] = /^(INSERT .*? VALUES)(.*)$/s.exec(sql) ?? [];
    rowsByHead.set(head, [...(rowsByHead.get(head) ?? []), row ?? '']);
  }
  return [...rowsByHead].map(([head, rows]) => head + rows.join());
}

let cluster: TestCluster;
let connections: Connection[];

beforeAll(async () => {
  cluster = await startCluster({ nodes: 1, slices: 1 });
  connections = await Promise.all(Array.from({ length: CONNECTIONS }, () => cluster.connect()));
});
afterAll(() => cluster?.stop());

/** What is wrong with the answer, if anything is. */
async function fault(connection: Connection, query: QueryRecord, labels: Map<string, string>) {
  try {
    const { columns, rows } = await fetchAll(connection, query.sql);
    if (columns.length !== query.types.length) return `${columns.length} columns`;
    const { lines, hash } = render(query, rows);
    const [got, expected] = [lines.join(' '), query.expected.join(' ')];
    if (got !== expected) return `got [${got}], not [${expected}]`;
    if (!query.label) return undefined;
    if (!labels.has(query.label)) labels.set(query.label, hash);
    return labels.get(query.label) === hash ? undefined : `differs from ${query.label}`;
  } catch (error) {
    return `${error.sqlState} ${error.message.split('\n')[0]}`;
  }
}

test('the corpus is read whole', () => {
  expect(FILES.reduce((sum, { total }) => sum + total, 0)).toBe(42_883);
});

test.each(FILES.filter(({ queries }) => queries.length > 0))(
  '$name',
  async ({ name, statements, queries }) => {
    await fetchAll(connections[0], `CREATE SCHEMA "${name}"`);
    for (const connection of connections) await fetchAll(connection, `SET search_path = '${name}'`);
    for (const sql of withInsertsMerged(statements)) await fetchAll(connections[0], sql);

    const labels = new Map<string, string>();
    const failures: string[] = [];
    const pending = queries.values();
    const work = async (connection: Connection) => {
      for (const query of pending) {
        const place = `${name}:${query.line}`;
        const found = await fault(connection, query, labels);
        const excepted = EXCEPTIONS.get(place);
        if (excepted ? found?.startsWith(excepted) : !found) continue;
        failures.push(place);
        // At once, since the whole corpus takes long.
        console.error(
          place,
          `${found ?? 'is listed, but passes'}:`,
          query.sql.replace(/\s+/g, ' '),
        );
      }
    };
    await Promise.all(connections.map(work));
    expect(failures).toEqual([]);
  },
  TIMEOUT_MS,
);
