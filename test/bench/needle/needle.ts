import { mkdirSync } from 'node:fs';
import { checkFor } from '../../harness/answer.ts';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { bytesReadBy } from '../../harness/disk-reads.ts';
import { type Oracle, openOracle } from '../../harness/duckdb.ts';
import { quoteText } from '../../harness/lake.ts';
import { createSecret, startMinio, uploadFolder } from '../../harness/minio.ts';
import { startProxy, type TestProxy } from '../../harness/proxy.ts';
import { median, table, target } from '../report.ts';
import { FILES, generateFiles, OBJECTS } from './data.ts';

const DELAY_MS = 30;
const RUNS = 3;
const BUCKET = 'needle';
const MB = 1e6;

interface Case {
  readonly place: 'disk' | 'S3';
  readonly keys: number;
  readonly layout: 'sorted' | 'unsorted';
}

interface Rig {
  readonly oracle: Oracle;
  readonly proxy: TestProxy;
}

function needleJoin(folder: string, { keys, layout }: Case): string {
  const file = (name: string) => quoteText(`${folder}/${name}.parquet`);
  const suffix = layout === 'sorted' ? '' : '-unsorted';
  return `SELECT p.id, p.name, p.born, a.street, a.city
    FROM ${file(`keys-${keys}`)} k
    JOIN ${file(`people${suffix}`)} p ON p.id = k.id
    JOIN ${file(`addresses${suffix}`)} a ON a.id = p.address_id`;
}

async function withCluster<T>({ proxy }: Rig, use: (cluster: TestCluster) => Promise<T>) {
  const env = { SHOAL_CHECK_PLANS: undefined };
  const cluster = await startCluster({ nodes: 1, slices: 2, env });
  try {
    await cluster.rows(createSecret(proxy.port));
    return await use(cluster);
  } finally {
    await cluster.stop();
  }
}

/** Bytes are those of a first run with default settings; times are with the caches off. */
async function measure(rig: Rig, what: Case) {
  const { oracle, proxy } = rig;
  const name = `${what.keys} keys, ${what.layout}, ${what.place}`;
  console.error(`Joining ${name}`);
  const check = await checkFor(oracle, needleJoin(FILES, what));
  const sql = needleJoin(what.place === 'S3' ? `s3://${BUCKET}` : FILES, what);

  return withCluster(rig, async (cluster) => {
    async function run() {
      proxy.reset();
      const [before, start] = [bytesReadBy(cluster.pid), performance.now()];
      const rows = await cluster.rows(sql);
      const ms = performance.now() - start;
      const difference = check(rows);
      if (difference) throw new Error(`Wrong answer with ${name}: ${difference}`);
      const bytes = what.place === 'S3' ? proxy.bytes() : bytesReadBy(cluster.pid) - before;
      return { ms, bytes, requests: proxy.requests() };
    }

    const first = await run();
    const cachedMs = (await run()).ms;
    await cluster.rows('SET enable_external_file_cache = false');
    await cluster.rows('SET enable_object_cache = false');
    const [on, off]: number[][] = [[], []];
    for (let turn = 0; turn < RUNS * 2; turn++) {
      await cluster.rows(`SET enable_data_skipping = ${turn % 2 === 1}`);
      (turn % 2 === 1 ? on : off).push((await run()).ms);
    }
    return { name, ...first, cachedMs, ms: median(on), offMs: median(off) };
  });
}

/** The query uses every column of both tables. */
async function bytesOfColumns(oracle: Oracle): Promise<number> {
  const files = ['people', 'addresses'].map((name) => quoteText(`${FILES}/${name}.parquet`));
  const sql = `SELECT sum(total_compressed_size) FROM parquet_metadata([${files}])`;
  return Number((await oracle.rows(sql))[0][0]);
}

async function report(rig: Rig): Promise<string> {
  const disk = await measure(rig, { place: 'disk', keys: 1000, layout: 'sorted' });
  const few = await measure(rig, { place: 'S3', keys: 20, layout: 'sorted' });
  const many = await measure(rig, { place: 'S3', keys: 1000, layout: 'sorted' });
  const unsorted = [
    await measure(rig, { place: 'disk', keys: 1000, layout: 'unsorted' }),
    await measure(rig, { place: 'S3', keys: 20, layout: 'unsorted' }),
    await measure(rig, { place: 'S3', keys: 1000, layout: 'unsorted' }),
  ];
  const columnBytes = await bytesOfColumns(rig.oracle);
  return [
    `The needle join over ${(columnBytes / MB).toFixed(0)} MB of columns; MinIO at ${DELAY_MS} ms ` +
      `a request. Times with caches off are medians of ${RUNS}. Every answer was right.`,
    table([
      ['Case', 'MB', 'Requests', 'Caches off ms', 'No skipping ms', 'Second run ms'],
      ...[disk, few, many, ...unsorted].map(({ name, bytes, requests, ms, offMs, cachedMs }) => [
        name,
        (bytes / MB).toFixed(1),
        `${requests || ''}`,
        ...[ms, offMs, cachedMs].map((each) => each.toFixed(0)),
      ]),
    ]),
    table([
      ['Ratio', 'Measured', 'Target', ''],
      target(`${disk.name}: bytes to columns`, disk.bytes / columnBytes, '≤', 0.15),
      target(`${few.name}: bytes to columns`, few.bytes / columnBytes, '≤', 0.1),
      ...[many, ...unsorted].map(({ name, ms, offMs }) =>
        target(`${name}: time to no skipping`, ms / offMs, '≤', 1.1),
      ),
    ]),
  ].join('\n\n');
}

/** A few random keys joined to a large table, and on to another. */
export async function benchNeedle(): Promise<string> {
  generateFiles();
  mkdirSync(OBJECTS, { recursive: true });
  const oracle = await openOracle();
  const minio = await startMinio({ dataDir: OBJECTS });
  const proxy = await startProxy(minio.port, { delayMs: DELAY_MS });
  try {
    await uploadFolder(minio, BUCKET, FILES);
    return await report({ oracle, proxy });
  } finally {
    await proxy.stop();
    await minio.stop();
    oracle.close();
  }
}
