import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { VARCHAR } from '../../shared/types/sql-type.ts';
import { type BoundQuery, bind } from '../bind/binder.ts';
import type { Catalog, View } from '../bind/catalog.ts';
import { renamed } from '../bind/relation.ts';
import type { Cluster } from '../cluster/compute-node.ts';
import type { Compiler } from '../compile/compiler.ts';
import { explain } from '../explain/explain.ts';
import { optimize } from '../optimize/optimize.ts';
import { Ids, type Query } from '../plan/plan.ts';
import { type ExecutionContext, execute } from '../schedule/execute.ts';
import type { FileSources } from '../sources/file-sources.ts';
import type * as ast from '../sql/ast.ts';
import { unsupported, withCaret } from '../sql/errors.ts';
import { parse } from '../sql/parser.ts';
import { describeColumns } from './describe-columns.ts';
import { fetchCatalog } from './fetch-catalog.ts';
import type { Secrets } from './secrets.ts';
import type { Parameter, Session, StatementDescription, StatementResult } from './session.ts';
import { SETTINGS, Settings } from './settings.ts';
import { NO_RESULT, textResult } from './text-result.ts';
import type { Views } from './views.ts';

export interface Services {
  readonly cluster: Cluster;
  readonly compiler: Compiler;
  readonly views: Views;
  readonly secrets: Secrets;
  readonly files: FileSources;
}

/** One run of one statement. */
interface Request extends ast.ParsedStatement {
  readonly parameters: readonly Parameter[];
  readonly signal: AbortSignal;
  readonly ids: Ids;
}

const UNKNOWN_PARAMETER: Parameter = { value: null };

export class SqlSession implements Session {
  private readonly services: Services;
  private readonly settings = new Settings();

  constructor(services: Services) {
    this.services = services;
  }

  describe(sql: string, given: readonly Parameter[] = []): Promise<StatementDescription> {
    return pointingInto(sql, () => {
      const parsed = parse(sql);
      const length = parsed.parameterCount;
      const parameters = Array.from({ length }, (_, index) => given[index] ?? UNKNOWN_PARAMETER);
      const { signal } = new AbortController();
      return this.describeStatement({ ...parsed, parameters, signal, ids: new Ids() });
    });
  }

  execute(
    sql: string,
    parameters: readonly Parameter[],
    signal: AbortSignal,
  ): Promise<StatementResult> {
    return pointingInto(sql, () => {
      const parsed = parse(sql);
      if (parameters.length > parsed.parameterCount) {
        const counts = `${parameters.length} given, ${parsed.parameterCount} in the statement`;
        throw new ShoalError('protocolViolation', `too many parameters: ${counts}`);
      }
      return this.runStatement({ ...parsed, parameters, signal, ids: new Ids() });
    });
  }

  private async describeStatement(request: Request): Promise<StatementDescription> {
    const { statement } = request;
    switch (statement.kind) {
      case 'query': {
        const { query, parameterTypes } = await this.bindQuery(statement, request);
        const columns = query.output.map(({ name, type }) => ({ name, type }));
        return { columns, parameterTypes: parameterTypes() };
      }
      case 'explain': {
        const { parameterTypes } = await this.bindQuery(statement.query, request);
        const columns = [{ name: 'QUERY PLAN', type: VARCHAR }];
        return { columns, parameterTypes: parameterTypes() };
      }
      case 'describe': {
        const { query, parameterTypes } = await this.bindQuery(statement.query, request);
        return { columns: describeColumns(query.output).columns, parameterTypes: parameterTypes() };
      }
      case 'show':
        return { columns: this.show(statement.name).columns, parameterTypes: [] };
      case 'createView':
      case 'dropView':
      case 'createSecret':
      case 'dropSecret':
      case 'set':
      case 'reset':
      case 'empty':
        return { columns: [], parameterTypes: [] };
    }
  }

  private async runStatement(request: Request): Promise<StatementResult> {
    const { statement } = request;
    switch (statement.kind) {
      case 'query':
        return execute(await this.plan(statement, request), this.executionContext(request));
      case 'explain': {
        const query = await this.plan(statement.query, request);
        return explain(query, statement.mode, this.executionContext(request));
      }
      case 'describe':
        return describeColumns((await this.bindQuery(statement.query, request)).query.output);
      case 'show':
        return this.show(statement.name);
      case 'createView':
        await this.createView(statement, request);
        return NO_RESULT;
      case 'dropView':
        this.services.views.drop(statement.names, statement.ifExists);
        return NO_RESULT;
      case 'createSecret':
        this.services.secrets.create(statement);
        return NO_RESULT;
      case 'dropSecret':
        this.services.secrets.drop(statement.name, statement.ifExists);
        return NO_RESULT;
      case 'set':
        this.settings.set(statement.name, statement.value);
        return NO_RESULT;
      case 'reset':
        this.settings.reset(statement.name);
        return NO_RESULT;
      case 'empty':
        return NO_RESULT;
    }
  }

  private show(name?: ast.Name): StatementResult {
    const { header, rows } = this.settings.show(name);
    return textResult(header, rows);
  }

  /** The definition is bound once now, among the views as they will be, to find its mistakes. */
  private async createView(statement: ast.CreateView, request: Request): Promise<void> {
    const { name, columns, query, ifExists } = statement;
    if (request.parameterCount > 0) throw unsupported('a parameter in a view', name.offset);
    const view: View = { name, columns, query, references: request.references };
    const views = this.services.views.with(view, ifExists);
    if (!views) return;
    const catalog = await this.fetchCatalog(request, views);
    renamed(bind(query, { ...request, catalog }, view).query.output, view);
    this.services.views.create(view, ifExists);
  }

  private async plan(syntax: ast.Query, request: Request): Promise<Query> {
    const { query } = await this.bindQuery(syntax, request);
    const disabledRules = this.settings.get(SETTINGS.disabledOptimizers);
    return optimize(query, request.ids, { disabledRules });
  }

  private async bindQuery(syntax: ast.Query, request: Request): Promise<BoundQuery> {
    const catalog = await this.fetchCatalog(request, this.services.views.all());
    return bind(syntax, { ...request, catalog });
  }

  private fetchCatalog(request: Request, views: readonly View[]): Promise<Catalog> {
    const { references, parameters, signal } = request;
    const useCache = this.settings.get(SETTINGS.footerCache);
    const access = { secrets: this.services.secrets.all(), signal, counters: {} };
    return fetchCatalog(references, views, parameters, (files) =>
      this.services.files.open({ ...files, useCache, access }),
    );
  }

  private executionContext({ ids, signal }: Request): ExecutionContext {
    const { cluster, compiler } = this.services;
    return {
      cluster,
      compiler,
      ids,
      signal,
      useCodeCache: this.settings.get(SETTINGS.codeCache),
      settings: this.settings.forScans(),
      secrets: this.services.secrets.all(),
    };
  }
}

async function pointingInto<Result>(sql: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw withCaret(error, sql);
  }
}
