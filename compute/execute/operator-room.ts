// How much of the query's budget each kind of hash table may take.

import { FORCE_SPILL, LEAST_OPERATOR_BYTES } from '../../shared/memory/budget.ts';
import { maxListBytes } from '../../shared/runtime/compiled/collected-lists.ts';
import type { GroupRoom } from '../../shared/runtime/segment.ts';
import type { StreamContext } from './stream-context.ts';

/** A group table's arrays grow fourfold, and the sink and the segments beside it need room too. */
const GROUPS_SHARE = 1 / 8;
/** However large the node: no array of a group table may pass 1 GiB. */
const MAX_GROUPS_BYTES = 128 << 20;
/** While a pass's table is built, its rows are in memory twice. */
const PASS_SHARE = 1 / 3;
/** A larger pass would save few reads, and its arrays would be hard to place in the pool. */
const MAX_PASS_BYTES = 256 << 20;
const FILTER_SHARE = 1 / 8;
/** Forced spilling cuts an input into about this many parts. More would only take longer. */
const FORCED_PARTS = 4;

export function groupRoom({ budget, slices }: StreamContext): GroupRoom {
  const share = (budget.availableBytes() * GROUPS_SHARE) / slices;
  const partialBytes = withFloor(Math.min(share, MAX_GROUPS_BYTES));
  // A batch is added before the table is found full.
  const listBytes = Math.max(maxListBytes(budget.limitBytes), Math.ceil(2 * partialBytes));
  return { partialBytes, listBytes };
}

/** For the groups that one slice merges at a time, out of an input of that size. */
export function mergeRoom(context: StreamContext, inputBytes: number): number {
  return FORCE_SPILL ? withFloor(inputBytes / FORCED_PARTS) : groupRoom(context).partialBytes;
}

/** For the table of one pass of a join, out of a build side of that size. */
export async function passRoom(context: StreamContext, inputBytes: number): Promise<number> {
  if (FORCE_SPILL) return withFloor(inputBytes / FORCED_PARTS);
  const { budget } = context;
  const wanted = Math.min(inputBytes, MAX_PASS_BYTES, (budget.limitBytes / 2) * PASS_SHARE);
  await context.makeRoom(wanted / PASS_SHARE);
  return withFloor(Math.min(wanted, budget.availableBytes() * PASS_SHARE));
}

/** For the bits of one key filter, and again for the keys that are read to set them. */
export function filterRoom({ budget }: StreamContext): number {
  return withFloor(budget.availableBytes() * FILTER_SHARE);
}

function withFloor(bytes: number): number {
  return Math.max(bytes, LEAST_OPERATOR_BYTES);
}
