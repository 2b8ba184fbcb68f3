// Screens for TRY_CAST. Each is false only of text that the cast would refuse, and catches the usual
// bad values, since an exception costs a hundred times as much.

import { ShoalError } from '../../errors/shoal-error.ts';
import { readBoolean } from '../../types/parse.ts';
import { isIntegerText, isNumberText } from '../../types/parse-number.ts';
import { countPlaces, readIsoDate, readUnscaled } from './text-casts.ts';
import { decodeText } from './utf8.ts';

const ISO_DATE_LENGTH = 'YYYY-MM-DD'.length;
const UUID_DIGITS = 32;
/** A word, a day that ISO form does not have, or a date that starts with a short number. */
const NO_MOMENT = /^(?!.*epoch)\D*$|^\d{4}-\d\d-\d\d(?!\d|.*bc)|^\d\d?[-/.]\d/is;

export function mayBeInteger(text: Uint8Array, start: number, end: number): boolean {
  if (!Number.isNaN(readUnscaled(text, start, end, 0))) return true;
  return start < end && isIntegerText(decodeText(text, start, end));
}

export function mayBeNumber(text: Uint8Array, start: number, end: number): boolean {
  if (!Number.isNaN(readUnscaled(text, start, end, countPlaces(text, start, end)))) return true;
  return start < end && isNumberText(decodeText(text, start, end));
}

export function mayBeBoolean(text: Uint8Array, start: number, end: number): boolean {
  return readBoolean(decodeText(text, start, end)) !== undefined;
}

export function mayBeMoment(text: Uint8Array, start: number, end: number): boolean {
  if (end - start >= ISO_DATE_LENGTH && !Number.isNaN(readIsoDate(text, start))) return true;
  return !NO_MOMENT.test(decodeText(text, start, end));
}

export function mayBeUuid(_: Uint8Array, start: number, end: number): boolean {
  return end - start >= UUID_DIGITS;
}

/** Swallows an error about a value, which is SQLSTATE's class 22, and no other. */
export function forgiveBadValue(error: unknown): void {
  if (!(error instanceof ShoalError && error.sqlState.startsWith('22'))) throw error;
}
