import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expandGlob } from '../../../shared/storage/local-glob.ts';
import { fetchAll, startCluster, type TestCluster } from '../../harness/cluster.ts';
import { residentMemory } from '../../harness/memory.ts';
import { tempDir } from '../../harness/temp.ts';
import { loadTpch, QUERY_NUMBERS, type Tpch } from '../../tpch/data.ts';
import { table, target } from '../report.ts';
import { type CheckedQuery, prepareQueries } from '../workload.ts';

const SCALE = 0.1;
const SAMPLE_MS = 500;
const MAX_GROWTH = 1.1;
const GROUPS = 600_000;
const ROWS_PER_INSERT = 1000;
const INSERTS_PER_TABLE = 10;

type Run = (sql: string) => Promise<(string | null)[][]>;
/** Sets a session up, and gives its `turn`th statement with a check of the answer. */
type Client = (run: Run, id: number) => Promise<(turn: number) => Promise<void>>;

function expectValue(rows: (string | null)[][], expected: number): void {
  if (rows[0][0] !== `${expected}`) throw new Error(`Got ${rows[0][0]}, not ${expected}.`);
}

const analyst =
  (queries: readonly CheckedQuery[]): Client =>
  async (run, id) =>
  async (turn) => {
    const { name, sql, check } = queries[(id * 7 + turn) % queries.length];
    const difference = check(await run(sql));
    if (difference) throw new Error(`Wrong answer to ${name}: ${difference}`);
  };

const poller: Client = async (run) => async (turn) => {
  const rows = 1000 + (turn % 5000);
  expectValue(await run(`SELECT count(*) FROM generate_series(1, ${rows})`), rows);
};

const spiller: Client = async (run) => {
  await run(`SET memory_limit = '8MB'`);
  const keys = `SELECT DISTINCT i, i || ' of many' FROM generate_series(1, ${GROUPS}) AS g(i)`;
  return async () => expectValue(await run(`SELECT count(*) FROM (${keys}) AS d`), GROUPS);
};

const writer: Client = async (run, id) => async (turn) => {
  const [name, inserts] = [`written_${id}`, (turn % INSERTS_PER_TABLE) + 1];
  if (inserts === 1) await run(`CREATE OR REPLACE TABLE ${name} (i INTEGER)`);
  await run(`INSERT INTO ${name} SELECT * FROM generate_series(1, ${ROWS_PER_INSERT})`);
  expectValue(await run(`SELECT count(*) FROM ${name} WHERE i > 0`), inserts * ROWS_PER_INSERT);
};

/** 32 clients with mixed work on two small nodes. Any error or wrong answer ends it. */
export async function benchSoak({ minutes }: { readonly minutes: number }): Promise<string> {
  const tpch = loadTpch(SCALE);
  const queries = await prepareQueries(tpch, QUERY_NUMBERS);
  const mix: [Client, number][] = [
    [analyst(queries.flatMap((query) => [query, query.variant])), 18],
    [poller, 8],
    [spiller, 2],
    [writer, 4],
  ];
  const clients = mix.flatMap(([client, count]) => Array<Client>(count).fill(client));
  const spillDir = tempDir();
  const args = ['--memory-limit', '1GB', '--spill-dir', spillDir];
  const env = { SHOAL_CHECK_PLANS: undefined };
  const cluster = await startCluster({ nodes: 2, slices: 1, args, env });
  try {
    const endMs = performance.now() + minutes * 60_000;
    await defineViews(cluster, tpch);
    const [samples, ...counts] = await Promise.all([
      sample(cluster, spillDir, endMs),
      ...clients.map((client, id) => work(cluster, client, id, endMs)),
    ]);
    const statements = counts.reduce((sum, count) => sum + count, 0);
    return [
      `${clients.length} clients ran ${statements} statements in ${minutes} minutes, with no error or wrong answer.`,
      growth(samples),
    ].join('\n\n');
  } finally {
    await cluster.stop();
  }
}

async function defineViews(cluster: TestCluster, tpch: Tpch): Promise<void> {
  for (const view of tpch.definitions('VIEW')) await cluster.query(view);
}

async function work(cluster: TestCluster, client: Client, id: number, endMs: number) {
  const connection = await cluster.connect();
  let statements = 0;
  const takeTurn = await client(async (sql) => {
    statements++;
    return (await fetchAll(connection, sql)).rows;
  }, id);
  for (let turn = 0; performance.now() < endMs; turn++) await takeTurn(turn);
  return statements;
}

async function sample(cluster: TestCluster, spillDir: string, endMs: number) {
  const samples: Record<string, number>[] = [];
  const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
  while (performance.now() < endMs) {
    const memory = residentMemory(cluster.pid);
    const leader = memory.get(cluster.pid);
    samples.push({
      'MiB of the leader': leader,
      'MiB of its children': sum([...memory.values()]) - leader,
      Descriptors: sum([...memory.keys()].map((pid) => readdirSync(`/proc/${pid}/fd`).length)),
      // A query's folder may go while it is read, which a glob allows.
      'Spill files': [...expandGlob(`${spillDir}/**/*`)].filter(Boolean).length,
    });
    await sleep(SAMPLE_MS);
  }
  return samples;
}

/** Of ten minutes, the last three against minutes 3 to 6. */
function growth(samples: readonly Record<string, number>[]): string {
  const peak = (name: string, from: number, to: number) =>
    Math.max(...samples.slice(from * samples.length, to * samples.length).map((it) => it[name]));
  const rows = Object.keys(samples[0]).map((name) => {
    const [early, late] = [peak(name, 0.3, 0.6), peak(name, 0.7, 1)];
    const [, ...verdict] = target(name, late / early, '≤', MAX_GROWTH);
    return [name, early.toFixed(0), late.toFixed(0), ...verdict];
  });
  return table([['Peak', '30% to 60% of the run', 'Its last 30%', 'Ratio', 'Target', ''], ...rows]);
}
