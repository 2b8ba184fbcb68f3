// PostgreSQL's binary forms. Those of text and JSON are their text.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { MICROS_PER_DAY } from '../../../shared/types/calendar.ts';
import { type Datum, isInterval } from '../../../shared/types/datum.ts';
import { formatDatum } from '../../../shared/types/format.ts';
import { intervalFits } from '../../../shared/types/interval.ts';
import { unpackNested } from '../../../shared/types/nested-datums.ts';
import {
  formatPostgres,
  isPostgresArray,
  joinArray,
  severalDimensions,
} from '../../../shared/types/postgres-text.ts';
import { SMALLINT, type SqlType, typeName } from '../../../shared/types/sql-type.ts';
import { VECTOR_TEXT } from '../../postgres/alias-types.ts';
import { type PostgresType, postgresTypeOf } from '../../postgres/types.ts';
import { decodeText, Fields } from './message-reader.ts';
import type { MessageWriter } from './message-writer.ts';

/** PostgreSQL counts from the year 2000. */
const EPOCH_DAYS = 10_957n;
const EPOCH_MICROS = EPOCH_DAYS * BigInt(MICROS_PER_DAY);

/** A NUMERIC is held in groups of four digits, either side of its point. */
const GROUP = 4;
/** More than a DECIMAL has on either side. */
const MAX_DIGITS = 40;
const NEGATIVE = 0x4000;
const NOT_FINITE = new Map([
  [0xc000, 'NaN'],
  [0xd000, 'Infinity'],
  [0xf000, '-Infinity'],
]);

/** With its length. */
export function writeBinary(out: MessageWriter, value: Datum, type: SqlType): void {
  if (value === null) out.int32(-1);
  else out.sized(() => writeValue(out, value, type));
}

function writeValue(out: MessageWriter, value: NonNullable<Datum>, type: SqlType): void {
  if (typeof value === 'bigint') writeExact(out, value, type);
  else if (typeof value === 'number') out.float(value, type.kind === 'real' ? 4 : 8);
  else if (type === VECTOR_TEXT) writeArray(out, String(value).split(' ').map(BigInt), SMALLINT, 0);
  else if (typeof value === 'string') out.text(value);
  else if (isInterval(value)) out.int64(BigInt(value.micros)).int32(value.days).int32(value.months);
  else if (type.kind === 'blob' || type.kind === 'uuid') out.bytes(value);
  else if (isPostgresArray(type)) writeArray(out, unpackNested(value, type), type.element);
  else out.text(formatPostgres(value, type));
}

function writeExact(out: MessageWriter, value: bigint, type: SqlType): MessageWriter {
  const since = (epoch: bigint, bits: number) => {
    if (BigInt.asIntN(bits, value - epoch) === value - epoch) return value - epoch;
    throw new ShoalError('datetimeFieldOverflow', `${typeName(type)} out of PostgreSQL's range`);
  };
  switch (type.kind) {
    case 'boolean':
      return out.char(value === 0n ? '\0' : '\x01');
    case 'smallint':
      return out.int16(Number(value));
    case 'integer':
      return out.int32(Number(value));
    case 'bigint':
    case 'time':
      return out.int64(value);
    case 'date':
      return out.int32(Number(since(EPOCH_DAYS, 32)));
    case 'timestamp':
    case 'timestamptz':
      return out.int64(since(EPOCH_MICROS, 64));
    case 'decimal':
      return writeNumeric(out, value, type.scale);
    default:
      return out.text(formatDatum(value, type));
  }
}

function writeNumeric(out: MessageWriter, value: bigint, scale: number): MessageWriter {
  const fractionGroups = Math.ceil(scale / GROUP);
  const groups: number[] = [];
  let rest = (value < 0n ? -value : value) * 10n ** BigInt(fractionGroups * GROUP - scale);
  for (; rest > 0n; rest /= 10_000n) groups.unshift(Number(rest % 10_000n));
  const weight = value === 0n ? 0 : groups.length - fractionGroups - 1;
  while (groups.at(-1) === 0) groups.pop();
  out.int16(groups.length).int16(weight);
  out.int16(value < 0n ? NEGATIVE : 0).int16(scale);
  for (const group of groups) out.int16(group);
  return out;
}

function writeArray(out: MessageWriter, items: readonly Datum[], type: SqlType, first = 1): void {
  const dimensions = items.length > 0 ? 1 : 0;
  out.int32(dimensions).int32(Number(items.includes(null)));
  out.int32(postgresTypeOf({ type }).oid);
  if (dimensions > 0) out.int32(items.length).int32(first);
  for (const item of items) writeBinary(out, item, type);
}

/** The text that the client might have sent instead, so that both forms meet the same checks. */
export function textOfBinary(bytes: Buffer, type: PostgresType): string {
  const { name, size, sqlType, element } = type;
  if (element) return joinArray(readArray(new Fields(bytes), element));
  if (!sqlType) return readNumeric(new Fields(bytes), type);
  if (sqlType.kind === 'varchar') return decodeText(name === 'jsonb' ? bytes.subarray(1) : bytes);
  if (size > 0 && bytes.length !== size) throw invalidBinary(type);
  return formatPostgres(readValue(bytes, sqlType), sqlType);
}

function readValue(bytes: Buffer, type: SqlType): NonNullable<Datum> {
  const outOfRange = () =>
    new ShoalError('datetimeFieldOverflow', `${typeName(type)} out of range`);
  const integer = () =>
    bytes.length === 8 ? bytes.readBigInt64BE() : BigInt(bytes.readIntBE(0, bytes.length));
  switch (type.kind) {
    case 'blob':
    case 'uuid':
      return bytes;
    case 'real':
      return bytes.readFloatBE();
    case 'double':
      return bytes.readDoubleBE();
    case 'interval': {
      const micros = Number(bytes.readBigInt64BE());
      const [days, months] = [bytes.readInt32BE(8), bytes.readInt32BE(12)];
      if (!intervalFits(months, days, micros)) throw outOfRange();
      return { months, days, micros };
    }
    case 'time':
      if (integer() < 0n || integer() > MICROS_PER_DAY) throw outOfRange();
      return integer();
    case 'date':
    case 'timestamp':
    case 'timestamptz': {
      // The two ends stand for infinities, which Shoal lacks.
      const end = 1n << BigInt(8 * bytes.length - 1);
      if (integer() === -end || integer() === end - 1n) throw outOfRange();
      return integer() + (type.kind === 'date' ? EPOCH_DAYS : EPOCH_MICROS);
    }
    default:
      return integer();
  }
}

function readNumeric(fields: Fields, type: PostgresType): string {
  const count = fields.uint16();
  const weight = fields.bytes(2).readInt16BE();
  // A few bytes could otherwise stand for a hundred thousand zeros.
  const [sign, scale] = [fields.uint16(), Math.min(fields.uint16(), MAX_DIGITS)];
  const groups = Array.from({ length: count }, () => fields.uint16());
  fields.end();
  const special = NOT_FINITE.get(sign);
  if (special) return special;
  if ((sign & ~NEGATIVE) !== 0 || groups.some((group) => group > 9999)) throw invalidBinary(type);
  if (weight * GROUP > MAX_DIGITS) {
    throw new ShoalError('numericValueOutOfRange', 'a numeric value is out of range for DECIMAL');
  }
  const digits = groups.map((group) => String(group).padStart(GROUP, '0')).join('');
  const kept = Math.max((weight + 1) * GROUP + scale, 0);
  return `${sign === NEGATIVE ? '-' : ''}${digits.padEnd(kept, '0').slice(0, kept) || 0}e-${scale}`;
}

function readArray(fields: Fields, element: PostgresType): (string | null)[] {
  const [dimensions] = [fields.int32(), fields.int32(), fields.int32()];
  if (dimensions !== 0 && dimensions !== 1) throw severalDimensions();
  const [length] = dimensions === 0 ? [0] : [fields.int32(), fields.int32()];
  const items: (string | null)[] = [];
  while (items.length < length) {
    const bytes = fields.value();
    items.push(bytes && textOfBinary(bytes, element));
  }
  fields.end();
  return items;
}

function invalidBinary({ spelling }: PostgresType): ShoalError {
  return new ShoalError(
    'invalidBinaryRepresentation',
    `incorrect binary data for type ${spelling}`,
  );
}
