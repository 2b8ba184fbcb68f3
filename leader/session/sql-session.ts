import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { ADMIN_LOGIN, type Login } from '../access/logins.ts';
import { SessionRoles } from '../access/session-roles.ts';
import {
  SessionTransactions,
  type TransactionOwner,
  type TransactionStatus,
} from '../catalog/session-transactions.ts';
import { showingProfile } from '../profile/show-profile.ts';
import { withCaret } from '../sql/errors.ts';
import { parse } from '../sql/parser.ts';
import type { StatementContext } from '../statements/context.ts';
import type { StatementRecord } from '../workload/running.ts';
import { Cursors } from './cursors.ts';
import type { Services } from './services.ts';
import type {
  Client,
  Parameter,
  Session,
  StatementDescription,
  StatementResult,
} from './session.ts';
import { SessionStatements } from './session-statements.ts';
import { SETTINGS, Settings } from './settings.ts';
import { inZone } from './time-zone-setting.ts';

const UNKNOWN_PARAMETER: Parameter = { value: null, pending: true };

export class SqlSession implements Session {
  readonly id: number;
  readonly settings: Settings;
  private readonly cursors = new Cursors();
  private readonly transactions: SessionTransactions;
  private readonly statements: SessionStatements;
  private readonly roles: SessionRoles;
  private readonly branches = new Set<Session>();

  constructor(
    private readonly services: Services,
    private readonly login: Login = ADMIN_LOGIN,
    private readonly onClose = () => {},
    private readonly trunk?: SqlSession,
  ) {
    this.id =
      trunk?.id ??
      services.workload.addSession({
        user: login.role,
        startMs: Date.now(),
        transactionStatus: () => this.transactionStatus,
        applicationName: () => this.settings.get(SETTINGS.applicationName),
      });
    this.settings = trunk?.settings.branch() ?? new Settings();
    this.roles = new SessionRoles(login.role, trunk?.roles);
    const owner: TransactionOwner = {
      isReadOnly: () => this.settings.get(SETTINGS.readOnly),
      mark: () => {
        const marks = [this.settings.mark(), this.roles.mark(), this.cursors.mark()];
        return () => {
          for (const restore of marks) restore();
        };
      },
      onBlockEnd: (hasCommitted) => {
        this.settings.endTransaction();
        this.roles.endTransaction(hasCommitted);
        this.cursors.endTransaction(hasCommitted);
      },
    };
    this.transactions = new SessionTransactions(services.database, owner, trunk?.transactions);
    const { id, settings, cursors, transactions, roles } = this;
    this.statements = new SessionStatements(services, {
      id,
      settings,
      cursors,
      transactions,
      roles,
    });
    services.drain.sessions.add(this.transactions);
  }

  describe(sql: string, given: readonly Parameter[] = []): Promise<StatementDescription> {
    return pointingInto(sql, () => {
      const parsed = this.services.plans.parse(sql);
      const length = parsed.parameterCount;
      const parameters = Array.from({ length }, (_, index) => given[index] ?? UNKNOWN_PARAMETER);
      const { signal } = new AbortController();
      const zone = this.settings.get(SETTINGS.timeZone);
      return inZone(zone, () => this.statements.describe({ ...parsed, parameters, signal }));
    });
  }

  execute(
    sql: string,
    parameters: readonly Parameter[],
    signal: AbortSignal,
    client?: Client,
  ): Promise<StatementResult> {
    const fail = this.transactions.onFailure();
    const running = this.statements.begin(
      sql,
      signal,
      this.settings.get(SETTINGS.statementTimeout),
    );
    const result = pointingInto(sql, () => {
      const continues = ['open', 'failed'].includes(this.transactionStatus) || this.cursors.areOpen;
      if (!continues) this.services.drain.refuseIfBegun();
      const parsed = this.services.plans.parse(sql);
      running.recorder.clock.enter('other');
      if (parameters.length > parsed.parameterCount) {
        const counts = `${parameters.length} given, ${parsed.parameterCount} in the statement`;
        throw new ShoalError('protocolViolation', `too many parameters: ${counts}`);
      }
      const zone = this.settings.get(SETTINGS.timeZone);
      const request = { ...parsed, parameters, signal: running.signal, client, running };
      return inZone(zone, () => this.statements.run(request, sql));
    });
    result.catch(fail);
    const format = this.settings.get(SETTINGS.enableProfiling);
    return showingProfile(running.follow(result, fail), running, { format, client });
  }

  inspect<T>(work: (context: StatementContext) => Promise<T>, signal: AbortSignal): Promise<T> {
    const request = { ...parse(''), parameters: [], signal, isOnlyBound: true };
    return this.transactions.peek((transaction) =>
      work(this.statements.context(request, transaction)),
    );
  }

  get running(): StatementRecord | undefined {
    const all = [...this.services.workload.running];
    return all.findLast(({ record }) => record.session === this.id)?.record;
  }

  branch(): Session {
    const forget = () => void this.branches.delete(branch);
    const branch: Session = new SqlSession(this.services, this.login, forget, this);
    this.branches.add(branch);
    return branch;
  }

  get holdsState(): boolean {
    return this.transactions.holdsState || this.cursors.areOpen || this.branches.size > 0;
  }

  get transactionStatus(): TransactionStatus {
    return this.transactions.status;
  }

  beginImplicit(): void {
    this.transactions.beginImplicit();
  }

  async endImplicit(signal: AbortSignal): Promise<void> {
    if (this.transactions.status === 'implicit') await this.transactions.end('commit', signal);
  }

  fail(): Promise<void> {
    return this.transactions.fail();
  }

  async close(): Promise<void> {
    this.onClose();
    if (!this.trunk) this.services.workload.sessions.delete(this.id);
    this.services.drain.sessions.delete(this.transactions);
    this.cursors.close();
    const branches = Promise.all([...this.branches].map((branch) => branch.close()));
    await this.transactions.close(branches);
  }
}

async function pointingInto<Result>(sql: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw withCaret(error, sql);
  }
}
