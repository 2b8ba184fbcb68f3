import { type Condition, type ErrorData, ShoalError } from '../../errors/shoal-error.ts';
import { CR, LF } from './ascii.ts';

/** What is wrong with a file, and at which byte. Lines are counted only once there is a fault. */
export interface Fault extends Omit<ErrorData, 'offset'> {
  readonly at: number;
  /** The name of the column. Without one, the message gives the place in the line. */
  readonly column?: string;
  /** For a load's report: the place of the field in its record, and its text. */
  readonly field?: number;
  readonly value?: string;
}

export class FaultError extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export function faultAt(at: number, condition: Condition, message: string, hint?: string) {
  return new FaultError({ at, condition, message, hint });
}

export function malformed(at: number, message: string, hint?: string): FaultError {
  return faultAt(at, 'badCopyFileFormat', message, hint);
}

export function wrongWidth(at: number, width: number, count: number, hint?: string): FaultError {
  const message = `expected ${width} fields, but found ${count}`;
  const field = Math.min(count, width);
  return new FaultError({ at, field, condition: 'badCopyFileFormat', message, hint });
}

export function tooLong(at: number, maxBytes: number, option: string): FaultError {
  const message = `a record is longer than ${maxBytes} bytes`;
  return faultAt(at, 'programLimitExceeded', message, `If that is no mistake, raise ${option}.`);
}

/** Runs work on a passage that starts `offset` bytes into its file. */
export function within<T>(offset: number, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    throw new FaultError({ ...error.fault, at: offset + error.fault.at });
  }
}

/** The error for the user. It reads the file's text again, as far as the fault. */
export async function locate(
  { at, column, condition, message, hint }: Fault,
  path: string,
  text: AsyncIterable<Uint8Array>,
): Promise<ShoalError> {
  let [line, character, left, previous] = [1, 1, at, 0];
  for await (const piece of text) {
    const count = Math.min(left, piece.length);
    for (let k = 0; k < count; k++) {
      const byte = piece[k];
      if (byte === CR || (byte === LF && previous !== CR)) line++;
      if (byte === CR || byte === LF) character = 1;
      else if ((byte & 0xc0) !== 0x80) character++;
      previous = byte;
    }
    left -= count;
    if (left === 0) break;
  }
  const place = `line ${line}, column ${column === undefined ? character : `"${column}"`}`;
  return new ShoalError(condition, `file "${path}", ${place}: ${message}`, { hint });
}
