import { isDeepStrictEqual } from 'node:util';
import { assert } from '../../shared/errors/assert.ts';
import type { Sink, Stages } from '../distribute/segments.ts';
import { dealSplits } from './assign-splits.ts';
import { type PreparedSegment, type PreparedStream, prepareSegments } from './prepare-segments.ts';
import type { QueryState } from './query-state.ts';
import { withoutFooters, withSharesJoined } from './trim-splits.ts';

const MAX_KEPT_SPLITS = 2048;
const CHECKS_HITS = process.env.SHOAL_CHECK_PLANS === '1';

type Task = PreparedSegment['task'];

export interface DealtStream extends PreparedStream {
  /** By segment, then by node. */
  readonly tasks: readonly (readonly Task[])[];
}

interface Kept {
  readonly sinks: readonly Sink[];
  readonly situation: string;
  readonly stream: DealtStream;
}

/** By their first sink, so they last as long as their plan is kept. */
const kept = new WeakMap<Sink, Kept>();

interface Deal {
  readonly prepared: DealtStream;
  /** What a later run in the same situation will get. */
  readonly kept?: DealtStream;
}

/** Specialises a stream and deals it to the nodes, unless that was done in the same situation. */
export function dealStream(sinks: readonly Sink[], state: QueryState, stages: Stages): Deal {
  // Passes follow the memory of the moment, and a write's tasks the rows that it has counted.
  if (sinks.length === 0 || stages.size > 0 || state.query.root.kind === 'writes') {
    return { prepared: dealAnew(sinks, state, stages) };
  }
  const situation = state.situation();
  const known = kept.get(sinks[0]);
  if (known?.situation === situation && areSame(known.sinks, sinks)) {
    if (CHECKS_HITS) checkHit(known.stream, forLaterRuns(dealAnew(sinks, state, stages)));
    return { prepared: known.stream, kept: known.stream };
  }
  const prepared = dealAnew(sinks, state, stages);
  if (countSplits(prepared) > MAX_KEPT_SPLITS) return { prepared };
  const stream = forLaterRuns(prepared);
  kept.set(sinks[0], { sinks, situation, stream });
  return { prepared, kept: stream };
}

function dealAnew(sinks: readonly Sink[], state: QueryState, stages: Stages): DealtStream {
  const prepared = prepareSegments(sinks, state, stages);
  return { ...prepared, tasks: prepared.segments.map((each) => deal(each, state.addresses)) };
}

/** A segment's task for each node: the same, but for the splits of a scan. */
function deal({ task, segment }: PreparedSegment, nodes: readonly string[]) {
  const { source } = task;
  if (source.kind !== 'scan' || segment.source.kind !== 'scan') return nodes.map(() => task);
  return dealSplits(segment.source, source.scan.splits, nodes).map((splits) => ({
    ...task,
    source: { ...source, scan: withSharesJoined({ ...source.scan, splits }) },
  }));
}

function forLaterRuns(stream: DealtStream): DealtStream {
  const trimmed = ({ source, ...task }: Task): Task => ({
    ...task,
    source: source.kind === 'scan' ? { ...source, scan: withoutFooters(source.scan) } : source,
  });
  return { ...stream, tasks: stream.tasks.map((byNode) => byNode.map(trimmed)) };
}

function areSame(some: readonly Sink[], others: readonly Sink[]): boolean {
  return some.length === others.length && some.every((sink, at) => sink === others[at]);
}

function countSplits({ tasks }: DealtStream): number {
  return tasks
    .flat()
    .reduce((sum, { source }) => sum + (source.kind === 'scan' ? source.scan.splits.length : 0), 0);
}

function checkHit(known: DealtStream, fresh: DealtStream): void {
  const contents = ({ tasks, segments }: DealtStream) => [
    tasks,
    segments.map((it) => it.descriptor),
  ];
  const isSame = isDeepStrictEqual(contents(known), contents(fresh));
  assert(isSame, 'a kept stream is the one that would be made now');
}
