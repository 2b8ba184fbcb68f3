// A window over more rows than memory holds. They are sorted on disk and cut where the partition
// changes. Partitions that fit are evaluated in memory, several at a time, and the others by pages.

import { Loan } from '../../shared/memory/loan.ts';
import { ascending } from '../../shared/runtime/sort/normalize.ts';
import { type Ordered, OUTPUT_ROWS } from '../../shared/runtime/sort/sorter.ts';
import { addCounters } from '../../shared/task/stream-report.ts';
import type { WindowSpec } from '../../shared/task/window-spec.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { rowRange, selectRows } from '../../shared/vectors/select.ts';
import type { Batch } from '../../shared/vectors/vector.ts';
import { Changes } from '../sort/changes.ts';
import { ExternalSorter } from '../sort/external-sorter.ts';
import type { Flow } from '../sort/runs.ts';
import { inParts, TapeWriter } from '../sort/tape.ts';
import { findsMemory, Headroom, pageBytes, type Workspace } from '../sort/workspace.ts';
import { evaluate, workingBytes } from './evaluate.ts';
import { evaluatePaged } from './paged/evaluate.ts';
import { windowKeys } from './partitions.ts';

/** Batches, each good until the next is asked for, and pauses between them. */
export type Batches = Generator<Batch | undefined, void>;

export function* streamWindow(input: Batches, window: WindowSpec, space: Workspace): Batches {
  const changes = new Changes(window.partitionBy.map(ascending), space.memory);
  const open = new OpenPartitions(window, space);
  const firstRows = window.top === undefined ? undefined : new FirstRows(window.top);
  const peers = window.withTies ? new Changes(windowKeys(window), space.memory) : undefined;
  for (const lot of sorted(input, window, space)) {
    for (const part of lot ? inParts(lot, () => pageBytes(space)) : []) {
      const found = { order: part.order, starts: changes.among(part) };
      const { order, starts } = firstRows?.keep(found, peers?.among(part)) ?? found;
      const rows = (start = 0, end?: number) => ({ ...part, order: order.subarray(start, end) });
      yield* open.append(rows(0, starts.at(0)));
      if (starts.length === 0) continue;
      if (open.isOnDisk) yield* open.close();
      yield* open.append(rows(starts[0], starts.at(-1)), true);
      yield* open.close();
      yield* open.append(rows(starts.at(-1)));
    }
    yield;
  }
  yield* open.close();
}

function* sorted(input: Batches, window: WindowSpec, space: Workspace): Flow {
  const order = window.isSorted ? [] : windowKeys(window);
  let sorter: ExternalSorter | undefined;
  for (const batch of input) {
    if (batch?.rows) {
      const all = rowRange(0, batch.rows, space.memory);
      if (order.length > 0) sorter ??= new ExternalSorter(batch.columns, { order }, space);
      sorter?.append(selectRows(batch, all));
      yield* sorter?.makeRoom() ?? [{ batch, order: all }];
      space.memory.free(all);
    }
    yield;
  }
  yield* sorter?.sorted() ?? [];
}

/** Row numbers, and the places among them where a partition starts. */
interface Cut {
  readonly order: Int32Array;
  readonly starts: readonly number[];
}

/** A Top-N for each partition. */
class FirstRows {
  private seen = 0;

  constructor(private readonly top: number) {}

  /** With `peerStarts`, the last row's peers are kept too. */
  keep({ order, starts }: Cut, peerStarts?: readonly number[]): Cut {
    const firstPeers = peerStarts && new Set(peerStarts);
    const kept: number[] = [];
    const keptStarts: number[] = [];
    for (const [at, row] of order.entries()) {
      if (at === starts[keptStarts.length]) {
        keptStarts.push(kept.length);
        this.seen = 0;
      }
      if (this.seen === this.top && firstPeers && !firstPeers.has(at)) this.seen--;
      if (this.seen++ < this.top) kept.push(row);
    }
    return { order: Int32Array.from(kept), starts: keptStarts };
  }
}

/** The rows that await evaluation. One partition that outgrows the budget moves to disk. */
class OpenPartitions {
  private readonly memory: Loan;
  private readonly headroom: Headroom;
  private held: BatchBuilder | undefined;
  private tape: TapeWriter | undefined;

  constructor(
    private readonly window: WindowSpec,
    private readonly space: Workspace,
  ) {
    this.memory = new Loan(space.memory);
    this.headroom = new Headroom(space);
  }

  get isOnDisk(): boolean {
    return this.tape !== undefined;
  }

  /** More rows of the one open partition, or else some whole ones, after which `close` must come. */
  *append(rows: Ordered, areWhole = false): Generator<undefined, void> {
    if (rows.order.length === 0) return;
    if (this.tape) return yield* this.tape.append(rows);
    this.held ??= new BatchBuilder(rows.batch.columns, this.memory);
    const { held, space } = this;
    const hold = () => held.append(selectRows(rows.batch, rows.order));
    if (areWhole) return hold();
    const isHeld = findsMemory(hold);
    if (isHeld && this.headroom.allows(held.bytes, workingBytes(held, [this.window]))) return;
    this.tape = new TapeWriter(space);
    for (let start = 0; start < held.rows; start += OUTPUT_ROWS) {
      const order = rowRange(start, Math.min(start + OUTPUT_ROWS, held.rows));
      yield* this.tape.append({ batch: held.view(), order });
    }
    this.forget();
    if (!isHeld) yield* this.tape.append(rows);
  }

  *close(): Batches {
    const { held, tape, window, space } = this;
    if (tape) addCounters(space.counters, { WindowPartitions: 1 });
    if (tape) yield* evaluatePaged(tape.finish(), window, space);
    else if (held) yield yield* evaluate(held.view(), window, this.memory, space.counters);
    this.tape = undefined;
    this.forget();
  }

  private forget(): void {
    this.held = undefined;
    this.memory.clear();
  }
}
