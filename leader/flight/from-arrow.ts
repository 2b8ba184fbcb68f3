import { type Data, DataType, DateUnit, IntervalUnit, TimeUnit, Vector } from 'apache-arrow';
import type { Datum, Interval } from '../../shared/types/datum.ts';
import { itemType, packNested } from '../../shared/types/nested-datums.ts';
import { isNested, type NestedType, type SqlType } from '../../shared/types/sql-type.ts';

type Reader = (row: number) => Datum;

const MILLIS_PER_DAY = 86_400_000;

/** Reads a column exactly, as values of its field's `sqlTypeOf`. Arrow's own getters round times. */
export function datumReader(data: Data, type: SqlType): Reader {
  const read = isNested(type) ? nestedReader(data, type) : valueReader(data, type);
  return (row) => (data.getValid(row) ? read(row) : null);
}

function nestedReader({ children, valueOffsets }: Data, type: NestedType): Reader {
  const parts = type.kind === 'map' ? children[0].children : children;
  const readers = parts.map((part, index) => datumReader(part, itemType(type, index)));
  return (row) => {
    const [start, end] =
      type.kind === 'struct' ? [row, row + 1] : valueOffsets.subarray(row, row + 2);
    const items: Datum[] = [];
    for (let at = start; at < end; at++) for (const read of readers) items.push(read(at));
    return packNested(items, type);
  };
}

function valueReader(data: Data, { kind }: SqlType): Reader {
  const { type, values } = data;
  if (DataType.isInt(type)) return (row) => BigInt(values[row]);
  if (DataType.isDecimal(type)) return (row) => decimalAt(values, row, type.bitWidth);
  if (DataType.isUtf8(type)) return textReader(data);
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
  return (row) => bytes.toString('utf8', valueOffsets[row], valueOffsets[row + 1]);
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
