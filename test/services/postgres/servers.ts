import { afterAll, beforeAll, expect } from 'vitest';
import { startCluster } from '../../harness/cluster.ts';
import { startPostgres } from '../../harness/postgres-server.ts';
import { everyType } from './every-type.ts';
import { logIn, query } from './wire.ts';

/** Shoal and its oracle, for the tests of one file. Both have `every_type`, and `twin`, which is empty. */
export function useServers() {
  const ports = { shoal: 0, postgres: 0 };
  const started: { stop(): Promise<void> }[] = [];
  beforeAll(async () => {
    const starts = { shoal: startCluster({ nodes: 1, slices: 1 }), postgres: startPostgres() };
    for (const engine of ['shoal', 'postgres'] as const) {
      const server = await starts[engine];
      started.push(server);
      ports[engine] = server.pgPort;
      const wire = await logIn(server.pgPort);
      expect(await wire.ask(query(everyType(engine)))).toContain('C INSERT 0 4');
      wire.socket.destroy();
    }
  });
  afterAll(() => Promise.all(started.map((server) => server.stop())));

  /** Does the same with both, expects the same outcome, and gives it. */
  async function onBoth<T>(work: (port: number) => Promise<T>): Promise<T> {
    const [found, wanted] = await Promise.all([work(ports.shoal), work(ports.postgres)]);
    expect(found).toEqual(wanted);
    return found;
  }
  return { ports, onBoth };
}
