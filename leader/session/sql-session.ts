import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Database } from '../catalog/open-transaction.ts';
import { SessionTransactions } from '../catalog/session-transactions.ts';
import type { Transaction } from '../catalog/transaction.ts';
import type { Cluster } from '../cluster/compute-node.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { FileSources } from '../sources/file-sources.ts';
import type * as ast from '../sql/ast.ts';
import type { Vacuum } from '../sql/ast-vacuum.ts';
import { withCaret } from '../sql/errors.ts';
import { parse } from '../sql/parser.ts';
import type { StatementContext } from '../statements/context.ts';
import { describeStatement, runStatement } from '../statements/dispatch.ts';
import { controlTransaction } from '../statements/transaction/control.ts';
import { vacuum } from '../statements/vacuum/vacuum.ts';
import type { Secrets } from './secrets.ts';
import type { Parameter, Session, StatementDescription, StatementResult } from './session.ts';
import { SETTINGS, Settings } from './settings.ts';
import { type Request, statementContext } from './statement-context.ts';
import { NO_RESULT, textResult } from './text-result.ts';
import { watchResult } from './watch-result.ts';

export interface Services {
  readonly cluster: Cluster;
  readonly compiler: Compiler;
  readonly database: Database;
  readonly secrets: Secrets;
  readonly files: FileSources;
}

const UNKNOWN_PARAMETER: Parameter = { value: null };

export class SqlSession implements Session {
  private readonly services: Services;
  private readonly settings = new Settings();
  private readonly transactions: SessionTransactions;

  constructor(services: Services) {
    this.services = services;
    this.transactions = new SessionTransactions(services.database);
  }

  describe(sql: string, given: readonly Parameter[] = []): Promise<StatementDescription> {
    return pointingInto(sql, () => {
      const parsed = parse(sql);
      const length = parsed.parameterCount;
      const parameters = Array.from({ length }, (_, index) => given[index] ?? UNKNOWN_PARAMETER);
      const { signal } = new AbortController();
      return this.describeRequest({ ...parsed, parameters, signal });
    });
  }

  execute(
    sql: string,
    parameters: readonly Parameter[],
    signal: AbortSignal,
  ): Promise<StatementResult> {
    const fail = this.transactions.onFailure();
    const result = pointingInto(sql, () => {
      const parsed = parse(sql);
      if (parameters.length > parsed.parameterCount) {
        const counts = `${parameters.length} given, ${parsed.parameterCount} in the statement`;
        throw new ShoalError('protocolViolation', `too many parameters: ${counts}`);
      }
      return this.runRequest({ ...parsed, parameters, signal });
    });
    result.catch(fail);
    return result;
  }

  get holdsState(): boolean {
    return this.transactions.holdsState;
  }

  close(): Promise<void> {
    return this.transactions.close();
  }

  private async describeRequest(request: Request): Promise<StatementDescription> {
    const { statement } = request;
    switch (statement.kind) {
      case 'show':
        return { columns: this.show(statement.name).columns, parameterTypes: [] };
      case 'transaction':
      case 'createSecret':
      case 'dropSecret':
      case 'set':
      case 'reset':
      case 'vacuum':
      case 'empty':
        return { columns: [], parameterTypes: [] };
      default:
        return this.transactions.peek((transaction) =>
          describeStatement(statement, this.context(request, transaction)),
        );
    }
  }

  private async runRequest(request: Request): Promise<StatementResult> {
    const { statement, signal } = request;
    const { transactions } = this;
    const { secrets } = this.services;
    if (statement.kind !== 'transaction' && statement.kind !== 'empty') transactions.checkUsable();
    switch (statement.kind) {
      case 'transaction': {
        const searchPath = this.settings.get(SETTINGS.searchPath);
        await controlTransaction(statement, transactions, searchPath, signal);
        return NO_RESULT;
      }
      case 'show':
        return this.show(statement.name);
      case 'createSecret':
        await transactions.run(
          async (transaction) => secrets.create(statement, transaction),
          signal,
        );
        return NO_RESULT;
      case 'dropSecret':
        await transactions.run(async (transaction) => secrets.drop(statement, transaction), signal);
        return NO_RESULT;
      case 'set':
        this.settings.set(statement.name, statement.value);
        return NO_RESULT;
      case 'reset':
        this.settings.reset(statement.name);
        return NO_RESULT;
      case 'vacuum':
        await this.vacuum(statement, request);
        return NO_RESULT;
      case 'empty':
        return NO_RESULT;
      default:
        return this.runInTransaction(statement, request);
    }
  }

  private runInTransaction(
    statement: ast.WarehouseStatement,
    request: Request,
  ): Promise<StatementResult> {
    const { signal, references } = request;
    const onFailure = this.transactions.onFailure();
    const readsOnlyFiles =
      statement.kind === 'query' && references.every(({ kind }) => kind !== 'named');
    return this.transactions.run(
      async (transaction) => {
        const result = await runStatement(statement, this.context(request, transaction));
        return watchResult(result, signal, { onEnd: transaction.retain(), onFailure });
      },
      signal,
      { readsOnlyFiles },
    );
  }

  private vacuum(statement: Vacuum, request: Request): Promise<void> {
    const { transactions, services, settings } = this;
    const { signal } = request;
    return vacuum(statement, {
      database: services.database,
      retentionMs: settings.get(SETTINGS.snapshotRetention),
      signal,
      run: async (work) => {
        transactions.refuseInBlock('VACUUM');
        return transactions.run((transaction) => work(this.context(request, transaction)), signal);
      },
    });
  }

  private show(name?: ast.Name): StatementResult {
    const { header, rows } = this.settings.show(name);
    return textResult(header, rows);
  }

  private context(request: Request, transaction: Transaction): StatementContext {
    const { services, settings } = this;
    const secrets = services.secrets.all(transaction.catalog);
    return statementContext(request, { ...services, secrets, settings, transaction });
  }
}

async function pointingInto<Result>(sql: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw withCaret(error, sql);
  }
}
