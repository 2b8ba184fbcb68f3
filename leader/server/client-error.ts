import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { log } from '../../shared/log/log.ts';

/** What a client is told. Anything but a ShoalError is a bug, whose trace goes to the leader's log. */
export function clientError(thrown: unknown): ShoalError {
  if (!(thrown instanceof ShoalError)) log.error('internal error', { err: thrown });
  return ShoalError.from(thrown);
}
