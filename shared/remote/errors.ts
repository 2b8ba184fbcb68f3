import { messageOf } from '../errors/message-of.ts';
import { CONDITIONS, type Condition, ShoalError } from '../errors/shoal-error.ts';
import type { Refusal } from './driver.ts';
import type { RemoteAddress, RemoteColumn } from './remote.ts';

export function remoteError(
  { label }: RemoteAddress,
  condition: Condition,
  message: string,
  hint?: string,
): ShoalError {
  return new ShoalError(condition, `attached database "${label}": ${message}`, { hint });
}

/** A code that Shoal has no name for gives way to its class, and stays in the message. */
export function refusedError(address: RemoteAddress, { sqlState, message }: Refusal): ShoalError {
  const same = CONDITIONS.get(sqlState);
  if (same) return remoteError(address, same, message);
  const ofClass = CONDITIONS.get(`${sqlState.slice(0, 2)}000`) ?? 'fdwError';
  return remoteError(address, ofClass, `${message} (SQLSTATE ${sqlState})`);
}

/** A value that one side has and the other cannot hold. */
export function columnError(
  address: RemoteAddress,
  { name, remoteType }: RemoteColumn,
  { condition, message, hint }: ShoalError,
): ShoalError {
  return remoteError(address, condition, `column "${name}" (${remoteType}): ${message}`, hint);
}

/** Where a name has several addresses, Node's error has no message of its own. */
export function reasonOf(error: unknown): string {
  return error instanceof AggregateError ? reasonOf(error.errors[0]) : messageOf(error);
}
