import { transform } from 'esbuild';
import { defined } from '../../shared/errors/assert.ts';
import { generateSegment } from '../codegen/generate-segment.ts';
import { type PhysicalPlan, pipedInputs } from '../distribute/physical-plan.ts';
import type { Sink } from '../distribute/segments.ts';
import type { Stream } from '../distribute/streams.ts';
import type { Column } from '../plan/expr.ts';
import { factsOfUpload } from '../schedule/fill-saves.ts';
import { leaderSegment } from '../schedule/leader-segment.ts';
import { prepareSegments } from '../schedule/prepare-segments.ts';
import type { QueryState } from '../schedule/query-state.ts';
import type { Descriptor } from '../specialize/descriptor.ts';
import { chain, leaderSourceName, saveNames, segmentNames, stepNames } from './step-names.ts';

interface Listed {
  readonly site: 'nodes' | 'leader';
  readonly steps: readonly string[];
  readonly descriptors: readonly Descriptor[];
}

/** Runs the stream loop on estimates, and lists each stream's segments, with their code if asked. */
export async function segmentLines(state: QueryState, withCode: boolean): Promise<string[]> {
  const lines: string[] = [];
  let streams = 0;
  let segments = 0;
  for (const stream of state.streams()) {
    lines.push(`${withCode ? '// ' : ''}Stream ${streams++}`);
    for (const { site, steps, descriptors } of pretendToRun(stream, state)) {
      lines.push(`${withCode ? '//' : ' '} Segment ${segments++} on ${site}: ${chain(steps)}`);
      for (const descriptor of withCode ? descriptors : []) {
        const { code } = await transform(generateSegment(descriptor));
        for (const line of code.split('\n')) lines.push(line);
      }
    }
  }
  return lines;
}

function pretendToRun(stream: Stream, state: QueryState): Listed[] {
  switch (stream.kind) {
    case 'saves':
      return onNodes(stream.saves, state);
    case 'upload': {
      const { save } = stream;
      const listed = endingOnLeader(save.input, save.columns, saveNames(save), state);
      state.complete(save, { facts: save.columns.map(({ type }) => factsOfUpload(type, true)) });
      return listed;
    }
    case 'result': {
      const { root, output } = state.query;
      if (root.kind === 'writes') return onNodes(root.sinks, state);
      return endingOnLeader(root, output, ['return'], state);
    }
  }
}

function onNodes(sinks: readonly Sink[], state: QueryState): Listed[] {
  const { segments, sinkFacts } = prepareSegments(sinks, state);
  for (const sink of sinks) {
    if (sink.kind === 'save')
      state.complete(sink, { facts: defined(sinkFacts.get(sink), 'facts') });
  }
  return segments.map(({ segment, descriptor }) => ({
    site: 'nodes',
    steps: segmentNames(segment),
    descriptors: [descriptor],
  }));
}

function endingOnLeader(
  root: PhysicalPlan,
  output: readonly Column[],
  sink: readonly string[],
  state: QueryState,
): Listed[] {
  const below: Listed[] = [];
  const steps: string[] = [];
  const descriptors: Descriptor[] = [];
  const visit = (plan: PhysicalPlan, columns: readonly Column[]) => {
    const { source, steps: compiled, descriptor } = leaderSegment(plan, columns);
    if (source.kind === 'gather') below.push(...onNodes([...state.lastSaves, source], state));
    else if (source.kind === 'recursive') {
      visit(source.anchor, source.columns);
      for (const stream of state.roundStreams(source)) {
        if (stream.kind === 'result') visit(source.step, source.columns);
        else below.push(...pretendToRun(stream, state));
      }
    } else for (const input of pipedInputs(source)) visit(input, source.columns);
    steps.push(leaderSourceName(source), ...stepNames(compiled));
    if (descriptor.steps.length > 0) descriptors.push(descriptor);
  };
  visit(root, output);
  return [...below, { site: 'leader', steps: [...steps, ...sink], descriptors }];
}
