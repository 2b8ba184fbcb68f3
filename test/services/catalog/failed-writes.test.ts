import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../../harness/cluster.ts';
import { diskFaults, Ledger, STEPS } from '../../harness/ledger.ts';
import { type Minio, s3Environment, startMinio } from '../../harness/minio.ts';
import { startProxy, type TestProxy } from '../../harness/proxy.ts';
import { tempDir } from '../../harness/temp.ts';

async function start(data: string, env) {
  const cluster = await startCluster({ nodes: 1, slices: 1, args: ['--data', data], env });
  onTestFinished(() => cluster.stop());
  return { cluster, connection: await cluster.connect() };
}

describe('in a folder', () => {
  test.each([
    ['ENOSPC', '53100', [STEPS.transfer, STEPS.revise]],
    ['EIO', '58030', [STEPS.swap, STEPS.vacuum]],
  ] as const)('each step of writing meets %s in turn', async (fault, sqlState, steps) => {
    const [data, faults] = [tempDir(), diskFaults()];
    const { cluster, connection } = await start(data, faults.env);
    const ledger = await Ledger.create(connection);
    const seen = new Set<string>();
    for (const step of steps) {
      for (let at = 1, taken = 1; taken >= at - 1; at++) {
        faults.arm(at, fault);
        const error = await ledger.run(connection, step);
        taken = faults.disarm();
        if (error) seen.add(error.sqlState);
        await ledger.check(connection, `step ${at}`);
      }
      await ledger.run(connection, STEPS.append);
    }
    // The sync that follows an entry's link is the one failure that cannot be undone.
    expect([...seen].sort()).toEqual(['08007', sqlState]);

    await cluster.stop();
    faults.arm(1, 'ENOSPC');
    await ledger.check((await start(data, faults.env)).connection, 'restarted on a full disk');
  });
});

describe('on S3', () => {
  let minio: Minio;
  let proxy: TestProxy;
  beforeAll(async () => {
    minio = await startMinio();
    await minio.createBucket('shed');
    proxy = await startProxy(minio.port);
  });
  afterAll(async () => {
    await proxy?.stop();
    await minio?.stop();
  });

  test.each([
    ['is refused', { status: 507 }, ['53100']],
    ['is reset', 'reset', []],
    ['loses its reply', 'lost', []],
  ] as const)('each write %s in turn', async (name, fault, errors) => {
    const data = `s3://shed/${name}`;
    const { cluster, connection } = await start(data, s3Environment(proxy.port));
    const ledger = await Ledger.create(connection);
    const seen = new Set<string>();
    let entriesHit = 0;
    for (const step of [STEPS.transfer, STEPS.revise]) {
      for (let at = 1, writes = 1; writes >= at - 1; at++) {
        writes = 0;
        proxy.fault = ({ method, url }) => {
          if (method === 'GET' || ++writes !== at) return undefined;
          if (url.includes('/catalog/log/')) entriesHit++;
          return fault;
        };
        const error = await ledger.run(connection, step);
        proxy.reset();
        if (error) seen.add(error.sqlState);
        await ledger.check(connection, `write ${at}`);
      }
    }
    expect(entriesHit).toBeGreaterThanOrEqual(2);
    expect([...seen]).toEqual(errors);
    await cluster.stop();
    await ledger.check((await start(data, s3Environment(minio.port))).connection, 'restarted');
  });

  test('a commit that lands although the store reports a failure is acknowledged', async () => {
    const { connection } = await start('s3://shed/landed', s3Environment(proxy.port));
    const ledger = await Ledger.create(connection);
    const faults = ['lost', { status: 400 }] as const;
    let attempts = 0;
    proxy.fault = ({ method, url }) =>
      method === 'PUT' && url.includes('/catalog/log/') ? faults[attempts++] : undefined;
    expect(await ledger.run(connection, STEPS.append)).toBeUndefined();
    expect(attempts).toBe(2);
    await ledger.check(connection, 'landed');
    proxy.reset();
  });
});
