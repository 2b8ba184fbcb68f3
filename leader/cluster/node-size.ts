// How a node's memory limit is divided between its pool and the rest of its process.

import { availableParallelism, totalmem } from 'node:os';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { formatByteSize } from '../../shared/memory/byte-size.ts';
import type { NodeSize } from '../../shared/rpc/node-launch.ts';

/** What the user may say of each node. */
export interface NodeOptions {
  readonly slices?: number;
  readonly memoryLimitBytes?: number;
  readonly spillDir?: string;
  readonly spillLimitBytes?: number;
}

const MB = 1e6;
/** The rest of the machine is for the leader and the file system's cache. */
const NODES_SHARE_OF_MACHINE = 0.75;
/** Node.js, the node's code and heap, and messages on their way. */
const PROCESS_BYTES = 160 * MB;
/** A thread's heap, compiled code and decompression arena. */
const SLICE_BYTES = 40 * MB;
/** Cached footers and indexes, the handles of spill files, and garbage. */
const HEAP_SHARE = 0.08;
const MIN_POOL_BYTES = 32 * MB;
/** By default a node has no more slices than can each have this much of the pool. */
const POOL_BYTES_PER_SLICE = 64 * MB;

/** The size of each of `nodes` nodes on this machine or container. Refuses a limit that is too low. */
export function sizeNode(options: NodeOptions, nodes: number): NodeSize {
  const { spillDir, spillLimitBytes } = options;
  const machineBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const limitBytes = options.memoryLimitBytes ?? (machineBytes * NODES_SHARE_OF_MACHINE) / nodes;
  const spareBytes = limitBytes * (1 - HEAP_SHARE) - PROCESS_BYTES;
  const affordable = spareBytes / (SLICE_BYTES + POOL_BYTES_PER_SLICE);
  const cores = availableParallelism() / nodes;
  const slices = options.slices ?? Math.max(1, Math.floor(Math.min(cores, affordable)));
  let poolBytes = spareBytes - slices * SLICE_BYTES;
  if (options.memoryLimitBytes === undefined) poolBytes = Math.max(poolBytes, limitBytes / 2);
  else if (poolBytes < slices * MIN_POOL_BYTES) throw tooLittle(limitBytes, slices);
  const otherBytes = Math.floor(limitBytes - poolBytes);
  return { slices, memoryBytes: Math.floor(poolBytes), otherBytes, spillDir, spillLimitBytes };
}

function tooLittle(limitBytes: number, slices: number): ShoalError {
  const least = (PROCESS_BYTES + slices * (SLICE_BYTES + MIN_POOL_BYTES)) / (1 - HEAP_SHARE);
  const needed = `${Math.ceil(least / MB)} MB`;
  const node = slices === 1 ? 'a node' : `a node of ${slices} slices`;
  return new ShoalError(
    'invalidParameterValue',
    `a --memory-limit of ${formatByteSize(limitBytes)} is too small: ${node} needs ${needed}`,
  );
}
