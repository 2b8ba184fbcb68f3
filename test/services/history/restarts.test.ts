import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { shoal } from '../../harness/cli.ts';
import { startCluster } from '../../harness/cluster.ts';
import { s3Environment, startMinio } from '../../harness/minio.ts';
import { until } from '../../harness/processes.ts';
import { tempDir } from '../../harness/temp.ts';

const MARKED =
  "SELECT query_text, query_id FROM sys_query_history WHERE query_text LIKE 'SELECT ''%'";

async function start(data: string, env = {}, ...flags: string[]) {
  const leader = await startCluster({ nodes: 0, slices: 1, args: ['--data', data, ...flags], env });
  onTestFinished(() => leader.stop());
  return leader;
}

async function onS3() {
  const minio = await startMinio();
  onTestFinished(() => minio.stop());
  await minio.createBucket('shed');
  return ['s3://shed/house', s3Environment(minio.port)] as const;
}

test.each([
  ['a folder', () => [tempDir(), {}] as const],
  ['S3', onS3],
])(
  'in %s, two leaders share a history that outlives SIGKILL, SIGTERM and VACUUM',
  async (_, place) => {
    const [data, env] = await place();
    const killed = await start(data, env);
    const stopped = await start(data, env);
    await killed.rows("SELECT 'killed'");
    await until('the other leader sees it', async () => (await stopped.rows(MARKED)).length === 1);
    process.kill(killed.pid, 'SIGKILL');
    await stopped.rows("SET snapshot_retention = '0'");
    await stopped.rows('VACUUM');
    await stopped.rows("SELECT 'stopped'");
    await stopped.stop();

    const next = await start(data, env, '--history-limit', '100000');
    await next.rows("SELECT 'next'");
    const marked = await next.rows(MARKED);
    expect(marked.map(([text]) => text)).toEqual([
      "SELECT 'killed'",
      "SELECT 'stopped'",
      "SELECT 'next'",
    ]);
    const ids = marked.map(([, id]) => Number(id));
    expect(ids[0] < ids[1] && ids[1] < ids[2]).toBe(true);
    const [[profile]] = await next.rows(
      `SELECT profile FROM sys_query_profile WHERE query_id = ${ids[0]}`,
    );
    expect(JSON.parse(profile)).toMatchObject({ queryId: ids[0], status: 'success', rows: 1 });
  },
);

test('a history that cannot be written fails nothing: a server says so, and shoal sql is quiet', async () => {
  const data = tempDir();
  mkdirSync(`${data}/catalog`);
  writeFileSync(`${data}/catalog/history`, 'not a folder');
  const leader = await start(data, {}, '--history-limit', '2');
  for (const mark of ['a', 'b', 'c']) await leader.rows(`SELECT '${mark}'`);
  expect((await leader.rows(MARKED)).map(([text]) => text)).toEqual(["SELECT 'b'", "SELECT 'c'"]);
  await until('it warns', () => /^shoal: cannot write the query history: /m.test(leader.output()));
  const run = await shoal([
    'sql',
    '--data',
    data,
    '--slices',
    '1',
    '--format',
    'csv',
    '-c',
    'SELECT 1 AS v',
  ]);
  expect(run).toEqual({ status: 0, stdout: 'v\n1\n', stderr: '' });
});
