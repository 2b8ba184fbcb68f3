import type { Ordered } from '../../shared/runtime/sort/sorter.ts';
import { BatchBuilder } from '../../shared/vectors/batch-builder.ts';
import { selectRows } from '../../shared/vectors/select.ts';
import { batchBytes } from '../../shared/vectors/size.ts';
import { BATCH_ROWS } from '../../shared/vectors/vector.ts';
import type { SpilledChunk } from '../spill/spilled-chunk.ts';
import { pageBytes, type Workspace } from './workspace.ts';

/** Rows on disk, in order, as pages of which a reader holds one at a time. */
export type Tape = readonly SpilledChunk[];

/** What is worked out for each row of a page can outweigh a narrow row. */
const MIN_ROW_BYTES = 32;

/** Cuts rows into parts of about `bytes()`, but of no more than a batch's rows. */
export function* inParts({ batch, order }: Ordered, bytes: () => number): Generator<Ordered> {
  const rowBytes = Math.max(batchBytes(batch) / batch.rows, MIN_ROW_BYTES);
  for (let start = 0, rows = 0; start < order.length; start += rows) {
    rows = Math.min(Math.ceil(bytes() / rowBytes), BATCH_ROWS);
    yield { batch, order: order.subarray(start, start + rows) };
  }
}

export class TapeWriter {
  private readonly pages: SpilledChunk[] = [];
  private staged: BatchBuilder | undefined;
  private writtenBytes = 0;

  constructor(private readonly space: Workspace) {}

  /** It pauses after each page. */
  *append(rows: Ordered): Generator<undefined, void> {
    this.staged ??= new BatchBuilder(rows.batch.columns, this.space.memory);
    const { staged } = this;
    const room = () =>
      pageBytes(this.space, this.writtenBytes) -
      Math.max(staged.bytes, staged.rows * MIN_ROW_BYTES);
    for (const { batch, order } of inParts(rows, room)) {
      staged.append(selectRows(batch, order));
      if (room() > 0) continue;
      this.flush(staged);
      yield;
    }
  }

  finish(): Tape {
    if (this.staged?.rows) this.flush(this.staged);
    this.staged?.free();
    return this.pages;
  }

  private flush(staged: BatchBuilder): void {
    this.pages.push(this.space.spill.write(staged.view(), this.space.counters));
    this.writtenBytes += staged.bytes;
    staged.reset();
  }
}
