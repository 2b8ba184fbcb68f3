import { type Build, buildNow } from '../../shared/runtime/build/build-step.ts';
import { planKeyFilter } from '../../shared/runtime/build/key-filter.ts';
import { planJoinTable } from '../../shared/runtime/build/plan-join-table.ts';
import type { JoinTable } from '../../shared/runtime/join-table.ts';
import { bucketsOfNode, overlap } from '../../shared/task/routing.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import type { BufferRead, KeyFilterSpec, TableSpec } from '../../shared/task/stream-task.ts';
import { ALL_BUCKETS } from '../../shared/vectors/chunk.ts';
import { type BufferRequest, receiveChunk } from '../exchange/buffer-transfer.ts';
import type { SavedBuffer } from '../exchange/saved-buffer.ts';
import { JoinKeys } from '../scan/join-keys.ts';
import { loadRowSet, projectChunk, type SavedChunk, type SavedRows } from '../spill/saved-rows.ts';
import type { StreamContext } from './stream-context.ts';

/** A build that costs less than this many rows is done before a slice could hear of it. */
const MAX_INLINE_COST = 16_384;

/**
 * Makes what segments need from earlier streams: rows from all nodes, join tables and key filters.
 * Each is made once, counted for the segment that asked first, and kept with its buffer.
 */
export class StreamInputs {
  /** Unfinished work belongs to this stream, so that a later one never inherits its failure. */
  private readonly underWay = new Map<string, Promise<void>>();

  constructor(private readonly context: StreamContext) {}

  async rows(read: BufferRead, counters: Counters): Promise<SavedRows> {
    const { buffer: id, part, within = ALL_BUCKETS } = read;
    const { self, nodes } = this.context.task;
    const buffer = this.context.buffer(id);
    if (part === 'local' || nodes.length === 1) {
      return { chunks: buffer.chunks, buckets: within };
    }
    const buckets = part === 'all' ? within : overlap(bucketsOfNode(self, nodes.length), within);
    if (buckets[0] === buckets[1]) return { chunks: [], buckets };
    const chunks = await this.once(buffer.gathered, `${id} ${buckets}`, () =>
      this.gather(buffer, { buckets }, counters),
    );
    return { chunks, buckets };
  }

  table(spec: TableSpec, counters: Counters): Promise<JoinTable> {
    const buffer = this.context.buffer(spec.read.buffer);
    return this.once(buffer.tables, `table ${spec.id}`, async () => {
      const rows = loadRowSet(await this.rows(spec.read, counters), buffer.memory);
      const started = performance.now();
      // A node's own rows may be the output of a partitioned join or grouping on these same keys.
      const crowding = spec.read.part === 'local' ? this.context.task.nodes.length : 1;
      const input = { rows, partitionBy: buffer.partitionBy, crowding };
      const table = await this.build(() => planJoinTable(spec, input, buffer.memory));
      addCounters(counters, { BuildRows: table.rows, BuildTime: performance.now() - started });
      if (spec.keys.length > 0) counters.BuildBuckets = table.heads.length;
      if (table.direct && table.rows > 0) {
        addCounters(counters, { DirectTables: 1, DirectSlots: table.heads.length });
      }
      return table;
    });
  }

  joinKeys(spec: KeyFilterSpec, counters: Counters): Promise<JoinKeys> {
    const { buffer: id, column, isLocal, mayIndexDirectly } = spec;
    const buffer = this.context.buffer(id);
    return this.once(
      buffer.joinKeys,
      `${id} filter ${column} ${isLocal} ${mayIndexDirectly}`,
      async () => {
        const hasWholeRows =
          isLocal || this.context.task.nodes.length === 1 || this.isBroadcast(buffer);
        const chunks = hasWholeRows
          ? (await this.rows({ buffer: id, part: isLocal ? 'local' : 'all' }, counters)).chunks
          : await this.gather(buffer, { columns: [column] }, counters);
        const all = { chunks, buckets: ALL_BUCKETS };
        const keys = loadRowSet(all, buffer.memory, hasWholeRows ? [column] : undefined).chunks;
        const options = {
          mayIndexDirectly,
          exactKeyLimit: this.context.task.settings.exactKeyLimit,
        };
        const filter = await this.build(() => planKeyFilter(keys, options, buffer.memory));
        return new JoinKeys(
          filter,
          keys.map(({ batch }) => batch),
        );
      },
    );
  }

  /** Whether every node's rows come here anyway. */
  private isBroadcast({ id }: SavedBuffer): boolean {
    return this.context.task.segments.some(({ tables }) =>
      tables.some(({ read }) => read.buffer === id && read.part === 'all' && !read.within),
    );
  }

  private async once<T>(made: Map<string, T>, key: string, make: () => Promise<T>): Promise<T> {
    for (;;) {
      const value = made.get(key);
      if (value) return value;
      const making = this.underWay.get(key) ?? make().then((result) => void made.set(key, result));
      this.underWay.set(key, making);
      await making;
    }
  }

  /** The chunks of all nodes, in the nodes' order. Only the peers' are cut down to the buckets. */
  private async gather(
    buffer: SavedBuffer,
    wanted: Pick<BufferRequest, 'buckets' | 'columns'>,
    counters: Counters,
  ): Promise<SavedChunk[]> {
    const { task, node, signal } = this.context;
    const request = { kind: 'buffer', query: task.query, buffer: buffer.id, ...wanted } as const;
    const parts = task.nodes.map(async (address, position) => {
      if (position === task.self) {
        const { columns } = wanted;
        return buffer.chunks.map((own) => (columns ? projectChunk(own, columns) : own));
      }
      const chunks: SavedChunk[] = [];
      for await (const message of node.fetch(address, request, signal)) {
        // Once the stream has stopped, the buffer's memory may be gone.
        signal.throwIfAborted();
        chunks.push(buffer.receive((memory) => receiveChunk(message, request, memory), counters));
        addCounters(counters, { BytesReceived: message.batch.length });
      }
      signal.throwIfAborted();
      return chunks;
    });
    return (await Promise.all(parts)).flat();
  }

  private async build<T>(plan: () => Build<T>): Promise<T> {
    const { signal } = this.context;
    signal.throwIfAborted();
    const build = plan();
    if (build.cost <= MAX_INLINE_COST) return buildNow(build);
    for (const steps of build.phases) {
      const failures: unknown[] = [];
      const onFailure = (error: unknown) => failures.push(error);
      const job = this.context.startJob({ work: { kind: 'build' }, onFailure });
      job.add(steps, true);
      await job.ended;
      if (failures.length > 0) throw failures[0];
      signal.throwIfAborted();
    }
    return build.result();
  }
}
