// For PostgreSQL's catalog functions, whose answers the leader sends along as a constant.

import { ShoalError } from '../../errors/shoal-error.ts';

/** PostgreSQL counts the four bytes of a value's header into a type's modifier. */
export const MODIFIER_HEADER = 4;

const NAME_PART = /"((?:[^"]|"")*)"|([^".]+)|\./g;
const SIZE_UNITS = ['kB', 'MB', 'GB', 'TB', 'PB'];

const MISSING = {
  relation: 'undefinedTable',
  schema: 'invalidSchemaName',
  database: 'invalidCatalogName',
  function: 'undefinedFunction',
  role: 'undefinedObject',
  type: 'undefinedObject',
} as const;

export type ObjectNoun = keyof typeof MISSING;

export function readAnswers(json: string): Map<string, string> {
  return new Map(JSON.parse(json));
}

/** The same text for all ways to write one name. A type loses its length or precision. */
export function nameKey(written: string): string {
  return written.replace(NAME_PART, (_, quoted?: string, plain?: string) => {
    if (quoted !== undefined) return quoted.replaceAll('""', '"');
    const words = plain?.replace(/\([\d\s,]*\)/g, '').replace(/\s+/g, ' ');
    return words?.trim().toLowerCase() ?? '\0';
  });
}

export function failMissing(noun: ObjectNoun, written: string): never {
  throw new ShoalError(MISSING[noun], `${noun} "${written}" does not exist`);
}

export function formatType(spelling: string, modifier: number): string {
  // A bare CHARACTER would mean CHARACTER(1).
  if (modifier === -1) return spelling.replace(/^character(?! )/, 'bpchar');
  const size = modifier - MODIFIER_HEADER;
  if (size < 0) return spelling;
  return spelling
    .replace(/^numeric/, `$&(${size >> 16},${size & 0xffff})`)
    .replace(/^character( varying)?/, `$&(${size})`);
}

/** In the largest unit that leaves ten or more. */
export function prettySize(bytes: number): string {
  if (Math.abs(bytes) < 10 * 1024) return `${bytes} bytes`;
  const inUnit = (at: number) => Math.round(Math.abs(bytes) / 1024 ** (at + 1));
  const fitting = SIZE_UNITS.findIndex((_, at) => inUnit(at) < 10 * 1024);
  const unit = fitting < 0 ? SIZE_UNITS.length - 1 : fitting;
  return `${Math.sign(bytes) * inUnit(unit)} ${SIZE_UNITS[unit]}`;
}
