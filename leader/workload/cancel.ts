import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { denied, type Rights } from '../access/rights.ts';
import type { Cancel } from '../sql/ast.ts';
import type { RunningStatement } from './running.ts';

/** CANCEL. As in Redshift, the id of a session stands for whatever it is running. */
export function cancel(
  { id, message, offset }: Cancel,
  others: readonly RunningStatement[],
  rights: Rights,
): void {
  const targets = others.filter(({ record }) => record.id === id || record.session === id);
  if (targets.length === 0) {
    throw new ShoalError('undefinedObject', `no running statement has the id ${id}`, {
      offset,
      hint: 'sys_query_history lists those that are queued or running, with their query_id.',
    });
  }
  if (!targets.every(({ record }) => rights.actsAs(record.user))) {
    throw denied("only an administrator can cancel another user's statement", { offset });
  }
  for (const target of targets) {
    target.cancel(`the statement was canceled by CANCEL${message ? `: ${message}` : ''}`);
  }
}
