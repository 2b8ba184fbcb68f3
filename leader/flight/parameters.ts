import { type Data, DataType, UnionMode } from 'apache-arrow';
import type { flight } from '../../proto/generated/flight.js';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { VARCHAR } from '../../shared/types/sql-type.ts';
import type { Parameter } from '../session/session.ts';
import { checkLayout, readingArrow } from './arrow-layout.ts';
import { type FieldType, schemaOf, sqlTypeOf } from './arrow-types.ts';
import { batchMessage, type IpcMessage, IpcReader, schemaMessage } from './flight-data.ts';
import { checkedReader } from './from-arrow.ts';
import { datumsToArrow } from './to-arrow.ts';

const MAX_VALUES = 1_000_000;

export function encodeParameters(parameters: readonly Parameter[]): IpcMessage[] {
  if (parameters.length === 0) return [];
  const columns = parameters.map(({ type = VARCHAR }, index) => ({ name: `$${index + 1}`, type }));
  const data = columns.map(({ type }, index) => datumsToArrow([parameters[index].value], type));
  return [schemaMessage(schemaOf(columns)), batchMessage(data, 1)];
}

/** A list of parameters for each row; one empty list if the stream has no columns. */
export function decodeParameters(messages: readonly flight.FlightData[]): Parameter[][] {
  return readingArrow('parameters', () => {
    const reader = new IpcReader();
    const batches = messages.flatMap((message) => reader.read(message) ?? []);
    const width = batches[0]?.numCols ?? 0;
    if (width === 0) return [[]];
    if (batches.reduce((sum, batch) => sum + batch.numRows * width, 0) > MAX_VALUES) {
      const message = `more than ${MAX_VALUES} parameter values in one call`;
      throw new ShoalError('programLimitExceeded', message);
    }
    for (const { data, numRows } of batches) checkLayout(data, numRows);
    return batches.flatMap(({ numRows, data, schema }) =>
      Array.from({ length: numRows }, (_, row) =>
        data.children.map((column, index) =>
          parameterAt(column, row, schema.fields[index].metadata),
        ),
      ),
    );
  });
}

function parameterAt(data: Data, row: number, metadata: FieldType['metadata']): Parameter {
  const { type } = data;
  if (DataType.isNull(type)) return { value: null };
  if (DataType.isUnion(type)) {
    const child = type.typeIdToChildIndex[data.typeIds[row]];
    const childRow = type.mode === UnionMode.Dense ? data.valueOffsets[row] : row;
    if (!(childRow >= 0 && childRow < data.children[child].length)) throw new RangeError('no row');
    return parameterAt(data.children[child], childRow, type.children[child].metadata);
  }
  const sqlType = sqlTypeOf({ type, metadata });
  const value = checkedReader(data, sqlType, 'a parameter')(row);
  // Many clients can only send strings, so a string takes the type that its place calls for.
  return sqlType.kind === 'varchar' ? { value } : { value, type: sqlType };
}
