import { defined } from '../../shared/errors/assert.ts';
import type {
  ParquetScanSpec,
  ParquetSplit,
  UnopenedSplit,
} from '../../shared/formats/parquet/scan-spec.ts';
import { maxPageBytes } from '../../shared/formats/parquet/workspace.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import { zoneCounter } from '../../shared/pruning/key-range.ts';
import { ALWAYS, mayMatch, type Predicate, undecided } from '../../shared/pruning/predicate.ts';
import { Pacer } from '../../shared/runtime/pacer.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import type { ColumnCache } from './column-cache.ts';
import type { DeleteCache } from './delete-cache.ts';
import { Deletes } from './deletes.ts';
import { columnKeys, type FileColumns } from './file-columns.ts';
import type { GuideCache } from './guide-reader.ts';
import { LoadGate } from './load-gate.ts';
import { Odds } from './odds.ts';
import type { ReadAhead } from './read-ahead.ts';
import { RowGroup, type RowGroupVisit } from './row-group.ts';
import { type ColumnStore, RowGroupColumns } from './row-group-columns.ts';
import { keyRangeIn, type LoadSetting, RowGroupLoad } from './row-group-load.ts';
import type { ScanMorsel, ScanReceipt, ScanRequest } from './scan.ts';
import { ScanFilter } from './scan-filter.ts';
import { Shortlists } from './shortlists.ts';
import { skipTableFile } from './skip-table-file.ts';

interface LoaderResources {
  readonly pool: Pool;
  readonly columns: ColumnCache;
  readonly guides: GuideCache;
  readonly deletes: DeleteCache;
}

/** Turns row groups into morsels, or skips them: at once if they are cached, else by a load. */
export class RowGroupLoader {
  readonly filesRead = new Set<string>();
  private readonly buckets = new Set<number>();
  private readonly filter: ScanFilter;
  private readonly store: ColumnStore;
  private readonly setting: LoadSetting;
  /** By split, from when it is expected until no slice needs its columns. */
  private readonly columns = new Map<string, RowGroupColumns>();
  private readonly loading = new Set<string>();
  /** A Top-N's first load. What it is likely to rule out waits for its bound. */
  private scout: { readonly id: string; wanted: Predicate } | undefined;

  constructor(
    private readonly request: ScanRequest<ParquetScanSpec>,
    node: LoaderResources,
    private readonly queue: ReadAhead,
  ) {
    const { spec, access, useFooterCache } = request;
    const { columns, table } = spec;
    const keys = columnKeys(spec);
    const guides = useFooterCache ? node.guides : undefined;
    const buffers = node.pool.scopeIn(request.budget);
    const deletes =
      table &&
      new Deletes(table, access, useFooterCache ? node.deletes : undefined, {
        memory: buffers,
        maxPageBytes: maxPageBytes(node.pool.handle.bytes),
        turns: new Pacer(() => access.signal.throwIfAborted()),
      });
    this.filter = new ScanFilter(request);
    this.store = {
      columns,
      keys,
      pool: node.pool,
      buffers,
      cache: request.useColumnCache ? node.columns : undefined,
      // Who asks for rows' ids is about to delete some, and so to outdate any copy of the live ones.
      keepsCopies: !table?.origins.includes('position'),
    };
    this.setting = {
      request,
      filter: this.filter,
      gate: new LoadGate(queue),
      guides,
      shortlists: deletes && new Shortlists(this.filter.known, keys, deletes, guides?.shortlists),
      odds: { lookups: new Odds(), pages: new Odds(), sieve: new Odds() },
      passRate: this.filter.passRate(),
      counters: { NumSegmentTotal: 0, NumSegmentFiltered: 0 },
    };
  }

  /** Whether a table's file need not be opened. One that has been before gets only a glance. */
  skips(split: UnopenedSplit, isKnown: boolean): boolean {
    const { spec, keyed, hints } = this.request;
    if (!spec.table || (keyed.length === 0 && !hints.top)) return false;
    const predicate = isKnown ? this.filter.atAGlance(false) : this.filter.learnt();
    const skipped = skipTableFile(split, predicate, spec);
    if (skipped) addCounters(this.setting.counters, skipped);
    return skipped !== undefined;
  }

  /** Pins a row group's cached columns ahead of its turn, or the scan's own misses would evict them. */
  expect(split: ParquetSplit, contents?: FileColumns): void {
    const columns = new RowGroupColumns(split, this.store, contents);
    const shortlist = contents && this.setting.shortlists?.known({ split, ...contents });
    if (shortlist) columns.narrowTo(shortlist);
    this.columns.set(split.id, columns);
  }

  /** False if the row group must wait. */
  start(visit: RowGroupVisit): boolean {
    const { split } = visit;
    const { id } = split;
    const { shortlists } = this.setting;
    const group = new RowGroup(visit, this.request.spec.columns);
    const columns = this.columnsOf(id);
    const { shortlist } = columns;
    const isAtHand = shortlist?.count === 0 || columns.areAllHeld;
    // The leader has judged the row groups of plain files by the query's own filters.
    const predicate = isAtHand ? this.filter.atAGlance(Boolean(shortlists)) : this.filter.inFull();
    const isSettled = isAtHand && (shortlist !== undefined || !shortlists?.mayNarrow(group));
    if (!mayMatch(predicate, group.zoneOf)) {
      this.skip(split, { [zoneCounter(predicate, group.zoneOf, group.sortKey)]: group.rows });
    } else if (shortlist?.count === 0) {
      this.skip(split, shortlist.counters);
    } else {
      // A Top-N's row groups take turns even if they are cached, so that its bound can skip the rest.
      if ((!isSettled || this.request.hints.top) && !this.enter(group)) return false;
      if (isSettled) this.offerCached(group, columns, predicate);
      else this.queue.track(this.load(group, columns, undecided(predicate, group.zoneOf)));
    }
    return true;
  }

  done({ id, sieve }: ScanMorsel, receipt: ScanReceipt): void {
    addCounters(this.setting.counters, receipt.counters);
    this.columnsOf(id).receive(receipt);
    if (receipt.bound !== undefined) this.filter.tighten(receipt.bound);
    if (sieve) this.setting.gate.sieved(id, receipt);
    else this.finish(id);
  }

  /** Call before the queue closes, which waits for the loads. */
  stop(): void {
    this.setting.gate.close();
  }

  /** Call when the queue has closed. */
  close(): void {
    for (const id of this.columns.keys()) this.release(id);
    this.store.buffers.clear();
  }

  counters(): Counters {
    const { size } = this.buckets;
    return { ...this.setting.counters, ...(size > 0 && { TabletCount: size }) };
  }

  private enter({ split: { id }, zoneOf }: RowGroup): boolean {
    if (this.scout && !mayMatch(this.scout.wanted, zoneOf)) return false;
    if (!this.setting.gate.enter(id)) return false;
    this.loading.add(id);
    this.scout ??= { id, wanted: this.filter.afterFilling(zoneOf) };
    return true;
  }

  private offerCached(group: RowGroup, columns: RowGroupColumns, predicate: Predicate): void {
    const { split, sortKey } = group;
    const { shortlist } = columns;
    if (shortlist) addCounters(this.setting.counters, shortlist.counters);
    this.count(split, true, {
      RawRowsRead: shortlist?.count ?? group.rows,
      ...columns.cacheCounters(group),
    });
    const inputs = columns.inputs(shortlist?.ranges);
    const keyRange =
      sortKey === undefined ? undefined : keyRangeIn(group, undecided(predicate, group.zoneOf));
    const wantsReceipt = Boolean(keyRange ?? inputs.keepers ?? this.request.hints.top);
    this.queue.offer({ id: split.id, wantsReceipt, keyRange, ...inputs });
  }

  private async load(group: RowGroup, columns: RowGroupColumns, open: Predicate): Promise<void> {
    const load = new RowGroupLoad(group, columns, this.setting);
    const morsel = await load.run(open);
    const counters = load.wasRead ? columns.cacheCounters(group) : { NumSegmentFiltered: 1 };
    this.count(group.split, load.wasRead, counters);
    if (morsel) this.queue.offer(morsel);
    else this.finish(group.split.id);
  }

  private skip(split: ParquetSplit, counters: Counters): void {
    this.count(split, false, { NumSegmentFiltered: 1, ...counters });
    this.release(split.id);
  }

  private finish(id: string): void {
    if (this.scout?.id === id) this.scout.wanted = ALWAYS;
    this.release(id);
    if (this.loading.delete(id)) this.setting.gate.leave(id);
  }

  private count({ file, bucket }: ParquetSplit, wasRead: boolean, counters: Counters): void {
    this.setting.counters.NumSegmentTotal++;
    if (wasRead) this.filesRead.add(file.path);
    if (wasRead && bucket !== undefined) this.buckets.add(bucket);
    addCounters(this.setting.counters, counters);
  }

  private columnsOf(id: string): RowGroupColumns {
    return defined(this.columns.get(id), 'expected row group');
  }

  private release(id: string): void {
    this.columnsOf(id).release();
    this.columns.delete(id);
  }
}
