import { type Data, DataType, UnionMode } from 'apache-arrow';
import type { flight } from '../../proto/generated/flight.js';
import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { UUID_BYTES } from '../../shared/types/binary-text.ts';
import { type Datum, isInterval } from '../../shared/types/datum.ts';
import { containsRange, rangeOfType } from '../../shared/types/range.ts';
import { isNested, type SqlType, typeName, VARCHAR } from '../../shared/types/sql-type.ts';
import type { Parameter } from '../session/session.ts';
import { type FieldType, schemaOf, sqlTypeOf } from './arrow-types.ts';
import { batchMessage, type IpcMessage, IpcReader, schemaMessage } from './flight-data.ts';
import { datumReader } from './from-arrow.ts';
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
  try {
    const reader = new IpcReader();
    const batches = messages.flatMap((message) => reader.read(message) ?? []);
    const width = batches[0]?.numCols ?? 0;
    if (width === 0) return [[]];
    if (batches.reduce((sum, batch) => sum + batch.numRows * width, 0) > MAX_VALUES) {
      const message = `more than ${MAX_VALUES} parameter values in one call`;
      throw new ShoalError('programLimitExceeded', message);
    }
    return batches.flatMap(({ numRows, data, schema }) =>
      Array.from({ length: numRows }, (_, row) =>
        data.children.map((column, index) =>
          parameterAt(column, row, schema.fields[index].metadata),
        ),
      ),
    );
  } catch (error) {
    if (error instanceof ShoalError) throw error;
    const message = 'the parameters are not a valid, uncompressed Arrow stream';
    throw new ShoalError('protocolViolation', message);
  }
}

function parameterAt(data: Data, row: number, metadata: FieldType['metadata']): Parameter {
  const { type } = data;
  if (DataType.isNull(type)) return { value: null };
  if (DataType.isUnion(type)) {
    const child = type.typeIdToChildIndex[data.typeIds[row]];
    const childRow = type.mode === UnionMode.Dense ? data.valueOffsets[row] : row;
    return parameterAt(data.children[child], childRow, type.children[child].metadata);
  }
  if (DataType.isDictionary(type)) {
    if (!data.getValid(row)) return { value: null };
    const code = Number(data.values[row]);
    const { data: chunks } = defined(data.dictionary, 'dictionary');
    let entry = code;
    for (const chunk of chunks) {
      if (entry < chunk.length) return parameterAt(chunk, entry, metadata);
      entry -= chunk.length;
    }
    throw new RangeError(`no dictionary entry ${code}`);
  }
  const sqlType = sqlTypeOf({ type, metadata });
  if (isNested(sqlType)) {
    const message = `a parameter of type ${typeName(sqlType)} is not supported`;
    throw new ShoalError('featureNotSupported', message, { hint: 'Send its text.' });
  }
  const value = datumReader(data, sqlType)(row);
  if (value !== null && !fits(defined(value, 'value'), sqlType)) {
    const message = `a parameter is out of range for ${typeName(sqlType)}`;
    throw new ShoalError('numericValueOutOfRange', message);
  }
  // Many clients can only send strings, so a string takes the type that its place calls for.
  return sqlType.kind === 'varchar' ? { value } : { value, type: sqlType };
}

function fits(value: Exclude<Datum, null>, type: SqlType): boolean {
  if (value instanceof Uint8Array) return type.kind !== 'uuid' || value.length === UUID_BYTES;
  if (isInterval(value)) return Object.values(value).every(Number.isSafeInteger);
  const range = rangeOfType(type);
  return typeof value !== 'bigint' || !range || containsRange(range, { min: value, max: value });
}
