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
  private readonly ahead = new Map<string, Promise<CompiledSegment | undefined>>();

  constructor(private readonly run: QueryRun) {}

  async compile(descriptors: readonly Descriptor[]): Promise<readonly CompiledSegment[]> {
    const { clock, profile } = this.run;
    const left = clock.enter('compile');
    const requests = descriptors.map(requestFor);
    const early = await Promise.all(requests.map((request) => this.take(request)));
    const rest = await this.start(requests.filter((_, at) => !early[at]));
    clock.enter(left);
    clock.move(rest.generateMs, 'compile', 'generate');
    let next = 0;
    const segments = early.map((segment) => segment ?? rest.segments[next++]);
    profile.compiled({ ...rest, segments });
    return segments;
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
    const compiling = this.start(requests);
    for (const [at, { descriptor }] of requests.entries()) {
      const segment = compiling.then(({ segments }) => segments[at]).catch(() => undefined);
      this.ahead.set(descriptor, segment);
    }
    // Its time counts now, and a segment only once it is used.
    this.run.profile.compiled({ ...(await compiling), segments: [] });
  }

  private take({ descriptor }: CompileRequest): Promise<CompiledSegment | undefined> | undefined {
    const segment = this.ahead.get(descriptor);
    this.ahead.delete(descriptor);
    return segment;
  }

  private start(requests: readonly CompileRequest[]): Promise<CompiledStream> {
    const { compiler, useCodeCache } = this.run.context;
    return compiler.compile(requests, useCodeCache);
  }
}
