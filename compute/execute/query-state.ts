import type { MemoryBudget } from '../../shared/memory/budget.ts';
import type { BufferId, StreamTask } from '../../shared/task/stream-task.ts';
import { chunkOf } from '../../shared/vectors/chunk.ts';
import { decodeBatch } from '../../shared/vectors/ipc.ts';
import { SavedBuffer } from '../exchange/saved-buffer.ts';
import { type NodeResources, StreamContext } from './stream-context.ts';
import { StreamRun } from './stream-run.ts';

/** All that a node holds for one query. */
export class QueryState {
  readonly buffers = new Map<BufferId, SavedBuffer>();
  readonly streams = new Map<number, StreamRun>();

  private readonly budget: MemoryBudget;

  constructor(private readonly node: NodeResources) {
    this.budget = node.pool.openBudget();
  }

  start(task: StreamTask, code: ReadonlyMap<string, string>): StreamRun {
    const context = new StreamContext(task, this.node, this.budget, (id) => this.buffer(id));
    const stream = new StreamRun(context, code, this.prepare(task));
    this.streams.set(task.stream, stream);
    return stream;
  }

  /** Stops the query, and frees its memory once every slice has let go. */
  async release(): Promise<void> {
    const streams = [...this.streams.values()];
    for (const stream of streams) {
      stream.stop();
      stream.closeChannels();
    }
    for (const stream of streams) if (!stream.hasEnded) await stream.report;
    for (const buffer of this.buffers.values()) buffer.release();
    await this.node.spill.closeAccount(this.budget.account);
    this.budget.close();
  }

  private async prepare({ release, uploads }: StreamTask): Promise<void> {
    // The leader need not wait for a stream that it has stopped, but its slices may still be reading.
    for (const stream of [...this.streams.values()]) if (stream.isStopping) await stream.report;
    for (const id of release) {
      this.buffers.get(id)?.release();
      this.buffers.delete(id);
    }
    for (const { buffer: id, batches } of uploads) {
      const { chunks, memory } = this.buffer(id);
      for (const bytes of batches) chunks.push(chunkOf(decodeBatch(bytes, memory)));
    }
  }

  private buffer(id: BufferId): SavedBuffer {
    const buffer = this.buffers.get(id) ?? new SavedBuffer(id, this.node.pool.scopeIn(this.budget));
    this.buffers.set(id, buffer);
    return buffer;
  }
}
