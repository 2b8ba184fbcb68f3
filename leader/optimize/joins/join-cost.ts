import { DEFAULT_SCAN_SETTINGS } from '../../../shared/task/scan-settings.ts';
import type { JoinKind } from '../../plan/plan.ts';
import { opposite, type Side } from '../equalities.ts';
import { foundFraction, type JoinEstimate } from '../estimate/join-rows.ts';
import { MIRRORS, ROLES } from '../join-kinds.ts';

/** Costs are in nanoseconds a row. */
const BUILD = 25;
/** For each text that is gathered from a join's output into a table. A scan's is copied in bulk. */
const BUILD_TEXT = 30;
const GROUP = 25;
const CACHED_PROBE = 5;
const UNCACHED_PROBE = 15;
const KEY_FILTER = 1.5;
const COMPARISON = 2;
const OUTPUT = 3;
/** Of a row from another database, or a key to it. */
const TRANSFER = 1000;

/** Another database's statistics may be stale or missing, and a few keys sent in vain cost little. */
const LEAST_REMOTE_ROWS = 10_000;

/** The most rows of a join table that stay in the processor's cache. */
const CACHED_ROWS = 100_000;

/** A key filter that passes more of the rows than this does not pay. */
export const MAX_KEY_FILTER_PASS = 0.6;

const STOP_EARLY: ReadonlySet<JoinKind> = new Set(['semi', 'anti']);

/** The side to build, and what the join then costs beyond its inputs. `texts` are to be gathered. */
export function cheapestBuild(
  join: JoinEstimate,
  texts: Readonly<Record<Side, number>>,
  outputRows: number,
) {
  const costOf = (side: Side) =>
    costOfBuilding(side, join) + join.rows[side] * texts[side] * BUILD_TEXT;
  const asItIs = costOf('right');
  // Only as it stands can a nested-loop semi or anti join stop at the first match.
  const mayFlip = MIRRORS[join.type] && (join.keys.length > 0 || !STOP_EARLY.has(join.type));
  const flipped = mayFlip ? costOf('left') : Infinity;
  const side: Side = flipped < asItIs ? 'left' : 'right';
  return { side, cost: Math.min(asItIs, flipped) + outputRows * OUTPUT };
}

function costOfBuilding(build: Side, join: JoinEstimate): number {
  const probe = opposite(build);
  const [built, probing] = [join.rows[build], join.rows[probe]];
  if (join.keys.length === 0) return built * BUILD + built * probing * COMPARISON;
  const lookup = built > CACHED_ROWS ? UNCACHED_PROBE : CACHED_PROBE;
  let probes = probing * lookup;
  for (const key of ROLES[join.type][probe].needsMatch ? join.keys : []) {
    const pass = foundFraction(join, key, probe);
    if (pass > MAX_KEY_FILTER_PASS) continue;
    // The key filter drops rows at the scan, so an aggregate on the way never groups them.
    const spared = key[probe].groupedRows * (1 - pass) * GROUP;
    probes = Math.min(probes, probing * (KEY_FILTER + pass * lookup) - spared);
  }
  return built * BUILD + probes - sparedTransfers(build, join) * TRANSFER;
}

/** A remote table that probes is sent the other side's keys, and gives about a row for each. */
function sparedTransfers(build: Side, { type, keys, rows }: JoinEstimate): number {
  const probe = opposite(build);
  const isLookUp = keys.some((key) => key[probe].scan?.source.isRemote);
  if (!isLookUp || !ROLES[type][probe].needsMatch) return 0;
  if (rows[build] > DEFAULT_SCAN_SETTINGS.exactKeyLimit) return 0;
  return Math.max(0, Math.max(rows[probe], LEAST_REMOTE_ROWS) - rows[build]);
}
