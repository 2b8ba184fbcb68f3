import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Backend } from './backend.ts';
import { writeError } from './error-response.ts';
import { ExtendedQueries } from './extended-query.ts';
import { FatalError, frontendLimit, type Message } from './message-reader.ts';
import { commitImplicit, runScript } from './simple-query.ts';

/** The settings that a client is told of at the start, and whenever they change. */
const REPORTED = [
  'application_name',
  'client_encoding',
  'DateStyle',
  'default_transaction_read_only',
  'integer_datetimes',
  'IntervalStyle',
  'server_encoding',
  'server_version',
  'standard_conforming_strings',
  'TimeZone',
];

/** Query, Sync and FunctionCall, each of which is answered with one ReadyForQuery. */
const ENDS_EXCHANGE = 'QSF';

/** Answers a client that has logged in, a message at a time. */
export class Connection {
  private readonly extended: ExtendedQueries;
  private readonly reported = new Map<string, string | undefined>();

  constructor(private readonly backend: Backend) {
    this.extended = new ExtendedQueries(backend);
  }

  /** Until the client says that it is done. It throws only what ends the connection. */
  async serve(): Promise<void> {
    const { reader, out } = this.backend;
    // After an error, what the client had already sent is passed over, up to its Sync.
    let isSkipping = false;
    try {
      await this.ready();
      for (;;) {
        const message = await reader.next(frontendLimit);
        if (message.type === 'X') return;
        if (isSkipping && message.type !== 'S') continue;
        const hasFailed = await this.handle(message).then(
          () => false,
          (error) => this.fail(error),
        );
        const isLast = ENDS_EXCHANGE.includes(message.type);
        isSkipping = hasFailed && !isLast;
        if (isLast) await this.ready();
        else if (hasFailed || message.type === 'H' || out.isFull) await out.flush();
      }
    } finally {
      this.extended.closePortals();
    }
  }

  /** The messages of a COPY that has failed need no answer. */
  private async handle({ type, fields }: Message): Promise<void> {
    const { backend, extended } = this;
    backend.source = undefined;
    switch (type) {
      case 'Q': {
        const script = fields.string();
        fields.end();
        backend.statements.delete('');
        extended.closePortal('');
        await runScript(backend, script);
        return commitImplicit(backend);
      }
      case 'P':
        return extended.parse(fields);
      case 'B':
        return extended.bind(fields);
      case 'D':
        return extended.describe(fields);
      case 'E':
        return extended.execute(fields);
      case 'C':
        return extended.close(fields);
      case 'S':
        return commitImplicit(backend);
      case 'F':
        throw new ShoalError('featureNotSupported', 'a fast-path function call is not supported');
    }
  }

  private async fail(error: unknown): Promise<true> {
    if (error instanceof FatalError) throw error;
    const { session, out, source } = this.backend;
    writeError(out, 'ERROR', error, source);
    await session.fail();
    // Having failed, it rolls back.
    await commitImplicit(this.backend);
    return true;
  }

  private ready(): Promise<void> {
    const { session, out } = this.backend;
    const status = session.transactionStatus;
    if (status === 'idle') this.extended.closePortals();
    for (const name of REPORTED) {
      const value = session.settings.textOf(name);
      if (value !== this.reported.get(name))
        out.message('S', () => out.string(name).string(value ?? ''));
      this.reported.set(name, value);
    }
    out.message('Z', () => out.char(status === 'idle' ? 'I' : status === 'failed' ? 'E' : 'T'));
    return out.flush();
  }
}
