import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { fetchAll, startCluster } from '../../harness/cluster.ts';
import { type Minio, s3Environment, startMinio } from '../../harness/minio.ts';
import { tempDir } from '../../harness/temp.ts';

const TRANSFERS = 6;

let minio: Minio;
beforeAll(async () => {
  minio = await startMinio();
  await minio.createBucket('shed');
});
afterAll(() => minio?.stop());

test.each([
  ['a folder', tempDir()],
  ['S3', 's3://shed/shared'],
])('two leaders that race on %s commit just what they acknowledge', async (_, data) => {
  const options = { nodes: 1, slices: 1, args: ['--data', data], env: s3Environment(minio.port) };
  async function start() {
    const leader = await startCluster(options);
    onTestFinished(() => leader.stop());
    return leader;
  }
  // Both find no warehouse there, and make one.
  const leaders = await Promise.all([start(), start()]);
  await leaders[0].rows('CREATE TABLE total AS SELECT 0 AS n');
  await leaders[1].rows('CREATE TABLE entries (id BIGINT IDENTITY(1, 1), leader INT)');

  let conflicts = 0;
  async function transfer(connection, at: number): Promise<void> {
    await fetchAll(connection, 'BEGIN');
    await fetchAll(connection, 'UPDATE total SET n = n + 1');
    await fetchAll(connection, `INSERT INTO entries (leader) VALUES (${at})`);
    await fetchAll(connection, 'COMMIT').catch((error) => {
      expect(error.sqlState).toBe('40001');
      conflicts++;
      return transfer(connection, at);
    });
  }
  await Promise.all(
    leaders.map(async (leader, at) => {
      const connection = await leader.connect();
      for (let count = 0; count < TRANSFERS; count++) await transfer(connection, at);
    }),
  );
  expect(conflicts).toBeGreaterThan(0);

  await leaders[0].rows("SET snapshot_retention = '0'");
  await leaders[0].rows('VACUUM');
  const sql = 'SELECT (FROM total), count(*), count(DISTINCT id), sum(leader) FROM entries';
  const all = `${2 * TRANSFERS}`;
  for (const leader of leaders) {
    expect(await leader.rows(sql)).toEqual([[all, all, all, `${TRANSFERS}`]]);
  }
});
