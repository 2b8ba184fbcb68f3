import {
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { startDaemon } from '../harness/daemon.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { failureOf } from '../harness/failure.ts';
import { falsifyStatistics } from '../harness/false-statistics.ts';
import { quoteText } from '../harness/lake.ts';
import { tempDir } from '../harness/temp.ts';

let cluster: TestCluster;
let oracle: Oracle;

beforeAll(async () => {
  [cluster, oracle] = await Promise.all([startCluster({ nodes: 3, slices: 1 }), openOracle()]);
});
afterAll(async () => {
  oracle.close();
  await cluster.stop();
});

async function write(path: string, query: string, options = 'COMPRESSION uncompressed') {
  await oracle.run(`COPY (${query}) TO ${quoteText(path)} (FORMAT parquet, ${options})`);
  return path;
}

const scratchFile = () => join(tempDir(), 'data.parquet');

describe('files that change between runs', () => {
  test('an overwritten file of the same size and time shows its new rows', async () => {
    const path = await write(scratchFile(), 'SELECT i AS n FROM range(100, 200) AS t(i)');
    const sql = `SELECT min(n), sum(n) FROM '${path}' WHERE n > 0`;
    const { size } = statSync(path);
    const stamp = () => utimesSync(path, 1_700_000_000, 1_700_000_000);
    stamp();
    for (const _ of ['cold', 'cached']) expect(await cluster.rows(sql)).toEqual([['100', '14950']]);

    const other = await write(scratchFile(), 'SELECT i AS n FROM range(300, 400) AS t(i)');
    writeFileSync(path, readFileSync(other));
    stamp();
    expect(statSync(path).size).toBe(size);
    expect(await cluster.rows(sql)).toEqual([['300', '34950']]);
  });

  test('a view follows its files as they come, go and outgrow the cached code', async () => {
    const folder = tempDir();
    await write(join(folder, 'old.parquet'), 'SELECT i AS k FROM range(10) AS t(i)');
    await cluster.rows(`CREATE VIEW growing AS SELECT k FROM '${folder}/*.parquet'`);
    const find = (key: string) =>
      cluster.rows(
        'SELECT l.k, count(*) FROM growing AS l JOIN growing USING (k) WHERE l.k = $1 GROUP BY l.k',
        [{ value: key }],
      );
    expect(await find('7')).toEqual([['7', '1']]);
    expect(await find('9007199254740993')).toEqual([]);

    await write(join(folder, 'new.parquet'), 'FROM (VALUES (9007199254740993), (NULL)) AS t(k)');
    expect(await find('9007199254740993')).toEqual([['9007199254740993', '1']]);
    rmSync(join(folder, 'old.parquet'));
    expect(await find('7')).toEqual([]);
  });

  test('a column that comes back with another type is read afresh', async () => {
    const path = await write(scratchFile(), 'SELECT 1 AS k, 2 AS v');
    const sql = `SELECT v FROM '${path}'`;
    expect(await cluster.rows(sql)).toEqual([['2']]);
    await write(path, 'SELECT 1 AS k');
    expect((await failureOf(cluster.rows(sql))).sqlState).toBe('42703');
    await write(path, "SELECT 'two' AS v, 1 AS k");
    expect(await cluster.rows(sql)).toEqual([['two']]);
  });
});

test('answers are the same with each cache off', async () => {
  const path = await write(scratchFile(), 'FROM range(10000) AS t(n)', 'ROW_GROUP_SIZE 2048');
  for (const cache of ['enable_object_cache', 'enable_external_file_cache', 'enable_code_cache']) {
    await cluster.rows(`SET ${cache} = false`);
    expect(await cluster.rows(`SELECT sum(n) FROM read_parquet('${path}')`)).toEqual([
      ['49995000'],
    ]);
    await cluster.rows(`RESET ${cache}`);
  }
});

test('files of INT32 and INT64 are one BIGINT column, also with no rows', async () => {
  const folder = tempDir();
  await write(join(folder, '1.parquet'), 'SELECT 1::INTEGER AS n');
  await write(join(folder, '2.parquet'), 'SELECT 5000000000 AS n');
  const expected = { 0: [['1'], ['5000000000']], 1: [['5000000000']], 5000000000: [] };
  for (const [floor, rows] of Object.entries(expected)) {
    const sql = `SELECT n FROM '${folder}/*.parquet' WHERE n > ${floor} ORDER BY n`;
    const columns = [{ name: 'n', type: { kind: 'bigint' } }];
    expect(await cluster.query(sql)).toMatchObject({ columns, rows });
  }
});

test('a path full of quotes is only a path', async () => {
  const path = await write(join(tempDir(), `it's \`a\` "$b" é.parquet`), 'SELECT 42 AS n');
  expect(await cluster.rows(`SELECT n FROM ${quoteText(path)}`)).toEqual([['42']]);
});

test('hive values come back as they were written', async () => {
  const folder = tempDir();
  const values = ['', '5%', 'NULL', 'k=v', 'x/y', null];
  const rows = values.map((value, n) => `(${n}, ${value === null ? 'NULL' : quoteText(value)})`);
  await write(folder, `FROM (VALUES ${rows}) AS t(n, tag)`, 'PARTITION_BY (tag)');
  const sql = `SELECT tag FROM '${folder}/**/*.parquet' ORDER BY n`;
  expect(await cluster.rows(sql)).toEqual(values.map((value) => [value]));
});

describe('statistics as other writers leave them', () => {
  test('bounds that leave out NaN', async () => {
    const path = await write(scratchFile(), "FROM (VALUES (4::DOUBLE), ('NaN')) AS t(x)");
    falsifyStatistics(path, 'x', { min: 4, max: 4 });
    for (const condition of ['x > 9', 'x <> 4', 'x = 4']) {
      const rows = await cluster.rows(`SELECT count(*) FROM '${path}' WHERE ${condition}`);
      expect(rows, condition).toEqual([['1']]);
    }
  });

  test('shortened bounds of text', async () => {
    const text = `${'a'.repeat(300)}z`;
    const path = await write(scratchFile(), `SELECT '${text}' AS s`);
    falsifyStatistics(path, 's', { min: 'aaaa', max: 'aaab' });
    expect(await cluster.rows(`SELECT min(s), max(s) FROM '${path}'`)).toEqual([[text, text]]);
    expect(await cluster.rows(`SELECT s FROM '${path}' WHERE s = '${text}'`)).toEqual([[text]]);
  });

  test('no count of NULLs', async () => {
    const folder = tempDir();
    for (const [name, rows] of ['(0)', '(NULL), (50)'].entries()) {
      const path = await write(join(folder, `${name}.parquet`), `FROM (VALUES ${rows}) AS t(x)`);
      falsifyStatistics(path, 'x', { nullCount: null });
    }
    for (const tail of ['ORDER BY x NULLS FIRST LIMIT 1', 'WHERE x IS NULL']) {
      expect(await cluster.rows(`SELECT x FROM '${folder}/*.parquet' ${tail}`)).toEqual([[null]]);
    }
  });
});

describe('a bad file gives one message that names it', () => {
  const good = async () => readFileSync(await write(scratchFile(), 'FROM range(5000) AS t(n)'));

  test.each([
    ['missing', '58P01', /does not exist/, undefined],
    ['empty', 'XX001', /empty/, () => ''],
    ['truncated', 'XX001', /truncated/, (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1)],
    ['not Parquet', 'XX001', /not a Parquet file/, () => 'id,name\n1,Ada\n2,Ben\n'],
    [
      'a ruined footer',
      'XX001',
      /corrupt/,
      (bytes: Buffer) => bytes.fill(255, bytes.length - 200, bytes.length - 8),
    ],
    ['a ruined page', 'XX001', /corrupt/, (bytes: Buffer) => bytes.fill(255, 4, 40)],
  ])('%s', async (_, sqlState, reason, spoil) => {
    const path = scratchFile();
    if (spoil) writeFileSync(path, spoil(await good()));
    const failure = await failureOf(cluster.rows(`SELECT sum(n) FROM '${path}'`));
    expect(failure).toEqual({ sqlState, text: expect.stringMatching(reason) });
    expect(failure.text).toContain(path);

    // The failure is not remembered.
    writeFileSync(path, await good());
    expect(await cluster.rows(`SELECT sum(n) FROM '${path}'`)).toEqual([['12497500']]);
  });

  test('among good ones', async () => {
    const folder = tempDir();
    for (const name of ['a', 'c']) writeFileSync(join(folder, `${name}.parquet`), await good());
    writeFileSync(join(folder, 'b.parquet'), '');
    const { text } = await failureOf(cluster.rows(`SELECT count(*) FROM '${folder}/*.parquet'`));
    expect(text).toContain(join(folder, 'b.parquet'));
  });

  test('a glob that matches nothing', async () => {
    const glob = join(tempDir(), '*.parquet');
    const failure = await failureOf(cluster.rows(`SELECT * FROM '${glob}'`));
    expect(failure).toEqual({ sqlState: '58P01', text: expect.stringContaining(glob) });
  });

  // The one path that names another folder in each process, as a local path does on each machine.
  const OWN_FOLDER = '/proc/self/cwd';

  test.runIf(existsSync(OWN_FOLDER))('a file that one node cannot see', async () => {
    const [here, data] = [tempDir(), tempDir()];
    mkdirSync(join(here, 'lake'));
    for (let i = 0; i < 6; i++) writeFileSync(join(here, `lake/${i}.parquet`), await good());
    const leader = await startCluster({ nodes: 1, slices: 1, cwd: here, args: ['--data', data] });
    onTestFinished(() => leader.stop());
    const sql = `SELECT sum(n) FROM '${OWN_FOLDER}/lake/*.parquet'`;
    expect(await leader.rows(sql)).toEqual([['74985000']]);

    const flags = ['--leader', leader.address, '--slices', '1', '--data', data];
    const blind = await startDaemon(['compute', ...flags], { cwd: tempDir() });
    const { sqlState, text } = await failureOf(leader.rows(sql));
    expect(sqlState).toBe('58P01');
    expect(text).toMatch(/lake\/\d\.parquet/);
    expect(text).toMatch(/\bnode\b/);

    blind.child.kill();
    await blind.ended;
  });
});

describe('files that differ', () => {
  let folder: string;
  let union: string;
  beforeAll(async () => {
    folder = tempDir();
    const lists = [
      'n::INT k, (n / 10.0)::DECIMAL(6,1) price',
      "n + 5000 k, (n / 1000.0)::DECIMAL(9,3) price, 'x' || n % 3 note",
    ];
    for (const [at, list] of lists.entries()) {
      await oracle.run(`COPY (SELECT ${list} FROM range(5000) t(n))
        TO ${quoteText(join(folder, `${at}.parquet`))} (ROW_GROUP_SIZE 2048)`);
    }
    union = `read_parquet(${quoteText(join(folder, '*'))}, union_by_name = true, filename = true)`;
  });

  test.each([
    'price = 2.5',
    'price > 499',
    'note IS NULL',
    "note = 'x1'",
    "filename LIKE '%1.parquet'",
  ])('are one table under %s, whatever the cache holds of them alone', async (filter) => {
    await cluster.rows(`SELECT sum(price) FROM ${quoteText(join(folder, '0.parquet'))}`);
    const sql = `SELECT count(*), sum(k), sum(price), max(note), min(filename) FROM ${union} WHERE ${filter}`;
    expect(await cluster.rows(sql)).toEqual(await oracle.rows(sql));
  });

  test('are described as in DuckDB: by path, function, view or query', async () => {
    const view = `CREATE VIEW differing AS FROM ${union}`;
    await Promise.all([cluster.rows(view), oracle.run(view)]);
    const file = quoteText(join(folder, '0.parquet'));
    for (const subject of [
      file,
      `FROM ${union}`,
      'differing',
      'SELECT k + 1 AS next FROM differing',
    ]) {
      const { columns, rows } = await cluster.query(`DESCRIBE ${subject}`);
      const expected = await oracle.query(`DESCRIBE ${subject}`);
      expect([columns.map(({ name }) => name), rows]).toEqual([expected.names, expected.rows]);
    }
  });
});
