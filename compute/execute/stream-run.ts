import { Miss } from '../../shared/errors/miss.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { StreamProgress, StreamReport } from '../../shared/task/stream-report.ts';
import type { BufferId, SaveSinkSpec, SegmentTask } from '../../shared/task/stream-task.ts';
import { ReturnChannel } from '../exchange/return-channel.ts';
import { SegmentRun } from './segment-run.ts';
import type { StreamContext } from './stream-context.ts';
import { StreamInputs } from './stream-inputs.ts';

/** One stream on one node. Its segments run together, and the first failure stops them all. */
export class StreamRun {
  readonly channels = new Map<number, ReturnChannel>();
  /** Resolves when every slice has let go. It never rejects. */
  readonly report: Promise<StreamReport>;
  private segments: readonly SegmentRun[];
  private readonly endings = new Map<number, Promise<void>>();
  private failure: StreamReport | undefined;
  private ended = false;

  /** No segment starts until `ready` resolves. */
  constructor(
    private readonly context: StreamContext,
    code: ReadonlyMap<string, string>,
    ready: Promise<void>,
  ) {
    const inputs = new StreamInputs(context);
    this.segments = context.task.segments.map(
      (task) =>
        new SegmentRun(task, {
          context,
          inputs,
          code: code.get(task.codeHash),
          channel: this.channelOf(task),
          onFailure: (error) => this.fail(error, task.id),
        }),
    );
    this.report = this.run(ready.catch((error) => this.fail(error)));
  }

  get isStopping(): boolean {
    return !this.ended && this.context.signal.aborted;
  }

  get hasEnded(): boolean {
    return this.ended;
  }

  progress(): StreamProgress {
    const parts = this.segments.map((segment) => segment.progress());
    return {
      scanBytes: parts.reduce((sum, part) => sum + part.scanBytes, 0),
      share: parts.reduce((sum, part) => sum + part.share / parts.length, 0),
    };
  }

  stop(): void {
    if (this.ended) return;
    this.context.stop();
    this.closeChannels();
  }

  closeChannels(): void {
    for (const channel of this.channels.values()) channel.close();
  }

  private async run(ready: Promise<void>): Promise<StreamReport> {
    await ready;
    await Promise.all(this.segments.map((segment) => this.ending(segment)));
    await this.context.close();
    if (this.context.signal.aborted) {
      await Promise.all(this.segments.map((segment) => segment.discardFiles()));
    }
    const { failure } = this;
    const report =
      failure?.outcome === 'failed'
        ? { ...failure, ...this.counted() }
        : (failure ?? this.summarize());
    this.ended = true;
    this.segments = [];
    return report;
  }

  private ending(segment: SegmentRun): Promise<void> {
    const ending = this.endings.get(segment.task.id) ?? this.runSegment(segment);
    this.endings.set(segment.task.id, ending);
    return ending;
  }

  private async runSegment(segment: SegmentRun): Promise<void> {
    const { id, after, sink } = segment.task;
    try {
      if (sink.kind === 'save') this.context.buffer(sink.buffer).partitionBy = sink.partitionBy;
      const earlier = this.segments.filter(({ task }) => after.includes(task.id));
      await Promise.all(earlier.map((other) => this.ending(other)));
      await segment.run();
    } catch (error) {
      this.fail(error, id);
    }
    this.channelOf(segment.task)?.endProducer();
  }

  /** What goes wrong after a stop is only its echo, and is not reported. */
  private fail(error: unknown, segment?: number): void {
    if (this.context.signal.aborted) return;
    this.failure =
      error instanceof Miss && segment !== undefined
        ? { outcome: 'missed', segment, cause: error.cause }
        : { outcome: 'failed', error: ShoalError.from(error).toData() };
    this.stop();
  }

  private channelOf({ sink }: SegmentTask): ReturnChannel | undefined {
    if (sink.kind !== 'return') return undefined;
    let channel = this.channels.get(sink.channel);
    if (!channel) {
      const { task, node, budget } = this.context;
      const writesHere = ({ sink: other }: SegmentTask) =>
        other.kind === 'return' && other.channel === sink.channel;
      const producers = task.segments.filter(writesHere).length;
      const memory = node.pool.scopeIn(budget);
      const space = { memory, spill: node.spill.of(memory.owner), budget, slices: 1, counters: {} };
      channel = new ReturnChannel(sink, space, producers, () => {
        for (const segment of this.segments) if (writesHere(segment.task)) segment.stop();
      });
      this.channels.set(sink.channel, channel);
    }
    return channel;
  }

  private summarize(): StreamReport {
    const saves = new Map<BufferId, SaveSinkSpec>();
    for (const { sink } of this.context.task.segments) {
      const isKept = sink.kind === 'save' && !this.context.buffer(sink.buffer).isReleased;
      if (isKept) saves.set(sink.buffer, sink);
    }
    const buffers = [...saves].map(([id, sink]) => this.context.buffer(id).report(sink));
    return { outcome: 'done', buffers, ...this.counted() };
  }

  private counted() {
    const { node, budget } = this.context;
    return {
      segments: this.segments.map((segment) => segment.report()),
      memory: {
        peakBytes: budget.peakBytes,
        spilledBytes: node.spill.writtenBytes(budget.account),
      },
    };
  }
}
