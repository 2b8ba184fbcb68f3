import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { concealUrls, mayHoldSecret } from './conceal.ts';

const WINDOW = 100;

export function syntaxError(message: string, offset: number, hint?: string): ShoalError {
  return new ShoalError('syntaxError', message, { offset, hint });
}

export function unsupported(feature: string, offset: number, hint?: string): ShoalError {
  return new ShoalError('featureNotSupported', `${feature} is not supported`, { offset, hint });
}

/** Gives a user's error this place in the SQL, unless it has a more exact one. */
export function placed(error: unknown, offset: number): unknown {
  if (!(error instanceof ShoalError) || error.offset !== undefined) return error;
  return ShoalError.fromData({ ...error.toData(), offset });
}

/** Adds the line, the column and a caret to the message of an error that has a place in it. */
export function withCaret(error: unknown, statement: string): unknown {
  if (!(error instanceof ShoalError) || error.offset === undefined) return error;
  const sql = concealUrls(statement);
  const lines = sql
    .slice(0, error.offset)
    .replace(/^\uFEFF/, '')
    .split(/\r\n?|\n/);
  const before = lines[lines.length - 1];
  const [after] = sql.slice(error.offset, error.offset + WINDOW + 1).split(/[\r\n]/, 1);

  const head = before.length > WINDOW * 0.7 ? `...${before.slice(-WINDOW / 2)}` : before;
  const room = WINDOW - head.length;
  const tail = after.length > room ? `${after.slice(0, room)}...` : after;
  const lead = `LINE ${lines.length}: ${head}`;
  const place = `${error.message} (line ${lines.length}, column ${countCharacters(before) + 1})`;
  const excerpt = (lead + tail).replace(/\p{Cc}/gu, ' ').toWellFormed();
  const caret = `${' '.repeat(countCharacters(lead))}^`;
  const message = mayHoldSecret(sql) ? place : [place, excerpt, caret].join('\n');
  return ShoalError.fromData({ ...error.toData(), message });
}

/** The message as it was before `withCaret`, for a client that points at the place itself. */
export function withoutCaret(message: string): string {
  return message.replace(/ \(line \d+, column \d+\)(?:\nLINE \d+: [^\n]*\n +\^)?$/, '');
}

export function countCharacters(text: string): number {
  return text.replace(/[\uDC00-\uDFFF]/g, '').length;
}
