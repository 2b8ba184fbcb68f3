import { assert } from '../../../shared/errors/assert.ts';
import type { Slot } from '../../specialize/descriptor.ts';
import { type Code, js } from '../fragments/code.ts';
import type { Driver } from './driver.ts';
import type { BatchRow, Columns, Frame } from './rows.ts';

/** The rows that a kernel passes on: for each frame that is still needed, a new array of indexes. */
export class Survivors {
  readonly columns: Columns;
  private readonly frames = new Map<Frame, Frame & { kind: 'indexed' }>();

  constructor(driver: Driver, input: Columns, isNeeded: (slot: Slot) => boolean) {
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

  /** The columns, for a kernel that is not called if `keepsAll`. All its frames are indexed. */
  unless(keepsAll: Code, driver: Driver): Columns {
    const chosen = new Map<Frame, Frame>();
    for (const [from, to] of this.frames) {
      assert(from.kind === 'indexed', 'rows that may be passed on as they are have indexes');
      const indexes = driver.constant(
        'selected',
        js`${keepsAll} ? ${from.indexes} : ${to.indexes}`,
      );
      chosen.set(to, { kind: 'indexed', indexes });
    }
    return new Map(
      [...this.columns].map(([slot, column]) => [
        slot,
        { ...column, frame: chosen.get(column.frame) ?? column.frame },
      ]),
    );
  }

  /** Puts a row at a position of the output. The caller counts it, or lets the next overwrite it. */
  put(row: BatchRow, position: Code): void {
    for (const [from, to] of this.frames) {
      row.code.assign(js`${row.code.share(to.indexes)}[${position}]`, row.indexIn(from));
    }
  }
}
