import type { Resumable, SegmentModule } from '../../shared/runtime/segment.ts';
import { selectRows } from '../../shared/vectors/select.ts';
import { BATCH_ROWS } from '../../shared/vectors/vector.ts';

/** Stands where a segment's work has the hash of its code. */
export const COPY_ROWS = 'copy rows';

/**
 * The one segment that needs no compiling: its rows go to the sink as they are. Given a constant, it
 * passes only those whose last column, a flag, has that value.
 */
export const copyRowsModule: SegmentModule = {
  open({ constants: [wanted], memory }) {
    const indexes = memory.allocate(Int32Array, BATCH_ROWS);
    return {
      *push(batch, start, end) {
        const last = wanted === undefined ? undefined : batch.columns.at(-1);
        const flags = last?.class === 'int8' ? last.values : undefined;
        for (let first = start; first < end; first += BATCH_ROWS) {
          let count = 0;
          for (let row = first; row < Math.min(first + BATCH_ROWS, end); row++) {
            if (!flags || flags[row] === wanted) indexes[count++] = row;
          }
          yield selectRows(batch, indexes.subarray(0, count));
        }
      },
      endMorsel: nothing,
      finish: nothing,
      counters: () => [],
    };
  },
};

function* nothing(): Resumable {}
