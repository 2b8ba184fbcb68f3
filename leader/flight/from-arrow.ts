import { type Data, DataType, DateUnit, IntervalUnit, TimeUnit, Vector } from 'apache-arrow';
import { defined } from '../../shared/errors/assert.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { UUID_BYTES } from '../../shared/types/binary-text.ts';
import { type Datum, type Interval, isInterval } from '../../shared/types/datum.ts';
import { itemType, packNested } from '../../shared/types/nested-datums.ts';
import { rangeOfType } from '../../shared/types/range.ts';
import { isNested, type NestedType, type SqlType, typeName } from '../../shared/types/sql-type.ts';

type Reader = (row: number) => Datum;
type Leaf = (data: Data, type: SqlType) => Reader;

const MILLIS_PER_DAY = 86_400_000;

/** Reads a column exactly, as values of its field's `sqlTypeOf`. Arrow's own getters round times. */
export function datumReader(data: Data, type: SqlType, leaf: Leaf = valueReader): Reader {
  if (DataType.isNull(data.type)) return () => null;
  const read = DataType.isDictionary(data.type)
    ? dictionaryReader(data, type, leaf)
    : isNested(type)
      ? nestedReader(data, type, leaf)
      : leaf(data, type);
  return (row) => (data.getValid(row) ? read(row) : null);
}

/** For what a client sends, which may not fit its type. `subject` names a value in the error. */
export function checkedReader(column: Data, columnType: SqlType, subject: string): Reader {
  return datumReader(column, columnType, (data, type) => {
    const read = valueReader(data, type);
    const range = rangeOfType(type);
    function fits(value: Datum): boolean {
      if (value instanceof Uint8Array) return type.kind !== 'uuid' || value.length === UUID_BYTES;
      if (isInterval(value)) return Object.values(value).every(Number.isSafeInteger);
      return typeof value !== 'bigint' || !range || (value >= range.min && value <= range.max);
    }
    return (row) => {
      const value = defined(read(row), 'value');
      if (fits(value)) return value;
      const message = `${subject} is out of range for ${typeName(type)}`;
      throw new ShoalError('numericValueOutOfRange', message);
    };
  });
}

function dictionaryReader({ values, dictionary }: Data, type: SqlType, leaf: Leaf): Reader {
  const chunks = defined(dictionary, 'dictionary').data;
  const readers = chunks.map((chunk) => datumReader(chunk, type, leaf));
  return (row) => {
    let entry = Number(values[row]);
    for (let at = 0; at < chunks.length && entry >= 0; entry -= chunks[at++].length) {
      if (entry < chunks[at].length) return readers[at](entry);
    }
    throw new RangeError(`no dictionary entry ${values[row]}`);
  };
}

function nestedReader(data: Data, type: NestedType, leaf: Leaf): Reader {
  const { children, valueOffsets, stride } = data;
  const parts = type.kind === 'map' ? children[0].children : children;
  const readers = parts.map((part, index) => datumReader(part, itemType(type, index), leaf));
  // A struct, or a list of a fixed size, has no offsets.
  const startOf = (row: number) => (valueOffsets ? Number(valueOffsets[row]) : row * stride);
  return (row) => {
    const items: Datum[] = [];
    for (let at = startOf(row), end = startOf(row + 1); at < end; at++) {
      for (const read of readers) items.push(read(at));
    }
    return packNested(items, type);
  };
}

function valueReader(data: Data, { kind }: SqlType): Reader {
  const { type, values } = data;
  if (DataType.isInt(type)) return (row) => BigInt(values[row]);
  if (DataType.isDecimal(type)) return (row) => decimalAt(values, row, type.bitWidth);
  if (DataType.isUtf8(type) || DataType.isLargeUtf8(type)) return textReader(data);
  if (DataType.isDate(type)) {
    if (type.unit === DateUnit.DAY) return (row) => BigInt(values[row]);
    return (row) => BigInt(Math.floor(Number(values[row]) / MILLIS_PER_DAY));
  }
  if (kind === 'timestamp_ns') return (row) => values[row];
  if (DataType.isTimestamp(type) || DataType.isTime(type)) {
    return (row) => toMicros(BigInt(values[row]), type.unit);
  }
  if (DataType.isDuration(type)) {
    return (row) => ({ months: 0, days: 0, micros: Number(toMicros(values[row], type.unit)) });
  }
  if (DataType.isInterval(type)) return (row) => intervalAt(values, row, type.unit);

  const vector = new Vector([data]);
  return DataType.isBool(type) ? (row) => BigInt(vector.get(row)) : (row) => vector.get(row);
}

/** Unlike Arrow's decoder, keeps a byte order mark at the start of a value. */
function textReader({ values, valueOffsets }: Data): Reader {
  const bytes = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  return (row) => bytes.toString('utf8', Number(valueOffsets[row]), Number(valueOffsets[row + 1]));
}

function decimalAt(limbs: Uint32Array, row: number, bits: number): bigint {
  const width = bits / 32;
  let value = 0n;
  for (let limb = width - 1; limb >= 0; limb--) {
    value = (value << 32n) | BigInt(limbs[row * width + limb]);
  }
  return BigInt.asIntN(bits, value);
}

/** The units count up from seconds (0) to nanoseconds (3), which round half away from zero. */
function toMicros(count: bigint, unit: TimeUnit): bigint {
  if (unit <= 2) return count * 1000n ** BigInt(2 - unit);
  return (count + (count < 0n ? -500n : 500n)) / 1000n;
}

function intervalAt(values: Int32Array, row: number, unit: IntervalUnit): Interval {
  switch (unit) {
    case IntervalUnit.YEAR_MONTH:
      return { months: values[row], days: 0, micros: 0 };
    case IntervalUnit.DAY_TIME:
      return { months: 0, days: values[row * 2], micros: values[row * 2 + 1] * 1000 };
    case IntervalUnit.MONTH_DAY_NANO: {
      const [months, days, low, high] = values.subarray(row * 4, row * 4 + 4);
      const nanos = (BigInt(high) << 32n) + BigInt(low >>> 0);
      return { months, days, micros: Number(toMicros(nanos, TimeUnit.NANOSECOND)) };
    }
  }
}
