import { defined } from '../../shared/errors/assert.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import type { KeyFilterSpec, SegmentTask, SourceSpec } from '../../shared/task/stream-task.ts';
import { BIGINT, isExact } from '../../shared/types/sql-type.ts';
import type { SortKey } from '../../shared/vectors/vector.ts';
import {
  positionOf,
  readOf,
  type Save,
  type ScanNode,
  unstack,
  type WindowNode,
} from '../distribute/physical-plan.ts';
import {
  type Segment,
  type SegmentStep,
  type Sink,
  type Stages,
  segmentsInto,
  streamsRows,
} from '../distribute/segments.ts';
import { isVolatile } from '../functions/properties.ts';
import type { Expr } from '../plan/expr.ts';
import type { Descriptor } from '../specialize/descriptor.ts';
import {
  type Facts,
  factsOfClass,
  factsOfStatistics,
  factsOfType,
  shapeOf,
  unionFacts,
} from '../specialize/facts.ts';
import {
  type FactsOfSave,
  SegmentSpecializer,
  tableSpecOf,
} from '../specialize/specialize-segment.ts';
import { specializeWindows } from '../specialize/specialize-windows.ts';
import { passesSpecOf } from './passes-spec.ts';
import type { QueryState } from './query-state.ts';
import { sinkSpecOf } from './sink-specs.ts';
import { skipHintsOf } from './skip-hints.ts';

const ORDINAL_FACTS: Facts = { ...factsOfClass(BIGINT, 'int53'), nullable: false };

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
  readonly sinkFacts: ReadonlyMap<Sink, readonly Facts[]>;
}

type Draft = ReturnType<typeof draft>;

export function prepareSegments(
  sinks: readonly Sink[],
  state: QueryState,
  stages: Stages = new Map(),
): PreparedStream {
  const streams = sinks.some(streamsRows);
  const drafts: Draft[] = [];
  const factsOfSink = (sink: Sink) => {
    const writers = drafts.filter(({ segment }) => segment.sink === sink);
    return sink.columns.map(({ id }) =>
      unionFacts(writers.map((each) => each.specializer.factsOfColumn(id))),
    );
  };
  const factsOf = (save: Save) => state.leaves.get(save)?.facts ?? factsOfSink(save);
  const all = sinks.flatMap((sink) => segmentsInto(sink, stages));
  // A rerun would give these rows in another order: passes follow the memory of the moment.
  const isUnrepeatable = streams && (stages.size > 0 || all.some(scansRemote));
  for (const segment of all) {
    const mustNotMiss = isUnrepeatable || cannotRerun(segment);
    drafts.push(draft(segment, mustNotMiss, factsOf, state));
  }
  const sinkFacts = new Map(sinks.map((sink) => [sink, factsOfSink(sink)]));

  const segments = drafts.map((drafted, id): PreparedSegment => {
    const { segment, specializer } = drafted;
    const { sink } = segment;
    const facts = sink ? (sinkFacts.get(sink) ?? factsOfSink(sink)) : [];
    const output = sink?.columns.map((column) => column.id) ?? [];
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
    const classes = facts.map((each) => each.class);
    return {
      segment,
      specializer,
      descriptor: specializer.describe(output, classes),
      task,
      pruning,
    };
  });
  return { segments, sinkFacts };
}

/** Joins that run in passes take turns, since each wants all the memory that it can have. */
function waitsFor({ source, stage }: Segment, earlier: Segment): boolean {
  if (stage) return earlier.sink === stage.read.save || earlier.stage !== undefined;
  if (source.kind === 'read') return earlier.sink === source.save;
  return source.kind === 'tableRows' && earlier.steps.includes(source.join);
}

function scansRemote({ source }: Segment): boolean {
  return source.kind === 'scan' && source.source.isRemote === true;
}

/** A rerun could not tell which of a random sample's rows had left. */
function cannotRerun({ steps, sink }: Segment): boolean {
  return sink?.kind === 'gather' && steps.flatMap(exprsOfStep).some(isVolatile);
}

function draft(segment: Segment, mustNotMiss: boolean, factsOf: FactsOfSave, state: QueryState) {
  const { source, steps, stage } = segment;
  const scanFacts = source.kind === 'scan' ? factsOfScan(source, !mustNotMiss) : [];

  const specialize = (mayGuess: boolean) => {
    const specializer = new SegmentSpecializer(mayGuess, state.factsOf);
    if (source.kind === 'tableRows') specializer.addTableRows(source.join);
    else if (source.kind === 'window') {
      const { columns, facts } = windowsOf(source, mayGuess, state);
      for (const [at, { id }] of columns.entries()) specializer.addSourceColumn([id], facts[at]);
    } else {
      const ids = source.kind === 'scan' ? source.columns.map(({ id }) => [id]) : source.ids;
      const facts = source.kind === 'scan' ? scanFacts : factsOf(source.save);
      for (const [at, column] of facts.entries()) specializer.addSourceColumn(ids[at], column);
      for (const id of (source.kind === 'read' && source.ordinals) || []) {
        specializer.addSourceColumn([id], ORDINAL_FACTS);
      }
    }
    if (stage) specializer.addStagedJoin(stage.join, stage.keys);
    for (const step of steps.slice(stage ? 1 : 0)) specializer.add(step);
    return specializer;
  };
  const hopeful = specialize(!mustNotMiss);
  const specializer = state.misses.has(hopeful.describe([])) ? specialize(false) : hopeful;
  return { segment, specializer, scanFacts, mustNotMiss };
}

function windowsOf(top: WindowNode, mayGuess: boolean, state: QueryState) {
  return specializeWindows(top, state.factsOf(unstack(top).read.save), mayGuess);
}

function exprsOfStep(step: SegmentStep): readonly Expr[] {
  switch (step.kind) {
    case 'filter':
      return step.conjuncts;
    case 'project':
      return step.items.map((item) => item.expr);
    case 'join':
      return [...step.keys.map((key) => key.probe), ...step.conditions];
    case 'unnest':
    case 'aggregate':
      return [];
  }
}

function factsOfScan({ source, columns }: ScanNode, useStatistics: boolean): Facts[] {
  return columns.map(({ type, field }) =>
    useStatistics ? factsOfStatistics(type, source.columns[field].statistics) : factsOfType(type),
  );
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
