import { ShoalError } from './shoal-error.ts';

const MAX_QUOTED_LENGTH = 100;

/** A value as a message shows it. A cell may hold megabytes. */
export function quoted(text: string): string {
  return text.length > MAX_QUOTED_LENGTH
    ? `"${text.slice(0, MAX_QUOTED_LENGTH).toWellFormed()}..."`
    : `"${text}"`;
}

export function invalidText(text: string, type: string): ShoalError {
  const message = `invalid input syntax for type ${type}: ${quoted(text)}`;
  return new ShoalError('invalidTextRepresentation', message);
}

export function textOutOfRange(text: string, type: string): ShoalError {
  const message = `value ${quoted(text)} is out of range for type ${type}`;
  return new ShoalError('numericValueOutOfRange', message);
}

export function invalidDatetime(text: string, type: string, example: string): ShoalError {
  const message = `invalid input syntax for type ${type}: ${quoted(text)}`;
  return new ShoalError('invalidDatetimeFormat', message, { hint: `Write it like '${example}'.` });
}

export function datetimeOutOfRange(text: string, type: string): ShoalError {
  const message = `value ${quoted(text)} is out of range for type ${type}`;
  const condition = type === 'INTERVAL' ? 'intervalFieldOverflow' : 'datetimeFieldOverflow';
  return new ShoalError(condition, message);
}
