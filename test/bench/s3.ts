import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { checkFor } from '../harness/answer.ts';
import { startCluster, type TestCluster } from '../harness/cluster.ts';
import { type Oracle, openOracle } from '../harness/duckdb.ts';
import { quoteText } from '../harness/lake.ts';
import { createSecret, startMinio, uploadFolder } from '../harness/minio.ts';
import { startProxy, type TestProxy } from '../harness/proxy.ts';
import { median, table, target } from './report.ts';
import { FILES, generateFiles, OBJECTS, ROW_GROUPS, SMALL_FILES } from './s3-data.ts';

const DELAY_MS = 30;
const RUNS = 3;
const BUCKET = 'bench';
const MB = 1e6;

interface Rig {
  readonly oracle: Oracle;
  readonly cluster: TestCluster;
  readonly proxy: TestProxy;
}

const votesPerType = (path: string) =>
  `SELECT vote_type, count(*) FROM ${quoteText(path)} GROUP BY vote_type ORDER BY vote_type`;

async function runShoal({ oracle, cluster, proxy }: Rig, name: string) {
  const check = await checkFor(oracle, votesPerType(join(FILES, name)));
  proxy.reset();
  const start = performance.now();
  const rows = await cluster.rows(votesPerType(`s3://${BUCKET}/${name}`));
  const ms = performance.now() - start;
  const difference = check(rows);
  if (difference) throw new Error(`Wrong answer on ${name}: ${difference}`);
  return { ms, requests: proxy.requests(), bytes: proxy.bytes() };
}

/** Repeats the requests that the proxy has just seen, signatures and all. */
async function runFloor({ url, passages }: TestProxy): Promise<number> {
  const script = promisify(execFile)(process.execPath, ['test/bench/fetch-floor.mjs']);
  script.child.stdin?.end(JSON.stringify({ origin: url, requests: passages }));
  return Number((await script).stdout);
}

/** Shoal and the floor in turn, after a run that opens Shoal's connections. */
async function measure(rig: Rig, name: string) {
  console.error(`Reading ${name}`);
  const { requests, bytes } = await runShoal(rig, name);
  const [shoal, floor]: number[][] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    shoal.push((await runShoal(rig, name)).ms);
    floor.push(await runFloor(rig.proxy));
  }
  return { name, requests, bytes, ms: median(shoal), floorMs: median(floor) };
}

async function bytesNeeded(oracle: Oracle): Promise<number> {
  const path = join(FILES, 'votes.parquet');
  const [[groups, column]] = await oracle.rows(`SELECT count(*), sum(total_compressed_size)
    FROM parquet_metadata(${quoteText(path)}) WHERE path_in_schema = 'vote_type'`);
  if (Number(groups) !== ROW_GROUPS) throw new Error(`${path} has ${groups} row groups`);
  return Number(column) + readFileSync(path).readUInt32LE(statSync(path).size - 8);
}

async function report(rig: Rig): Promise<string> {
  const large = await measure(rig, 'votes.parquet');
  const small = await measure(rig, 'part-*.parquet');
  const csv = await measure(rig, 'votes.csv');
  console.error('Reading both large files without read-ahead');
  await rig.cluster.rows('SET read_ahead_depth = 0');
  const [largeOff, csvOff] = [await runShoal(rig, large.name), await runShoal(rig, csv.name)];
  const offMs = new Map([
    [large, largeOff.ms],
    [csv, csvOff.ms],
  ]);

  return [
    `MinIO at ${DELAY_MS} ms a request, caches off, medians of ${RUNS}. Every answer was right.`,
    table([
      ['Votes per type', 'Shoal ms', 'Floor ms', 'No read-ahead ms', 'Requests', 'MB'],
      ...[large, small, csv].map((each) => [
        each.name,
        ...[each.ms, each.floorMs, offMs.get(each)].map((ms) => ms?.toFixed(0) ?? ''),
        `${each.requests}`,
        (each.bytes / MB).toFixed(1),
      ]),
    ]),
    table([
      ['Ratio', 'Measured', 'Target', ''],
      target('2,000 row groups: speed-up by read-ahead', largeOff.ms / large.ms, '≥', 12),
      target('2,000 row groups: time to the floor', large.ms / large.floorMs, '≤', 2),
      target(
        '2,000 row groups: bytes to column and footer',
        large.bytes / (await bytesNeeded(rig.oracle)),
        '≤',
        1.5,
      ),
      target('300 files: time to the floor', small.ms / small.floorMs, '≤', 3),
      target('300 files: requests for each', small.requests / SMALL_FILES, '≤', 1.1),
      ['CSV: speed-up by read-ahead', (csvOff.ms / csv.ms).toFixed(2), '', ''],
      ['CSV: time to the floor', (csv.ms / csv.floorMs).toFixed(2), '', ''],
    ]),
  ].join('\n\n');
}

/** Reading from a distant store, against a script that only fetches the same ranges. */
export async function benchS3(): Promise<string> {
  const oracle = await openOracle();
  await generateFiles(oracle);
  mkdirSync(OBJECTS, { recursive: true });
  const minio = await startMinio({ dataDir: OBJECTS });
  await uploadFolder(minio, BUCKET, FILES);
  const proxy = await startProxy(minio.port, { delayMs: DELAY_MS });
  const env = { SHOAL_CHECK_PLANS: undefined };
  const cluster = await startCluster({ nodes: 1, slices: 2, env });
  try {
    await cluster.rows(createSecret(proxy.port));
    await cluster.rows('SET enable_external_file_cache = false');
    await cluster.rows('SET enable_object_cache = false');
    return await report({ oracle, cluster, proxy });
  } finally {
    await cluster.stop();
    await proxy.stop();
    await minio.stop();
    oracle.close();
  }
}
