import { dirname } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../../harness/cluster.ts';
import { diskFaults } from '../../harness/disk-faults.ts';
import { Ledger, STEPS } from '../../harness/ledger.ts';
import { type Minio, s3Environment, startMinio } from '../../harness/minio.ts';
import { startProxy, type TestProxy } from '../../harness/proxy.ts';
import { IS_FULL, sample } from '../../harness/sample.ts';
import { tempDir } from '../../harness/temp.ts';

async function start(data: string, env) {
  const cluster = await startCluster({ nodes: 1, slices: 1, args: ['--data', data], env });
  onTestFinished(() => cluster.stop());
  return { cluster, connection: await cluster.connect() };
}

describe('in a folder', () => {
  test.each([
    ['ENOSPC', '53100', IS_FULL ? [STEPS.transfer, STEPS.revise] : [STEPS.transfer]],
    ['EIO', '58030', [STEPS.swap, STEPS.vacuum]],
  ] as const)('each step of writing meets %s in turn', async (fault, sqlState, steps) => {
    const [data, faults] = [tempDir(), diskFaults()];
    const { cluster, connection } = await start(data, faults.env);
    const ledger = await Ledger.create(connection);
    const seen = new Set<string>();
    for (const step of steps) {
      for (let at = 1, taken = 1; taken >= at - 1; at++) {
        faults.arm({ at, error: fault });
        const error = await ledger.run(connection, step);
        taken = faults.disarm().length;
        if (error) seen.add(error.sqlState);
        await ledger.check(connection, `step ${at}`);
      }
      await ledger.run(connection, STEPS.append);
    }
    // The sync that follows an entry's link is the one failure that cannot be undone.
    expect([...seen].sort()).toEqual(['08007', sqlState]);

    await cluster.stop();
    faults.arm({ at: 1, error: 'ENOSPC' });
    await ledger.check((await start(data, faults.env)).connection, 'restarted on a full disk');
  });

  // SIGKILL leaves the system's cache whole, so only the order of the steps tells of a power cut.
  test('a commit syncs its files and their names before its entry, and then that', async () => {
    const faults = diskFaults();
    const { connection } = await start(tempDir(), faults.env);
    const ledger = await Ledger.create(connection);
    faults.arm({ at: Number.MAX_SAFE_INTEGER });
    expect(await ledger.run(connection, STEPS.append)).toBeUndefined();

    const unsynced = new Set<string>();
    const named: string[] = [];
    for (const [verb, path, name] of faults.disarm().map((step) => step.split(' '))) {
      if (verb === 'write') unsynced.add(path);
      if (verb === 'sync') unsynced.delete(path);
      if (verb === 'link') expect([...unsynced]).toEqual([]);
      if (name) {
        expect(unsynced).not.toContain(path);
        unsynced.add(dirname(name));
        named.push(name.slice(name.lastIndexOf('.') + 1));
      }
    }
    expect([...unsynced]).toEqual([]);
    expect(named.sort()).toEqual(['avro', 'avro', 'json', 'json', 'parquet']);
  });
});

/** It is written at moments of its own. */
const isOfHistory = (url: string) => url.includes('/catalog/history/');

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
    ['is refused', { status: 507 }, ['53100'], 0],
    ['is reset', 'reset', [], 1],
    ['loses its reply', 'lost', [], 1],
  ] as const)('each write %s in turn', async (name, fault, errors, turn) => {
    const data = `s3://shed/${name}`;
    const { cluster, connection } = await start(data, s3Environment(proxy.port));
    const ledger = await Ledger.create(connection);
    // So that each step has rows to change.
    await ledger.run(connection, STEPS.transfer);
    const seen = new Set<string>();
    let entriesHit = 0;
    const steps = sample([STEPS.transfer, STEPS.revise], 2, turn);
    for (const step of steps) {
      for (let at = 1, writes = 1; writes >= at - 1; at++) {
        writes = 0;
        proxy.fault = ({ method, url }) => {
          if (method === 'GET' || isOfHistory(url) || ++writes !== at) return undefined;
          if (url.includes('/catalog/log/')) entriesHit++;
          return fault;
        };
        const error = await ledger.run(connection, step);
        proxy.reset();
        if (error) seen.add(error.sqlState);
        await ledger.check(connection, `write ${at}`);
      }
    }
    expect(entriesHit).toBeGreaterThanOrEqual(steps.length);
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
