import { ShoalError } from '../../errors/shoal-error.ts';
import { checkStopped, STOP_CHECK_MASK } from '../../errors/stop-check.ts';
import type { Allocator } from '../../memory/allocator.ts';
import { formatByteSize } from '../../memory/byte-size.ts';
import { copyInPieces } from '../../memory/copy-bytes.ts';
import { END, OPEN } from '../../types/nested-tags.ts';
import type { GroupRoom } from '../segment.ts';
import { grown, NO_BYTES, TextColumn } from './columns.ts';

const MAX_COLLECTED_MIB = 512;
/** The values are held twice by the time that they are a list, and once more by the sink. */
const LIST_SHARE = 1 / 3;
const MAX_LOOPED_BYTES = 256;

/** The most that one aggregate may collect on a slice, in a query of that memory limit. */
export function maxListBytes(limitBytes: number): number {
  return Math.min(Math.floor(limitBytes * LIST_SHARE), MAX_COLLECTED_MIB << 20);
}

/**
 * The same for one frame of a window whose partition is on disk. Its values are held as they are
 * read, as they are encoded, as a list, and by what reads that.
 */
export function maxFrameBytes(limitBytes: number): number {
  return limitBytes / 8;
}

function copyRun(source: Uint8Array, start: number, end: number, target: Uint8Array, to: number) {
  if (end - start > MAX_LOOPED_BYTES) copyInPieces(source.subarray(start, end), target, to);
  else for (let from = start; from < end; ) target[to++] = source[from++];
}

/**
 * A list for each group. Items go to one log as they come, and are dealt out to their groups when
 * it is settled, after which it reads as a vector.
 */
export class CollectedLists extends TextColumn {
  private readonly pool: Allocator;
  private readonly maxBytes: number;
  private log: Uint8Array = NO_BYTES;
  private logBytes = 0;
  /** For each run of the log: its group, and where it ends. */
  private runs: Int32Array = new Int32Array(0);
  private runCount = 0;
  /** For each group, the bytes of its items. */
  private sizes: Int32Array = new Int32Array(0);

  constructor(memory: Allocator, room?: GroupRoom) {
    super(true, memory);
    this.pool = memory;
    this.maxBytes = room?.listBytes ?? Infinity;
  }

  override grow(rows: number): void {
    super.grow(rows);
    this.sizes = grown(this.sizes, rows, this.pool);
  }

  override clear(rows: number): void {
    super.clear(rows);
    this.sizes.fill(0, 0, rows);
    this.pool.free(this.bytes);
    this.bytes = NO_BYTES;
    this.logBytes = 0;
    this.runCount = 0;
  }

  override bytesOf(rows: number): number {
    return 8 * (rows + this.runCount) + this.logBytes;
  }

  /** Adds the items of a list. */
  append(group: number, list: Uint8Array, start: number, end: number): void {
    const size = end - start - 2;
    if (this.logBytes + size > this.log.length) this.growLog(this.logBytes + size);
    const { log, validity } = this;
    copyRun(list, start + 1, end - 1, log, this.logBytes);
    this.logBytes += size;
    this.sizes[group] += size;
    if (validity) validity[group] = 1;
    if (this.runCount === 0 || this.runs[2 * this.runCount - 2] !== group) this.beginRun(group);
    this.runs[2 * this.runCount - 1] = this.logBytes;
  }

  settle(groups: number): void {
    const needed = this.logBytes + 2 * groups;
    this.pool.free(this.bytes);
    this.bytes = this.pool.allocate(Uint8Array, needed);
    const { bytes, offsets, log, runs, sizes: cursors } = this;
    for (let group = 0; group < groups; group++) {
      offsets[group + 1] = offsets[group] + this.sizes[group] + 2;
      bytes[offsets[group]] = OPEN;
      bytes[offsets[group + 1] - 1] = END;
      cursors[group] = offsets[group] + 1;
    }
    for (let run = 0, from = 0; run < 2 * this.runCount; run += 2) {
      if ((run & STOP_CHECK_MASK) === 0) checkStopped();
      const group = runs[run];
      const end = runs[run + 1];
      copyRun(log, from, end, bytes, cursors[group]);
      cursors[group] += end - from;
      from = end;
    }
    // The steps that read the lists need the room.
    this.pool.free(log);
    this.log = NO_BYTES;
  }

  private beginRun(group: number): void {
    if (2 * this.runCount === this.runs.length) {
      this.runs = grown(this.runs, 2 * this.runs.length + 1024, this.pool);
    }
    this.runs[2 * this.runCount++] = group;
  }

  private growLog(needed: number): void {
    const limit = MAX_COLLECTED_MIB << 20;
    if (needed > limit) {
      const message = `an aggregate would hold more than ${MAX_COLLECTED_MIB} MiB of values on one slice`;
      throw new ShoalError('programLimitExceeded', message);
    }
    if (needed > this.maxBytes) throw this.cannotFit();
    // By little, since the old log and the new must both fit.
    this.log = grown(
      this.log,
      Math.min(needed + (needed >> 2) + 4096, limit, this.maxBytes),
      this.pool,
    );
  }

  /** Groups are passed on or split up long before this, so one of them is to blame. */
  private cannotFit(): ShoalError {
    const size = formatByteSize(this.maxBytes);
    const message = `out of memory: an aggregate collects more than ${size} of values for one group`;
    return new ShoalError('outOfMemory', message, {
      hint: 'Aggregates such as array_agg and string_agg hold a group in memory. Raise the memory limit, or make the groups smaller.',
    });
  }
}
