import { afterAll, beforeAll, describe } from 'vitest';
import { startCluster, type TestCluster } from '../../harness/cluster.ts';
import { checkConnections } from './connection-checks.ts';
import { type Server, startServer } from './servers.ts';
import { checkTypes } from './type-checks.ts';

const TYPES = ['postgres', 'mysql'] as const;
const servers: Partial<Record<Server['type'], Server>> = {};
let cluster: TestCluster;

beforeAll(async () => {
  const starts = TYPES.map(async (type) => {
    servers[type] = await startServer(type);
  });
  [cluster] = await Promise.all([startCluster({ nodes: 1, slices: 2 }), ...starts]);
  for (const type of TYPES) {
    await cluster.query(`ATTACH '${servers[type].url()}' AS ${type} (TYPE ${type})`);
  }
});

afterAll(() => Promise.all([cluster, ...Object.values(servers)].map((each) => each?.stop())));

describe.each(TYPES)('%s', (type) => {
  describe('types', () => checkTypes(type, () => [servers[type], cluster]));
  describe('connections', () => checkConnections(type, () => servers[type]));
});
