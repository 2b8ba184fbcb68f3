import type { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { MESSAGE_LEVELS } from '../../session/client-settings.ts';
import type { Client, Session } from '../../session/session.ts';
import { SETTINGS } from '../../session/settings.ts';
import { receiveCopy } from './copy-in.ts';
import { type Source, writeError } from './error-response.ts';
import type { MessageReader } from './message-reader.ts';
import type { MessageWriter } from './message-writer.ts';
import type { Statement } from './statement.ts';

/** What the messages of one connection work with. To its session, it is the client. */
export class Backend implements Client {
  /** The unnamed one is under the empty name. */
  readonly statements = new Map<string, Statement>();
  readonly readsCopy = true;
  /** What an error's position is in. */
  source: Source | undefined;
  private running: AbortController | undefined;
  private stopReason: ShoalError | undefined;

  constructor(
    readonly session: Session,
    readonly reader: MessageReader,
    readonly out: MessageWriter,
  ) {}

  /** Until `work` ends, a cancel aborts `controller`. */
  async cancelable<T>(controller: AbortController, work: (signal: AbortSignal) => Promise<T>) {
    if (this.stopReason) throw this.stopReason;
    this.running = controller;
    try {
      return await work(controller.signal);
    } finally {
      this.running = undefined;
    }
  }

  /** Between statements it does nothing. */
  cancel(reason: ShoalError): void {
    this.running?.abort(reason);
  }

  /** Cancels, and lets nothing more start. */
  stop(reason: ShoalError): void {
    this.stopReason = reason;
    this.cancel(reason);
  }

  notify(severity: 'notice' | 'warning', notice: ShoalError): void {
    const least = this.session.settings.get(SETTINGS.messageLevel);
    if (MESSAGE_LEVELS.indexOf(severity) < MESSAGE_LEVELS.indexOf(least)) return;
    writeError(this.out, severity === 'notice' ? 'NOTICE' : 'WARNING', notice);
  }

  copyInput(columnCount: number): AsyncIterable<Uint8Array> {
    return receiveCopy(this.reader, this.out, columnCount);
  }
}
