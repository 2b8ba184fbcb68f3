import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { SessionRoles } from '../access/session-roles.ts';
import { Binder } from '../bind/binder.ts';
import type { SessionTransactions } from '../catalog/session-transactions.ts';
import type { Transaction } from '../catalog/transaction.ts';
import { queryType } from '../history/query-type.ts';
import { showingProfile } from '../profile/show-profile.ts';
import type * as ast from '../sql/ast.ts';
import type { CopyFrom } from '../sql/ast-copy.ts';
import type { Execute, Prepare } from '../sql/ast-prepared.ts';
import type { Vacuum } from '../sql/ast-vacuum.ts';
import { readsCatalog } from '../sql/catalog-reads.ts';
import { withCaret } from '../sql/errors.ts';
import type { StatementContext } from '../statements/context.ts';
import { copyStdin } from '../statements/copy/copy-stdin.ts';
import { describeStatement, runStatement } from '../statements/dispatch.ts';
import { controlTransaction } from '../statements/transaction/control.ts';
import { vacuum } from '../statements/vacuum/vacuum.ts';
import { cancel } from '../workload/cancel.ts';
import type { RunningStatement } from '../workload/running.ts';
import { changeSetting, type SettingScope } from './change-setting.ts';
import { commandName } from './command-name.ts';
import type { Cursors } from './cursors.ts';
import { bindArguments, PreparedStatements, placeholders } from './prepared.ts';
import type { Services } from './services.ts';
import type { StatementDescription, StatementResult } from './session.ts';
import { SETTINGS, type Settings } from './settings.ts';
import { type Request, statementContext } from './statement-context.ts';
import { NO_RESULT, textResult } from './text-result.ts';
import { watchResult } from './watch-result.ts';

type StatementOf<Kind> = Extract<Request['statement'], { kind: Kind }>;

interface SessionState {
  readonly id: number;
  readonly settings: Settings;
  readonly cursors: Cursors;
  readonly transactions: SessionTransactions;
  readonly roles: SessionRoles;
}

/** Runs the statements that concern the session itself, and gives the others their transaction. */
export class SessionStatements {
  private readonly prepared = new PreparedStatements();

  constructor(
    private readonly services: Services,
    private readonly session: SessionState,
  ) {}

  begin(sql: string, signal: AbortSignal, timeoutMs: number): RunningStatement {
    const { settings } = this.session;
    return this.services.workload.begin({
      session: this.session.id,
      user: this.session.roles.now.session,
      sql,
      signal,
      timeoutMs,
      scanLimitBytes: settings.get(SETTINGS.scanLimit),
      memoryLimitBytes: settings.get(SETTINGS.memoryLimit),
      threads: settings.get(SETTINGS.threads),
    });
  }

  async describe(request: Request): Promise<StatementDescription> {
    const { statement } = request;
    switch (statement.kind) {
      case 'show':
        return { columns: this.show(statement.name).columns, parameterTypes: [] };
      case 'execute':
        return this.withPrepared(statement, request, async (inner, parameterTypes) => {
          const { columns } = await this.describe(inner);
          return { columns, parameterTypes };
        });
      case 'declareCursor':
        return {
          ...(await this.describe({ ...request, statement: statement.query })),
          columns: [],
        };
      case 'fetch':
        return { columns: this.session.cursors.columnsOf(statement.name), parameterTypes: [] };
      case 'move':
      case 'cancel':
      case 'closeCursor':
      case 'discard':
      case 'setModes':
      case 'setRole':
      case 'prepare':
      case 'deallocate':
      case 'transaction':
      case 'createSecret':
      case 'dropSecret':
      case 'set':
      case 'reset':
      case 'vacuum':
      case 'empty':
        return { columns: [], parameterTypes: [] };
      default:
        return this.session.transactions.peek((transaction) =>
          describeStatement(
            statement,
            this.context({ ...request, isOnlyBound: true }, transaction),
          ),
        );
    }
  }

  async run(request: Request, sql: string): Promise<StatementResult> {
    if (request.running) request.running.record.type = queryType(request.statement);
    return { command: commandName(request.statement), ...(await this.dispatch(request, sql)) };
  }

  private async dispatch(request: Request, sql: string): Promise<StatementResult> {
    const { statement, signal, client } = request;
    const { transactions, cursors } = this.session;
    if (statement.kind !== 'transaction' && statement.kind !== 'empty') transactions.checkUsable();
    switch (statement.kind) {
      case 'transaction':
        request.running?.recorder.clock.enter('commit');
        return controlTransaction(
          statement,
          this.scope(request),
          this.session.roles.now.current,
          signal,
        );
      case 'show':
        return this.show(statement.name);
      case 'createSecret':
      case 'dropSecret':
        await this.changeSecret(statement, request);
        return NO_RESULT;
      case 'setRole':
        await transactions.peek(async ({ authority }) =>
          this.session.roles.set(statement, authority, transactions.isInBlock),
        );
        return NO_RESULT;
      case 'set':
      case 'setModes':
      case 'reset':
        changeSetting(statement, this.scope(request));
        return NO_RESULT;
      case 'discard':
        await this.discard(statement.target, request);
        return NO_RESULT;
      case 'declareCursor':
        await this.declareCursor(statement, request, sql);
        return NO_RESULT;
      case 'fetch':
      case 'move': {
        const watcher = { onEnd() {}, onFailure: transactions.onFailure() };
        return watchResult(await cursors.fetch(statement, signal), signal, watcher);
      }
      case 'closeCursor':
        cursors.close(statement.name);
        return NO_RESULT;
      case 'prepare':
        await this.prepare(statement, request, sql);
        return NO_RESULT;
      case 'execute':
        return this.withPrepared(statement, request, (inner) => this.run(inner, sql));
      case 'deallocate':
        this.prepared.remove(statement.name, client);
        return NO_RESULT;
      case 'vacuum':
        await this.vacuum(statement, request);
        return NO_RESULT;
      case 'cancel': {
        const others = [...this.services.workload.running].filter((it) => it !== request.running);
        await transactions.peek(async (transaction) =>
          cancel(statement, others, this.context(request, transaction).rights),
        );
        return NO_RESULT;
      }
      case 'empty':
        return NO_RESULT;
      default:
        if (statement.kind === 'copyFrom' && statement.usesClient)
          return this.copyStdin(statement, request);
        return this.runInTransaction(statement, request);
    }
  }

  private runInTransaction(
    statement: ast.WarehouseStatement,
    request: Request,
  ): Promise<StatementResult> {
    const { signal, references } = request;
    const onFailure = this.session.transactions.onFailure();
    const readsOnlyFiles = statement.kind === 'query' && !references.some(readsCatalog);
    return this.session.transactions.run(
      async (transaction) => {
        const result = await runStatement(statement, this.context(request, transaction));
        request.running?.recorder.clock.enter(statement.kind === 'query' ? 'other' : 'commit');
        return watchResult(result, signal, { onEnd: transaction.retain(), onFailure });
      },
      signal,
      { readsOnlyFiles },
    );
  }

  private async declareCursor(
    statement: StatementOf<'declareCursor'>,
    request: Request,
    sql: string,
  ): Promise<void> {
    const { transactions, cursors } = this.session;
    await cursors.declare(statement, transactions.isInBlock, request.signal, (own) => {
      // Each FETCH has the timeout to itself.
      const running = this.begin(sql, own, 0);
      running.record.type = queryType(statement.query);
      running.recorder.clock.enter('other');
      const inner = { ...request, signal: running.signal, running };
      const work = running.follow(this.runInTransaction(statement.query, inner), () => {});
      const format = this.session.settings.get(SETTINGS.enableProfiling);
      return showingProfile(work, running, { format, client: request.client, isCursor: true });
    });
  }

  private async changeSecret(
    statement: StatementOf<'createSecret' | 'dropSecret'>,
    request: Request,
  ): Promise<void> {
    const { secrets } = this.services;
    await this.session.transactions.run(async (transaction) => {
      this.context(request, transaction).rights.checkAdministrator('change secrets');
      if (statement.kind === 'createSecret') secrets.create(statement, transaction);
      else secrets.drop(statement, transaction);
    }, request.signal);
  }

  private async prepare(syntax: Prepare, request: Request, sql: string): Promise<void> {
    const inner = {
      ...request,
      statement: syntax.statement,
      parameters: placeholders(syntax),
      running: undefined,
    };
    const { parameterTypes } = await this.describe(inner);
    this.prepared.add({ sql, syntax, references: request.references, parameterTypes });
  }

  /** Gives `work` the request that an EXECUTE stands for, and the types of its own parameters. */
  private async withPrepared<Result>(
    execute: Execute,
    request: Request,
    work: (inner: Request, types: StatementDescription['parameterTypes']) => Promise<Result>,
  ): Promise<Result> {
    const prepared = this.prepared.get(execute.name);
    const binder = await this.session.transactions.peek(
      async (transaction) => new Binder(await this.context(request, transaction).bindContext()),
    );
    const parameters = bindArguments(binder, execute, prepared);
    const { sql, syntax, references } = prepared;
    const { explain: mode } = execute;
    const statement: ast.WarehouseStatement = mode
      ? { kind: 'explain', mode, statement: syntax.statement, offset: syntax.statement.offset }
      : syntax.statement;
    const inner = { ...request, statement, references, parameters };
    try {
      return await work(inner, binder.parameters.types());
    } catch (error) {
      // Its place is in the text of the PREPARE, and means nothing in that of the EXECUTE.
      const shown = withCaret(error, sql);
      if (!(shown instanceof ShoalError) || shown.offset === undefined) throw shown;
      throw ShoalError.fromData({ ...shown.toData(), offset: undefined });
    }
  }

  private copyStdin(statement: CopyFrom, request: Request): Promise<StatementResult> {
    const { transactions } = this.session;
    const { client, signal, running } = request;
    return copyStdin(statement, {
      clock: running?.recorder.clock,
      client,
      signal,
      store: this.services.database.store,
      peek: (work) => transactions.peek((trial) => work(this.context(request, trial))),
      run: (work) =>
        transactions.run((transaction) => work(this.context(request, transaction)), signal),
    });
  }

  private vacuum(statement: Vacuum, request: Request): Promise<void> {
    const { transactions, settings } = this.session;
    const { signal } = request;
    return vacuum(statement, {
      database: this.services.database,
      retentionMs: settings.get(SETTINGS.snapshotRetention),
      signal,
      run: async (work) => {
        await transactions.refuseInBlock('VACUUM', signal);
        return transactions.run((transaction) => work(this.context(request, transaction)), signal);
      },
    });
  }

  /** No plan is the session's own, and there are no sequences. */
  private async discard(target: string, { signal, client }: Request): Promise<void> {
    if (target !== 'all' && target !== 'temp') return;
    await this.session.transactions.refuseInBlock(`DISCARD ${target.toUpperCase()}`, signal);
    if (target === 'all') {
      this.session.cursors.close();
      this.session.settings.reset();
      this.session.roles.reset();
      this.prepared.remove(undefined, client);
    }
    await this.session.transactions.dropTemporary();
  }

  private scope({ client }: Request): SettingScope {
    const { settings, transactions } = this.session;
    return { settings, transactions, warn: (warning) => client?.notify?.('warning', warning) };
  }

  private show(name?: ast.Name): StatementResult {
    const { header, rows } = this.session.settings.show(name);
    return textResult(header, rows);
  }

  context(request: Request, transaction: Transaction): StatementContext {
    const { services } = this;
    const { settings } = this.session;
    const secrets = services.secrets.all(transaction.catalog);
    return statementContext(request, {
      ...services,
      secrets,
      settings,
      sessionId: this.session.id,
      transactions: this.session.transactions,
      acting: this.session.roles.now,
      transaction,
    });
  }
}
