import * as arrow from 'apache-arrow';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { UUID_BYTES } from '../../shared/types/binary-text.ts';
import * as sql from '../../shared/types/sql-type.ts';
import type { ResultColumn } from '../session/session.ts';
import { shownIn } from './arrow-zones.ts';

const { DataType } = arrow;

const EXTENSION = 'ARROW:extension:name';
const UUID_EXTENSION = 'arrow.uuid';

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
    case 'time':
      return new arrow.TimeMicrosecond();
    case 'timestamptz':
      return new arrow.TimestampMicrosecond('UTC');
    case 'timestamp_ns':
      return new arrow.TimestampNanosecond();
    case 'blob':
      return new arrow.Binary();
    case 'uuid':
      return new arrow.FixedSizeBinary(UUID_BYTES);
    case 'list':
      return new arrow.List(fieldOf('item', type.element));
    case 'struct':
      return new arrow.Struct(type.fields.map((field) => fieldOf(field.name, field.type)));
    case 'map':
      return new arrow.Map_(new arrow.Field('entries', entryTypeOf(type), false));
  }
}

export function entryTypeOf({ key, value }: sql.MapType): arrow.Struct {
  return new arrow.Struct([fieldOf('key', key, false), fieldOf('value', value)]);
}

export function fieldOf(name: string, type: sql.SqlType, nullable = true): arrow.Field {
  const metadata = new Map(type.kind === 'uuid' ? [[EXTENSION, UUID_EXTENSION]] : []);
  return new arrow.Field(name, arrowTypeOf(type), nullable, metadata);
}

export function schemaOf(columns: readonly ResultColumn[]): arrow.Schema {
  return new arrow.Schema(
    columns.map(({ name, type, zone }) => shownIn(zone, fieldOf(name, type))),
  );
}

/** An Arrow type, and the metadata of its field, which may name an extension. */
export type FieldType = Pick<arrow.Field<arrow.DataType>, 'type' | 'metadata'>;

export function columnsOf(fields: readonly arrow.Field[]): ResultColumn[] {
  // The format lets a field go without a name.
  return fields.map((field) => ({ name: field.name ?? '', type: sqlTypeOf(field) }));
}

/** The narrowest SQL type that holds every value of an Arrow type. */
export function sqlTypeOf({ type, metadata }: FieldType): sql.SqlType {
  if (DataType.isDictionary(type)) return sqlTypeOf({ type: type.dictionary, metadata });
  if (DataType.isNull(type)) return sql.VARCHAR;
  if (DataType.isBool(type)) return sql.BOOLEAN;
  if (DataType.isInt(type) && [8, 16, 32, 64].includes(type.bitWidth)) {
    return integerOfBits(type.bitWidth + (type.isSigned ? 0 : 1));
  }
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
  if (DataType.isTime(type)) return sql.TIME;
  if (DataType.isTimestamp(type)) {
    if (type.timezone) return sql.TIMESTAMPTZ;
    return type.unit === arrow.TimeUnit.NANOSECOND ? sql.TIMESTAMP_NS : sql.TIMESTAMP;
  }
  if (DataType.isInterval(type) || DataType.isDuration(type)) return sql.INTERVAL;
  if (DataType.isFixedSizeBinary(type)) {
    const isUuid = type.byteWidth === UUID_BYTES && metadata.get(EXTENSION) === UUID_EXTENSION;
    return isUuid ? sql.UUID : sql.BLOB;
  }
  if (DataType.isBinary(type) || DataType.isLargeBinary(type) || DataType.isBinaryView(type)) {
    return sql.BLOB;
  }
  if (DataType.isList(type) || DataType.isLargeList(type) || DataType.isFixedSizeList(type)) {
    return { kind: 'list', element: sqlTypeOf(type.children[0]) };
  }
  if (DataType.isStruct(type)) return { kind: 'struct', fields: columnsOf(type.children) };
  if (DataType.isMap(type)) {
    const [key, value] = type.children[0].type.children.map(sqlTypeOf);
    return { kind: 'map', key, value };
  }
  throw new ShoalError('featureNotSupported', `the Arrow type ${type} has no SQL type in Shoal`);
}

function integerOfBits(bits: number): sql.SqlType {
  if (bits <= 16) return sql.SMALLINT;
  if (bits <= 32) return sql.INTEGER;
  return bits <= 64 ? sql.BIGINT : sql.decimal(20, 0);
}
