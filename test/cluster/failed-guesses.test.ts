// Statistics can lie and arithmetic can outgrow doubles. Either way the stream runs again, wide.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { checkFor } from '../harness/answer.ts';
import { SHAPES, startCluster, type TestCluster } from '../harness/cluster.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { falsifyStatistics, type Statistics } from '../harness/false-statistics.ts';
import { isSampled } from '../harness/sample.ts';
import { tempDir } from '../harness/temp.ts';

/** Far more than the buffers between a slice and a client hold, so early rows have left. */
const MANY = 1_500_000;
const FEW = 10_000;
const OUTLIER = 9007199254740993n;

/** `n` is small, but for the last row's. */
const valueAt = (id: number, rows: number) => (id === rows - 1 ? OUTLIER : BigInt(id % 100));

let oracle: Oracle;
const honest = new Map<number, string>();

beforeAll(async () => {
  oracle = await openOracle();
  for (const rows of [FEW, MANY]) {
    const path = join(tempDir(), 'honest.parquet');
    await oracle.run(`COPY (
      SELECT i::INTEGER AS id, CASE WHEN i = ${rows - 1} THEN ${OUTLIER} ELSE i % 100 END AS n,
        nullif(i, ${rows - 2}) % 7 AS gap
      FROM range(${rows}) AS t(i)) TO '${path}' (ROW_GROUP_SIZE ${rows === FEW ? 2048 : 51200})`);
    honest.set(rows, path);
  }
  return () => oracle.close();
});

/** A new file each time, since a lie that was found out is remembered. */
function lyingFile(rows: number, column = 'n', claim: Statistics = { max: 99n }): string {
  const path = join(tempDir(), 'lying.parquet');
  copyFileSync(String(honest.get(rows)), path);
  falsifyStatistics(path, column, claim);
  return path;
}

describe.each(SHAPES)('on $nodes x $slices', (shape) => {
  let cluster: TestCluster;

  beforeAll(async () => {
    cluster = await startCluster(shape);
  });
  afterAll(() => cluster?.stop());

  /** In a sample, the shapes take turns at the tests that stream many rows. */
  const streaming = (index: number) =>
    test.runIf(isSampled(index, SHAPES.length, SHAPES.indexOf(shape)));

  /** Reads `(id, value)` rows, and checks that no id is doubled and each has its value. */
  async function countStreamed(sql: string, ids: number, expectedAt: (id: number) => bigint) {
    const connection = await cluster.connect();
    const seen = new Uint8Array(ids);
    let rows = 0;
    for await (const batch of (await connection.query(sql)).batches) {
      const [idColumn, values] = [0, 1].map((column) => batch.getChildAt(column)?.toArray());
      for (let row = 0; row < batch.numRows; row++, rows++) {
        const id = Number(idColumn[row]);
        if (seen[id]++ !== 0) expect.fail(`row ${id} came twice`);
        if (values[row] !== expectedAt(id)) expect.fail(`row ${id} has ${values[row]}`);
      }
    }
    return rows;
  }

  async function expectToCostOnce(sql: string) {
    const segments = async () => (await cluster.query(sql)).statistics;
    const [first, second] = [await segments(), await segments()];
    // Only the first run has the segments of an attempt that failed.
    expect(second.segmentsReused).toBeLessThan(first.segmentsCompiled + first.segmentsReused);
    expect(second.segmentsCompiled).toBe(0);
  }

  describe("a false maximum in a file's last row group", () => {
    test.each([
      'SELECT max(n), sum(n), count(*) FROM $t',
      'SELECT n, count(*) FROM $t GROUP BY n',
      'SELECT id, n FROM $t ORDER BY n DESC, id LIMIT 3',
      'SELECT count(*), sum(r.n) FROM $t AS l JOIN $t AS r USING (n) WHERE l.id % 1000 = 999',
      'SELECT id FROM $t WHERE n = (SELECT max(n) FROM $t)',
      'SELECT count(*) FROM $t UNION ALL SELECT n FROM $t WHERE id > 9990',
    ])('%s', async (template) => {
      const on = (path: unknown) => template.replaceAll('$t', `'${path}'`);
      const check = await checkFor(oracle, on(honest.get(FEW)));
      const sql = on(lyingFile(FEW));
      for (const _ of ['found out', 'remembered']) {
        expect(check(await cluster.rows(sql))).toBeUndefined();
      }
    });

    streaming(0)('loses and doubles no row when rows have already left', async () => {
      const sql = `SELECT id, n FROM '${lyingFile(MANY)}'`;
      expect(await countStreamed(sql, MANY, (id) => valueAt(id, MANY))).toBe(MANY);
    });

    streaming(1)('does so under a join and a LIMIT too', async () => {
      const sql = `SELECT id, n + step FROM '${lyingFile(MANY)}'
        JOIN (VALUES (0, 10), (1, 20)) AS steps(parity, step) ON id % 2 = parity LIMIT ${MANY - 1}`;
      const expectedAt = (id: number) => valueAt(id, MANY) + (id % 2 === 0 ? 10n : 20n);
      expect(await countStreamed(sql, MANY, expectedAt)).toBe(MANY - 1);
    });

    test('costs once, and no longer prunes', async () => {
      const path = lyingFile(FEW);
      await expectToCostOnce(`SELECT sum(n) FROM '${path}'`);
      expect(await cluster.rows(`SELECT id FROM '${path}' WHERE n > 99`)).toEqual([['9999']]);
    });
  });

  test('a false minimum, or a false claim to have no NULLs', async () => {
    const low = lyingFile(FEW, 'id', { min: -5, max: -1 });
    expect(await cluster.rows(`SELECT count(DISTINCT id) FROM '${low}'`)).toEqual([['10000']]);
    const full = lyingFile(FEW, 'gap', { nullCount: 0 });
    expect(await cluster.rows(`SELECT count(gap) FROM '${full}'`)).toEqual([['9999']]);
  });

  describe('arithmetic that outgrows doubles late in a stream', () => {
    streaming(1)('loses and doubles no row', async () => {
      // Only the last tenth of the products are past 2^53.
      const sql = `SELECT id, id::BIGINT * id * 4943 + 1 FROM '${honest.get(MANY)}'`;
      expect(await countStreamed(sql, MANY, (id) => BigInt(id) ** 2n * 4943n + 1n)).toBe(MANY);
    });

    streaming(0)('does so in the middle of a morsel that a join multiplies', async () => {
      const sql = `SELECT id, id * id * 4943 + 1 FROM (SELECT l.i * 1000 + r.i AS id
        FROM generate_series(0::BIGINT, 1499) AS l(i), generate_series(0, 999) AS r(i)) AS pairs`;
      expect(await countStreamed(sql, MANY, (id) => BigInt(id) ** 2n * 4943n + 1n)).toBe(MANY);
    });

    test('gives the exact sum', async () => {
      const sql = `SELECT gap, sum(id::BIGINT * id * 4943 + 1) FROM '${honest.get(MANY)}' GROUP BY gap`;
      expect((await checkFor(oracle, sql))(await cluster.rows(sql))).toBeUndefined();
    });

    test('costs once', () =>
      expectToCostOnce(`SELECT max(id::BIGINT * id * id * 9973) FROM '${honest.get(FEW)}'`));
  });

  describe('a number that passes 2^53 at the scale that it is compared at', () => {
    /** The largest exact double, at a scale of 12. */
    const bound = (path: string) =>
      `(SELECT max(gap) * 0.000000000001 + 9007.199254740985 FROM '${path}')`;

    test.each(['id > $b', '$b >= id', '-id < -$b', 'id::DECIMAL(38, 2) <= $b'])(
      'makes no guess in %s',
      async (condition) => {
        const path = String(honest.get(FEW));
        const sql = `SELECT count(*), sum(id) FROM '${path}' WHERE ${condition.replace('$b', bound(path))}`;
        const [first, second] = [await cluster.query(sql), await cluster.query(sql)];
        expect((await checkFor(oracle, sql))(first.rows)).toBeUndefined();
        const { segmentsCompiled, segmentsReused } = first.statistics;
        expect(segmentsCompiled + segmentsReused).toBe(second.statistics.segmentsReused);
      },
    );

    test('still fails if its own cast has no room', async () => {
      const path = String(honest.get(FEW));
      const sql = `SELECT count(*) FROM '${path}' WHERE (id * 101)::DECIMAL(18, 12) > ${bound(path)}`;
      await expect(cluster.rows(sql)).rejects.toThrow(/out of range|overflow/);
    });
  });
});
