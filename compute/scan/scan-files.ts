import { setImmediate } from 'node:timers/promises';
import type { Footer } from '../../shared/formats/parquet/footer.ts';
import type { FooterCache } from '../../shared/formats/parquet/footer-cache.ts';
import { readFooter } from '../../shared/formats/parquet/read-footer.ts';
import {
  type ParquetScanSpec,
  type ParquetSplit,
  rowGroupSplits,
  rowsInShare,
  type ScannedFile,
  SHARE_SHORTFALL,
  type UnopenedSplit,
} from '../../shared/formats/parquet/scan-spec.ts';
import { mostPromisingFirst, type TopKey } from '../../shared/pruning/top-bound.ts';
import {
  isSmallObject,
  type OpenFile,
  openFile,
  openWhole,
} from '../../shared/storage/open-file.ts';
import { addCounters } from '../../shared/task/stream-report.ts';
import { addTime, startTimer } from '../../shared/task/timers.ts';
import { checkColumns } from './check-columns.ts';
import { type FileColumns, fileColumns } from './file-columns.ts';
import type { ReadAhead } from './read-ahead.ts';
import type { RowGroupVisit } from './row-group.ts';
import type { RowGroupLoader } from './row-group-loader.ts';
import type { ScanRequest } from './scan.ts';
import { withTrueSize } from './true-size.ts';

const FOOTER_BYTES = 64 * 1024;
/** Even when other scans hold the whole allowance. */
const LEAST_FILES_AHEAD = 4;
/** To look up more files' columns takes long enough that the slices should start on the first. */
const MANY_FILES = 8;
const HEAD_FILES = 2;

/** Footers and small files are read onto the heap, so all of a node's scans share one allowance. */
export interface OpenAllowance {
  leftBytes: number;
}

/** One file's part in a scan. */
interface Entry {
  file: ScannedFile;
  /** Stands for all its row groups, until its footer tells what they are. */
  readonly unopened: UnopenedSplit | undefined;
  splits: ParquetSplit[];
  contents?: FileColumns;
  opened?: OpenFile;
  isSkipped?: boolean;
  /** What it holds, or will, from when it is opened. */
  bytes: number;
}

function entriesOf(splits: ParquetScanSpec['splits']): Entry[] {
  const entries: Entry[] = [];
  for (const split of splits) {
    const { file } = split;
    const last = entries.at(-1);
    if (split.rowGroup === undefined) entries.push({ file, unopened: split, splits: [], bytes: 0 });
    else if (last?.file === file) last.splits.push(split);
    else entries.push({ file, unopened: undefined, splits: [split], bytes: 0 });
  }
  return entries;
}

/** The leader has put the files in order for a Top-N, but has not seen their row groups. */
function inOrderFor(top: TopKey, splits: ParquetSplit[], { sources, footer }: FileColumns) {
  const source = sources[top.column];
  if (source.kind !== 'stored' || source.field.kind !== 'flat') return splits;
  const { field } = source;
  const zoneOf = (split: ParquetSplit) =>
    footer.rowGroups[split.rowGroup].chunkOf(field).statistics;
  return mostPromisingFirst(splits, top, zoneOf);
}

/** The row groups of one scan, in order. Their files are opened ahead of them, many at once. */
export class ScanFiles {
  private readonly entries: readonly Entry[];
  private readonly cache: FooterCache | undefined;
  /** The file whose turn it is, its next split, and the first file that has not been opened. */
  private current = 0;
  private position = 0;
  private horizon = 0;
  /** How many files have been looked for in the cache. */
  private recalled = 0;
  private bytesAhead = 0;

  /** The loader hears of each row group as early as it is known. */
  constructor(
    private readonly request: ScanRequest<ParquetScanSpec>,
    cache: FooterCache,
    private readonly allowance: OpenAllowance,
    private readonly queue: ReadAhead,
    private readonly loader: Pick<RowGroupLoader, 'expect' | 'skips'>,
  ) {
    this.cache = request.useFooterCache ? cache : undefined;
    this.entries = entriesOf(request.spec.splits);
    for (const { splits } of this.entries) for (const split of splits) loader.expect(split);
  }

  /** Offers row groups until one is refused, or its footer has yet to come. True if none is left. */
  feed(start: (visit: RowGroupVisit) => boolean): boolean {
    const isHead = this.recalled === 0 && this.entries.length > MANY_FILES;
    this.recall(isHead ? HEAD_FILES : this.entries.length);
    // The queue asks again when this has settled.
    if (isHead) this.queue.track(setImmediate());
    for (; this.current < this.entries.length; this.current++, this.position = 0) {
      if (this.current === this.recalled) return false;
      this.openAhead();
      const entry = this.entries[this.current];
      const { splits, contents, opened: file } = entry;
      if (entry.isSkipped) continue;
      if (!contents || !file) return false;
      for (; this.position < splits.length; this.position++) {
        if (!start({ split: splits[this.position], contents, file })) return false;
      }
      this.hold(-entry.bytes);
      entry.opened = entry.contents = undefined;
    }
    return true;
  }

  close(): void {
    this.hold(-this.bytesAhead);
  }

  private hold(bytes: number): void {
    this.bytesAhead += bytes;
    this.allowance.leftBytes -= bytes;
  }

  private recall(end: number): void {
    for (; this.recalled < end; this.recalled++) {
      const entry = this.entries[this.recalled];
      const footer = this.cache?.get(entry.file);
      if (footer && !this.skips(entry, true)) this.accept(entry, footer);
    }
  }

  private openAhead(): void {
    const { entries, queue } = this;
    const { spec, access } = this.request;
    while (
      this.horizon < this.recalled &&
      (this.horizon - this.current < LEAST_FILES_AHEAD || this.allowance.leftBytes > 0) &&
      queue.allows(this.horizon - this.current, this.bytesAhead)
    ) {
      const entry = entries[this.horizon++];
      if (!entry.contents && this.skips(entry, false)) continue;
      const { file } = entry;
      const whole =
        isSmallObject(file) && spec.columns.some(({ name }) => !file.partition.has(name));
      const open = whole ? openWhole : openFile;
      if (entry.contents) {
        entry.opened = open(file, access);
        continue;
      }
      entry.bytes = whole ? file.size : FOOTER_BYTES;
      this.hold(entry.bytes);
      const started = startTimer();
      const footer = withTrueSize(file, access, (measured) => {
        entry.file = measured;
        entry.opened = open(measured, access);
        return this.cache?.load(entry.opened) ?? readFooter(entry.opened);
      });
      queue.track(
        footer.then((arrived) => {
          addTime(access.counters, 'ReaderInitTime', started);
          this.accept(entry, arrived);
        }),
      );
    }
  }

  private skips(entry: Entry, isKnown: boolean): boolean {
    entry.isSkipped ||= entry.unopened && this.loader.skips(entry.unopened, isKnown);
    return entry.isSkipped === true;
  }

  private accept(entry: Entry, footer: Footer): void {
    const { spec, hints } = this.request;
    const { file, unopened } = entry;
    if (unopened && !spec.table) checkColumns(spec.columns, file, footer);
    entry.contents = fileColumns(spec, file, footer);
    if (!unopened) return;
    const splits = rowGroupSplits({ ...unopened, file }, footer);
    entry.splits = hints.top ? inOrderFor(hints.top, splits, entry.contents) : splits;
    for (const split of entry.splits) this.loader.expect(split, entry.contents);
    if (unopened.rowGroups === undefined) this.countOpened(unopened, entry.splits);
  }

  /** What the leader could not know of a file. */
  private countOpened({ file, share }: UnopenedSplit, splits: readonly ParquetSplit[]): void {
    const { counters } = this.request.access;
    const rows = splits.reduce((sum, { weight }) => sum + weight, 0);
    addCounters(counters, { RowGroupsTotal: splits.length });
    if (!file.member) addCounters(counters, { RowsTotal: rows });
    else if (share)
      addCounters(counters, { [SHARE_SHORTFALL]: rowsInShare(file.member, share) - rows });
  }
}
