import { assert, defined } from '../../shared/errors/assert.ts';
import { countRows, type RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import { type Pool, PoolMeter, type Scope } from '../../shared/memory/pool.ts';
import { searchKeyRange } from '../../shared/pruning/key-range.ts';
import { allRows, intersect, RangeBuilder } from '../../shared/pruning/range-sets.ts';
import type { Resumable, SegmentInstance, SegmentModule } from '../../shared/runtime/segment.ts';
import { NO_MORSEL } from '../../shared/task/exchange.ts';
import type { ScanColumn } from '../../shared/task/scan-spec.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { addTime, startTimer, timed } from '../../shared/task/timers.ts';
import type { WindowSpec } from '../../shared/task/window-spec.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { readDatum } from '../../shared/vectors/datums.ts';
import type { Piece } from '../../shared/vectors/row-set.ts';
import { sliceBatch } from '../../shared/vectors/slice.ts';
import type { Batch, Vector } from '../../shared/vectors/vector.ts';
import { decodeMorsel } from '../scan/decode-morsel.ts';
import type { Mesh, ScanMorsel, ScanReceipt } from '../scan/scan.ts';
import { rowsIn, walk } from '../spill/saved-rows.ts';
import type { SpillSpace } from '../spill/spill-space.ts';
import { runWindows } from '../window/run-windows.ts';
import type { JobControl } from './job-control.ts';
import type { Morsel, Progress, SavedMorsel, SegmentResult, SegmentWork } from './protocol.ts';
import type { Runner, Steps } from './runner.ts';
import { ScanCounts } from './scan-counts.ts';
import type { Sink } from './sink.ts';
import { openSink } from './sinks.ts';
import { TopScreen } from './top-screen.ts';

export interface SegmentContext {
  readonly pool: Pool;
  readonly spill: SpillSpace;
  readonly control: JobControl;
  readonly report: (progress: Progress) => void;
}

function rowsInKeyRange({ keyRange }: ScanMorsel, batch: Batch, columns: readonly ScanColumn[]) {
  if (!keyRange) return undefined;
  const { column, predicate } = keyRange;
  return searchKeyRange(predicate, batch.columns[column], batch.rows, columns[column].type);
}

function decodeTimerOf({ sieve, isSieved }: ScanMorsel): string {
  if (sieve) return 'PredColumnReadTime';
  return isSieved ? 'LazyReadTime' : 'OutputColumnTime';
}

function countSkipped({ counters }: ScanReceipt, name: string, from: RowRanges, to: RowRanges) {
  const rows = countRows(from) - countRows(to);
  addCounters(counters, { [name]: rows, RawRowsRead: -rows });
}

function piecesIn(batch: Batch, runs: RowRanges): Piece[] {
  const pieces: Piece[] = [];
  for (let at = 0; at < runs.length; at += 2)
    pieces.push({ batch, start: runs[at], end: runs[at + 1] });
  return pieces;
}

/** Drives a compiled segment from its source's morsels to its sink. */
export class SegmentRunner implements Runner {
  private readonly scratch: Scope;
  private readonly morselScratch: Scope;
  private readonly instance: SegmentInstance;
  private readonly sink: Sink;
  private readonly meter = new PoolMeter();
  private readonly scanCounts: ScanCounts;
  private topScreen: TopScreen | undefined;
  private rowsRead = 0;
  private readonly windows: readonly Counters[];

  constructor(
    private readonly work: SegmentWork,
    module: SegmentModule,
    private readonly context: SegmentContext,
  ) {
    const { pool, control, report } = context;
    const { constants, tables, keyFilters, room } = work;
    this.windows = work.windows?.map(() => ({ RowsProduced: 0 })) ?? [];
    this.scratch = pool.scope(work.scratchOwner, this.meter);
    this.morselScratch = pool.scope(work.scratchOwner, this.meter);
    this.instance = module.open({ constants, tables, keyFilters, room, memory: this.scratch });
    this.scanCounts = new ScanCounts(this.instance);
    const memory = pool.scope(work.sinkOwner, this.meter);
    this.sink = openSink(work.sink, {
      memory,
      scratch: this.scratch,
      budget: pool.budgetOf(work.scratchOwner),
      slices: work.slices,
      spill: context.spill.of(work.sinkOwner),
      scratchSpill: context.spill.of(work.scratchOwner),
      control,
      report,
    });
    this.resume();
  }

  resume(): void {
    this.instance.seat?.take();
  }

  run(morsel: Morsel, index: number): Steps {
    if (morsel.kind === 'scan') return this.scan(morsel.scan, index);
    assert(morsel.kind === 'saved', 'a segment has no build steps');
    const { windows } = this.work;
    return windows ? this.windowed(morsel, windows) : this.saved(morsel);
  }

  *finish(): Steps {
    this.sink.startMorsel?.(NO_MORSEL);
    yield* this.pump(this.instance.finish());
    this.sink.endMorsel?.();
    yield* this.sink.finish?.() ?? [];
  }

  result(): SegmentResult {
    return { ...this.counted(), sink: this.sink.result() };
  }

  counted(): SegmentResult {
    const { rowsRead, windows, meter: memory } = this;
    const scan = this.work.scan && this.scanCounts.counters();
    const steps = this.instance.counters();
    return { rowsRead, scan, memory, windows, steps, sink: { counters: {} } };
  }

  close(): void {
    this.instance.seat?.leave();
    this.morselScratch.clear();
    this.scratch.clear();
  }

  private *saved({ name, share, ordinals, matched, group }: SavedMorsel): Steps {
    const walked = walk(share, this.morselScratch);
    const pieces = matched ? flagged(walked, matched) : walked;
    if (group !== undefined) this.sink.startGroup?.(group);
    yield* this.push(name, ordinals ? numbered(pieces, ordinals) : pieces, rowsIn(share));
    if (group !== undefined) yield* this.sink.endGroup?.() ?? [];
  }

  private *windowed({ name, share }: SavedMorsel, windows: readonly WindowSpec[]): Steps {
    const { pool, spill } = this.context;
    const { scratchOwner: owner, slices } = this.work;
    const memory = this.morselScratch;
    const space = { memory, spill: spill.of(owner), budget: pool.budgetOf(owner), slices };
    const batches = runWindows(share, windows, space, this.windows);
    yield* this.push(name, whole(batches), rowsIn(share));
    this.morselScratch.clear();
  }

  private *scan(morsel: ScanMorsel, index: number): Steps {
    const { pool, report } = this.context;
    const spec = defined(this.work.scan, 'scan for a morsel');
    const { scanCounts: counts } = this;
    const started = startTimer();
    const { batch, receipt } = decodeMorsel(spec, morsel, pool, this.morselScratch);
    addTime(counts.timers, decodeTimerOf(morsel), started);
    const inKeyRange = rowsInKeyRange(morsel, batch, spec.columns);
    const given = morsel.runs ?? allRows(batch.rows);
    const sought = inKeyRange ? intersect(given, inKeyRange) : given;
    let sieved: Pick<ScanReceipt, 'survivors' | 'inKeyRange'> = {};
    if (morsel.sieve) {
      counts.startSieve();
      const survivors = yield* timed(
        this.sieve(piecesIn(batch, sought), morsel.sieve),
        counts.timers,
        'VectorPredEvalTime',
      );
      if (survivors) counts.keepSieve();
      sieved = { inKeyRange, survivors };
    } else {
      counts.startPass(morsel.isSieved === true);
      const contenders = this.contendersIn(morsel, batch);
      const wanted = contenders ? intersect(sought, contenders) : sought;
      yield* this.push(morsel.id, piecesIn(batch, wanted), countRows(wanted));
      if (inKeyRange) countSkipped(receipt, 'RowsKeyRangeFiltered', given, sought);
      if (contenders) countSkipped(receipt, 'RowsStatsFiltered', sought, wanted);
    }
    this.morselScratch.clear();
    if (!morsel.wantsReceipt) return;
    const bound = this.topBound(spec.columns);
    report({ kind: 'receipt', morsel: index, receipt: { ...receipt, ...sieved, bound } });
  }

  /** Rows that a sieve has judged are counted as read already. */
  private contendersIn({ isSieved }: ScanMorsel, batch: Batch): RowRanges | undefined {
    const { top, scan } = this.work;
    if (!top || isSieved || scan?.format !== 'parquet') return undefined;
    this.topScreen ??= new TopScreen(top, this.scratch);
    return this.topScreen.contenders(batch, this.sink.bound?.());
  }

  private *sieve(
    pieces: readonly Piece[],
    { gapRows, mostRows }: Mesh,
  ): Generator<undefined, RowRanges | undefined> {
    const survivors = new RangeBuilder(gapRows);
    const note = (rows: Int32Array, count: number) => {
      for (let at = 0; at < count; at++) survivors.add(rows[at], rows[at] + 1);
    };
    for (const { batch, start, end } of pieces) {
      for (const _ of this.instance.push(batch, start, end, note)) {
        if (survivors.rows > mostRows) return undefined;
        yield;
      }
    }
    return survivors.finish();
  }

  private topBound(columns: readonly ScanColumn[]): Datum | undefined {
    const { top } = this.work;
    const key = top && this.sink.bound?.();
    return top && key && readDatum(key, 0, columns[top.column].type);
  }

  private *push(name: string, pieces: Iterable<Piece | undefined>, rowsRead: number): Steps {
    this.rowsRead += rowsRead;
    this.sink.startMorsel?.(`${this.work.position}:${name}`);
    for (const piece of pieces) {
      if (piece) yield* this.pump(this.instance.push(piece.batch, piece.start, piece.end));
      else yield;
    }
    yield* this.pump(this.instance.endMorsel());
    this.sink.endMorsel?.();
  }

  private *pump(output: Resumable): Steps {
    const { control } = this.context;
    for (const selection of output) {
      if (selection && selection.rows > 0) {
        while (control.isOutputFull()) yield 'wait';
        this.sink.append(selection);
        if (this.sink.drain) yield* this.sink.drain();
      }
      // A yield passes through five generators, which costs as much as a light batch.
      if (control.isTurnOver()) yield;
    }
  }
}

function* whole(batches: Iterable<Batch | undefined>): Iterable<Piece | undefined> {
  for (const batch of batches) yield batch && { batch, start: 0, end: batch.rows };
}

/** Adds a column for each of `firsts`, which counts on from it through all the pieces. */
function* numbered(pieces: Iterable<Piece>, firsts: readonly number[]): Iterable<Piece> {
  let before = 0;
  for (const piece of pieces) {
    const { rows, columns } = sliceBatch(piece.batch, piece.start, piece.end);
    const counts = firsts.map((first): Vector => {
      const values = new Float64Array(rows).map((_, row) => first + before + row);
      return { class: 'int53', validity: null, values };
    });
    before += rows;
    yield { batch: { rows, columns: [...columns, ...counts] }, start: 0, end: rows };
  }
}

/** Adds the flags as a column, in place: compiled code sets them. */
function* flagged(pieces: Iterable<Piece>, flags: Int8Array | 'never'): Iterable<Piece> {
  let before = 0;
  for (const piece of pieces) {
    const { rows, columns } = sliceBatch(piece.batch, piece.start, piece.end);
    const values = flags === 'never' ? new Int8Array(rows) : flags.subarray(before, before + rows);
    before += rows;
    const column: Vector = { class: 'int8', validity: null, values };
    yield { batch: { rows, columns: [...columns, column] }, start: 0, end: rows };
  }
}
