// Transactions that overlap one another or a VACUUM, and the past that VACUUM keeps or removes.

import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { textRows } from '../../../leader/client/rows.ts';
import { failureOf } from '../../harness/failure.ts';
import { tempDir } from '../../harness/temp.ts';
import { filesUnder, series, startWarehouse, type TestWarehouse } from './warehouse.ts';

let warehouse: TestWarehouse;
let run: TestWarehouse['run'];
let other: TestWarehouse['run'];
let tables = 0;

beforeAll(async () => {
  warehouse = await startWarehouse();
  run = warehouse.run;
  other = await warehouse.session();
});
afterAll(() => warehouse.stop());

/** The keys 1 to 6, in two files whose ranges overlap. */
async function newTable(): Promise<string> {
  const t = `t${tables++}`;
  await run(
    `CREATE TABLE ${t} (k INTEGER) SORTKEY (k)`,
    `INSERT INTO ${t} VALUES (1), (3), (5)`,
    `INSERT INTO ${t} VALUES (2), (4), (6)`,
  );
  return t;
}

const keys = async (from: string, session = run) =>
  (await session(`SELECT k FROM ${from} ORDER BY k`)).join(' ');

async function now(): Promise<string> {
  const moment = new Date().toISOString();
  await sleep(3);
  return `AT (TIMESTAMP => '${moment}'::TIMESTAMPTZ)`;
}

function plant(path: string, daysOld: number): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, 'x');
  const time = new Date(Date.now() - daysOld * 86_400_000);
  utimesSync(path, time, time);
  return path;
}

describe('a transaction that others overtake', () => {
  const insert = (k: number) => `INSERT INTO @ VALUES (${k})`;
  const remove = (k: number) => `DELETE FROM @ WHERE k = ${k}`;
  const update = (k: number) => `UPDATE @ SET k = k * 10 WHERE k = ${k}`;
  const [truncate, vacuum] = ['TRUNCATE @', 'VACUUM @'];

  // It takes its snapshot, the others commit, and then it writes.
  test.each([
    [[insert(7)], [insert(8)], true, '1 2 3 4 5 6 7 8'],
    [[insert(7)], [truncate], true, '7'],
    [[remove(1)], [remove(3), update(5)], true, '2 4 6 50'],
    [[remove(1)], [remove(1)], false, '2 3 4 5 6'],
    [[update(1)], [remove(3), update(1)], false, '2 4 5 6 10'],
    [[remove(1)], [truncate], false, ''],
    [[truncate], [insert(7)], false, '1 2 3 4 5 6 7'],
    [[truncate, insert(7)], [remove(1)], false, '2 3 4 5 6'],
    [[insert(7), remove(7), insert(8)], [remove(1)], true, '2 3 4 5 6 8'],
    [[truncate, insert(7)], [vacuum], true, '7'],
    [['ALTER TABLE @ ADD COLUMN v INTEGER', insert(7)], [vacuum], true, '1 2 3 4 5 6 7'],
    [[update(1)], [vacuum], true, '2 3 4 5 6 10'],
    [[remove(1)], [remove(2), vacuum, insert(0), vacuum, insert(9)], true, '0 3 4 5 6 9'],
    [[remove(1)], [remove(1), vacuum], false, '2 3 4 5 6'],
    [[remove(1)], [vacuum, remove(1)], false, '2 3 4 5 6'],
    [[remove(1)], [vacuum, truncate], false, ''],
  ])('%j after %j commits: %s', async (mine, theirs, commits, expected) => {
    const t = await newTable();
    await other('BEGIN', `SELECT count(*) FROM ${t}`);
    for (const sql of theirs)
      await (sql === vacuum ? warehouse.purge(t) : run(sql.replace('@', t)));
    expect(await keys(t, other)).toBe('1 2 3 4 5 6');
    await other(...mine.map((sql) => sql.replace('@', t)));
    if (commits) await other('COMMIT');
    else expect((await failureOf(other('COMMIT'))).sqlState).toBe('40001');
    expect(await keys(t)).toBe(expected);
    await warehouse.purge(t);
    expect(await keys(`iceberg_scan('${await warehouse.location(t)}')`)).toBe(expected);
  });
});

describe('time travel', () => {
  test('reaches each state until VACUUM expires it', async () => {
    const before = await now();
    const t = await newTable();
    const full = await now();
    await run(`DELETE FROM ${t} WHERE k > 2`);
    const cut = await now();
    await run(`TRUNCATE ${t}`, `INSERT INTO ${t} VALUES (9)`, 'VACUUM');
    expect(await keys(`${t} ${full}`)).toBe('1 2 3 4 5 6');
    expect(await keys(`${t} ${cut}`)).toBe('1 2');
    expect((await failureOf(keys(`${t} ${before}`))).text).toContain('did not exist yet');

    await other('BEGIN', `SELECT * FROM ${t} ${cut}`);
    await warehouse.purge(t);
    expect(await keys(`${t} ${cut}`, other)).toBe('1 2');
    expect((await failureOf(keys(`${t} ${full}`, other))).text).toContain('expired');
    await other('ROLLBACK');
    await warehouse.purge(t);
    expect((await failureOf(keys(`${t} ${cut}`))).text).toContain('expired');
    expect(await keys(`${t} ${await now()}`)).toBe('9');
    expect(await warehouse.dataFiles(t)).toHaveLength(1);
  });

  test("trusts none of today's keys, indexes and NOT NULL", async () => {
    await run(
      'CREATE TABLE past (k INT DISTKEY, v INT) SORTKEY (k)',
      `INSERT INTO past SELECT i, nullif(100 - i, 50) FROM ${series(1, 100)}`,
    );
    const then = `past ${await now()}`;
    await run(
      'DELETE FROM past WHERE v IS NULL',
      'ALTER TABLE past ADD z INT DEFAULT 3 NOT NULL, ALTER DISTKEY v, ALTER SORTKEY (v)',
      'ALTER TABLE past ALTER v SET NOT NULL',
      'CREATE INDEX ON past (v)',
    );
    expect(await run(`SELECT count(*), count(v), count(z) FROM ${then}`)).toEqual([
      ['100', '99', '0'],
    ]);
    expect(await run(`SELECT k FROM ${then} WHERE v = 7`)).toEqual([['93']]);
    expect(await run(`SELECT count(*) FROM ${then} JOIN past b USING (v)`)).toEqual([['99']]);
  });

  test('is refused across a change of type that rewrote the table', async () => {
    const t = await newTable();
    const moment = await now();
    await run(`ALTER TABLE ${t} ALTER COLUMN k TYPE BIGINT`);
    expect(await keys(`${t} ${moment}`)).toBe('1 2 3 4 5 6');
    await run(`ALTER TABLE ${t} ALTER COLUMN k TYPE DECIMAL(30, 2)`);
    expect((await failureOf(keys(`${t} ${moment}`))).text).toContain('changed type');
  });
});

describe('VACUUM', () => {
  async function liveFiles(t: string) {
    const { snapshots } = JSON.parse(readFileSync(await warehouse.location(t), 'utf8'));
    const { summary } = snapshots.at(-1);
    return `${summary['total-data-files']} data, ${summary['total-delete-files']} deletes`;
  }

  test.each([
    ['@', '1 data, 0 deletes'],
    ['FULL @ TO 100 PERCENT BOOST', '1 data, 0 deletes'],
    ['SORT ONLY @', '1 data, 0 deletes'],
    ['REINDEX @', '1 data, 0 deletes'],
    ['RECLUSTER public.@', '1 data, 0 deletes'],
    ['DELETE ONLY @', '2 data, 0 deletes'],
    ['DELETE ONLY @ TO 75 PERCENT', '2 data, 1 deletes'],
    ['@ TO 40 PERCENT', '2 data, 1 deletes'],
  ])('%s leaves %s, and a second does nothing', async (rest, expected) => {
    const t = await newTable();
    await run(`DELETE FROM ${t} WHERE k = 3`);
    await warehouse.purge(rest.replace('@', t));
    expect(await liveFiles(t)).toBe(expected);
    expect(await keys(t)).toBe('1 2 4 5 6');
    const location = await warehouse.location(t);
    await warehouse.purge(rest.replace('@', t));
    expect(await warehouse.location(t)).toBe(location);
  });

  test('leaves a fresh table alone, and makes an upserted one like it', async () => {
    await run(`CREATE TABLE u DISTKEY (k) SORTKEY (k) AS SELECT i AS k FROM ${series(1, 2000)}`);
    const location = await warehouse.location('u');
    await run('VACUUM u');
    expect(await warehouse.location('u')).toBe(location);
    for (const rest of [1, 2, 3]) await run(`UPDATE u SET k = k WHERE k % 50 = ${rest}`);
    await warehouse.purge('u');
    expect(await warehouse.dataFiles('u')).toHaveLength(16);
    expect(await run('SELECT count(*), sum(k) FROM u')).toEqual([['2000', '2001000']]);
  });

  test('refuses a transaction block, and bad arguments', async () => {
    expect((await failureOf(other('BEGIN', 'VACUUM'))).sqlState).toBe('25001');
    await other('ROLLBACK');
    expect((await failureOf(run('VACUUM nothing'))).sqlState).toBe('42P01');
    expect((await failureOf(run('VACUUM TO 101 PERCENT'))).text).toContain('0 to 100');
    for (const value of ["'-1 day'", '30']) {
      expect((await failureOf(run(`SET snapshot_retention = ${value}`))).sqlState).toBe('22023');
    }
  });

  test('removes old orphans and dropped tables, and nothing that is not its own', async () => {
    const [t, dropped, linked] = [await newTable(), await newTable(), await newTable()];
    const { data } = warehouse;
    const [folder, droppedFolder] = [await warehouse.folder(t), await warehouse.folder(dropped)];
    const outside = join(tempDir(), 'moved');
    const linkedData = join(await warehouse.folder(linked), 'data');
    renameSync(linkedData, outside);
    symlinkSync(outside, linkedData);
    const orphans = [
      join(folder, 'data/lost.parquet'),
      join(folder, 'metadata/.draft.tmp'),
      join(data, `tables/${crypto.randomUUID()}/data/a.parquet`),
      join(data, `temp/${crypto.randomUUID()}/data/a.parquet`),
    ].map((path) => plant(path, 8));
    const young = plant(join(folder, 'data/young.parquet'), 6);
    const foreign = [
      join(data, 'notes.txt'),
      join(data, 'tables/mine/data/a.parquet'),
      join(data, 'temp/a.csv'),
      join(outside, 'a.parquet'),
    ].map((path) => plant(path, 30));
    await other('CREATE TEMP TABLE scratch AS SELECT 1 AS k');

    await run(`DROP TABLE ${dropped}`, 'VACUUM');
    expect(orphans.filter(existsSync)).toEqual([]);
    expect([young, droppedFolder].every(existsSync)).toBe(true);
    await warehouse.purge();
    expect([young, droppedFolder].filter(existsSync)).toEqual([]);
    expect(foreign.filter(existsSync)).toEqual(foreign);
    expect(await keys('scratch', other)).toBe('1');
  });

  test('spares what open transactions have written, and a dropped table that they see', async () => {
    const [t, dropped] = [await newTable(), await newTable()];
    await other(
      'BEGIN',
      `UPDATE ${t} SET k = 7 WHERE k = 1`,
      `CREATE TABLE born AS SELECT * FROM ${t}`,
    );
    await run(`DROP TABLE ${dropped}`);
    await warehouse.purge();
    expect(await keys(dropped, other)).toBe('1 2 3 4 5 6');
    await other('COMMIT');
    expect([await keys(t), await keys('born')]).toEqual(['2 3 4 5 6 7', '2 3 4 5 6 7']);
  });

  test('spares a result that is still being read', async () => {
    await run('CREATE TABLE long (k BIGINT) DISTKEY (k)');
    await run(`INSERT INTO long SELECT i FROM ${series(1, 2000)}`);
    const connection = await warehouse.cluster.connect();
    const sql = `SELECT k, repeat('x', 200) || i::VARCHAR FROM long, ${series(1, 100)}`;
    let rows = 0;
    for await (const _ of textRows(await connection.query(sql))) {
      if (rows++ > 0) continue;
      await run('TRUNCATE long');
      await warehouse.purge('long');
      expect(await warehouse.dataFiles('long')).toHaveLength(16);
    }
    expect(rows).toBe(200_000);
    await expect
      .poll(() => warehouse.purge('long').then(() => warehouse.dataFiles('long')))
      .toEqual([]);
  });

  test('runs beside readers and writers, none of whom fails', async () => {
    await run(`CREATE TABLE busy AS SELECT i AS k, 0 AS n FROM ${series(1, 100)}`);
    let isBusy = true;
    const repeat = async (work: () => Promise<unknown>) => {
      while (isBusy) await work();
    };
    const write = async (statement: string) => {
      const session = await warehouse.session();
      for (let round = 0; round < 12; round++) await session(statement).then(() => sleep(15));
    };
    const beside = Promise.all([
      repeat(() => warehouse.purge('busy')),
      repeat(async () =>
        expect(await run('SELECT count(*) FROM busy WHERE k > 0')).toEqual([['100']]),
      ),
    ]);
    const writers = Promise.all([
      write('UPDATE busy SET n = n + 1 WHERE k = 1'),
      write('UPDATE busy SET n = n + 1 WHERE k = 2'),
      write('INSERT INTO busy VALUES (0, 1)'),
    ]).finally(() => {
      isBusy = false;
    });
    await Promise.all([writers, beside]);
    expect(await run('SELECT sum(n) FROM busy')).toEqual([['36']]);
  });

  test("on a copy of --data touches none of the original's files, and cuts all ties", async () => {
    const t = await newTable();
    await run(`DELETE FROM ${t} WHERE k = 1`);
    // The original's own leader writes its query history, and perhaps a checkpoint, meanwhile.
    const isAtRest = (path) => !/catalog\/(history|checkpoint|\.)/.test(path);
    const originals = () => filesUnder(warehouse.data).filter(isAtRest);
    const [data, before] = [tempDir(), originals()];
    cpSync(warehouse.data, data, { recursive: true, dereference: true, filter: isAtRest });
    const copy = await startWarehouse(data);
    try {
      await copy.run(`DELETE FROM ${t} WHERE k = 2`);
      expect(await keys(t, copy.run)).toBe('3 4 5 6');
      await copy.purge(t);
      expect(await keys(`iceberg_scan('${await copy.location(t)}')`, copy.run)).toBe('3 4 5 6');
      expect(await copy.dataFiles(t)).toHaveLength(1);
    } finally {
      await copy.stop();
    }
    expect(originals()).toEqual(before);
    expect(await keys(t)).toBe('2 3 4 5 6');
  });

  test('on a second leader fails the writer whose files it may have removed', async () => {
    const t = await newTable();
    const second = await startWarehouse(warehouse.data);
    try {
      await other('BEGIN', `INSERT INTO ${t} VALUES (7)`);
      await second.purge(t);
      expect((await failureOf(other('COMMIT'))).sqlState).toBe('40001');
      expect(await keys(t)).toBe('1 2 3 4 5 6');

      // The storage's clock lags, so files that were written after the cutoff look older than it.
      const committed = await warehouse.dataFiles(t);
      await other('BEGIN', `INSERT INTO ${t} VALUES (7)`);
      const [added] = (await warehouse.dataFiles(t)).filter((name) => !committed.includes(name));
      const lagging = new Date(Date.now() - 120_000);
      utimesSync(join(await warehouse.folder(t), 'data', added), lagging, lagging);
      await second.run("SET snapshot_retention = '1 minute'", `VACUUM ${t}`);
      expect((await failureOf(other('COMMIT'))).sqlState).toBe('40001');

      await other('BEGIN', `INSERT INTO ${t} VALUES (8)`);
      await second.run(`VACUUM ${t}`);
      await other('COMMIT');
      expect(await keys(t)).toBe('1 2 3 4 5 6 8');
    } finally {
      await second.stop();
    }
  });
});
