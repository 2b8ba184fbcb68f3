import { isNested } from '../../../shared/types/sql-type.ts';
import { classOf } from '../../../shared/types/value-class.ts';
import { vectorOf } from '../../../shared/vectors/datums.ts';
import { sliceBatch } from '../../../shared/vectors/slice.ts';
import type { Batch, TextVector } from '../../../shared/vectors/vector.ts';
import { schemaOf } from '../../flight/arrow-types.ts';
import { batchMessage, type IpcMessage, schemaMessage } from '../../flight/flight-data.ts';
import { textLength, toArrow } from '../../flight/to-arrow.ts';
import { remembered } from '../../plan/remembered.ts';
import type { ResultColumn, StatementResult } from '../../session/session.ts';

/** Well under the 4 MiB that gRPC clients accept by default. Only a single row can pass it. */
const MESSAGE_BYTES = 1 << 20;
const WIDEST_VALUE_BYTES = 16;

const schemaMessageOf = remembered((columns: readonly ResultColumn[]) =>
  schemaMessage(schemaOf(columns)),
);

/** The schema, exactly once, and then the rows as they are pulled. */
export async function* resultMessages(result: StatementResult): AsyncIterable<IpcMessage> {
  const { columns } = result;
  yield schemaMessageOf(columns);
  try {
    for await (const batch of result.batches) {
      for (const { rows, columns: vectors } of messageSized(batch, columns)) {
        const data = columns.map(({ type }, index) => toArrow(vectors[index], type, rows));
        yield batchMessage(data, rows);
      }
    }
  } catch (error) {
    yield* profileMessages(result);
    throw error;
  }
  yield* profileMessages(result);
}

/** Clients refuse a trailer of this size, and not all can read metadata that comes without a batch. */
function profileMessages({ columns, shownProfile }: StatementResult): IpcMessage[] {
  const profile = shownProfile?.();
  if (!profile) return [];
  const none = columns.map(({ type }) => toArrow(vectorOf([], classOf(type)), type, 0));
  return [{ ...batchMessage(none, 0), appMetadata: Buffer.from(profile) }];
}

function textBytes(vector: TextVector, start: number, end: number): number {
  if (!vector.codes) return vector.offsets[end] - vector.offsets[start];
  let bytes = 0;
  for (let row = start; row < end; row++) bytes += textLength(vector, row);
  return bytes;
}

/** Halves the rows until each part fits a message, or is one row. */
function messageSized(batch: Batch, columns: readonly ResultColumn[]): Batch[] {
  const mostBytes = (start: number, end: number) =>
    batch.columns.reduce((sum, vector, at) => {
      // One byte of a nested value may be an item of any width.
      const growth = isNested(columns[at].type) ? WIDEST_VALUE_BYTES : 1;
      const text = vector.class === 'text' ? textBytes(vector, start, end) * growth : 0;
      return sum + (end - start) * WIDEST_VALUE_BYTES + text;
    }, 0);
  const partsOf = (start: number, end: number): Batch[] => {
    if (end - start === 1 || mostBytes(start, end) <= MESSAGE_BYTES) {
      return [end - start === batch.rows ? batch : sliceBatch(batch, start, end)];
    }
    const middle = (start + end) >>> 1;
    return [...partsOf(start, middle), ...partsOf(middle, end)];
  };
  return batch.rows > 0 ? partsOf(0, batch.rows) : [];
}
