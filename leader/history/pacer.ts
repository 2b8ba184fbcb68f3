import { setImmediate as nextTurn } from 'node:timers/promises';

/** How long work on the history may keep the leader's thread from its queries and heartbeats. */
const TURN_MS = 2;

/** Gives what to await between the items of a long piece of work. */
export function pacer(): () => Promise<void> {
  let turnEndMs = performance.now() + TURN_MS;
  return async () => {
    if (performance.now() < turnEndMs) return;
    await nextTurn();
    turnEndMs = performance.now() + TURN_MS;
  };
}
