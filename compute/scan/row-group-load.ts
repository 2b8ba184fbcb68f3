import { guessPages } from '../../shared/formats/parquet/page-index.ts';
import type { RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import { keyRangeOf } from '../../shared/pruning/key-range.ts';
import { ALWAYS, type Predicate, undecided } from '../../shared/pruning/predicate.ts';
import { rowsAt } from '../../shared/pruning/range-sets.ts';
import { allOf } from '../../shared/storage/concurrently.ts';
import { isSmallObject } from '../../shared/storage/open-file.ts';
import type { RangeRead } from '../../shared/storage/storage.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { addTime, startTimer } from '../../shared/task/timers.ts';
import {
  bytesToRead,
  type ChunkRead,
  MOST_OF_A_PART,
  partOfChunk,
  wholeChunk,
  workOf,
} from './chunk-reads.ts';
import { type GuideCache, GuideReader } from './guide-reader.ts';
import type { LoadGate } from './load-gate.ts';
import type { Odds, Stakes } from './odds.ts';
import type { RowGroup } from './row-group.ts';
import type { RowGroupColumns } from './row-group-columns.ts';
import { RowGroupSurvey } from './row-group-survey.ts';
import type { KeyRange, Mesh, ScanMorsel, ScanReceipt, ScanRequest } from './scan.ts';
import type { ScanFilter } from './scan-filter.ts';
import type { Shortlists } from './shortlists.ts';
import { WantedRows } from './wanted-rows.ts';

/** A filter that is thought to pass more of the rows leaves no page without one. */
const MAX_SIEVED_PASS_RATE = 1 / 4;
/** Less is read sooner than a slice is asked. */
const MIN_LATE_BYTES = 4096;
/** A guess at the pages of a chunk that has no index. */
const UNINDEXED_PAGES = 16;
/** So few rows in a row group are sure to leave most of its pages alone. */
const FEW_SURVIVORS = 4;
/** A sieve has paid if no more than this share of the other columns' work is left. */
const MAX_WORK_LEFT = 3 / 4;
/** So many requests are over in a round trip or two. Each further one costs as much as these bytes. */
const FEW_REQUESTS = 128;
const REQUEST_BYTES = 512 << 10;

/** What the loads of one scan share. */
export interface LoadSetting {
  readonly request: ScanRequest;
  readonly filter: ScanFilter;
  readonly gate: LoadGate;
  readonly guides: GuideCache | undefined;
  /** For a table. */
  readonly shortlists: Shortlists | undefined;
  readonly odds: Readonly<Record<'lookups' | 'pages' | 'sieve', Odds>>;
  readonly passRate: number;
  readonly counters: Counters;
}

/** What a slice can search a row group's sort key for, given what its statistics leave open. */
export function keyRangeIn(group: RowGroup, open: Predicate): KeyRange | undefined {
  const { sortKey: column } = group;
  if (column === undefined || !group.split.file.trusted) return undefined;
  const predicate = keyRangeOf(open, column);
  return predicate === ALWAYS ? undefined : { column, predicate };
}

/** Fetches as little of one row group as it can: guides, then filter columns, then the others. */
export class RowGroupLoad {
  /** False if its guides ruled the row group out. */
  wasRead = false;
  private readonly guides: GuideReader;
  private readonly wanted: WantedRows;
  private keyRange: KeyRange | undefined;
  private isSieved = false;

  constructor(
    private readonly group: RowGroup,
    private readonly columns: RowGroupColumns,
    private readonly setting: LoadSetting,
  ) {
    this.guides = new GuideReader(group, setting.guides, setting.counters);
    this.wanted = new WantedRows(group.rows, setting.counters);
  }

  /** `predicate` is what the statistics leave open. Gives no morsel if no row can satisfy it. */
  async run(predicate: Predicate): Promise<ScanMorsel | undefined> {
    const { columns, group, setting, wanted } = this;
    const { shortlists, filter } = setting;
    if (shortlists) {
      const shortlist =
        columns.shortlist ?? (await shortlists.make(group, (open) => this.surveyOf(open)));
      columns.narrowTo(shortlist);
      wanted.resume(shortlist);
    }
    const mayNarrow = predicate !== ALWAYS && wanted.count > 0 && columns.missing().length > 0;
    if (mayNarrow) {
      const unasked = shortlists?.judges(group)
        ? undecided(filter.learnt(), group.zoneOf)
        : predicate;
      await this.surveyOf(unasked).narrow(wanted);
    }
    if (wanted.count === 0) return undefined;
    this.wasRead = true;
    this.keyRange = keyRangeIn(group, predicate);
    addCounters(setting.counters, { RawRowsRead: wanted.count });
    let reads = await this.plan(columns.missing());
    await setting.gate.reserve(group.split.id, bytesToRead(reads));
    if (mayNarrow) reads = await this.sieve(reads);
    if (wanted.count === 0) return undefined;
    await this.fetch(reads, false);
    return this.morsel();
  }

  /** A small object comes whole with its first read. */
  private get isRemote(): boolean {
    return isRemote(this.group.file.path) && !isSmallObject(this.group.file);
  }

  private get wantsMostRows(): boolean {
    return this.wanted.count > this.group.rows * MOST_OF_A_PART;
  }

  private stakesOf(bytes: number): Omit<Stakes, 'isPromising'> {
    const { split, footer } = this.group;
    // A table's splits are files.
    const groupsPerSplit = split.file.member ? footer.rowGroups.length : 1;
    const scanBytes = bytes * groupsPerSplit * this.setting.request.spec.splits.length;
    return { isRemote: this.isRemote, scanBytes };
  }

  private surveyOf(predicate: Predicate): RowGroupSurvey {
    const { group, guides } = this;
    const { odds } = this.setting;
    const missing = this.columns.missing();
    const bytes = bytesToRead(missing.map((index) => wholeChunk(group, index)));
    const stakes = { ...this.stakesOf(bytes), bytes };
    return new RowGroupSurvey(group, predicate, { guides, odds, stakes, missing });
  }

  /** The reads that give these columns for the rows that are still wanted. */
  private async plan(indexes: readonly number[]): Promise<ChunkRead[]> {
    const { group } = this;
    const { ranges } = this.wanted;
    const prefersWhole = this.setting.request.useColumnCache;
    if (!ranges || (prefersWhole && this.wantsMostRows)) {
      return indexes.map((index) => wholeChunk(group, index));
    }
    const maps = await this.guides.pageMapsOf(indexes);
    const withGaps = (gapBytes: number) =>
      indexes.map((index, at) =>
        partOfChunk(group, index, ranges, maps[at], { prefersWhole, gapBytes }),
      );
    const exact = withGaps(0);
    return this.isTooScattered(exact) ? withGaps(REQUEST_BYTES) : exact;
  }

  /** Whether a scan of such reads would spend longer on its requests than on the bytes between. */
  private isTooScattered(reads: readonly ChunkRead[]): boolean {
    const { request, passRate } = this.setting;
    const survivors = passRate * (request.hints.filter?.tableRows ?? Infinity);
    const extents = reads.reduce((sum, read) => sum + read.extents.length, 0);
    return (
      this.isRemote &&
      survivors > FEW_REQUESTS / 2 &&
      extents > 2 * reads.length &&
      extents * request.spec.splits.length > FEW_REQUESTS
    );
  }

  /** Has a slice run the filter on its own columns, if that may pay. Gives the reads left to do. */
  private async sieve(reads: readonly ChunkRead[]): Promise<ChunkRead[]> {
    const { group, guides, wanted } = this;
    const { request, gate, odds, passRate } = this.setting;
    const tested = request.hints.filter?.columns;
    const late = reads.filter(({ index }) => tested && !tested.includes(index));
    const lateBytes = bytesToRead(late);
    if (!tested || lateBytes < MIN_LATE_BYTES || passRate > MAX_SIEVED_PASS_RATE) return [...reads];
    const stakes = this.stakesOf(lateBytes);
    const isPromising = this.wantsMostRows && passRate * group.rows <= FEW_SURVIVORS;
    if (!(await this.isWorthSieving({ ...stakes, isPromising }))) return [...reads];

    const others = late.map(({ index }) => index);
    const early = reads.filter((read) => !late.includes(read));
    await allOf<unknown>([this.fetch(early, true), stakes.isRemote && guides.pageMapsOf(others)]);
    const { count } = wanted;
    this.keepSurvivors(await gate.sieve({ ...this.morsel(tested), sieve: this.meshFor(others) }));
    const left = wanted.count === 0 ? [] : wanted.count < count ? await this.plan(others) : late;
    odds.sieve.record(workOf(left) <= workOf(late) * MAX_WORK_LEFT);
    return left;
  }

  private keepSurvivors({ inKeyRange, survivors }: ScanReceipt): void {
    const { wanted } = this;
    const { ranges: sieved, count } = wanted;
    const rowsOf = (positions: RowRanges) => (sieved ? rowsAt(sieved, positions) : positions);
    if (inKeyRange) {
      wanted.keepOnly(rowsOf(inKeyRange), 'RowsKeyRangeFiltered');
      addCounters(wanted.counters, { RawRowsRead: wanted.count - count });
      this.keyRange = undefined;
    }
    if (survivors) wanted.keepOnly(rowsOf(survivors), 'RowsLazySkipped');
    this.isSieved = survivors !== undefined;
  }

  private async isWorthSieving(stakes: Stakes): Promise<boolean> {
    const { request, gate, odds } = this.setting;
    let isWorth = false;
    await gate.until((isLastHope) => {
      if (!isLastHope && odds.sieve.awaitsVerdict(stakes, request.slices)) return false;
      isWorth = odds.sieve.favour(stakes);
      return true;
    });
    return isWorth;
  }

  /** As fine as the pages of these columns, so that a sieve soon gives up if it hits them all. */
  private meshFor(indexes: readonly number[]): Mesh {
    const { group } = this;
    const rows = this.wanted.count;
    const pages = Math.max(...indexes.map((index) => guessPages(group.guided(index)?.chunk)));
    if (pages > 0) return { gapRows: group.rows / pages / 2, mostRows: rows * MOST_OF_A_PART };
    // Such chunks are fetched whole or not at all, and then are decoded whole for the cache.
    const gapRows = rows / UNINDEXED_PAGES;
    return { gapRows, mostRows: this.setting.request.useColumnCache ? 0 : gapRows };
  }

  private async fetch(planned: readonly ChunkRead[], outliveMorsel: boolean): Promise<void> {
    const { columns } = this;
    const { gate, counters } = this.setting;
    for (const { index, covers } of planned) if (covers) columns.pinPart(index, covers);
    const missing = columns.missing();
    const reads = planned.filter(({ index }) => missing.includes(index));
    if (reads.length === 0) return;
    const ranges: RangeRead[] = [];
    await gate.allocate(() => ranges.push(...columns.allocate(reads, outliveMorsel)));
    const started = startTimer();
    await this.group.file.read(ranges);
    addTime(counters, 'IOTimer', started);
    addCounters(counters, {
      CompressedBytesRead: bytesToRead(reads),
      BlockSeekCount: ranges.length,
    });
    for (const { skippedPages } of reads) {
      if (skippedPages) addCounters(counters, { SkippedPagesNum: skippedPages });
    }
  }

  private morsel(tested?: readonly number[]): ScanMorsel {
    const { group, keyRange, isSieved } = this;
    const inputs = this.columns.inputs(this.wanted.ranges, tested);
    const canSearch = !tested || (keyRange && tested.includes(keyRange.column));
    return {
      id: group.split.id,
      wantsReceipt: true,
      isSieved,
      ...inputs,
      ...(canSearch && { keyRange }),
    };
  }
}
