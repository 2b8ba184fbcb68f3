import { isDate, isUint8Array } from 'node:util/types';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { formatDatum } from '../../shared/types/format.ts';
import { joinItems } from '../../shared/types/nested-text.ts';
import { containsRange, rangeOfType } from '../../shared/types/range.ts';
import * as sql from '../../shared/types/sql-type.ts';
import type { Parameter } from '../session/session.ts';

const WIDEST_INTEGER = sql.decimal(sql.MAX_DECIMAL_PRECISION, 0);
const TEXTS: sql.ListType = { kind: 'list', element: sql.VARCHAR };
const LISTS: sql.ListType = { kind: 'list', element: TEXTS };

/** It trusts no type, since plain JavaScript may pass anything. */
export function parametersOf(values: unknown): Parameter[] {
  if (Array.isArray(values)) return Array.from(values, (value, at) => parameterOf(value, at + 1));
  throw new ShoalError('invalidParameterValue', 'the parameters must be an array');
}

function parameterOf(value: unknown, place: number, depth = 0): Parameter {
  const refusal = (what: string, hint?: string) =>
    new ShoalError('invalidParameterValue', `$${place} cannot be ${what}`, { hint });
  if (value === null || typeof value === 'string') return { value };
  if (typeof value === 'boolean') return { value: BigInt(value), type: sql.BOOLEAN };
  if (typeof value === 'number') {
    if (!Number.isSafeInteger(value) || Object.is(value, -0)) return { value, type: sql.DOUBLE };
    return { value: BigInt(value), type: value === (value | 0) ? sql.INTEGER : sql.BIGINT };
  }
  if (typeof value === 'bigint') {
    const type = [sql.BIGINT, WIDEST_INTEGER].find((each) => holds(each, value));
    if (type) return { value, type };
    throw refusal(`an integer of more than ${sql.MAX_DECIMAL_PRECISION} digits`);
  }
  if (isUint8Array(value)) return { value: new Uint8Array(value), type: sql.BLOB };
  if (isDate(value)) {
    if (Number.isNaN(value.getTime())) throw refusal('an invalid Date');
    return { value: BigInt(value.getTime()) * 1000n, type: sql.TIMESTAMPTZ };
  }
  if (Array.isArray(value)) {
    if (depth >= sql.MAX_TYPE_DEPTH) throw refusal(`more than ${depth} arrays deep`);
    const texts = Array.from(value, (item) => textOf(parameterOf(item, place, depth + 1)));
    const isOfLists = value.every((item) => item === null || Array.isArray(item));
    return { value: joinItems(texts, isOfLists ? LISTS : TEXTS) };
  }
  if (value === undefined) throw refusal('undefined', 'Pass null for NULL.');
  throw refusal(`this ${typeof value}`, 'Pass its text, as SQL would read it.');
}

function holds(type: sql.SqlType, value: bigint): boolean {
  const range = rangeOfType(type);
  return range !== undefined && containsRange(range, { min: value, max: value });
}

function textOf({ value, type = sql.VARCHAR }: Parameter): string | null {
  return value === null ? null : formatDatum(value, type);
}
