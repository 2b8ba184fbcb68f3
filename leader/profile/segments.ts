import { unstack } from '../distribute/physical-plan.ts';
import type { Segment } from '../distribute/segments.ts';
import { chain, segmentNames, stepNames } from '../explain/step-names.ts';
import type { QueryRun } from '../schedule/query-run.ts';
import { keptLine, MAX_SLICES, type Room, rounded } from './bounds.ts';
import type { SegmentProfile, SliceProfile, StreamProfile } from './document.ts';
import type { Step, StepList } from './step-list.ts';
import { shownCounters } from './steps.ts';

/** A segment lists so many of its slices, however many segments there are. */
const MIN_SLICES = 4;
const MAX_STEPS_OF_SEGMENT = 100;

export function streamProfiles({ profile, clock }: QueryRun, room: Room): StreamProfile[] {
  return room.take('streams', profile.streams).map(({ start, end, reruns }, id) => ({
    id,
    startMs: rounded(start - clock.origin),
    elapsedMs: rounded((end ?? performance.now()) - start),
    reruns,
  }));
}

export function segmentProfiles(run: QueryRun, list: StepList, room: Room): SegmentProfile[] {
  const segments = room.take('segments', run.profile.segments());
  const maxSlices = Math.max(MIN_SLICES, Math.floor(MAX_SLICES / segments.length));
  return segments.map((ran, id) => {
    const { segment, stream, code, runs, inputRows, outputRows } = ran;
    const isOnNodes = 'source' in segment;
    const steps = isOnNodes ? stepsOf(segment) : segment;
    const slices = [...ran.slices.values()];
    return {
      id,
      stream,
      label: keptLine(
        chain((isOnNodes ? segmentNames(segment) : stepNames(segment)).map(keptLine)),
      ),
      site: isOnNodes ? 'nodes' : 'leader',
      steps: steps.flatMap((step) => list.idOf(step) ?? []).slice(0, MAX_STEPS_OF_SEGMENT),
      codeKey: code.hash,
      codeOrigin: code.origin,
      compileMs: rounded(code.compileMs),
      runs,
      inputRows,
      outputRows,
      sliceCount: slices.length,
      activeMs: rounded(slices.reduce((sum, { activeMs }) => sum + activeMs, 0)),
      maxSliceMs: rounded(slices.reduce((most, { activeMs }) => Math.max(most, activeMs), 0)),
      counters: shownCounters(ran.counters),
      slices: busiest(slices, maxSlices).map((slice) => since(run.clock.origin, slice)),
    };
  });
}

function stepsOf({ source, steps, sink }: Segment): Step[] {
  const stack = source.kind === 'window' ? unstack(source) : undefined;
  const first = source.kind === 'tableRows' ? source.join : source;
  return [...(stack ? [stack.read, ...stack.windows] : [first]), ...steps, ...(sink ? [sink] : [])];
}

function busiest(slices: SliceProfile[], count: number): SliceProfile[] {
  const kept = slices.sort((a, b) => b.activeMs - a.activeMs).slice(0, count);
  return kept.sort((a, b) => a.node - b.node || a.slice - b.slice);
}

function since(origin: number, times: SliceProfile): SliceProfile {
  const { node, slice, rows } = times;
  const [startMs, endMs] = [rounded(times.startMs - origin), rounded(times.endMs - origin)];
  return { node, slice, startMs, endMs, activeMs: rounded(times.activeMs), rows };
}
