import { BIGINT, INTEGER, TIMESTAMP, VARCHAR } from '../../../shared/types/sql-type.ts';
import { clusterFigures } from '../../cluster/cluster-figures.ts';
import { micros } from './profile-table.ts';
import { always, type SystemState, systemTable } from './system-table.ts';

const STV_NODES = systemTable('stv_nodes', clusterFigures, [
  ['node', INTEGER, (it) => it.node],
  ['address', VARCHAR, (it) => it.address],
  ['slices', INTEGER, (it) => it.slices],
  ['pool_bytes', BIGINT, (it) => it.poolBytes],
  ['pool_used_bytes', BIGINT, (it) => it.poolUsedBytes],
  ['resident_bytes', BIGINT, (it) => it.residentBytes],
  ['spill_bytes', BIGINT, (it) => it.spillBytes],
  ['sent_bytes', BIGINT, (it) => it.sentBytes],
  ['queries', INTEGER, (it) => it.queries],
  ['start_time', TIMESTAMP, (it) => micros(it.startMs)],
]);

async function caches(state: SystemState) {
  return (await clusterFigures(state)).flatMap(({ node, address, caches = {} }) =>
    Object.entries(caches).map(([cache, figures]) => ({ node, address, cache, ...figures })),
  );
}

const STV_CACHES = systemTable('stv_caches', caches, [
  ['node', INTEGER, (it) => it.node],
  ['address', VARCHAR, (it) => it.address],
  ['cache', VARCHAR, (it) => it.cache],
  ['entries', BIGINT, (it) => it.entries],
  ['size_bytes', BIGINT, (it) => it.bytes],
  ['capacity_bytes', BIGINT, (it) => it.capacityBytes],
  ['hits', BIGINT, (it) => it.hits],
  ['misses', BIGINT, (it) => it.misses],
]);

function slices({ cluster }: SystemState) {
  return cluster
    .nodes()
    .flatMap(({ slices: length, address }, node) =>
      Array.from({ length }, (_, local) => ({ node, address, local })),
    )
    .map((each, slice) => ({ ...each, slice }));
}

const STV_SLICES = systemTable('stv_slices', slices, [
  ['node', INTEGER, (it) => it.node],
  ['slice', INTEGER, (it) => it.slice],
  ['localslice', INTEGER, (it) => it.local],
  ...always(VARCHAR, 'D', 'type'),
  ['address', VARCHAR, (it) => it.address],
]);

export const CLUSTER_TABLES = [STV_NODES, STV_CACHES, STV_SLICES];
