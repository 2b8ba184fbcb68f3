import { createHash } from 'node:crypto';
import { defined } from '../../shared/errors/assert.ts';
import { cutParts, type Part } from '../../shared/formats/text/cut-parts.ts';
import { type Fault, FaultError, locate } from '../../shared/formats/text/fault.ts';
import { PADDING } from '../../shared/formats/text/passage.ts';
import { PieceReader } from '../../shared/formats/text/piece-reader.ts';
import {
  syntaxOf,
  type TextFile,
  type TextScanSpec,
  type TextSplit,
} from '../../shared/formats/text/scan-spec.ts';
import { badRecord } from '../../shared/formats/text/screen.ts';
import { windowBytes } from '../../shared/formats/text/syntax.ts';
import { unpack } from '../../shared/formats/text/unpack.ts';
import { copyBytes } from '../../shared/memory/copy-bytes.ts';
import type { Pool, Scope } from '../../shared/memory/pool.ts';
import { isRemote, storageFor } from '../../shared/storage/storage-for.ts';
import type { BadRecord, BadRow } from '../../shared/task/bad-row.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { addTime, startTimer } from '../../shared/task/timers.ts';
import { addressOf, plainRowsAt } from './addresses.ts';
import type { CachedColumn, ColumnCache, ColumnKey } from './column-cache.ts';
import { ReadAhead, readAheadLimits } from './read-ahead.ts';
import type { Scan, ScanMorsel, ScanReceipt, ScanRequest } from './scan.ts';
import type { FieldInput, KnownInput, TextInput } from './text-input.ts';

/** A file that is read in order, a part at a time. */
interface Stream {
  readonly split: TextSplit;
  readonly input: PieceReader;
  readonly parts: AsyncGenerator<Part, undefined>;
  next: number;
  /** How much of its text has been cut into parts. */
  bytes: number;
}

/** A morsel, from the start of its reads to its receipt. */
interface Load {
  readonly split: TextSplit;
  /** Its place among the morsels that the scan has started. */
  readonly rank: number;
  readonly columns: TextInput['columns'];
  bytes?: Uint8Array;
}

type Place = Pick<TextInput, 'offset' | 'isLast' | 'startsAt' | 'endMark'>;

function digest(description: unknown): string {
  return createHash('sha256').update(JSON.stringify(description)).digest('base64');
}

/** About how much memory a morsel takes while it waits. */
function bytesOf({ file, part }: TextSplit): number {
  return part !== 'all' && file.parts === 1 ? file.size : file.layout.splitBytes;
}

/** Reads CSV and JSON files ahead of the slices, in parts. It decodes nothing itself. */
export class TextScan implements Scan {
  readonly filesRead = new Set<string>();
  private readonly pool: Pool;
  private readonly cache: ColumnCache;
  private readonly queue: ReadAhead;
  private readonly buffers: Scope;
  private readonly loads = new Map<string, Load>();
  private readonly streams = new Set<Stream>();
  /** The streams that wait for room. */
  private readonly paused: Stream[] = [];
  private readonly digests = new Map<object, string>();
  /** By split and column. Pinned from the start, or the scan's own misses would evict them. */
  private readonly hits: Map<TextSplit, (CachedColumn | undefined)[]>;
  private readonly totals: Counters = {};
  private earliest: { readonly load: Load; readonly fault: Fault } | undefined;
  private isFailing = false;
  private readonly bad: BadRow[] = [];
  /** A load has met more than it may pass over. */
  private isLost = false;
  private cursor = 0;
  private started = 0;

  constructor(
    private readonly request: ScanRequest<TextScanSpec>,
    { pool, columns: cache }: { readonly pool: Pool; readonly columns: ColumnCache },
  ) {
    const remote = request.spec.splits.some(({ file }) => isRemote(file.path));
    this.pool = pool;
    this.cache = cache;
    this.queue = new ReadAhead(readAheadLimits(request, remote), () => this.produce());
    this.buffers = pool.scopeIn(request.budget);
    const pin = (key: ColumnKey | undefined) => key && cache.pin(key);
    this.hits = new Map(request.spec.splits.map((split) => [split, this.keysOf(split).map(pin)]));
  }

  next(): Promise<readonly ScanMorsel[] | undefined> {
    return this.queue.next();
  }

  done({ id }: Pick<ScanMorsel, 'id'>, receipt: ScanReceipt): void {
    const { kept, counters, fault, badRecords = [] } = receipt;
    const load = defined(this.loads.get(id), 'load for the receipt');
    addCounters(this.totals, counters);
    const keys = this.keysOf(load.split);
    for (const [index, input] of load.columns.entries()) {
      if (input.kind !== 'field' || input.owner === undefined) continue;
      const [key, column] = [keys[index], kept[index]];
      if (key && column) this.cache.adopt(key, input.owner, column);
      else this.pool.release(input.owner);
    }
    for (const record of badRecords) this.report(load, record);
    this.retire(id, load, fault);
  }

  async close(): Promise<void> {
    await this.queue.close();
    await Promise.allSettled([...this.streams].map(({ input }) => input.close()));
    for (const input of [...this.loads.values()].flatMap(({ columns }) => columns)) {
      if (input.kind === 'field' && input.owner !== undefined) this.pool.release(input.owner);
    }
    this.loads.clear();
    this.buffers.clear();
    for (const hit of [...this.hits.values()].flat()) if (hit) this.cache.unpin(hit);
    this.hits.clear();
  }

  counters(): Counters {
    return { ...this.totals };
  }

  badRows(): readonly BadRow[] {
    return this.bad;
  }

  private report({ split: { file } }: Load, record: BadRecord): void {
    this.bad.push({ ...record, path: file.path });
    if (record.isFatal || this.bad.length > (file.layout.screening?.maxErrors ?? 0))
      this.isLost = true;
  }

  /** By column, for those that may be cached. A stream has to be read anyway, and keeps none. */
  private keysOf({ id, file, part }: TextSplit): (ColumnKey | undefined)[] {
    if (!this.request.useColumnCache || part === 'all' || file.layout.screening) return [];
    const digestOf = (description: object) => {
      if (!this.digests.has(description)) this.digests.set(description, digest(description));
      return this.digests.get(description);
    };
    const rows = `${file.version} ${id} ${digestOf(file.layout)}`;
    return file.origins.map((origin, index) => {
      if ('value' in origin) return undefined;
      const { shape } = this.request.spec.columns[index];
      return { rows, column: `${shape.class} ${origin.field} ${digestOf(origin.reading)}` };
    });
  }

  /** The scan lasts until its last receipt, which may bring a fault. */
  private produce(): boolean {
    if (this.earliest) return this.failWhenFirst(this.earliest.load, this.earliest.fault);
    if (this.isLost) return this.loads.size === 0;
    const { splits } = this.request.spec;
    while (this.paused.length > 0 || this.cursor < splits.length) {
      const split = this.paused.at(0)?.split ?? splits[this.cursor];
      const { part } = split;
      if (this.offerCached(split)) {
        this.cursor++;
        continue;
      }
      if (!this.queue.hasRoom(bytesOf(split))) return false;
      const stream = this.paused.shift();
      if (!stream) this.cursor++;
      this.queue.track(
        part === 'all'
          ? this.cutPart(stream ?? this.openStream(split))
          : this.readPart(split, part),
      );
    }
    return this.loads.size === 0;
  }

  /** Waits for the morsels before the faulty one, so that a file always gives the same error. */
  private failWhenFirst({ rank, split: { file } }: Load, fault: Fault): false {
    if (this.isFailing || [...this.loads.values()].some((load) => load.rank < rank)) return false;
    this.isFailing = true;
    const failure = locate(fault, file.path, this.textOf(file));
    this.queue.track(failure.then((error) => Promise.reject(error)));
    return false;
  }

  private knownInputs(split: TextSplit): (KnownInput | Omit<FieldInput, 'owner'>)[] {
    return split.file.origins.map((origin, index) => {
      if ('value' in origin) return { kind: 'constant', value: origin.value };
      const hit = this.hits.get(split)?.[index];
      return hit ? { kind: 'cached', address: hit.address } : { kind: 'field', ...origin };
    });
  }

  private offerCached(split: TextSplit): boolean {
    const columns = this.knownInputs(split);
    const index = columns.findIndex(({ kind }) => kind === 'cached');
    const hit = this.hits.get(split)?.[index];
    if (!hit || !columns.every((input) => input.kind !== 'field')) return false;
    const name = this.request.spec.columns[index].shape.class;
    const rows = plainRowsAt(name, hit.address);
    if (rows > 0) this.queue.offer({ id: split.id, wantsReceipt: false, rows, columns });
    this.countRead(split, columns);
    return true;
  }

  private countRead({ file }: TextSplit, columns: readonly { readonly kind: string }[]): void {
    this.filesRead.add(file.path);
    if (!this.request.useColumnCache) return;
    const count = columns.filter(({ kind }) => kind === 'cached').length;
    addCounters(this.totals, { CachedColumnChunks: count });
  }

  private admit(id: string, split: TextSplit): Load {
    const keeps = this.keysOf(split).length > 0;
    const columns = this.knownInputs(split).map((input) =>
      input.kind === 'field'
        ? { ...input, owner: keeps ? this.pool.scope().owner : undefined }
        : input,
    );
    const load = { split, rank: this.started++, columns };
    this.countRead(split, columns);
    this.loads.set(id, load);
    this.queue.admit(id, bytesOf(split));
    return load;
  }

  private retire(id: string, load: Load, fault: Fault | undefined): void {
    if (fault && load.split.file.layout.screening) {
      this.report(load, { ...badRecord(fault.at, fault), isFatal: true });
    } else if (fault && load.rank < (this.earliest?.load.rank ?? Infinity))
      this.earliest = { load, fault };
    if (load.bytes) this.buffers.free(load.bytes);
    this.loads.delete(id);
    this.queue.retire(id);
  }

  private offer(id: string, { split, columns }: Load, bytes: Uint8Array, place: Place): void {
    const { path, layout } = split.file;
    const text = { ...place, path, layout, columns, bytes: addressOf(bytes, this.pool) };
    this.queue.offer({ id, wantsReceipt: true, rows: 0, columns: [], text });
  }

  /** From its mark to a window beyond the next. The slice finds the boundaries. */
  private async readPart(split: TextSplit, part: number): Promise<void> {
    const { id, file } = split;
    const { splitBytes } = file.layout;
    const load = this.admit(id, split);
    const offset = part * splitBytes;
    const isLast = part === file.parts - 1;
    const length = isLast ? file.size - offset : splitBytes + windowBytes(file.layout);
    load.bytes = this.buffers.allocate(Uint8Array, length + PADDING);
    const into = load.bytes.subarray(0, length);
    const started = startTimer();
    if (length > 0) await storageFor(file.path, this.request.access).read(file, [{ offset, into }]);
    addTime(this.totals, 'IOTimer', started);
    addCounters(this.totals, { UncompressedBytesRead: isLast ? length : splitBytes });
    const startsAt = part === 0 ? 'file' : 'mark';
    this.offer(id, load, load.bytes, {
      offset,
      isLast,
      startsAt,
      endMark: isLast ? undefined : splitBytes,
    });
  }

  private textOf(file: TextFile): AsyncIterable<Uint8Array> {
    return unpack(storageFor(file.path, this.request.access), file);
  }

  private openStream(split: TextSplit): Stream {
    const { file } = split;
    const input = new PieceReader(this.textOf(file));
    const parts = cutParts(input, syntaxOf(file.layout, []), file.layout, file.parts);
    const stream = { split, input, parts, next: 0, bytes: 0 };
    this.streams.add(stream);
    return stream;
  }

  /** Parts are named and cut as they would be if each were a split. */
  private async cutPart(stream: Stream): Promise<void> {
    const id = `${stream.split.id}.${stream.next++}`;
    const load = this.admit(id, stream.split);
    const started = startTimer();
    try {
      const { offset, passage } = defined(
        (await stream.parts.next()).value,
        'part before the last',
      );
      const { length, isLast } = passage;
      addTime(this.totals, 'IOTimer', started);
      addCounters(this.totals, { UncompressedBytesRead: offset + length - stream.bytes });
      stream.bytes = offset + length;
      load.bytes = this.buffers.allocate(Uint8Array, length + PADDING);
      copyBytes(passage.bytes.subarray(0, length), load.bytes);
      const startsAt = offset === 0 ? 'file' : 'boundary';
      this.offer(id, load, load.bytes, { offset, isLast, startsAt, endMark: undefined });
      if (isLast) this.streams.delete(stream);
      else this.paused.push(stream);
    } catch (error) {
      if (!(error instanceof FaultError)) throw error;
      this.retire(id, load, error.fault);
    }
  }
}
