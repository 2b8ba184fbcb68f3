import { setImmediate as endOfTurn } from 'node:timers/promises';
import { generateSegment } from '../codegen/generate-segment.ts';
import type { CompiledSegment, CompiledStream, CompileRequest } from '../compile/compiler.ts';
import { remembered } from '../plan/remembered.ts';
import type { Descriptor } from '../specialize/descriptor.ts';
import { pretendToRun } from './forecast.ts';
import type { QueryRun } from './query-run.ts';
import type { SinkFacts } from './query-state.ts';

const requestFor = remembered(
  (descriptor: Descriptor): CompileRequest => ({
    descriptor: JSON.stringify(descriptor),
    generate: () => generateSegment(descriptor),
  }),
);

/** Gets one run its code. Once it has had to compile, it works a stream ahead of the nodes. */
export class QueryCode {
  /** By descriptor. Those that the real stream does not match are never asked for. */
  private readonly ahead = new Map<string, Promise<CompiledStream>>();

  constructor(private readonly run: QueryRun) {}

  async compile(descriptors: readonly Descriptor[]): Promise<readonly CompiledSegment[]> {
    const { clock, profile } = this.run;
    const left = clock.enter('compile');
    const requests = descriptors.map(requestFor);
    const early = requests.map((request) => this.take(request));
    const [now, ...earlier] = await Promise.all([
      this.start(requests.filter((_, at) => !early[at])),
      ...early,
    ]);
    clock.enter(left);
    clock.move(now.generateMs, 'compile', 'generate');
    for (const compiled of [now, ...earlier]) if (compiled) profile.compiled(compiled);
    let next = 0;
    return earlier.map((compiled) => compiled?.segments[0] ?? now.segments[next++]);
  }

  /** While the nodes fill these saves, compiles the stream that is likely to follow. */
  compileBeyond(sinkFacts: SinkFacts): void {
    const { state, profile } = this.run;
    if (state.isRecursive || profile.statistics().segmentsCompiled === 0) return;
    // If that stream comes, it meets any error itself.
    this.startBeyond(sinkFacts).catch(() => {});
  }

  private async startBeyond(sinkFacts: SinkFacts): Promise<void> {
    // The nodes' tasks leave first.
    await endOfTurn();
    const { state, stream } = this.run.state.beyond(sinkFacts);
    const requests = pretendToRun(stream, state).flatMap((it) => it.descriptors.map(requestFor));
    for (const request of requests) {
      if (!this.ahead.has(request.descriptor))
        this.ahead.set(request.descriptor, this.start([request]));
    }
    await Promise.all(this.ahead.values());
  }

  private take({ descriptor }: CompileRequest): Promise<CompiledStream> | undefined {
    const compiled = this.ahead.get(descriptor);
    this.ahead.delete(descriptor);
    return compiled;
  }

  private start(requests: readonly CompileRequest[]): Promise<CompiledStream> {
    const { compiler, useCodeCache } = this.run.context;
    return compiler.compile(requests, useCodeCache);
  }
}
