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
  TIMESTAMP,
  TIMESTAMPTZ,
  UUID,
  VARCHAR,
} from '../../types/sql-type.ts';
import { DIALECTS } from '../dialects.ts';
import type { Mapping } from '../driver.ts';
import { MICROSECOND_PLACES } from '../places.ts';
import type { TypeChoices } from '../remote.ts';
import { wideNumericType } from '../wide-numerics.ts';

/** A column as the catalog has it. */
export interface Declared {
  /** Its quoted name. */
  readonly sql: string;
  /** Such as `int(10) unsigned`, whose base is `int`. */
  readonly remoteType: string;
  readonly base: string;
  readonly precision: number;
  readonly places?: number;
  /** Empty unless it is text. */
  readonly charset: string;
  readonly collation: string;
}

const UNSIGNED_BIGINT = decimal(20, 0);

/** Signed, and unsigned. */
const INTEGERS = new Map([
  ['tinyint', [SMALLINT, SMALLINT]],
  ['smallint', [SMALLINT, INTEGER]],
  ['mediumint', [INTEGER, INTEGER]],
  ['int', [INTEGER, BIGINT]],
  ['bigint', [BIGINT, UNSIGNED_BIGINT]],
]);

/** With what a value is cast to. A TIME is a length of up to 838 hours, of either sign. */
const TIMES = new Map<string, [SqlType, string]>([
  ['date', [DATE, 'DATE']],
  ['datetime', [TIMESTAMP, 'DATETIME(6)']],
  ['timestamp', [TIMESTAMPTZ, 'DATETIME(6)']],
  ['time', [INTERVAL, 'TIME(6)']],
]);

const SHAPES = /^(multi)?(point|linestring|polygon)$|^geom|^vector$/;
/** In these a character has one code, so converting a value finds the rows that read as it. */
const PLAIN_CHARSETS = /^(utf|ucs2|ascii|latin1)/;

/** Exact values are bound as text, which MySQL would compare with a number as a double. */
function comparable(sql: string, type: SqlType, cast?: string): Mapping {
  const exact = { sql, value: cast ? `CAST(? AS ${cast})` : '?' };
  return { type, writtenAs: type, selected: sql, exact, key: { ...exact, isExact: true } };
}

function asNumber(sql: string, type: SqlType): Mapping {
  const isDecimal = type.kind === 'decimal';
  return comparable(sql, type, isDecimal ? `DECIMAL(${type.precision},${type.scale})` : 'SIGNED');
}

export function mapType(declared: Declared, choices: TypeChoices): Mapping {
  const { sql, remoteType, base, places } = declared;
  if (/^tinyint\(1\)/.test(remoteType) && choices.isTinyint1Boolean) {
    // A filter takes 2 for true, as MySQL does, so that reading it fails rather than skips its row.
    return { ...asNumber(`(${sql} <> 0)`, BOOLEAN), selected: sql };
  }
  const integers = INTEGERS.get(base);
  if (integers) return asNumber(sql, integers[Number(remoteType.includes('unsigned'))]);
  if (base === 'bit' || base === 'year') return mapCoded(declared);
  if (base === 'decimal') return mapDecimal(declared, choices);
  if (base === 'float' || base === 'double') {
    const mapping = comparable(sql, base === 'float' ? REAL : DOUBLE);
    // Declared places also make MySQL compare to within them.
    return places === undefined
      ? mapping
      : { ...mapping, places, exact: undefined, key: undefined };
  }
  const time = TIMES.get(base);
  if (time) return mapTime(declared, ...time);
  if (/(binary|blob)$/.test(base)) return comparable(sql, BLOB, 'BINARY');
  if (SHAPES.test(base)) return { type: BLOB, writtenAs: BLOB, selected: `CONCAT(${sql})` };
  if (base === 'uuid') {
    // MariaDB orders them by their parts, last first.
    const key = { sql, value: '?', isExact: true };
    const exact = { sql: `CAST(CAST(${sql} AS CHAR) AS BINARY)`, value: 'CAST(? AS BINARY)' };
    return { type: UUID, writtenAs: UUID, selected: `CAST(${sql} AS CHAR)`, exact, key };
  }
  return mapText(declared);
}

/** As text, 0 would be the year 2000 or the bits of its digit. Beside a year, 24 would mean 2024. */
function mapCoded({ sql, base, precision }: Declared): Mapping {
  const ofBits = precision === 1 ? BOOLEAN : precision < 64 ? BIGINT : UNSIGNED_BIGINT;
  const mapping = asNumber(`CAST(${sql} AS UNSIGNED)`, base === 'year' ? SMALLINT : ofBits);
  return { ...mapping, writtenWith: 'CAST(? AS DECIMAL(20))' };
}

function mapDecimal({ sql, precision, places = 0 }: Declared, choices: TypeChoices): Mapping {
  if (precision <= MAX_DECIMAL_PRECISION) return asNumber(sql, decimal(precision, places));
  const type = wideNumericType(choices, places);
  const read = type.kind === 'decimal' ? asNumber(sql, type) : { type, selected: sql };
  return { ...read, writtenAs: VARCHAR, places };
}

function mapTime({ sql, places = 0 }: Declared, type: SqlType, cast: string): Mapping {
  return {
    ...comparable(sql, type, cast),
    selected: `CAST(${sql} AS CHAR)`,
    // By way of text, a TIME takes both times of day and intervals.
    writtenAs: type === INTERVAL ? VARCHAR : type,
    places: places < MICROSECOND_PLACES ? places : undefined,
  };
}

function mapText({ sql, base, charset, collation }: Declared): Mapping {
  const { quoteName } = DIALECTS.mysql;
  const selected = charset ? sql : `CAST(${sql} AS CHAR)`;
  const hasKey = /(char|text)$/.test(base) && PLAIN_CHARSETS.test(charset);
  // Any collation may ignore case, accents or trailing spaces.
  const value = `CONVERT(? USING ${quoteName(charset)}) COLLATE ${quoteName(collation)}`;
  return {
    type: VARCHAR,
    writtenAs: VARCHAR,
    selected,
    exact: {
      sql: `CAST(CONVERT(${selected} USING utf8mb4) AS BINARY)`,
      value: 'CAST(? AS BINARY)',
    },
    key: hasKey ? { sql, value, isExact: false } : undefined,
  };
}
