import { Miss } from '../../shared/errors/miss.ts';
import { isOutOfMemory } from '../../shared/errors/shoal-error.ts';
import { Loan } from '../../shared/memory/loan.ts';
import type { JoinTable } from '../../shared/runtime/join-table.ts';
import { bucketsOfNode, overlap } from '../../shared/task/routing.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import type { BufferRead, KeyFilterSpec, TableSpec } from '../../shared/task/stream-task.ts';
import { countArrivals } from '../../shared/task/transfer.ts';
import { ALL_BUCKETS } from '../../shared/vectors/chunk.ts';
import { type BufferRequest, receiveChunk } from '../exchange/buffer-transfer.ts';
import type { SavedBuffer } from '../exchange/saved-buffer.ts';
import type { JoinKeys } from '../scan/join-keys.ts';
import {
  bytesIn,
  bytesOnDisk,
  projectChunk,
  type SavedChunk,
  type SavedRows,
} from '../spill/saved-rows.ts';
import { weigh } from './bucket-runs.ts';
import { buildJoinKeys } from './build-join-keys.ts';
import { buildTable } from './build-table.ts';
import type { JoinSide } from './join-passes.ts';
import { wholeGroups } from './regroup.ts';
import type { StreamContext } from './stream-context.ts';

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

  /** A buffer's rows in parts that a slice can merge. A rerun gets the same, and so the same morsels. */
  wholeGroups(read: BufferRead, counters: Counters): Promise<readonly SavedRows[]> {
    const buffer = this.context.buffer(read.buffer);
    return this.once(buffer.groupParts, `groups ${JSON.stringify(read)}`, async () =>
      wholeGroups(await this.rows(read, counters), buffer, this.context, counters),
    );
  }

  async joinSide(read: BufferRead, counters: Counters): Promise<JoinSide> {
    const { partitionBy } = this.context.buffer(read.buffer);
    return { rows: await this.rows(read, counters), partitionBy };
  }

  /** Misses if there is no room for it, and the leader can still have the join run in passes. */
  table(spec: TableSpec, counters: Counters): Promise<JoinTable> {
    const { context } = this;
    const buffer = context.buffer(spec.read.buffer);
    return this.once(buffer.tables, `table ${spec.id}`, async () => {
      const side = await this.joinSide(spec.read, counters);
      const needed = weigh(side.rows) + bytesOnDisk(side.rows);
      if (!context.budget.allows(needed)) await context.makeRoom(needed);
      const refusal = () => new Miss({ kind: 'memory', table: spec.id });
      if (spec.mayRefuse && !context.budget.allows(needed)) throw refusal();
      // A node's own rows may be the output of a partitioned join or grouping on these same keys.
      const crowding = spec.read.part === 'local' ? context.task.nodes.length : 1;
      const spareBytes = Math.max(context.budget.availableBytes() - needed, 0) / 2;
      const memory = new Loan(buffer.memory);
      try {
        return await buildTable(spec, { ...side, crowding, spareBytes }, memory, {
          context,
          counters,
        });
      } catch (error) {
        memory.clear();
        // The bytes may be there, and yet no run of them long enough for an array.
        throw isOutOfMemory(error) && spec.mayRefuse ? refusal() : error;
      }
    });
  }

  /** `tables` are those that the same segment has asked for. */
  joinKeys(
    spec: KeyFilterSpec,
    tables: readonly TableSpec[],
    counters: Counters,
  ): Promise<JoinKeys> {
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
        const keys = hasWholeRows ? chunks.map((chunk) => projectChunk(chunk, [column])) : chunks;
        const twin = tables.find((table) => this.hasSameKeys(table, spec));
        const twinTable = twin && (() => this.table(twin, counters));
        return buildJoinKeys(keys, spec, buffer, this.context, twinTable);
      },
    );
  }

  private hasSameKeys({ read, keys }: TableSpec, { buffer, column, isLocal }: KeyFilterSpec) {
    const isWhole =
      this.context.task.nodes.length === 1 || read.part === (isLocal ? 'local' : 'all');
    const hasSameRows = read.buffer === buffer && isWhole && !read.within;
    return hasSameRows && keys.length === 1 && keys[0].column === column;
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
    const holders = task.holders?.get(buffer.id);
    const parts = task.nodes.map(async (address, position) => {
      if (position === task.self) {
        const { columns, buckets = ALL_BUCKETS } = wanted;
        const chunks = buffer.chunks.map((own) => (columns ? projectChunk(own, columns) : own));
        addCounters(counters, { LocalBytesSent: bytesIn({ chunks, buckets }) });
        return chunks;
      }
      const chunks: SavedChunk[] = [];
      if (holders !== undefined && ((holders >> BigInt(position)) & 1n) === 0n) return chunks;
      for await (const message of countArrivals(node.fetch(address, request, signal), counters)) {
        // Once the stream has stopped, the buffer's memory may be gone.
        signal.throwIfAborted();
        chunks.push(buffer.receive((memory) => receiveChunk(message, memory), counters));
      }
      signal.throwIfAborted();
      return chunks;
    });
    return (await Promise.all(parts)).flat();
  }
}
