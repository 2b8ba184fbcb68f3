import { defined } from '../../shared/errors/assert.ts';
import type { ParquetScanSpec, ParquetSplit } from '../../shared/formats/parquet/scan-spec.ts';
import type { Pool } from '../../shared/memory/pool.ts';
import {
  ALWAYS,
  mayMatch,
  NEVER,
  type Predicate,
  undecided,
} from '../../shared/pruning/predicate.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { typeName } from '../../shared/types/sql-type.ts';
import type { ColumnCache } from './column-cache.ts';
import type { GuideCache } from './guide-reader.ts';
import { LoadGate } from './load-gate.ts';
import { Odds } from './odds.ts';
import type { ReadAhead } from './read-ahead.ts';
import { RowGroup, type RowGroupVisit } from './row-group.ts';
import { type ColumnStore, RowGroupColumns } from './row-group-columns.ts';
import { type LoadSetting, RowGroupLoad } from './row-group-load.ts';
import type { ScanMorsel, ScanReceipt, ScanRequest } from './scan.ts';
import { ScanFilter } from './scan-filter.ts';

interface LoaderResources {
  readonly pool: Pool;
  readonly columns: ColumnCache;
  readonly guides: GuideCache;
}

/** Turns row groups into morsels, or skips them: at once if they are cached, else by a load. */
export class RowGroupLoader {
  /** By path, whether any of a file's row groups was read. */
  readonly files = new Map<string, boolean>();
  private readonly filter: ScanFilter;
  private readonly store: ColumnStore;
  private readonly setting: LoadSetting;
  /** By split, from when it is expected until no slice needs its columns. */
  private readonly columns = new Map<string, RowGroupColumns>();
  /** A Top-N's first load. What it is likely to rule out waits for its bound. */
  private scout: { readonly id: string; wanted: Predicate } | undefined;

  constructor(
    private readonly request: ScanRequest<ParquetScanSpec>,
    node: LoaderResources,
    private readonly queue: ReadAhead,
  ) {
    const { columns } = request.spec;
    this.filter = new ScanFilter(request);
    this.store = {
      columns,
      keys: columns.map(({ name, type, shape }) => `${shape.class} ${typeName(type)} ${name}`),
      pool: node.pool,
      buffers: node.pool.scope(),
      cache: request.useColumnCache ? node.columns : undefined,
    };
    this.setting = {
      request,
      gate: new LoadGate(queue),
      guides: request.useFooterCache ? node.guides : undefined,
      odds: { lookups: new Odds(), pages: new Odds(), sieve: new Odds() },
      passRate: this.filter.passRate(),
      counters: {},
    };
  }

  /** Pins a row group's cached columns ahead of its turn, or the scan's own misses would evict them. */
  expect(split: ParquetSplit): void {
    this.columns.set(split.id, new RowGroupColumns(split, this.store));
  }

  /** False if the row group must wait. */
  start(visit: RowGroupVisit): boolean {
    const { id } = visit.split;
    const group = new RowGroup(visit, this.request.spec.columns);
    const columns = this.columnsOf(id);
    const isAtHand = columns.missing().length === 0;
    const predicate = isAtHand ? this.filter.atAGlance() : this.filter.inFull();
    const open = undecided(predicate, group.zoneOf);
    if (open === NEVER) {
      this.count(group, false, { NumSegmentFiltered: 1, RowsStatsFiltered: group.rows });
      this.release(id);
    } else if (isAtHand && !this.request.hints.top) {
      this.count(group, true, {
        RawRowsRead: group.rows,
        CachedColumnChunks: columns.cachedChunks,
      });
      this.queue.offer({ id, wantsReceipt: false, rows: group.rows, ...columns.inputs() });
    } else {
      if (this.scout && !mayMatch(this.scout.wanted, group.zoneOf)) return false;
      if (!this.setting.gate.enter(id)) return false;
      this.scout ??= { id, wanted: this.filter.afterFilling(group.zoneOf) };
      this.queue.track(this.load(group, columns, open));
    }
    return true;
  }

  done({ id, sieve }: ScanMorsel, receipt: ScanReceipt): void {
    addCounters(this.setting.counters, receipt.counters);
    this.columnsOf(id).receive(receipt.kept);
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
    return { ...this.setting.counters };
  }

  private async load(group: RowGroup, columns: RowGroupColumns, open: Predicate): Promise<void> {
    const load = new RowGroupLoad(group, columns, this.setting);
    const morsel = await load.run(open);
    this.count(group, load.wasRead, { CachedColumnChunks: columns.cachedChunks });
    if (morsel) this.queue.offer(morsel);
    else this.finish(group.split.id);
  }

  private finish(id: string): void {
    if (this.scout?.id === id) this.scout.wanted = ALWAYS;
    this.release(id);
    this.setting.gate.leave(id);
  }

  private count({ file }: RowGroup, wasRead: boolean, counters: Counters): void {
    if (!this.files.get(file.path)) this.files.set(file.path, wasRead);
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
