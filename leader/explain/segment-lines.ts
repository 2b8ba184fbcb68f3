import { transform } from 'esbuild';
import { generateSegment } from '../codegen/generate-segment.ts';
import { type Forecast, pretendToRun } from '../schedule/forecast.ts';
import type { QueryState } from '../schedule/query-state.ts';
import { chain, leaderSourceName, saveNames, segmentNames, stepNames } from './step-names.ts';

/** Runs the stream loop on estimates, and lists each stream's segments, with their code if asked. */
export async function segmentLines(state: QueryState, withCode: boolean): Promise<string[]> {
  const lines: string[] = [];
  let streams = 0;
  let segments = 0;
  for (const stream of state.streams()) {
    lines.push(`${withCode ? '// ' : ''}Stream ${streams++}`);
    for (const forecast of pretendToRun(stream, state)) {
      const steps = chain(namesOf(forecast));
      lines.push(`${withCode ? '//' : ' '} Segment ${segments++} on ${forecast.site}: ${steps}`);
      for (const descriptor of withCode ? forecast.descriptors : []) {
        const { code } = await transform(generateSegment(descriptor));
        for (const line of code.split('\n')) lines.push(line);
      }
    }
  }
  return lines;
}

function namesOf(forecast: Forecast): string[] {
  if (forecast.site === 'nodes') return segmentNames(forecast.segment);
  const { parts, save } = forecast;
  return [
    ...parts.flatMap(({ source, steps }) => [leaderSourceName(source), ...stepNames(steps)]),
    ...(save ? saveNames(save) : ['return']),
  ];
}
