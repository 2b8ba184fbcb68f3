import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { MemoryBudget } from '../../shared/memory/budget.ts';
import type { StreamReport } from '../../shared/task/stream-report.ts';
import type { BufferId, Premise, StreamTask } from '../../shared/task/stream-task.ts';
import { chunkOf } from '../../shared/vectors/chunk.ts';
import { decodeBatch } from '../../shared/vectors/ipc.ts';
import { SavedBuffer } from '../exchange/saved-buffer.ts';
import { makeRoom } from './make-room.ts';
import { type NodeResources, type QueryMemory, StreamContext } from './stream-context.ts';
import { StreamRun } from './stream-run.ts';

/** The leader finds that out for itself, and does not ask for this report. */
const FALSE_PREMISE = new ShoalError(
  'queryCanceled',
  'the stream before this one went another way',
);

function bearsOut(report: StreamReport | undefined, { ranges }: Premise): boolean {
  if (report?.outcome !== 'done') return false;
  return ranges.every(({ buffer, column, min, max }) => {
    const seen = report.buffers.find((each) => each.buffer === buffer)?.ranges[column];
    return seen !== undefined && seen.min >= min && seen.max <= max;
  });
}

/** All that a node holds for one query. */
export class QueryState implements QueryMemory {
  readonly buffers = new Map<BufferId, SavedBuffer>();
  readonly streams = new Map<number, StreamRun>();
  readonly budget: MemoryBudget;

  /** `borrowed` lists the buffers of all the node's queries that hold more than their grants. */
  constructor(
    private readonly node: NodeResources,
    private readonly borrowed: () => readonly SavedBuffer[],
  ) {
    this.budget = node.pool.openBudget();
  }

  start(task: StreamTask, code: ReadonlyMap<string, string>): StreamRun {
    // The stream is kept as long as its query, and must not keep its uploads.
    const context = new StreamContext({ ...task, uploads: [] }, this.node, this);
    this.budget.setLimits(task.limits.grantBytes, task.limits.memoryBytes, context.slices);
    const ready = this.prepare(task).then(() => context.begin());
    const stream = new StreamRun(context, code, ready);
    this.streams.set(task.stream, stream);
    return stream;
  }

  buffer(id: BufferId): SavedBuffer {
    const buffer = this.buffers.get(id) ?? this.newBuffer(id);
    this.buffers.set(id, buffer);
    return buffer;
  }

  newBuffer(id: BufferId): SavedBuffer {
    const memory = this.node.pool.scopeIn(this.budget);
    return new SavedBuffer(id, memory, this.node.spill.of(memory.owner), this.budget);
  }

  async makeRoom(bytes: number): Promise<void> {
    await makeRoom(this.buffers.values(), () => this.budget.availableBytes() >= bytes);
  }

  /** Stops the query, and frees its memory and files once every slice has let go. */
  async release(): Promise<void> {
    const streams = [...this.streams.values()];
    for (const stream of streams) {
      stream.stop();
      stream.closeChannels();
    }
    for (const stream of streams) if (!stream.hasEnded) await stream.report;
    for (const buffer of this.buffers.values()) buffer.release();
  }

  /** After `release`. Its account may then serve another query. */
  async close(): Promise<void> {
    await this.node.spill.closeAccount(this.budget.account);
    this.budget.close();
  }

  private async prepare({ premise, release, uploads }: StreamTask): Promise<void> {
    const { budget, buffers } = this;
    const earlier = [...this.streams.values()];
    const before = premise && (await this.streams.get(premise.stream)?.report);
    // The leader need not wait for a stream that it has stopped, but its slices may still be reading.
    for (const stream of earlier) if (stream.isStopping) await stream.report;
    for (const id of release) {
      buffers.get(id)?.release();
      buffers.delete(id);
    }
    if (premise && !bearsOut(before, premise)) throw FALSE_PREMISE;
    // What the sinks of a failed stream kept was counted, but never reached a buffer.
    const saved = [...buffers.values()].reduce((sum, buffer) => sum + buffer.residentBytes, 0);
    budget.countSaved(saved - budget.savedBytes);
    for (const { buffer: id, batches } of uploads) {
      const buffer = this.buffer(id);
      for (const bytes of batches) {
        buffer.chunks.push(buffer.receive((memory) => chunkOf(decodeBatch(bytes, memory))));
      }
    }
    if (budget.isNodeOverdrawn) await makeRoom(this.borrowed(), () => !budget.isNodeOverdrawn);
  }
}
