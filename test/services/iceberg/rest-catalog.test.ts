import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { analyze, profiled } from '../../harness/counters.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { failureOf } from '../../harness/failure.ts';
import { createSecret, type Minio, startMinio } from '../../harness/minio.ts';
import { CLIENT, type RestCatalog, startRestCatalog, TOKEN } from '../../harness/rest-catalog.ts';
import { tempDir } from '../../harness/temp.ts';

const oracle = await openOracle();
const data = tempDir();
let shoal: TestCluster;
let minio: Minio;
let lake: RestCatalog;

beforeAll(async () => {
  const env = { AWS_EC2_METADATA_DISABLED: 'true' };
  [shoal, minio] = await Promise.all([
    startCluster({ nodes: 2, slices: 2, env, args: ['--data', data] }),
    startMinio(),
  ]);
  lake = await startRestCatalog(minio.port);
  await lake.python(readFileSync('test/services/iceberg/rest-tables.py', 'utf8'));
  await shoal.query(lake.attach('lake'));
});

afterAll(() => Promise.all([shoal?.stop(), lake?.stop(), minio?.stop()]));

const python = (script: string) => lake.python(script);
const value = (expression: string) => python(`result = ${expression}`);
const failure = (sql: string) => failureOf(shoal.query(sql));
const column = async (sql: string) => (await shoal.rows(sql)).map(([first]) => first);

/** What pyiceberg reads, as a table for DuckDB. */
async function scanned(table: string) {
  const path = join(tempDir(), 'scan.parquet');
  await python(`pq.write_table(catalog.load_table('${table}').scan().to_arrow(), '${path}')`);
  return `'${path}'`;
}

async function fileOf(query: string) {
  const path = join(tempDir(), 'rows.parquet');
  await oracle.run(`COPY (${query}) TO '${path}'`);
  return `'${path}'`;
}

describe('logging in', () => {
  test('by OAuth2 keeps its token, and gets another when that is revoked or runs out', async () => {
    const logins = async () => {
      const before = await value('state.logins');
      expect(await column('SHOW SCHEMAS FROM oauth')).not.toEqual([]);
      return (await value('state.logins')) - before;
    };
    await shoal.query(lake.attach('oauth', CLIENT));
    await logins();
    expect(await logins()).toBe(0);
    await python("tokens.intersection_update({'lasting-token'})");
    expect(await logins()).toBe(1);
    await python("tokens.intersection_update({'lasting-token'}); state.token_seconds = 0.001");
    await logins();
    await python('state.token_seconds = 3600');
    expect(await logins()).toBe(1);
  });

  test.each([
    ["TOKEN 'hush-hush'", 'Not authorized: Bearer *** (HTTP 401)'],
    ["CLIENT_ID 'shoal', CLIENT_SECRET 'hush-hush'", 'could not log in: unknown: *** (HTTP 401)'],
  ])('with a wrong %s names the attachment and hides the credential', async (options, words) => {
    const { sqlState, text } = await failure(lake.attach('wrong', options));
    expect(sqlState).toBe('28000');
    expect(text).toContain('Iceberg catalog "wrong"');
    expect(text).toContain(words);
    expect(text + shoal.output()).not.toContain('hush');
  });

  test('to a warehouse that does not exist fails', async () => {
    const attach = lake.attach('wrong').replace('main & more', 'other');
    expect(await failure(attach)).toMatchObject({ sqlState: '3D000' });
  });
});

describe('names', () => {
  test('are listed over many pages and levels, and found in any case', async () => {
    await python(`
      for name in ['Sales', 'Sales.eu', 'Sales.eu.north', 'x', 'y', 'z']: catalog.create_namespace(name)
      for at in range(5): create_numbers(f'Sales.eu.T{at}')
      append_numbers('Sales.eu.T4', 4)`);
    const schemas = (await shoal.rows('SHOW SCHEMAS FROM lake')).flat();
    expect(schemas).toEqual(expect.arrayContaining(['Sales', 'Sales.eu.north', 'default', 'z']));
    const tables = (await shoal.rows('SHOW TABLES FROM lake."Sales.eu"')).flat();
    expect(tables).toEqual(expect.arrayContaining(['T0', 'T1', 'T2', 'T3', 'T4']));
    await shoal.query(
      'CREATE TABLE lake."sales.eu.north".copy AS SELECT n FROM lake."sales.EU".t4',
    );
    expect(await value("numbers('Sales.eu.north.copy')")).toEqual([4]);
    expect(await failure('SELECT * FROM lake.x.t4')).toMatchObject({ sqlState: '42P01' });
  });

  test('that differ only in case are never guessed between', async () => {
    await python(`
      for name in ['Twin', 'TWIN']: catalog.create_namespace(name); create_numbers(f'{name}.t')`);
    for (const sql of ['FROM lake.twin.t', 'DROP TABLE lake.twin.t']) {
      expect((await failure(sql)).text).toContain('"twin" is ambiguous');
    }
    await shoal.query('DROP TABLE lake."Twin".t');
    expect(await value("[catalog.table_exists(it) for it in ['Twin.t', 'TWIN.t']]")).toEqual([
      false,
      true,
    ]);
  });

  test('may hold anything that a URL would misread', async () => {
    const [schema, table] = ['a/b ?#%2F+é', '../t&x=1 ü'];
    const name = `lake."${schema}"."${table}"`;
    await shoal.query(`CREATE SCHEMA lake."${schema}"`);
    await shoal.query(`CREATE TABLE ${name} AS SELECT 7::BIGINT AS n`);
    expect(await value(`[it[-1] for it in store.list_tables(('${schema}',))]`)).toEqual([table]);
    expect(await column(`SELECT n FROM ${name}`)).toEqual(['7']);
    expect(await failure(`DROP SCHEMA lake."${schema}"`)).toMatchObject({ sqlState: '2BP01' });
    expect(await failure('SELECT * FROM lake.default.".."')).toMatchObject({ sqlState: '22023' });
    await shoal.query(`DROP TABLE ${name}`);
    await shoal.query(`DROP TABLE IF EXISTS ${name}`);
    await shoal.query(`DROP SCHEMA lake."${schema}"`);
    expect(await value(`store.namespace_exists(('${schema}',))`)).toBe(false);
  });
});

describe("pyiceberg's table", () => {
  test('is pruned by manifests and files, and read as it was', async () => {
    await python(`
      create_numbers('default.parts', partition_spec=PartitionSpec(PartitionField(1, 1000, parse_transform('identity'), 'n')))
      for n in (10, 20, 30): append_numbers('default.parts', n, n + 1)`);
    const query = 'SELECT n FROM lake.default.parts WHERE n = 21';
    expect(await column(query)).toEqual(['21']);
    expect((await analyze(shoal, query)).text).toContain('manifests: 1/3, files: 1/6');
    const firstMs = await value("catalog.load_table('default.parts').history()[0].timestamp_ms");
    const at = `AT (TIMESTAMP => '${new Date(firstMs).toISOString()}')`;
    expect(await column(`SELECT n FROM lake.parts ${at} ORDER BY n`)).toEqual(['10', '11']);
  });

  test('is copied in order, to files that prune', async () => {
    const people = await fileOf(`SELECT n * 7919 % 400000 AS person_id, 'p' || n AS name
      FROM range(400000) t(n)`);
    await python(`
      rows = pq.read_table(${people})
      catalog.create_table('default.people', rows.schema).append(rows)`);
    const { rowsAffected } = await shoal.query(
      'CREATE TABLE lake.default.people_sorted AS SELECT * FROM lake.default.people ORDER BY person_id',
    );
    expect(rowsAffected).toBe(400_000);
    const copy = await scanned('default.people_sorted');
    const digest = (from: string) => `SELECT count(*), sum(hash(person_id, name)) FROM ${from}`;
    expect(await oracle.rows(digest(copy))).toEqual(await oracle.rows(digest(people)));
    const isSorted = await python(`
      runs = sorted(rows_in(file)['person_id'].to_pylist() for file in data_files('default.people_sorted'))
      result = sum(runs, []) == list(range(400000))`);
    expect(isSorted).toBe(true);
    const { total } = await profiled(shoal, 'SELECT * FROM lake.people_sorted WHERE person_id = 5');
    expect(total('FilesRead')).toBe(1);
    expect(total('RowsStatsFiltered') + total('RowsKeyRangeFiltered')).toBeGreaterThan(200_000);
  });

  test('takes rows by field id after its schema and its partitions have changed', async () => {
    await python(`
      table = catalog.create_table('default.evolved', Schema(
          NestedField(1, 'gone', StringType()), NestedField(2, 'n', IntegerType(), required=True),
          NestedField(3, 'tags', ListType(4, StringType(), element_required=True)), NestedField(5, 'code', FixedType(2))))
      table.append(pa.Table.from_pylist([{'gone': 'old', 'n': 1}], table.schema().as_arrow()))
      table.update_schema().delete_column('gone').rename_column('n', 'id').commit()
      table.update_schema().add_column('gone', DateType()).update_column('id', LongType()).commit()
      table.update_schema().add_column('note', StringType(), default_value="it's").commit()
      table.update_spec().add_identity('gone').commit()
      table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, 'first').commit()`);
    const insert = 'INSERT INTO lake.default.evolved';
    await shoal.query(`${insert} (gone, id, tags) VALUES ('2024-02-29', 5000000000, ['a'])`);
    for (const [rest, sqlState] of [
      ["(gone) VALUES ('2024-02-29')", '23502'],
      ["(id, tags) VALUES (1, ['a', NULL])", '23502'],
      ["(id, code) VALUES (1, 'abc')", '22026'],
    ]) {
      expect(await failure(`${insert} ${rest}`)).toMatchObject({ sqlState });
    }
    const rows = (from: string) => `SELECT id, tags[1], gone, note FROM ${from} ORDER BY id`;
    const expected = [
      ['1', null, null, "it's"],
      ['5000000000', 'a', '2024-02-29', "it's"],
    ];
    expect(await oracle.rows(rows(await scanned('default.evolved')))).toEqual(expected);
    expect(await shoal.rows(rows('lake.evolved'))).toEqual(expected);
    expect(await value("sorted(catalog.load_table('default.evolved').refs())")).toEqual([
      'first',
      'main',
    ]);
    expect(await value("strays('default.evolved')")).toEqual([]);
  });

  test("takes no rows if it lies among the warehouse's own files", async () => {
    const properties = `{'write.data.path': 'file://${data}/tables/inside'}`;
    await python(`create_numbers('default.inside', properties=${properties})`);
    expect(await failure('INSERT INTO lake.inside VALUES (1)')).toEqual({
      sqlState: '42501',
      text: expect.stringContaining('table "lake.default.inside" keeps its files in'),
    });
  });

  test('has its new files in its own sort order', async () => {
    await python(`
      field = SortField(1, parse_transform('identity'), SortDirection.DESC, NullOrder.NULLS_FIRST)
      create_numbers('default.falling', sort_order=SortOrder(field))`);
    await shoal.query('INSERT INTO lake.falling VALUES (2), (NULL), (3), (1)');
    const files =
      "[(it.sort_order_id, rows_in(it)['n'].to_pylist()) for it in data_files('default.falling')]";
    expect(await value(files)).toEqual([[1, [null, 3, 2, 1]]]);
  });

  const TYPED = `SELECT k % 2 = 0 AS b, (k * 1234567)::INT AS i, k * 400000000000000003 AS l,
      (k / 4.0)::REAL AS f, k / 8.0::DOUBLE AS d, (k * 13.37)::DECIMAL(7, 2) AS small,
      (k * 12345678901234567890.0123456789)::DECIMAL(38, 10) AS large, repeat('é😀', abs(k) % 3) || k AS s,
      encode(repeat('x', abs(k) % 4)) AS bin, encode((500 + k)::VARCHAR) AS fix, md5(k::VARCHAR)::UUID AS u,
      DATE '1970-01-01' + (k * 61)::INT AS day, TIME '12:00' + to_microseconds(k) AS t,
      make_timestamp(k * 1800000000 - 1) AS ts, make_timestamp(k * 1339200000000)::TIMESTAMPTZ AS tz,
      make_timestamp(k * 2900000000000001) AS far, {n: k::INT} AS nest
    FROM (SELECT nullif(n, 20) AS k FROM range(-20, 21) t(n))`;
  const by = (transform: string, columns: string) =>
    Object.fromEntries(columns.split(' ').map((name) => [name, transform]));

  test.each([
    ['identity', 2, by('identity', 'b i l f d small large s bin fix u day t ts tz nest.n')],
    ['bucket', 2, by('bucket[1000]', 'i l small large s bin fix u day t ts tz far nest.n')],
    ['truncate', 1, { ...by('truncate[1000]', 'i l small large'), ...by('truncate[3]', 's bin') }],
    ['year', 1, { ...by('year', 'day ts tz far'), b: 'void' }],
    ['month', 2, by('month', 'day ts tz far')],
    ['day', 2, by('day', 'day ts tz far')],
    ['hour', 2, by('hour', 'ts tz far')],
    ['few', 1, { b: 'identity', i: 'bucket[2]' }],
  ])('partitioned by %s, of version %i, takes every type', async (name, version, transforms) => {
    const table = `default.by_${name}`;
    const rows = await fileOf(TYPED);
    await python(`create_typed('${table}', ${JSON.stringify(transforms)}, '${version}')`);
    await shoal.query(`INSERT INTO lake.${table} SELECT * FROM ${rows} WHERE l < 0`);
    await shoal.query(`INSERT INTO lake.${table} SELECT * FROM ${rows} WHERE l >= 0 OR l IS NULL`);
    expect(await value(`misplaced('${table}')`)).toEqual([]);
    const all = (from: string) => `SELECT * FROM ${from} ORDER BY l`;
    expect(await oracle.rows(all(await scanned(table)))).toEqual(await oracle.rows(all(rows)));
    const some = (from: string) =>
      `SELECT l, s, large FROM ${from} WHERE i = -1234567 AND day < '1970-01-01'`;
    expect(await shoal.rows(some(`lake.${table}`))).toEqual(await oracle.rows(some(rows)));
    const filter = "i = -1234567 and ts < '1970-01-01T00:00:00' and s > 'a'";
    const found = `catalog.load_table('${table}').scan("${filter}").to_arrow().num_rows`;
    expect(await value(found)).toBe(1);
  });
});

describe('a new table', () => {
  test('has its keys as a bucket partition and a sort order, and takes rows of both', async () => {
    const create =
      'lake.default.keyed (s STRUCT(a INT), n BIGINT NOT NULL, v INT) DISTKEY (n) SORTKEY (v)';
    await shoal.query(`CREATE TABLE ${create}`);
    await shoal.query(`CREATE TABLE IF NOT EXISTS ${create}`);
    expect(await failure(`CREATE TABLE ${create}`)).toMatchObject({ sqlState: '42P07' });
    await shoal.query(
      'INSERT INTO lake.keyed (n, v) SELECT i, -i FROM generate_series(1, 99) t(i)',
    );
    const [partition, order, required] = await python(`
      table = catalog.load_table('default.keyed')
      named = lambda fields: [f'{it.transform} {table.schema().find_column_name(it.source_id)}' for it in fields]
      result = named(table.spec().fields) + named(table.sort_order().fields) + [table.schema().find_field('n').required]`);
    expect([partition, order, required]).toEqual([
      expect.stringMatching(/^bucket\[\d+\] n$/),
      'identity v',
      true,
    ]);
    expect(await value("misplaced('default.keyed')")).toEqual([]);
    expect(await value("len(numbers('default.keyed'))")).toBe(99);
    const { total } = await profiled(shoal, 'SELECT v FROM lake.keyed WHERE n = 50');
    expect(total('FilesRead')).toBe(1);
  });

  test('does not come to exist if its query fails, or is only explained', async () => {
    const create =
      'CREATE TABLE lake.default.never AS SELECT 1 / (i - 3) AS n FROM generate_series(1, 5) t(i)';
    expect(await failure(create)).toMatchObject({ sqlState: '22012' });
    expect((await column(`EXPLAIN ${create}`)).join()).toContain('lake.default.never');
    expect(await value("catalog.table_exists('default.never')")).toBe(false);
  });

  test.each(['v INTERVAL', 'v TIMESTAMP_NS[]', 'v INT DEFAULT 1', 'v INT IDENTITY(1, 1)'])(
    'cannot have %s',
    async (definition) => {
      const refused = await failure(`CREATE TABLE lake.default.never (${definition})`);
      expect(refused).toMatchObject({ sqlState: '0A000', text: expect.stringContaining('"v"') });
    },
  );

  test('is made once if the reply is lost, and never over a rival', async () => {
    await python('commit_faults.append(answered(None, True))');
    await shoal.query('CREATE TABLE lake.default.lost AS SELECT 1::BIGINT AS n');
    await python("append_numbers('default.lost', 2)");
    expect(await value("numbers('default.lost')")).toEqual([1, 2]);
    await python("commit_faults.append(after(lambda: create_numbers('default.rival')))");
    const refused = await failure('CREATE TABLE lake.default.rival AS SELECT 1::BIGINT AS n');
    expect(refused).toMatchObject({ sqlState: '42P07' });
    expect(await value("numbers('default.rival')")).toEqual([]);
  });
});

describe('a commit', () => {
  let tables = 0;
  /** Inserts 1 into a table that has 0 or nothing, while the commits meet these faults. */
  async function insertWith(faults: string, { isEmpty = false } = {}) {
    const name = `default.commit_${tables++}`;
    await python(`
      name = '${name}'
      create_numbers(name)
      ${isEmpty ? '' : 'append_numbers(name, 0)'}
      commit_faults[:] = [${faults}]`);
    const sqlState = await shoal.query(`INSERT INTO lake.${name} VALUES (1)`).then(
      () => undefined,
      (error) => error.sqlState,
    );
    expect(await value('len(commit_faults)')).toBe(0);
    return { sqlState, rows: await value('numbers(name)'), strays: await value('strays(name)') };
  }
  const rival = 'after(lambda: append_numbers(name, 2))';

  test('that loses a race is made again over the same data file', async () => {
    expect(await insertWith(rival)).toEqual({ rows: [0, 1, 2], strays: [] });
  });

  test.each([
    ['whose reply is cut', 'answered(None, True)'],
    ['that succeeds behind a failing gateway', 'answered(502, True)'],
    ['that succeeds and is answered as a conflict', 'answered(409, True)'],
    ['that never arrives', 'answered(None, False)'],
    ['that arrives after it was looked up', 'arrives_late'],
  ])('%s adds its rows once', async (_, fault) => {
    expect(await insertWith(fault)).toMatchObject({ sqlState: undefined, rows: [0, 1] });
  });

  test('that is lost while a rival writes is made again', async () => {
    const fault = 'lambda apply: append_numbers(name, 2) or answered(504, False)(apply)';
    expect(await insertWith(fault, { isEmpty: true })).toMatchObject({ rows: [1, 2] });
  });

  test.each([true, false])('that expires unseen is not made again (%s)', async (isEmpty) => {
    const { sqlState, rows } = await insertWith('expires_unseen(name)', { isEmpty });
    expect({ sqlState, rows }).toEqual({ sqlState: '08007', rows: isEmpty ? [1, 2] : [0, 1, 2] });
  });

  test('that is refused leaves no file', async () => {
    const outcome = await insertWith('answered(403, False)');
    expect(outcome).toEqual({ sqlState: '42501', rows: [0], strays: [] });
  });

  test('that is never answered says so, and keeps its files', async () => {
    const { sqlState, rows, strays } = await insertWith('*[answered(500, False)] * 3');
    expect({ sqlState, rows }).toEqual({ sqlState: '08007', rows: [0] });
    expect(strays).toContain('.parquet');
  });

  test('fails if a column has become required meanwhile', async () => {
    const change =
      "update_schema(allow_incompatible_changes=True).update_column('n', required=True)";
    const outcome = await insertWith(`after(lambda: catalog.load_table(name).${change}.commit())`);
    expect(outcome).toEqual({ sqlState: '40001', rows: [0], strays: [] });
  });

  test('of each of several sessions at once is kept', async () => {
    await shoal.query('CREATE TABLE lake.default.busy (n BIGINT)');
    const insert = async (n: number) =>
      fetchAll(await shoal.connect(), `INSERT INTO lake.busy VALUES (${n})`);
    await Promise.all([1, 2, 3, 4].map(insert));
    expect(await value("numbers('default.busy')")).toEqual([1, 2, 3, 4]);
  });
});

test('on S3, the keys are those that the catalog vends, or else our own', async () => {
  await minio.createBucket('lake');
  await python(`
    catalog.create_namespace('cloud', {'location': 's3://lake/cloud'})
    create_numbers('cloud.theirs')
    append_numbers('cloud.theirs', 1, 2)`);
  await shoal.query(createSecret(minio.port).replace(/SECRET '.*?'/, "SECRET 'wrong'"));
  await shoal.query('CREATE TABLE lake.cloud.ours AS SELECT n * 10 AS n FROM lake.cloud.theirs');
  await shoal.query(lake.attach('own', `${TOKEN}, ACCESS_DELEGATION_MODE 'none'`));
  const insert = 'INSERT INTO own.cloud.ours VALUES (30)';
  expect(await failure(insert)).toMatchObject({ sqlState: '42501' });
  await shoal.query(createSecret(minio.port));
  await shoal.query(insert);
  expect(await value("numbers('cloud.ours')")).toEqual([10, 20, 30]);
});
