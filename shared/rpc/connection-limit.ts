import type { Socket } from 'node:net';

const DEFAULT_MAX_CONNECTIONS = 1000;
const LOGIN_TIMEOUT_MS = 60_000;

/** Counts the connections of all of a process's listeners, from the moment they are accepted. */
export class ConnectionLimit {
  private count = 0;

  constructor(
    readonly max = DEFAULT_MAX_CONNECTIONS,
    private readonly loginTimeoutMs = LOGIN_TIMEOUT_MS,
  ) {}

  /**
   * Undefined if there is no room, and the caller then closes the socket. Otherwise it has a place
   * until it closes, and is closed unless `loggedIn` is called in time.
   */
  admit(socket: Socket): { loggedIn(): void } | undefined {
    if (this.count >= this.max) return undefined;
    this.count++;
    const timer = setTimeout(() => socket.destroy(), this.loginTimeoutMs).unref();
    socket.once('close', () => {
      this.count--;
      clearTimeout(timer);
    });
    return { loggedIn: () => clearTimeout(timer) };
  }
}
