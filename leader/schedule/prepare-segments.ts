import { defined } from '../../shared/errors/assert.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { KeyFilterSpec, SegmentTask, SourceSpec } from '../../shared/task/stream-task.ts';
import { isExact } from '../../shared/types/sql-type.ts';
import type { SortKey } from '../../shared/vectors/vector.ts';
import { positionOf, readOf, type ScanNode, unstack } from '../distribute/physical-plan.ts';
import { type Segment, type Sink, type Stages, streamsRows } from '../distribute/segments.ts';
import type { Descriptor } from '../specialize/descriptor.ts';
import { type Facts, shapeOf } from '../specialize/facts.ts';
import { type SegmentSpecializer, tableSpecOf } from '../specialize/specialize-segment.ts';
import { passesSpecOf } from './passes-spec.ts';
import type { QueryState, SinkFacts } from './query-state.ts';
import { sinkSpecOf } from './sink-specs.ts';
import { skipHintsOf } from './skip-hints.ts';
import { type Draft, factsOfScan, specializeStream, windowsOf } from './specialize-stream.ts';

/** A segment, specialised to all that is known so far, but not yet compiled or dealt to nodes. */
export interface PreparedSegment {
  readonly segment: Segment;
  readonly specializer: SegmentSpecializer;
  readonly descriptor: Descriptor;
  readonly task: Omit<SegmentTask, 'codeHash'>;
  /** What the leader's pruning left of a scan. */
  readonly pruning: Counters;
}

export interface PreparedStream {
  readonly segments: readonly PreparedSegment[];
  readonly sinkFacts: SinkFacts;
}

export function prepareSegments(
  sinks: readonly Sink[],
  state: QueryState,
  stages: Stages,
): PreparedStream {
  const streams = sinks.some(streamsRows);
  const { drafts, sinkFacts } = specializeStream(sinks, state, stages);
  const segments = drafts.map((drafted, id): PreparedSegment => {
    const { segment, specializer, descriptor, facts } = drafted;
    const { sink } = segment;
    const { spec, pruning } = sourceSpecOf(drafted, state);
    const task = {
      id,
      constants: specializer.scope.constants.values,
      source: spec,
      tables: specializer.tables.map((table) => ({ ...table, mayRefuse: !streams })),
      keyFilters: specializer.scope.keyFilters.map((filter) => keyFilterSpecOf(filter, state)),
      sink: sink ? sinkSpecOf(sink, facts, state) : ({ kind: 'none' } as const),
      after: drafts.slice(0, id).flatMap((it, at) => (waitsFor(segment, it.segment) ? [at] : [])),
    };
    return { segment, specializer, descriptor, task, pruning };
  });
  return { segments, sinkFacts };
}

/** Joins that run in passes take turns, since each wants all the memory that it can have. */
function waitsFor({ source, stage }: Segment, earlier: Segment): boolean {
  if (stage) return earlier.sink === stage.read.save || earlier.stage !== undefined;
  if (source.kind === 'read') return earlier.sink === source.save;
  return source.kind === 'tableRows' && earlier.steps.includes(source.join);
}

export function planScan(
  scan: ScanNode,
  facts: readonly Facts[] = factsOfScan(scan, true),
  top?: SortKey,
  mustNotMiss = false,
) {
  const columns = scan.columns.map(({ id, field, type }, at) => {
    const { name } = scan.source.columns[field];
    return { id, field, name, type, shape: shapeOf(facts[at]), range: facts[at].range };
  });
  return scan.source.planScan({
    columns,
    filters: scan.filters.filter((each) => each.kind !== 'keyFilter'),
    keyed: keyTestsOf(scan).map(({ column }) => column),
    top,
    first: scan.first,
    mustNotMiss,
  });
}

/** The key filters that test a bare column of the scan, each with that column's place. */
function keyTestsOf({ filters, columns }: ScanNode): { filter: number; column: number }[] {
  return filters.flatMap((test) =>
    test.kind === 'keyFilter' && test.value.kind === 'column'
      ? { filter: test.filter, column: positionOf(columns, test.value.id) }
      : [],
  );
}

function sourceSpecOf(
  { segment, scanFacts, mustNotMiss, specializer: { scope } }: Draft,
  state: QueryState,
): { spec: SourceSpec; pruning: Counters } {
  const { source } = segment;
  switch (source.kind) {
    case 'scan': {
      const hints = skipHintsOf(source, segment);
      const { spec: scan, counters } = planScan(source, scanFacts, hints.top, mustNotMiss);
      const keyed = keyTestsOf(source).map(({ filter, column }) => ({
        filter: scope.keyFilter(filter),
        column,
      }));
      const { sink } = segment;
      const mayCut = !sink || (sink.kind !== 'write' && !streamsRows(sink));
      return { spec: { kind: 'scan', scan, keyed, hints, mayCut }, pruning: counters };
    }
    case 'read': {
      const { save, wholeBuckets } = source;
      const read = readOf(save);
      const ordinals = source.ordinals?.length ? state.leaves.get(save)?.ordinals : undefined;
      const passes = segment.stage && passesSpecOf(segment.stage);
      return { spec: { kind: 'buffer', read, wholeBuckets, ordinals, passes }, pruning: {} };
    }
    case 'window': {
      const { buffer, part } = unstack(source).read.save;
      const windows = windowsOf(source, scope.mayGuess, state).specs;
      const read = { buffer, part };
      return { spec: { kind: 'buffer', read, wholeBuckets: true, windows }, pruning: {} };
    }
    case 'tableRows': {
      if (source.stage) {
        const read = { buffer: source.stage.leftovers, part: 'local' } as const;
        return { spec: { kind: 'buffer', read, wholeBuckets: false }, pruning: {} };
      }
      const table = tableSpecOf(source.join, state.factsOf(source.join.build));
      return { spec: { kind: 'table', table }, pruning: {} };
    }
  }
}

function keyFilterSpecOf(filter: number, { query }: QueryState): KeyFilterSpec {
  const published = defined(query.publishedKeys.get(filter), 'join behind a key filter');
  const { save, isLocal } = published;
  const column = positionOf(save.columns, published.column);
  const mayIndexDirectly = isExact(save.columns[column].type);
  return { buffer: save.buffer, column, isLocal, mayIndexDirectly };
}
