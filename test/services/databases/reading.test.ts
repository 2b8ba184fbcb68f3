import { createHash } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Connection } from '../../../leader/client/connection.ts';
import { AUDITED, leaksIn } from '../../harness/audit.ts';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { analyze, lastCounters, profiled } from '../../harness/counters.ts';
import {
  type Database,
  startMysqlDatabase,
  startPostgresDatabase,
} from '../../harness/databases.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { failureOf } from '../../harness/failure.ts';
import { type Relay, startRelay } from '../../harness/relay.ts';
import { IS_FULL } from '../../harness/sample.ts';
import { Random } from '../../sql/fuzz/random.ts';
import { awkwardQuery, awkwardTable } from './awkward-table.ts';

const ROWS = IS_FULL ? 1_000_000 : 50_000;
const QUERIES = IS_FULL ? 500 : 26;
const SEED = process.env.SHOAL_FUZZ_SEED ?? 1;
/** MariaDB takes only some versions and variants. */
const UUID_START = '00000000000040008000';
const PASSWORD = 'tin-whistle-42';

/** A thousand ids from all over the table. */
const KEYS = Array.from({ length: 1000 }, (_, at) => 1 + at * (ROWS / 1000) + (at % 7));

/** Nobody has analysed `people`. `endless` has 10^9 rows, and `slow` takes a minute for its one. */
const SERVERS = {
  postgres: {
    start: startPostgresDatabase,
    tables: `
      CREATE UNLOGGED TABLE people WITH (autovacuum_enabled = false) AS
        SELECT i AS id, 'n' || i AS name,
          ('${UUID_START}' || left(md5(i::text), 12))::uuid AS token, DATE '1900-01-01' + i AS day
        FROM generate_series(1, ${ROWS}) i;
      CREATE VIEW endless AS SELECT generate_series(1, 1000000000) AS id, repeat('x', 200) AS pad;
      CREATE VIEW slow AS SELECT 1 AS id FROM pg_sleep(60);
      CREATE TABLE "Odd ""one" ("a?; $1" int); INSERT INTO "Odd ""one" VALUES (1), (2);
      CREATE ROLE reader LOGIN SUPERUSER`,
    sessions: "SELECT count(*) FROM pg_stat_activity WHERE usename = 'reader'",
  },
  mysql: {
    start: () => startMysqlDatabase(),
    tables: `
      CREATE TABLE people ENGINE = MyISAM AS
        SELECT CAST(seq AS INT) AS id, concat('n', seq) AS name,
          CAST(concat('${UUID_START}', left(md5(seq), 12)) AS UUID) AS token,
          DATE '1900-01-01' + INTERVAL seq DAY AS day
        FROM seq_1_to_${ROWS};
      CREATE VIEW endless AS SELECT seq AS id, repeat('x', 200) AS pad FROM seq_1_to_1000000000;
      CREATE VIEW slow AS SELECT sleep(60) AS id;
      CREATE TABLE \`Odd "one\` (\`a?; $1\` int); INSERT INTO \`Odd "one\` VALUES (1), (2);
      CREATE USER reader@'127.0.0.1' IDENTIFIED BY '${PASSWORD}'; GRANT ALL ON dev.* TO reader@'127.0.0.1'`,
    sessions: "SELECT count(*) FROM information_schema.processlist WHERE user = 'reader'",
  },
};

let cluster: TestCluster;
let unpushed: Connection;
let oracle: Oracle;

beforeAll(async () => {
  [cluster, oracle] = await Promise.all([
    startCluster({ nodes: 2, slices: 1, env: AUDITED }),
    openOracle(),
  ]);
  unpushed = await cluster.connect();
  await fetchAll(unpushed, 'SET enable_data_skipping = false');
  const hashOf = (id: number) => createHash('md5').update(`${id}`).digest('hex').slice(0, 12);
  const rows = KEYS.map((id) => `(${id}, '${UUID_START}${hashOf(id)}')`);
  await cluster.rows(`
    CREATE TABLE wanted AS
    SELECT id::BIGINT AS id, 'n' || id AS name, token::UUID AS token, DATE '1900-01-01' + id AS day
    FROM (VALUES ${rows}) v(id, token)`);
});

afterAll(async () => {
  oracle.close();
  await cluster.stop();
});

describe.each(['postgres', 'mysql'] as const)('%s', (type) => {
  const server = SERVERS[type];
  const name = `${type}_crm`;
  let database: Database;
  let relay: Relay;
  /** What the server has sent, and how much of it the relay lets through. */
  const traffic = { bytes: 0, cutAt: Infinity };

  const attach = (as: string, port: number) =>
    cluster.rows(
      `ATTACH '${database.url(port).replace('admin', `reader:${PASSWORD}`)}' AS ${as} (TYPE ${type})`,
    );
  const allClosed = () =>
    expect.poll(() => database.run(server.sessions), { timeout: 10_000 }).toEqual([['0']]);

  /** The rows of a query of `people`, and how many it fetched. */
  async function fetching(query: string) {
    const rows = await cluster.rows(query.replaceAll('people', `${name}.people`));
    return { rows, fetched: (await lastCounters(cluster, 'RowsFetched'))?.RowsFetched ?? 0 };
  }

  beforeAll(async () => {
    database = await server.start();
    await database.run(server.tables);
    relay = await startRelay({
      target: () => database.port,
      observe(chunk, isReply) {
        if (isReply) traffic.bytes += chunk.length;
        if (traffic.bytes > traffic.cutAt) relay.reset();
      },
    });
    await attach(name, database.port);
    await attach(`${name}_far`, relay.port);
    return async () => {
      relay.stop();
      await database.stop();
    };
  });

  test('random queries give the same rows pushed down, not pushed down, and in DuckDB', async () => {
    const random = new Random(type, SEED);
    const { columns, remoteSql, oracleSql } = awkwardTable(type, random);
    await Promise.all([database.run(remoteSql), oracle.run(oracleSql)]);
    for (let at = 0; at < QUERIES; at++) {
      const column = columns[at % columns.length];
      const query = awkwardQuery(columns, column, random);
      const sql = query.replace('FROM awkward', `FROM ${name}.awkward`);
      const [pushed, whole, expected] = await Promise.all([
        cluster.rows(sql),
        fetchAll(unpushed, sql),
        oracle.rows(query),
      ]);
      expect
        .soft({ pushed, whole: whole.rows }, `${column.declared}: ${query}`)
        .toEqual({ pushed: expected, whole: expected });
    }
  }, 600_000);

  test.each([
    'wanted w JOIN people p USING (id)',
    'people p JOIN wanted w USING (name)',
    'wanted w LEFT JOIN people p USING (token)',
    'people p WHERE day IN (SELECT day FROM wanted)',
    "wanted w JOIN people p USING (id) WHERE p.name LIKE 'n%' AND length(p.name) < 20",
  ])('a thousand keys fetch a thousand rows: %s', async (from) => {
    expect(await fetching(`SELECT p.id FROM ${from} ORDER BY 1`)).toEqual({
      rows: KEYS.map((id) => [`${id}`]),
      fetched: 1000,
    });
  });

  test('keys go to a view, whose size the server mistakes', async () => {
    await database.run(
      'CREATE VIEW people_seen AS SELECT id FROM people WHERE id % 1 = 0 AND id % 1 + 1 = 1',
    );
    const sql =
      'SELECT count(*) FROM wanted w WHERE NOT EXISTS (SELECT 1 FROM people_seen p WHERE p.id = w.id)';
    expect(await fetching(sql)).toEqual({ rows: [['0']], fetched: 1000 });
  });

  test('keys that a statement cannot carry are sent as their range', async () => {
    const sql = `SELECT count(*) FROM ${name}.people WHERE id IN (SELECT 11 - i FROM generate_series(1, 70000) t(i))`;
    await cluster.rows("SET disabled_optimizers = 'choose-build-sides'");
    const { total } = await profiled(cluster, sql).finally(() =>
      cluster.rows('RESET disabled_optimizers'),
    );
    expect([total('KeysSent'), total('RowsFetched')]).toEqual([2, 10]);
  });

  test.each([
    ['SELECT EXISTS (SELECT 1 FROM people WHERE id > 5)', [['true']], 1],
    ['SELECT count(*) FROM (SELECT * FROM people LIMIT 7) t', [['7']], 7],
    ['SELECT id + 1 FROM people WHERE id <= 900 ORDER BY day DESC LIMIT 1 OFFSET 2', [['899']], 3],
    ["SELECT id FROM people WHERE name IN ('N5', 'n6 ', 'n7') ORDER BY id LIMIT 1", [['7']], 1],
    ['SELECT id FROM people WHERE id <= 20 AND id % 9 = 0 ORDER BY id LIMIT 1', [['9']], 20],
    [
      "SELECT id FROM people WHERE NOT (name NOT LIKE 'n1%9' OR id > 120) ORDER BY id",
      [['19'], ['109'], ['119']],
      3,
    ],
    [
      'SELECT count(*) FROM people JOIN wanted USING (id) WHERE length(wanted.name) = 0',
      [['0']],
      0,
    ],
  ])('%s', async (sql, rows, fetched) => {
    expect(await fetching(sql)).toEqual({ rows, fetched });
  });

  test('the one row of an EXISTS does not stand for a join of the same rows', async () => {
    const three = '(SELECT 1 FROM people WHERE id IN (1, 2, 3))';
    const tested = `SELECT count(*) FROM wanted WHERE EXISTS ${three}`;
    const joined = `SELECT count(*) FROM wanted, ${three} p`;
    const { rows } = await fetching(`${tested} UNION ALL ${joined} ORDER BY 1`);
    expect(rows).toEqual([['1000'], ['3000']]);
  });

  test('EXPLAIN has the remote query, and the profile what was fetched', async () => {
    const sql = `SELECT name FROM ${name}.people WHERE id = 12345`;
    const query = {
      postgres: 'SELECT "id", "name" FROM "public"."people" WHERE "id" IN ($1::int4)',
      mysql: 'SELECT `id`, `name` FROM `dev`.`people` WHERE `id` IN (CAST(? AS SIGNED))',
    };
    expect((await cluster.rows(`EXPLAIN ${sql}`)).join('\n')).toContain(
      `remote query: ${query[type]}\n`.trim(),
    );
    expect((await analyze(cluster, sql)).sum('rows fetched')).toBe(1);
    const { total, profile } = await profiled(cluster, sql);
    expect(Math.min(total('BytesRead'), total('RemoteWaitTime'))).toBeGreaterThan(0);
    const whole = await fetchAll(unpushed, `EXPLAIN ${sql}`);
    expect(whole.rows.join('\n')).not.toContain('WHERE');
    expect(JSON.stringify(profile) + cluster.output()).not.toContain(PASSWORD);
  });

  test('names are quoted and ignore case, and each run sees the table as it is', async () => {
    const sql = `SELECT * FROM ${name}."odd ""one" WHERE "a?; $1" > 1`;
    expect(await cluster.rows(sql)).toEqual([['2']]);
    const table = type === 'mysql' ? '`Odd "one`' : '"Odd ""one"';
    await database.run(
      `ALTER TABLE ${table} ADD b int DEFAULT 7; INSERT INTO ${table} VALUES (3, 8)`,
    );
    expect((await cluster.rows(sql)).sort()).toEqual([
      ['2', '7'],
      ['3', '8'],
    ]);
  });

  test('a stream that returns remote rows is never run again', async () => {
    await cluster.rows(`CREATE TABLE ${name}_large AS SELECT 3000000000 AS n`);
    const reruns = async (table: string) => {
      const { profile } = await profiled(
        cluster,
        `SELECT id FROM ${table} UNION ALL SELECT n * n FROM ${name}_large`,
      );
      return profile.plans[0].streams[0].reruns;
    };
    expect(await reruns(`${name}.people`)).toBe(0);
    // Beside a table of our own, the product is guessed to fit a double.
    expect(await reruns('wanted')).toBe(1);
  });

  test.each(['SELECT * FROM', 'SELECT count(name) FROM', 'CREATE TABLE part AS SELECT * FROM'])(
    'a connection that is cut in mid-read fails %s',
    async (start) => {
      Object.assign(traffic, { bytes: 0, cutAt: 300_000 });
      const failure = await failureOf(cluster.rows(`${start} ${name}_far.people`));
      traffic.cutAt = Infinity;
      expect(failure).toEqual({ sqlState: '08006', text: expect.stringContaining(`${name}_far`) });
      expect((await failureOf(cluster.rows('SELECT * FROM part'))).sqlState).toBe('42P01');
    },
  );

  test('a client that stalls holds the server back, and one that leaves ends its query', async () => {
    traffic.bytes = 0;
    const connection = await cluster.connect();
    const { batches } = await connection.query(`SELECT * FROM ${name}.endless`);
    const fetched = async () =>
      Number(
        (
          await cluster.rows(
            "SELECT max(scanned_bytes) FROM sys_query_history WHERE status = 'running'",
          )
        )[0][0],
      );
    for await (const _ of batches) {
      let last = -1;
      const growth = async () => {
        const before = last;
        last = await fetched();
        return last > 0 ? last - before : 1;
      };
      await expect.poll(growth, { interval: 500, timeout: 20_000 }).toBe(0);
      expect(last).toBeLessThan(100e6);
      break;
    }
    await allClosed();
  });

  test('a timeout stops the remote query', async () => {
    const connection = await cluster.connect();
    await fetchAll(connection, 'SET statement_timeout = 500');
    expect((await failureOf(fetchAll(connection, `SELECT * FROM ${name}.slow`))).sqlState).toBe(
      '57014',
    );
    await allClosed();
    expect(leaksIn(cluster.output())).toEqual([]);
  });
});
