import type { Slot } from '../../specialize/descriptor.ts';
import { type Code, js } from '../fragments/code.ts';
import type { Driver } from './driver.ts';
import type { BatchRow, Columns, Frame } from './rows.ts';

export type IndexedFrame = Extract<Frame, { kind: 'indexed' }>;

/** The rows that a kernel passes on: for each frame that is still needed, a new array of indexes. */
export class Survivors {
  readonly columns: Columns;
  private readonly frames = new Map<Frame, IndexedFrame>();

  /** `inPlace` is a frame that nothing reads afterwards, and whose own indexes may be thinned. */
  constructor(
    driver: Driver,
    input: Columns,
    isNeeded: (slot: Slot) => boolean,
    inPlace?: IndexedFrame,
  ) {
    if (inPlace) this.frames.set(inPlace, inPlace);
    const needed = [...input].filter(([slot]) => isNeeded(slot));
    this.columns = new Map(
      needed.map(([slot, column]) => {
        const frame = this.frames.get(column.frame) ?? {
          kind: 'indexed' as const,
          indexes: driver.indexes('selected'),
        };
        this.frames.set(column.frame, frame);
        return [slot, { ...column, frame }];
      }),
    );
  }

  /** Puts a row at a position of the output. The caller counts it, or lets the next overwrite it. */
  put(row: BatchRow, position: Code): void {
    for (const [from, to] of this.frames) {
      row.code.assign(js`${row.code.share(to.indexes)}[${position}]`, row.indexIn(from));
    }
  }
}
