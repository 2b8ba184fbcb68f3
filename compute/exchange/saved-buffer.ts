import type { Scope } from '../../shared/memory/pool.ts';
import type { JoinTable } from '../../shared/runtime/join-table.ts';
import type { BufferReport } from '../../shared/task/stream-report.ts';
import type { BufferId, SaveSinkSpec } from '../../shared/task/stream-task.ts';
import type { Chunk } from '../../shared/vectors/chunk.ts';
import { boundsOfColumn } from '../../shared/vectors/row-set.ts';
import { batchBytes } from '../../shared/vectors/size.ts';
import type { JoinKeys } from '../scan/join-keys.ts';
import { sampleOf } from './sample.ts';

/** This node's rows of a buffer, and all that was made from the buffer here. One owner holds both. */
export class SavedBuffer {
  /** Their order never changes, so a rerun reads the same morsels. */
  readonly chunks: Chunk[] = [];
  partitionBy: readonly number[] = [];
  /** The chunks of all nodes, by what was asked of the peers. */
  readonly gathered = new Map<string, readonly Chunk[]>();
  readonly tables = new Map<string, JoinTable>();
  readonly joinKeys = new Map<string, JoinKeys>();
  private released = false;

  constructor(
    readonly id: BufferId,
    readonly memory: Scope,
  ) {}

  get isReleased(): boolean {
    return this.released;
  }

  report({ shapes, sampled }: SaveSinkSpec): BufferReport {
    const { chunks } = this;
    return {
      buffer: this.id,
      rows: chunks.reduce((sum, { batch }) => sum + batch.rows, 0),
      bytes: chunks.reduce((sum, { batch }) => sum + batchBytes(batch), 0),
      ranges: shapes.map((_, column) => boundsOfColumn(chunks, column)),
      sample: sampled && sampleOf(chunks, sampled),
    };
  }

  /** No slice may be using it. */
  release(): void {
    this.released = true;
    this.memory.release();
  }
}
