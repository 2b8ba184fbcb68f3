import { formatByteSize } from '../../shared/memory/byte-size.ts';
import type { Advice } from '../advice/advice.ts';
import { counterLines } from './counter-lines.ts';
import {
  type AdaptationProfile,
  PHASES,
  type PlanProfile,
  type QueryProfile,
  type SegmentProfile,
  type SliceProfile,
} from './document.ts';
import { CODE_ORIGINS, segmentFigures } from './figures.ts';
import { stepLines } from './step-lines.ts';

/** Less would print as 0.0. */
const LEAST_SHOWN_MS = 0.05;

/** A profile as EXPLAIN ANALYZE prints it. */
export function profileLines(profile: QueryProfile, isVerbose = false): string[] {
  const { plans, advice, peakMemoryBytes, spilledBytes, omitted = {} } = profile;
  const heading = ({ fault }: PlanProfile, at: number) =>
    `Plan ${at + 1} of ${plans.length}${fault ? `, which ran again because ${fault}` : ''}`;
  return [
    ...plans.flatMap((plan, at) => [
      ...(plans.length > 1 ? [heading(plan, at)] : []),
      ...stepLines(plan.steps, isVerbose),
      '',
      ...plan.adaptations.flatMap(adaptationLines),
      ...streamLines(plan, profile, isVerbose),
      '',
    ]),
    ...advice.flatMap(adviceLines),
    ...Object.entries(omitted).map(([kind, count]) => `Left out: ${count} more ${kind}`),
    ...(peakMemoryBytes > 0 ? [`Peak memory: ${formatByteSize(peakMemoryBytes)} on a node`] : []),
    ...(spilledBytes > 0 ? [`Spilled: ${formatByteSize(spilledBytes)}`] : []),
    phaseLine(profile, isVerbose),
    executionLine(profile),
  ];
}

export function executionLine({ status, rows, totalMs }: QueryProfile): string {
  if (status === 'failed' || status === 'canceled')
    return `Execution: ${status} after ${ms(totalMs)}`;
  return `Execution: ${counted(rows, 'row')} in ${ms(totalMs)}`;
}

function phaseLine({ phases }: QueryProfile, isVerbose: boolean): string {
  const shown = PHASES.filter((phase) => isVerbose || phases[phase] >= LEAST_SHOWN_MS);
  const parts = shown.map((phase) => `${phase} ${phases[phase].toFixed(isVerbose ? 3 : 1)}`);
  return `Phases (ms): ${parts.join(', ')}`;
}

function adaptationLines({ afterStream, reasons, changes }: AdaptationProfile): string[] {
  return [
    `Adapted after stream ${afterStream}`,
    ...reasons.map((reason) => `  because ${reason}`),
    ...changes.map((change) => `  ${change}`),
    '',
  ];
}

function adviceLines({ event, solution, statements }: Advice): string[] {
  return [`Advice: ${event}`, `  ${solution}`, ...statements.map((sql) => `    ${sql};`), ''];
}

function streamLines(plan: PlanProfile, profile: QueryProfile, isVerbose: boolean): string[] {
  const streams = plan.streams.flatMap(({ id, elapsedMs, reruns }) => [
    `Stream ${id}: ${ms(elapsedMs)}${reruns > 0 ? `, reruns after a failed guess: ${reruns}` : ''}`,
    ...plan.segments
      .filter(({ stream }) => stream === id)
      .flatMap((segment) => [
        `  ${segment.label}`,
        `    ${segmentTime(segment, profile)}`,
        ...(isVerbose ? segmentDetails(segment, profile).map((line) => `    ${line}`) : []),
      ]),
  ]);
  return [...streams, `Segments: ${plan.segmentsCompiled} compiled, ${plan.segmentsReused} reused`];
}

function segmentTime(segment: SegmentProfile, profile: QueryProfile): string {
  const { site, codeOrigin, activeMs, maxSliceMs } = segment;
  const time =
    site === 'leader'
      ? `${ms(activeMs)} on the leader`
      : `${ms(activeMs)} over all slices, ${ms(maxSliceMs)} on the busiest`;
  const percent = Math.round(segmentFigures(segment, profile).share * 100);
  return `${CODE_ORIGINS[codeOrigin]}, ${time}, ${percent}% of the work`;
}

function segmentDetails(segment: SegmentProfile, profile: QueryProfile): string[] {
  const { id, steps, inputRows, outputRows, runs, codeKey, compileMs, sliceCount } = segment;
  const { meanSliceMs } = segmentFigures(segment, profile);
  const flow = `${counted(inputRows, 'row')} in, ${outputRows} out`;
  return [
    `segment ${id}, steps ${steps.join(' ')}: ${flow}${runs > 1 ? `, over ${runs} runs` : ''}`,
    `code ${codeKey}${compileMs > 0 ? `, made in ${ms(compileMs)}` : ''}`,
    ...counterLines(segment.counters),
    ...(segment.site === 'leader'
      ? []
      : [
          `${counted(sliceCount, 'slice')}, ${ms(meanSliceMs)} on average`,
          ...segment.slices.map(sliceLine),
        ]),
  ];
}

function sliceLine({ node, slice, startMs, endMs, activeMs, rows }: SliceProfile): string {
  const span = `from ${startMs.toFixed(1)} to ${ms(endMs)}`;
  return `  node ${node} slice ${slice}: ${counted(rows, 'row')}, ${ms(activeMs)} active ${span}`;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function ms(milliseconds: number): string {
  return `${milliseconds.toFixed(1)} ms`;
}
