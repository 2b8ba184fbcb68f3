// The nodes load Parquet, so the leader turns Arrow into that, a row group at a time.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { defineField } from '../../../../shared/formats/iceberg/fields.ts';
import { ParquetEncoder } from '../../../../shared/formats/parquet/write/parquet-encoder.ts';
import { HEAP } from '../../../../shared/memory/allocator.ts';
import type { ParquetFormat } from '../../../../shared/task/file-format.ts';
import { classOf } from '../../../../shared/types/value-class.ts';
import { BatchBuilder } from '../../../../shared/vectors/batch-builder.ts';
import { rowRange, selectRows } from '../../../../shared/vectors/select.ts';
import { readingArrow } from '../../../flight/arrow-layout.ts';
import type { IncomingRows } from './incoming-rows.ts';
import { stagedType, vectorSlicer } from './to-vectors.ts';

const GROUP_ROWS = 122_880;
/** Encoding one holds up the leader's other work. */
const GROUP_BYTES = 8 * 2 ** 20;

const FORMAT: ParquetFormat = {
  kind: 'parquet',
  codec: 'snappy',
  iceberg: false,
  sortedBy: [],
  indexes: [],
};

export async function* parquetOf(incoming: IncomingRows): AsyncIterable<Uint8Array> {
  const { columns } = incoming;
  let ids = 0;
  const fields = columns.map((it) => defineField(it.name, stagedType(it.type), false, () => ++ids));
  const encoder = new ParquetEncoder({ format: FORMAT, fields });
  const shapes = fields.map(({ type }) => ({ class: classOf(type) }));
  const group = new BatchBuilder(shapes, HEAP);
  function encodeGroup(): Uint8Array[] {
    const steps = encoder.encode(group.take());
    for (;;) {
      const { done, value } = steps.next();
      if (done) return value;
    }
  }

  for await (const batch of incoming.batches()) {
    const sliceFrom = readingArrow('rows', () => vectorSlicer(batch, columns));
    for (let start = 0; start < batch.numRows; ) {
      const slice = readingArrow('rows', () => sliceFrom(start));
      group.append(selectRows(slice, rowRange(0, slice.rows)));
      start += slice.rows;
      if (group.rows >= GROUP_ROWS || group.bytes >= GROUP_BYTES) yield* encodeGroup();
      await nextTurn();
    }
  }
  yield* encodeGroup();
  yield* encoder.finish().pieces;
}
