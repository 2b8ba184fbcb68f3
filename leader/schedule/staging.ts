import { FORCE_SPILL } from '../../shared/memory/budget.ts';
import { tableBytes } from '../../shared/runtime/build/table-size.ts';
import type { QueryLimits } from '../../shared/task/query-limits.ts';
import { BUCKETS } from '../../shared/task/routing.ts';
import type { BufferReport } from '../../shared/task/stream-report.ts';
import {
  type JoinNode,
  type PhysicalPlan,
  pipedInputs,
  tableIdOf,
} from '../distribute/physical-plan.ts';
import { type Sink, type Stages, streamsRows } from '../distribute/segments.ts';
import { type Stage, stageOf } from '../distribute/stage.ts';
import type { Ids } from '../plan/plan.ts';
import type { QueryState } from './query-state.ts';

/** Of the query's memory, for the tables of one stream. Saved rows and the sinks need the rest. */
const TABLES_SHARE = 1 / 3;
/** Of a node's pool: so much is outside all budgets, and may take tables that no grant foresaw. */
const UNGRANTED_SHARE = 1 / 8;

/** Chooses the joins that run in passes, by the real sizes of their build sides. */
export class Staging {
  private readonly refused = new Set<number>();

  constructor(
    private readonly ids: Ids,
    private readonly nodeBytes: number,
  ) {}

  /** A node had no room for the table of this id. */
  refuse(table: number): void {
    this.refused.add(table);
  }

  /**
   * The smallest tables are built whole, as far as they fit together. Where a node cannot refuse
   * one any more, only granted memory counts, and one node may get all of a redistributed side.
   */
  choose(sinks: readonly Sink[], { leaves }: QueryState, limits: QueryLimits): Stages {
    const isFinal = sinks.some(streamsRows);
    const tables = sinks
      .flatMap((sink) => joinsOf(sink.input))
      .map((join) => ({ join, bytes: sizeOf(join, leaves.get(join.build)?.reports, isFinal) }))
      .sort((a, b) => a.bytes - b.bytes);
    let room = FORCE_SPILL
      ? 0
      : Math.min(this.nodeBytes, limits.memoryBytes ?? Infinity) * TABLES_SHARE;
    if (isFinal)
      room = Math.min(room, Math.max(limits.grantBytes, this.nodeBytes * UNGRANTED_SHARE));
    const stages = new Map<JoinNode, Stage>();
    for (const { join, bytes } of tables) {
      if (bytes <= room && !this.refused.has(tableIdOf(join))) room -= bytes;
      else stages.set(join, stageOf(join, this.ids));
    }
    return stages;
  }
}

function joinsOf(plan: PhysicalPlan): JoinNode[] {
  const below = pipedInputs(plan).flatMap(joinsOf);
  return plan.kind === 'join' ? [plan, ...below] : below;
}

/** Of the table on one node. */
function sizeOf({ build }: JoinNode, reports: readonly BufferReport[] = [], atWorst = false) {
  const [first, end] = build.within ?? [0, BUCKETS];
  const sizes = reports.map(({ rows, bytes, bucketRows }) => {
    const read = bucketRows?.slice(first, end).reduce((sum, count) => sum + count, 0) ?? rows;
    return tableBytes(read, (bytes * read) / Math.max(rows, 1), build.columns.length);
  });
  if (build.part === 'local') return Math.max(0, ...sizes);
  const total = sizes.reduce((sum, bytes) => sum + bytes, 0);
  return build.part === 'all' || atWorst ? total : total / Math.max(sizes.length, 1);
}
