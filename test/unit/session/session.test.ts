import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parquetWriteFile } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { RULE_NAMES } from '../../../leader/optimize/optimize.ts';
import { readDatum } from '../../../shared/vectors/datums.ts';
import { tempDir } from '../../harness/temp.ts';
import { openWarehouse } from '../../harness/warehouse.ts';

function connect(warehouse = openWarehouse()) {
  const session = warehouse.then((opened) => opened.openSession());
  return {
    async run(sql, parameters = []) {
      const { batches } = await (await session).execute(
        sql,
        parameters,
        new AbortController().signal,
      );
      return [...batches].flatMap(({ rows, columns }) =>
        Array.from({ length: rows }, (_, row) => columns.map((column) => readDatum(column, row))),
      );
    },
    async names(sql, parameters) {
      return (await (await session).describe(sql, parameters)).columns.map(({ name }) => name);
    },
  };
}

function writeFile(filename, column) {
  parquetWriteFile({ filename, columnData: [{ name: column, data: [1], type: 'INT32' }] });
  return filename;
}

const failsWith = (promise, sqlState, text = '') =>
  expect(promise).rejects.toMatchObject({ sqlState, message: expect.stringContaining(text) });

describe('settings', () => {
  test('belong to one session, until they are reset', async () => {
    const warehouse = openWarehouse();
    const { run } = connect(warehouse);
    await run('SET enable_code_cache = off');
    expect(await run('SHOW enable_code_cache')).toEqual([['false']]);
    expect(await connect(warehouse).run('SHOW enable_code_cache')).toEqual([['true']]);
    await run('RESET enable_code_cache');
    expect(await run('SHOW enable_code_cache')).toEqual([['true']]);
  });

  test('are listed and reset all together', async () => {
    const { run } = connect();
    const before = await run('SHOW ALL');
    const [first, second] = RULE_NAMES;
    await run(`SET disabled_optimizers TO '${first}, ${second}'`);
    expect((await run('SHOW ALL')).map((row) => row[1])).toContain(`${first},${second}`);
    await run('RESET ALL');
    expect(await run('SHOW ALL')).toEqual(before);
  });

  test('refuse unknown names and bad values, and keep what they had', async () => {
    const { run } = connect();
    await expect(run('SET enable_code_cash = false')).rejects.toMatchObject({
      sqlState: '42704',
      hint: 'Did you mean "enable_code_cache"?',
    });
    await failsWith(run('SET enable_object_cache = 7'), '22023', 'true or false');
    await failsWith(run("SET disabled_optimizers = 'nothing'"), '22023', '"nothing"');
    expect(await run('SHOW enable_object_cache')).toEqual([['true']]);
  });
});

describe('views', () => {
  test('are shared by sessions, replaced only on request, and dropped', async () => {
    const warehouse = openWarehouse();
    const { run } = connect(warehouse);
    const { names } = connect(warehouse);
    await run('CREATE VIEW v (x) AS SELECT 1 a, 2 b');
    await failsWith(run('CREATE VIEW V AS SELECT 1 c'), '42P07');
    await run('CREATE VIEW IF NOT EXISTS v AS SELECT 1 c');
    expect(await names('FROM v')).toEqual(['x', 'b']);
    await run('CREATE OR REPLACE VIEW v AS SELECT 1 c');
    await failsWith(run('DROP VIEW v, missing'), '42P01');
    expect(await names('FROM v')).toEqual(['c']);
    await run('DROP VIEW IF EXISTS v, missing');
    await failsWith(names('FROM v'), '42P01');
  });

  test('are checked when they are created', async () => {
    const { run, names } = connect();
    await failsWith(run('CREATE VIEW v AS SELECT nope'), '42703', 'line 1, column 25');
    await failsWith(run('CREATE VIEW v (a, b) AS SELECT 1'), '42P10');
    await failsWith(run('CREATE VIEW v AS SELECT $1', [{ value: '1' }]), '0A000');
    await failsWith(names('FROM v'), '42P01');
  });

  test('cannot form a cycle', async () => {
    const { run, names } = connect();
    await run('CREATE VIEW v AS SELECT 1 a');
    await run('CREATE VIEW w AS FROM v');
    await failsWith(run('CREATE OR REPLACE VIEW v AS FROM w'), '42P17');
    expect(await names('FROM w')).toEqual(['a']);
  });

  test('that double at each level meet a limit', async () => {
    const { run } = connect();
    await run('CREATE VIEW v0 AS SELECT 1 a');
    const pileUp = async () => {
      for (let level = 0; level < 40; level++) {
        await run(`CREATE VIEW v${level + 1} AS FROM v${level} UNION ALL FROM v${level}`);
      }
    };
    await failsWith(pileUp(), '54000');
  });

  test('follow their files, and need them only when they are read', async () => {
    const { run, names } = connect();
    const path = writeFile(join(tempDir(), 'data.parquet'), 'old');
    await run(`CREATE VIEW inner_view AS FROM '${path}'`);
    await run('CREATE VIEW outer_view AS FROM inner_view');
    writeFile(path, 'newer');
    expect(await names('FROM outer_view')).toEqual(['newer']);
    rmSync(path);
    await failsWith(names('SELECT *\nFROM outer_view'), '58P01', 'line 2, column 6');
    expect(await names('WITH outer_view AS (SELECT 1 a) FROM outer_view')).toEqual(['a']);
  });
});

test('a path may be a parameter', async () => {
  const { names } = connect();
  const value = writeFile(join(tempDir(), 'data.parquet'), 'k');
  expect(await names('FROM read_parquet([$1], hive_partitioning = false)', [{ value }])).toEqual([
    'k',
  ]);
  await failsWith(names('FROM read_parquet($1)'), '22023');
});

test('parameters must be as many as the statement has', async () => {
  const { run } = connect();
  await failsWith(run('SELECT $1, $2', [{ value: 'a' }]), '42P02', '$2');
  await failsWith(run('SELECT 1', [{ value: 'a' }]), '08P01');
});

test('describing a statement does not run it', async () => {
  const { names } = connect();
  expect(await names('CREATE VIEW v AS SELECT 1')).toEqual([]);
  await failsWith(names('FROM v'), '42P01');
  expect(await names('EXPLAIN SELECT 1')).toEqual(['QUERY PLAN']);
});

test('an empty statement does nothing, and two are refused', async () => {
  const { run } = connect();
  expect(await run('/* nothing */;')).toEqual([]);
  await failsWith(run('SELECT 1; SELECT 2'), '42601', 'one statement');
});
