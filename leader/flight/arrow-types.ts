import * as arrow from 'apache-arrow';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import * as sql from '../../shared/types/sql-type.ts';
import type { ResultColumn } from '../session/session.ts';

const { DataType } = arrow;

export function arrowTypeOf(type: sql.SqlType): arrow.DataType {
  switch (type.kind) {
    case 'boolean':
      return new arrow.Bool();
    case 'smallint':
      return new arrow.Int16();
    case 'integer':
      return new arrow.Int32();
    case 'bigint':
      return new arrow.Int64();
    case 'real':
      return new arrow.Float32();
    case 'double':
      return new arrow.Float64();
    case 'decimal':
      return new arrow.Decimal(type.scale, type.precision, 128);
    case 'varchar':
      return new arrow.Utf8();
    case 'date':
      return new arrow.DateDay();
    case 'timestamp':
      return new arrow.TimestampMicrosecond();
    case 'interval':
      return new arrow.IntervalMonthDayNano();
  }
}

export function schemaOf(columns: readonly ResultColumn[]): arrow.Schema {
  return new arrow.Schema(
    columns.map(({ name, type }) => new arrow.Field(name, arrowTypeOf(type), true)),
  );
}

/** The narrowest SQL type that holds every value of an Arrow type. */
export function sqlTypeOf(type: arrow.DataType): sql.SqlType {
  if (DataType.isBool(type)) return sql.BOOLEAN;
  if (DataType.isInt(type)) return integerOfBits(type.bitWidth + (type.isSigned ? 0 : 1));
  if (DataType.isFloat(type)) {
    return type.precision === arrow.Precision.DOUBLE ? sql.DOUBLE : sql.REAL;
  }
  if (DataType.isDecimal(type)) {
    const { precision, scale } = type;
    const fits = scale >= 0 && scale <= precision && precision <= sql.MAX_DECIMAL_PRECISION;
    if (fits) return sql.decimal(precision, scale);
  }
  if (DataType.isUtf8(type) || DataType.isLargeUtf8(type) || DataType.isUtf8View(type)) {
    return sql.VARCHAR;
  }
  if (DataType.isDate(type)) return sql.DATE;
  if (DataType.isTimestamp(type)) return sql.TIMESTAMP;
  if (DataType.isInterval(type) || DataType.isDuration(type)) return sql.INTERVAL;
  throw new ShoalError('featureNotSupported', `the Arrow type ${type} has no SQL type in Shoal`);
}

function integerOfBits(bits: number): sql.SqlType {
  if (bits <= 16) return sql.SMALLINT;
  if (bits <= 32) return sql.INTEGER;
  return bits <= 64 ? sql.BIGINT : sql.decimal(20, 0);
}
