import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { log } from '../../../shared/log/log.ts';
import { countCharacters, withoutCaret } from '../../sql/errors.ts';
import type { MessageWriter } from './message-writer.ts';

/** A statement, and where it lies in the text that the client sent. */
export interface Source {
  readonly sql: string;
  readonly script: string;
  readonly start: number;
}

/** JDBC and others prepare a statement again when they see the routine that PostgreSQL names. */
export class ResultTypeChanged extends ShoalError {
  constructor() {
    super('featureNotSupported', 'cached plan must not change result type');
  }
}

/** Anything but a ShoalError is a bug, and its trace belongs in the leader's log. */
export function writeError(
  out: MessageWriter,
  severity: 'FATAL' | 'ERROR' | 'WARNING' | 'NOTICE',
  thrown: unknown,
  source?: Source,
): void {
  if (!(thrown instanceof ShoalError)) log.error('internal error', { err: thrown });
  const { sqlState, message, hint, offset } = ShoalError.from(thrown);
  const before = offset === undefined ? undefined : source?.script.slice(0, source.start + offset);
  const fields = {
    S: severity,
    V: severity,
    C: sqlState,
    M: before === undefined ? message : withoutCaret(message),
    H: hint,
    P: before === undefined ? undefined : String(countCharacters(before) + 1),
    R: thrown instanceof ResultTypeChanged ? 'RevalidateCachedQuery' : undefined,
  };
  out.message(severity === 'FATAL' || severity === 'ERROR' ? 'E' : 'N', () => {
    for (const [code, text] of Object.entries(fields)) if (text) out.char(code).string(text);
    out.char('\0');
  });
}
