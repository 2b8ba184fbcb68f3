// What a stream would run if those before it gave no surprise: for EXPLAIN, and to compile ahead.

import { type PhysicalPlan, pipedInputs, type Save } from '../distribute/physical-plan.ts';
import type { Segment, Sink } from '../distribute/segments.ts';
import type { Stream } from '../distribute/streams.ts';
import type { Column } from '../plan/expr.ts';
import type { Descriptor } from '../specialize/descriptor.ts';
import { factsOfUpload } from './fill-saves.ts';
import { type LeaderSegment, leaderSegment } from './leader-segment.ts';
import type { QueryState } from './query-state.ts';
import { specializeStream } from './specialize-stream.ts';

export type Forecast = { readonly descriptors: readonly Descriptor[] } & (
  | { readonly site: 'nodes'; readonly segment: Segment }
  /** Without a save, its rows are the result. */
  | { readonly site: 'leader'; readonly parts: readonly LeaderSegment[]; readonly save?: Save }
);

/** Completes the stream's saves in `state`, with the facts that are known before it runs. */
export function pretendToRun(stream: Stream, state: QueryState): Forecast[] {
  switch (stream.kind) {
    case 'saves':
      return onNodes(stream.saves, state);
    case 'upload': {
      const { save } = stream;
      const forecasts = endingOnLeader(save.input, save.columns, state, save);
      state.complete(save, { facts: save.columns.map(({ type }) => factsOfUpload(type, true)) });
      return forecasts;
    }
    case 'result': {
      const { root, output } = state.query;
      return root.kind === 'writes'
        ? onNodes(root.sinks, state)
        : endingOnLeader(root, output, state);
    }
  }
}

function onNodes(sinks: readonly Sink[], state: QueryState): Forecast[] {
  const { drafts, sinkFacts } = specializeStream(sinks, state);
  state.assume(sinkFacts);
  return drafts.map(({ segment, descriptor }) => ({
    site: 'nodes',
    segment,
    descriptors: [descriptor],
  }));
}

function endingOnLeader(
  root: PhysicalPlan,
  output: readonly Column[],
  state: QueryState,
  save?: Save,
): Forecast[] {
  const below: Forecast[] = [];
  const parts: LeaderSegment[] = [];
  const visit = (plan: PhysicalPlan, columns: readonly Column[]) => {
    const part = leaderSegment(plan, columns);
    const { source } = part;
    if (source.kind === 'gather') below.push(...onNodes([...state.lastSaves, source], state));
    else if (source.kind === 'recursive') {
      visit(source.anchor, source.columns);
      for (const stream of state.roundStreams(source)) {
        if (stream.kind === 'result') visit(source.step, source.columns);
        else below.push(...pretendToRun(stream, state));
      }
    } else for (const input of pipedInputs(source)) visit(input, source.columns);
    parts.push(part);
  };
  visit(root, output);
  const descriptors = parts.map((it) => it.descriptor).filter(({ steps }) => steps.length > 0);
  return [...below, { site: 'leader', parts, save, descriptors }];
}
