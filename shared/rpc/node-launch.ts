import type { ErrorData } from '../errors/shoal-error.ts';
import type { LogOptions } from '../log/log.ts';
import type { TlsSettings } from './tls.ts';

export interface NodeSize {
  readonly slices: number;
  /** The size of its pool. */
  readonly memoryBytes: number;
  /** What its memory limit leaves for all that is not in the pool. */
  readonly otherBytes: number;
  readonly spillDir?: string;
  readonly spillLimitBytes?: number;
}

/**
 * A node process's first message, on an IPC channel where no other user can read the secret. The
 * second is the leader's address, so that a node can start up while its leader still does. A
 * third tells it to drain.
 */
export interface NodeSettings extends NodeSize {
  readonly secret: string;
  readonly tls?: TlsSettings;
  readonly host: string;
  readonly port: number;
  /** The host at which others reach it. */
  readonly advertise: string;
  /** How long its queries get to finish, once it is told to drain. */
  readonly drainTimeoutMs: number;
  /** Whether the leader's own process started it. */
  readonly isChild?: boolean;
  /** The --data that it was given, absolute. */
  readonly dataRoot?: string;
  readonly log?: LogOptions;
}

/** What a node process tells its parent. It may join many times, and exits after `failed`. */
export type NodeStatus =
  | { readonly kind: 'joined'; readonly address: string }
  | { readonly kind: 'cutOff'; readonly reason: string }
  | { readonly kind: 'failed'; readonly error: ErrorData };
