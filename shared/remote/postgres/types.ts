import {
  BIGINT,
  BLOB,
  BOOLEAN,
  DATE,
  DOUBLE,
  decimal,
  INTEGER,
  INTERVAL,
  MAX_DECIMAL_PRECISION,
  REAL,
  SMALLINT,
  type SqlType,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  UUID,
  VARCHAR,
} from '../../types/sql-type.ts';
import type { Mapping } from '../driver.ts';
import { MICROSECOND_PLACES } from '../places.ts';
import type { TypeChoices } from '../remote.ts';
import { wideNumericType } from '../wide-numerics.ts';

/** A column as the catalog has it, below any domain and array. */
export interface Declared {
  /** Its quoted name. */
  readonly sql: string;
  readonly base: string;
  /** -1 if the type has no arguments. */
  readonly typmod: number;
  readonly dimensions: number;
  /** Whether its collation calls only the same bytes equal. */
  readonly isDeterministic: boolean;
  /** Whether the database is. */
  readonly isUtf8: boolean;
}

/** These compare there as they do here, NaN and intervals included. */
const COUNTERPARTS = new Map([
  ['bool', BOOLEAN],
  ['int2', SMALLINT],
  ['int4', INTEGER],
  ['int8', BIGINT],
  ['float4', REAL],
  ['float8', DOUBLE],
  ['bytea', BLOB],
  ['uuid', UUID],
  ['date', DATE],
  ['time', TIME],
  ['timestamp', TIMESTAMP],
  ['timestamptz', TIMESTAMPTZ],
  ['interval', INTERVAL],
]);

/** What is read in place of these. A REAL's shortest digits can misround by way of a double. */
const READ_AS = new Map([
  ['float4', 'float8'],
  ['bpchar', 'text'],
]);

/** A cast of these to text gives what is read. That of `inet`, say, does not. */
const TEXTS = new Set(['text', 'varchar', 'bpchar', 'name', 'citext', 'enum', 'json', 'jsonb']);
const KEY_TYPES = new Map([
  ['text', 'text'],
  ['varchar', 'text'],
  ['bpchar', 'bpchar'],
]);

const TYPMOD_HEADER = 4;

type Scalar = Omit<Mapping, 'selected'>;

export function mapType(declared: Declared, choices: TypeChoices): Mapping {
  const { sql, base, dimensions } = declared;
  const scalar = mapScalar(declared, choices);
  const readAs = READ_AS.get(base);
  const selected = readAs ? `${sql}::${readAs}${dimensions > 0 ? '[]' : ''}` : sql;
  if (dimensions === 0) return { ...scalar, selected };
  const listOf = (element: SqlType, depth = dimensions): SqlType =>
    depth === 0 ? element : listOf({ kind: 'list', element }, depth - 1);
  const { type, writtenAs, places } = scalar;
  return { type: listOf(type), writtenAs: listOf(writtenAs), places, selected };
}

function comparable({ sql, base }: Declared, type: SqlType): Scalar {
  const exact = { sql, value: `?::${base}` };
  return { type, writtenAs: type, exact, key: { ...exact, isExact: true } };
}

function mapScalar(declared: Declared, choices: TypeChoices): Scalar {
  const { base, typmod } = declared;
  if (base === 'numeric') return mapNumeric(declared, choices);
  const type = COUNTERPARTS.get(base);
  if (!type) return TEXTS.has(base) ? mapText(declared) : { type: VARCHAR, writtenAs: VARCHAR };
  // Only times have an argument. An interval's upper bits name its fields.
  const places = typmod & 0xffff;
  return {
    ...comparable(declared, type),
    places: places < MICROSECOND_PLACES ? places : undefined,
  };
}

function mapNumeric(declared: Declared, choices: TypeChoices): Scalar {
  const hasPrecision = declared.typmod >= TYPMOD_HEADER;
  const packed = declared.typmod - TYPMOD_HEADER;
  // The scale has 11 bits and a sign, and may exceed the precision.
  const [precision, scale] = [packed >> 16, (packed << 21) >> 21];
  const digits = Math.max(precision - scale, 0) + Math.max(scale, 0);
  if (hasPrecision && digits <= MAX_DECIMAL_PRECISION) {
    const places = scale < 0 ? scale : undefined;
    return { ...comparable(declared, decimal(digits, Math.max(scale, 0))), places };
  }
  const type = wideNumericType(choices, hasPrecision ? scale : undefined);
  const read = type.kind === 'decimal' ? comparable(declared, type) : { type };
  return { ...read, writtenAs: VARCHAR, places: hasPrecision ? scale : undefined };
}

function mapText({ sql, base, isDeterministic, isUtf8 }: Declared): Scalar {
  const keyType = KEY_TYPES.get(base);
  const isExact = isDeterministic && base !== 'bpchar';
  return {
    type: VARCHAR,
    writtenAs: VARCHAR,
    exact: isUtf8
      ? { sql: `(${sql}::text COLLATE "C")`, value: '?::text' }
      : { sql: `convert_to(${sql}::text, 'UTF8')`, value: '?::bytea', text: 'bytes' },
    key: keyType
      ? { sql, value: `?::${keyType}`, text: isUtf8 ? undefined : 'ascii', isExact }
      : undefined,
  };
}
