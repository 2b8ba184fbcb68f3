import { isUtf8 } from 'node:buffer';
import { bytesOf } from '../../memory/copy-bytes.ts';
import type { Value, Zone } from '../../pruning/zone.ts';
import { compareDatums } from '../../types/compare.ts';
import { rangeOfType } from '../../types/range.ts';
import { isBinary, isFloat } from '../../types/sql-type.ts';
import { viewOf } from '../data-view.ts';
import { halfFloat } from './half-float.ts';
import type { FlatField } from './schema.ts';
import type { ThriftStatistics } from './thrift.ts';

export interface ChunkStatistics extends Zone {
  readonly nullCount?: number;
  readonly distinctCount?: number;
}

const LAST_CHARACTER = '\u{10ffff}';

function integerOf(bytes: Uint8Array, { physical, conversion }: FlatField): bigint {
  if (physical !== 'INT32' && physical !== 'INT64') {
    return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytesOf(bytes).toString('hex')}`));
  }
  const view = viewOf(bytes);
  const stored = physical === 'INT32' ? BigInt(view.getInt32(0, true)) : view.getBigInt64(0, true);
  switch (conversion) {
    case 'none':
      return stored;
    case 'unsigned':
      return BigInt.asUintN(bytes.length * 8, stored);
    case 'millis':
      return stored * 1000n;
    case 'nanos':
      return (stored < 0n ? stored - 999n : stored) / 1000n;
  }
}

/** Undefined for a bound that is of no use, or cannot be right. */
function boundOf(bytes: Uint8Array | undefined, field: FlatField): Value | undefined {
  if (!(bytes instanceof Uint8Array)) return undefined;
  // A writer may have cut a long text in the middle of a character.
  if (field.type.kind === 'varchar') return isUtf8(bytes) ? bytesOf(bytes).toString() : undefined;
  if (isBinary(field.type)) return Uint8Array.from(bytes);
  if (bytes.length === 0 || (field.width > 0 && bytes.length !== field.width)) return undefined;
  if (field.physical === 'FLOAT') return viewOf(bytes).getFloat32(0, true);
  if (field.physical === 'DOUBLE') return viewOf(bytes).getFloat64(0, true);
  if (field.type.kind === 'real') return halfFloat(viewOf(bytes).getUint16(0, true));
  // The format gives INT96 and intervals no order.
  const range = field.physical === 'INT96' ? undefined : rangeOfType(field.type);
  if (!range) return undefined;
  const value = integerOf(bytes, field);
  return range.min <= value && value <= range.max ? value : undefined;
}

function boundsOf(raw: ThriftStatistics, field: FlatField, knownOrder: boolean) {
  // The deprecated pair was found by signed comparison, also of single bytes.
  const signed = field.conversion !== 'unsigned' && !field.physical.endsWith('BYTE_ARRAY');
  const { field_1: oldMax, field_2: oldMin }: ThriftStatistics = signed ? raw : {};
  const { field_5: newMax, field_6: newMin }: ThriftStatistics = knownOrder ? raw : {};
  const min = boundOf(newMin ?? oldMin, field);
  let max = boundOf(newMax ?? oldMax, field);
  // A shortened maximum should have been rounded up, but not every writer does so.
  if (typeof max === 'string' && raw.field_7 === false) max += LAST_CHARACTER;
  if (max instanceof Uint8Array && raw.field_7 === false) max = undefined;
  // A NaN poisons the comparisons that found the other bound too.
  if (Number.isNaN(min) || Number.isNaN(max)) return {};
  if (min !== undefined && max !== undefined && compareDatums(min, max) > 0) return {};
  return { min, max };
}

function countOf(count: bigint | undefined, rows: number): number | undefined {
  return typeof count === 'bigint' && count >= 0 && count <= rows ? Number(count) : undefined;
}

/** Keeps of a chunk's statistics only what the format lets a reader rely on. */
export function parseStatistics(
  raw: ThriftStatistics,
  field: FlatField,
  rows: number,
  knownOrder: boolean,
): ChunkStatistics {
  const { min, max } = boundsOf(raw, field, knownOrder);
  const nullCount = field.optional ? countOf(raw.field_3, rows) : 0;
  return {
    min,
    max,
    mayHaveNull: nullCount !== 0,
    mayHaveValue: nullCount !== rows,
    omitsNaN: isFloat(field.type) && raw.field_9 !== 0n,
    nullCount,
    distinctCount: countOf(raw.field_4, rows) || undefined,
  };
}
