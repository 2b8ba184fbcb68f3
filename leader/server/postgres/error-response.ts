import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { countCharacters, withoutCaret } from '../../sql/errors.ts';
import { clientError } from '../client-error.ts';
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

export function writeError(
  out: MessageWriter,
  severity: 'FATAL' | 'ERROR' | 'WARNING' | 'NOTICE',
  thrown: unknown,
  source?: Source,
): void {
  const { sqlState, message, hint, offset } = clientError(thrown);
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
