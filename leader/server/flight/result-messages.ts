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

/** As far as can be told without a look at each row. */
function mostBytesOf({ offsets, codes }: TextVector, rows: number): number {
  return codes ? Infinity : offsets[rows] - offsets[0];
}

function messageSized(batch: Batch, columns: readonly ResultColumn[]): Batch[] {
  // One byte of a nested value may be an item of any width.
  const texts = batch.columns.flatMap((vector, index) => {
    const growth = isNested(columns[index].type) ? WIDEST_VALUE_BYTES : 1;
    return vector.class === 'text' ? [{ vector, growth }] : [];
  });
  const most = texts.reduce(
    (sum, { vector, growth }) => sum + mostBytesOf(vector, batch.rows) * growth,
    batch.rows * batch.columns.length * WIDEST_VALUE_BYTES,
  );
  if (batch.rows > 0 && most <= MESSAGE_BYTES) return [batch];
  const parts: Batch[] = [];
  let start = 0;
  let bytes = 0;
  for (let row = 0; row < batch.rows; row++) {
    let rowBytes = batch.columns.length * WIDEST_VALUE_BYTES;
    for (const { vector, growth } of texts) rowBytes += textLength(vector, row) * growth;
    if (row > start && bytes + rowBytes > MESSAGE_BYTES) {
      parts.push(sliceBatch(batch, start, row));
      start = row;
      bytes = 0;
    }
    bytes += rowBytes;
  }
  if (start < batch.rows) parts.push(sliceBatch(batch, start, batch.rows));
  return parts;
}
