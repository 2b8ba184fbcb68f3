import { dataPlace, Warehouse } from '../../leader/session/warehouse.ts';
import { tempDir } from './temp.ts';

/** A leader's warehouse in this process, for tests that run no query: it has no nodes or compiler. */
export function openWarehouse({
  root = tempDir(),
  clusterSecret = 'secret',
  warn = () => {},
} = {}) {
  const cluster = { nodes: () => [] };
  return Warehouse.open({
    cluster,
    compiler: undefined,
    place: dataPlace(root),
    clusterSecret,
    warn,
  });
}
