import type { Caches, NodeFigures } from '../../shared/task/node-figures.ts';
import { unlessSlow } from '../history/unless-slow.ts';
import type { Services } from '../session/services.ts';
import type { ComputeNode } from './compute-node.ts';

const MAX_ANSWER_MS = 2000;
export const LEADER = -1;

/** One process of the cluster. A node that does not answer has no figures. */
export interface ProcessFigures extends Partial<NodeFigures> {
  /** Its place among the nodes that are up now, or `LEADER`. */
  readonly node: number;
  readonly address: string;
  readonly slices?: number;
  readonly poolBytes?: number;
}

export type Observed = Pick<Services, 'cluster' | 'compiler' | 'files' | 'workload'>;

/** Asks every node. The leader comes first. */
export async function clusterFigures(observed: Observed): Promise<ProcessFigures[]> {
  const { cluster, compiler, files, workload } = observed;
  const caches: Caches = { code: compiler.cacheFigures(), footers: files.footerFigures() };
  const leader = {
    node: LEADER,
    address: 'leader',
    startMs: performance.timeOrigin,
    residentBytes: process.memoryUsage.rss(),
    queries: workload.running.size,
    caches,
  };
  return [leader, ...(await Promise.all(cluster.nodes().map(figuresOf)))];
}

async function figuresOf(handle: ComputeNode, node: number): Promise<ProcessFigures> {
  const { address, slices, memoryBytes } = handle;
  const figures = await unlessSlow(handle.figures(), MAX_ANSWER_MS).catch(() => undefined);
  return { node, address, slices, poolBytes: memoryBytes, ...figures };
}
