import { rmSync } from 'node:fs';
import { findDifference } from '../harness/compare.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { quoteText } from '../harness/lake.ts';
import { tempDir } from '../harness/temp.ts';
import { loadTpch } from '../tpch/data.ts';
import { type LoadedTable, tpchTables } from '../tpch/warehouse.ts';
import { type Shoal, startShoal, THREADS } from './engines.ts';
import type { BenchOptions } from './options.ts';
import { median, table, target } from './report.ts';

const UPSERTS = 100;
/** A scan is short, so it is timed more often than a query. */
const SCANS_PER_RUN = 4;
/** Every 100th order, from the one that the upsert's number picks. TPC-H uses 8 keys of 32. */
const shareOf = (upsert: number) => `(o_orderkey / 32 * 8 + o_orderkey % 32) % 100 = ${upsert}`;
const scanOf = (from: string) => `SELECT o_orderstatus, count(*), sum(o_totalprice),
  max(o_orderdate), max(o_custkey), min(o_comment) FROM ${from} GROUP BY o_orderstatus`;

const SOURCES = {
  '.tbl files': {
    shoal: ({ tbl }: LoadedTable) => `${quoteText(tbl)} DELIMITER '|'`,
    duckDb: ({ tbl, columns }: LoadedTable) =>
      `read_csv(${quoteText(tbl)}, delim = '|', quote = '', header = false, auto_detect = false, columns = ${columns})`,
  },
  'Parquet files': {
    shoal: ({ parquet }: LoadedTable) => `'${parquet}' FORMAT AS PARQUET`,
    duckDb: ({ parquet }: LoadedTable) => `'${parquet}'`,
  },
};
type Source = (typeof SOURCES)[keyof typeof SOURCES];

async function verify(shoal: Shoal, duckDb: Oracle, sql: string, peerSql = sql): Promise<void> {
  const difference = findDifference((await shoal.run(sql)).rows, await duckDb.query(peerSql));
  if (difference) throw new Error(`Wrong answer to ${sql}: ${difference}`);
}

/** From the first CREATE TABLE to the COMMIT's answer. */
async function loadShoal(shoal: Shoal, tables: readonly LoadedTable[], source: Source) {
  const start = performance.now();
  await shoal.run('BEGIN');
  for (const each of tables) {
    await shoal.run(each.create);
    await shoal.run(`COPY ${each.name} FROM ${source.shoal(each)}`);
  }
  await shoal.run('COMMIT');
  return performance.now() - start;
}

async function writeDuckDb(duckDb: Oracle, tables: readonly LoadedTable[], source: Source) {
  const folder = tempDir();
  const start = performance.now();
  for (const each of tables) {
    await duckDb.run(`COPY (SELECT * FROM ${source.duckDb(each)} ORDER BY ${each.sortKey})
      TO ${quoteText(`${folder}/${each.name}.parquet`)}`);
  }
  const ms = performance.now() - start;
  rmSync(folder, { recursive: true });
  return ms;
}

/** Redshift's upsert, through a staging table. In the end every order has been replaced once. */
async function upsertOrders(shoal: Shoal): Promise<void> {
  await shoal.run('CREATE TABLE original (LIKE orders)');
  await shoal.run('INSERT INTO original SELECT * FROM orders');
  for (let upsert = 0; upsert < UPSERTS; upsert++) {
    for (const sql of [
      'BEGIN',
      'CREATE TEMP TABLE stage (LIKE orders)',
      `INSERT INTO stage SELECT o_orderkey, o_custkey, o_orderstatus, o_totalprice + 1, o_orderdate,
         o_orderpriority, o_clerk, o_shippriority, o_comment FROM original WHERE ${shareOf(upsert)}`,
      'DELETE FROM orders USING stage WHERE orders.o_orderkey = stage.o_orderkey',
      'INSERT INTO orders SELECT * FROM stage',
      'DROP TABLE stage',
      'COMMIT',
    ]) {
      await shoal.run(sql);
    }
  }
}

async function raceScans(shoal: Shoal, duckDb: Oracle, runs: number) {
  await upsertOrders(shoal);
  await shoal.run('VACUUM orders');
  await shoal.run('CREATE TABLE fresh (LIKE orders)');
  await shoal.run('INSERT INTO fresh SELECT * FROM orders');
  await shoal.run('SET enable_external_file_cache = false');
  const expected = scanOf('(SELECT * REPLACE (o_totalprice + 1 AS o_totalprice) FROM orders)');
  for (const name of ['orders', 'fresh']) await verify(shoal, duckDb, scanOf(name), expected);
  const [vacuumed, fresh] = [[], []];
  for (let run = 0; run < runs * SCANS_PER_RUN; run++) {
    vacuumed.push((await shoal.run(scanOf('orders'))).ms);
    fresh.push((await shoal.run(scanOf('fresh'))).ms);
  }
  return {
    name: `Scan after ${UPSERTS} upserts and VACUUM`,
    bound: 1.2,
    ours: vacuumed,
    theirs: fresh,
  };
}

/** TPC-H loaded by COPY against DuckDB writing sorted Parquet, and what upserts leave of a scan's speed. */
export async function benchLoad({ scale, starts, runs }: BenchOptions): Promise<string> {
  const tpch = loadTpch(scale);
  const duckDb = await openOracle({ threads: `${THREADS}` });
  for (const view of tpch.definitions('VIEW')) await duckDb.run(view);
  const tables = await tpchTables(duckDb, scale);
  const loads = Object.entries(SOURCES).map(([name, source]) => {
    return { name: `Load from ${name}`, source, bound: 3, ours: [], theirs: [] };
  });
  const scans = [];
  for (let start = 0; start < starts; start++) {
    for (const { name, source, ours, theirs } of loads) {
      console.error(`${name}, ${start + 1} of ${starts}`);
      theirs.push(await writeDuckDb(duckDb, tables, source));
      const shoal = await startShoal();
      try {
        ours.push(await loadShoal(shoal, tables, source));
        for (const number of [1, 5, 9]) await verify(shoal, duckDb, tpch.query(number));
        if (scans.length === 0) scans.push(await raceScans(shoal, duckDb, runs));
      } finally {
        await shoal.stop();
      }
    }
  }
  duckDb.close();
  const results = [...loads, ...scans].map((each) => {
    return { ...each, ms: median(each.ours), peerMs: median(each.theirs) };
  });
  return [
    `TPC-H at scale ${scale}. A load's peer is DuckDB writing the same tables to Parquet in the ` +
      "same order; the scan's, of orders with the column cache off, is a fresh table. " +
      'Times are medians. Every answer was right.',
    table([
      ['Work', 'Shoal ms', 'Peer ms'],
      ...results.map(({ name, ms, peerMs }) => [name, ms.toFixed(0), peerMs.toFixed(0)]),
    ]),
    table([
      ['Ratio', 'Measured', 'Target', ''],
      ...results.map(({ name, ms, peerMs, bound }) => target(name, ms / peerMs, '≤', bound)),
    ]),
  ].join('\n\n');
}
