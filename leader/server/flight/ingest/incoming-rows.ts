import type { RecordBatch } from 'apache-arrow';
import type { flight } from '../../../../proto/generated/flight.js';
import { ShoalError } from '../../../../shared/errors/shoal-error.ts';
import type { SqlType } from '../../../../shared/types/sql-type.ts';
import { checkLayout, readingArrow } from '../../../flight/arrow-layout.ts';
import { columnsOf } from '../../../flight/arrow-types.ts';
import { IpcReader } from '../../../flight/flight-data.ts';

export interface IncomingColumn {
  readonly name: string;
  readonly type: SqlType;
  readonly required: boolean;
}

/** The Arrow stream of a DoPut. A message is taken only when the last has been dealt with. */
export class IncomingRows {
  private constructor(
    readonly columns: readonly IncomingColumn[],
    private readonly reader: IpcReader,
    private readonly messages: AsyncIterator<flight.FlightData>,
  ) {}

  /** Reads as far as the schema. */
  static async open(stream: AsyncIterable<flight.FlightData>): Promise<IncomingRows> {
    const messages = stream[Symbol.asyncIterator]();
    let next = await messages.next();
    while (!next.done && next.value.dataHeader.length === 0) next = await messages.next();
    const reader = new IpcReader();
    const columns = readingArrow('rows', () => {
      if (next.done) return [];
      reader.read(next.value);
      const { fields } = reader.schema;
      return columnsOf(fields).map((column, at) => ({ ...column, required: !fields[at].nullable }));
    });
    if (columns.length > 0) return new IncomingRows(columns, reader, messages);
    throw new ShoalError('protocolViolation', 'bulk ingest needs an Arrow schema with columns');
  }

  async *batches(): AsyncIterable<RecordBatch> {
    const { reader, messages } = this;
    const { schema } = reader;
    for (let next = await messages.next(); !next.done; next = await messages.next()) {
      const message = next.value;
      const batch = readingArrow('rows', () => {
        const batch = reader.read(message);
        if (batch) checkLayout(batch.data, batch.numRows);
        return batch;
      });
      if (reader.schema !== schema) {
        throw new ShoalError('protocolViolation', 'an Arrow stream has only one schema');
      }
      if (batch) yield batch;
    }
  }
}
