/** Of every listener. Keep-alive lets go of the locks and queries of a client whose machine has died. */
export const SOCKET_OPTIONS = { noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 };
