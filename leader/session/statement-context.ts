import type { Secret } from '../../shared/storage/secret.ts';
import { FileReaders } from '../access/file-access.ts';
import { Rights } from '../access/rights.ts';
import type { Acting } from '../access/session-roles.ts';
import { AttachedTables } from '../attach/attached-tables.ts';
import { type BindContext, bind } from '../bind/binder.ts';
import type { SessionTransactions } from '../catalog/session-transactions.ts';
import type { Transaction } from '../catalog/transaction.ts';
import { optimize } from '../optimize/optimize.ts';
import { Ids, type Query } from '../plan/plan.ts';
import { PostgresCatalog } from '../postgres/catalog.ts';
import type { ParsedStatement, TableReference } from '../sql/ast.ts';
import type { StatementContext } from '../statements/context.ts';
import type { RunningStatement } from '../workload/running.ts';
import { settingValues } from './change-setting.ts';
import { fetchCatalog } from './fetch-catalog.ts';
import { Names } from './names.ts';
import type { Services } from './services.ts';
import type { Client, Parameter } from './session.ts';
import { SETTINGS, type Settings } from './settings.ts';
import { viewColumns } from './view-columns.ts';

/** One run of one statement. */
export interface Request extends ParsedStatement {
  readonly parameters: readonly Parameter[];
  readonly signal: AbortSignal;
  readonly client?: Client;
  /** Absent if the statement is only described. */
  readonly running?: RunningStatement;
  /** It will not run, so it needs no privilege on what it reads. */
  readonly isOnlyBound?: boolean;
}

interface Surroundings extends Omit<Services, 'secrets'> {
  /** Those for S3, as the transaction sees them. */
  readonly secrets: readonly Secret[];
  readonly settings: Settings;
  readonly transactions: SessionTransactions;
  readonly acting: Acting;
  readonly sessionId: number;
  readonly transaction: Transaction;
}

export function statementContext(request: Request, around: Surroundings): StatementContext {
  const { references, parameters, signal } = request;
  const { acting, cluster, compiler, files, logins, plans, settings, transaction } = around;
  const secrets = [...around.secrets];
  const rights = new Rights(transaction.authority, acting.current);
  const ids = new Ids();
  const access = { secrets, signal, counters: {} };
  const readers = new FileReaders(access, transaction.home.root);
  const names = new Names(transaction, settings.get(SETTINGS.searchPath), rights);
  const useCache = settings.get(SETTINGS.footerCache);
  // The last secret is the warehouse's own, and stays so.
  const lend = (secret: Secret) => secrets.splice(-1, 0, secret);
  const attached = { signal, access, files, useCache, lend };
  const attachedTables = new AttachedTables(around.attachments, transaction, attached);
  const lookups = { rights, names, ids, readers, attachedTables };
  const bindContext = bindContexts(request, around, lookups);

  const clock = request.running?.recorder.clock;
  const timedBindContext = async (wanted = references, isOnlyBound = request.isOnlyBound) => {
    clock?.enter('metadata');
    const context = await bindContext(wanted, isOnlyBound ? 'bind' : 'run');
    clock?.enter('bind');
    return context;
  };
  const timedOptimize = (query: Query, own: Ids) => {
    clock?.enter('optimize');
    return optimize(query, own, optimizerOptions(around));
  };
  return {
    transaction,
    rights,
    acting,
    logins,
    ids,
    references,
    parameters,
    get access() {
      return readers.accessOf(rights);
    },
    files,
    attached,
    attachedTables,
    isInBlock: around.transactions.status === 'open',
    names,
    client: request.client,
    execution: {
      cluster,
      compiler,
      ids,
      signal,
      secrets,
      confinement: readers.onNodes,
      statement: request.running,
      ...executionSettings(settings),
    },
    passOver(refusal) {
      if (!request.client?.notify) throw refusal;
      request.client.notify('warning', refusal);
    },
    findTable: (name, privilege) => names.table(name, privilege),
    bindContext: timedBindContext,
    optimize: (query) => timedOptimize(query, ids),
    async plan(syntax) {
      const context = await timedBindContext();
      const make = (given: BindContext) => timedOptimize(bind(syntax, given).query, given.ids);
      if (!settings.get(SETTINGS.codeCache)) return make(context);
      return plans.plan(syntax, context, optimizerOptions(around), make);
    },
  };
}

interface Lookups extends Pick<StatementContext, 'rights' | 'names' | 'ids' | 'attachedTables'> {
  readonly readers: FileReaders;
}

/** Gives the function that fetches what some names mean. All its calls share one moment as now. */
function bindContexts(request: Request, around: Surroundings, lookups: Lookups) {
  const { parameters } = request;
  const { acting, cluster, compiler, files, settings, transaction } = around;
  const { rights, names, ids, readers, attachedTables } = lookups;
  const sessionUser = rights.of(acting.session).user.name;
  const searchPath = settings.get(SETTINGS.searchPath);
  const useCache = settings.get(SETTINGS.footerCache);
  const isQueryRun = request.statement.kind === 'query' && request.running !== undefined;
  const nowMs = Date.now();

  // A view may itself read the system table that lists views' columns, so that goes one level deep.
  const bindContext = async (
    wanted: readonly TableReference[],
    purpose: 'run' | 'bind' | 'list',
  ): Promise<BindContext> => {
    const inner = { bindContext: (each: readonly TableReference[]) => bindContext(each, 'list') };
    const catalog = await fetchCatalog(wanted, {
      transaction,
      // Anyone may list the columns of any view.
      names: purpose === 'list' ? new Names(transaction, searchPath) : names,
      isOnlyBound: purpose !== 'run',
      parameters,
      nowMs,
      rights,
      sessionUser,
      sessionId: around.sessionId,
      settings,
      postgres: new PostgresCatalog(transaction.authority, names, rights),
      // A view that is bound only to list its columns must not get to call set_config.
      settingValues: settingValues(around, isQueryRun && purpose !== 'list'),
      workload: around.workload,
      cluster,
      compiler,
      files,
      attachedTables,
      statement: request.statement,
      record: request.running?.record,
      open: (request, reader) =>
        files.open({ ...request, useCache, access: readers.accessOf(reader) }),
      viewColumns: async (view) => (purpose === 'list' ? [] : viewColumns(view, inner)),
    });
    return { catalog, ids, parameters };
  };
  return bindContext;
}

function optimizerOptions({ cluster, settings }: Surroundings) {
  const limits = cluster.nodes().map((node) => node.memoryBytes);
  return {
    disabledRules: settings.get(SETTINGS.disabledOptimizers),
    memoryBytes: Math.min(settings.get(SETTINGS.memoryLimit), ...limits),
    rangeJoinBins: settings.get(SETTINGS.rangeJoinBins),
  };
}

function executionSettings(settings: Settings) {
  const adapt = {
    disabledRules: settings.get(SETTINGS.disabledOptimizers),
    memoryBytes: settings.get(SETTINGS.memoryLimit),
  };
  return {
    maxRetries: settings.get(SETTINGS.queryRetries),
    useCodeCache: settings.get(SETTINGS.codeCache),
    settings: settings.forScans(),
    adapt: settings.get(SETTINGS.adaptivePlans) ? adapt : undefined,
    pricing: {
      tiers: settings.get(SETTINGS.sizeTiers),
      vcpuHourPrice: settings.get(SETTINGS.price),
    },
  };
}
