import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { StatementContext } from '../context.ts';

/** Tells the client why IF EXISTS or IF NOT EXISTS has left something undone. */
export function noteSkipped(
  { client }: StatementContext,
  kind: string,
  name: string,
  reason: 'does not exist' | 'already exists',
): void {
  const message = `${kind} "${name}" ${reason}, skipping`;
  client?.notify?.('notice', new ShoalError('successfulCompletion', message));
}
