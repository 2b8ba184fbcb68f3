// The routes of Iceberg's REST catalog protocol.

import { messageOf } from '../../../shared/errors/message-of.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { Part } from '../../../shared/formats/iceberg/document.ts';
import { stringifyJson } from '../../../shared/formats/iceberg/exact-json.ts';
import { exchange, exchangeWithRetries, type Request } from './exchange.ts';
import {
  dotted,
  type LoadedTable,
  type Namespace,
  parseLoadedTable,
  type TableName,
} from './loaded-table.ts';
import { Login } from './login.ts';
import { isRefusal, type Purpose, Refusal } from './refusal.ts';
import { baseOf, type Settings } from './settings.ts';

const MAX_PAGES = 100_000;
const MAX_LISTED = 1_000_000;
const EXPIRED_STATUSES = [401, 419];

export interface Commit {
  readonly requirements: readonly object[];
  readonly updates: readonly object[];
}

interface Config {
  /** The URL that `/namespaces` follows. */
  readonly root: string;
  /** Between the levels of a namespace. */
  readonly separator: string;
  readonly properties: ReadonlyMap<string, string>;
}

interface Call extends Purpose, Pick<Request, 'method' | 'url' | 'signal'> {
  readonly body?: object;
}

/** A URL would take the dots for steps, however they are encoded. */
function segment(name: string): string {
  if (name.isWellFormed() && !['', '.', '..'].includes(name)) return encodeURIComponent(name);
  throw new ShoalError('invalidParameterValue', `a REST catalog cannot take the name "${name}"`);
}

export class RestClient {
  private readonly login: Login;
  private config: Config | undefined;

  constructor(readonly settings: Settings) {
    this.login = new Login(settings);
  }

  async configure(signal?: AbortSignal): Promise<Config> {
    const { endpoint, warehouse } = this.settings;
    const query = warehouse ? `?warehouse=${encodeURIComponent(warehouse.toWellFormed())}` : '';
    const url = new URL(`${endpoint}/v1/config${query}`);
    const doing = `get its configuration from ${url.origin}${url.pathname}`;
    const conditions = { 404: 'invalidCatalogName' } as const;
    this.config = await this.call({ method: 'GET', url, doing, conditions, signal }, (json) => {
      const properties = new Map([...json.texts('defaults'), ...json.texts('overrides')]);
      // Another host would be sent the credentials.
      const moved = URL.parse(json.texts('overrides').get('uri') ?? '');
      const base = moved?.origin === url.origin ? baseOf(moved) : endpoint;
      // The prefix comes encoded, and may have several segments.
      const root = `${base}/v1/${properties.get('prefix') ?? ''}`.replace(/\/+$/, '');
      const separator = decodeURIComponent(properties.get('namespace-separator') || '%1F');
      return { root, separator, properties };
    });
    return this.config;
  }

  /** Those just under `parent`, which is empty for the outermost. */
  async namespaces(parent: Namespace, signal: AbortSignal): Promise<Namespace[]> {
    const { root, separator } = await this.configured(signal);
    const query = parent.length > 0 ? `parent=${encodeURIComponent(parent.join(separator))}&` : '';
    return this.list(`${root}/namespaces?${query}`, 'list its schemas', signal, (page) =>
      page.list('namespaces').map((levels) => levels.items().map((level) => level.text())),
    );
  }

  async createNamespace(namespace: Namespace, signal: AbortSignal): Promise<void> {
    namespace.forEach(segment);
    await this.change({
      method: 'POST',
      url: new URL(`${(await this.configured(signal)).root}/namespaces`),
      body: { namespace, properties: {} },
      doing: `create schema "${namespace.join('.')}"`,
      conditions: { 409: 'duplicateSchema' },
    });
  }

  async dropNamespace(namespace: Namespace, signal: AbortSignal): Promise<void> {
    await this.change({
      method: 'DELETE',
      url: new URL(await this.namespaceUrl(namespace, signal)),
      doing: `drop schema "${namespace.join('.')}"`,
      conditions: { 404: 'invalidSchemaName', 409: 'dependentObjectsStillExist' },
    });
  }

  async tables(namespace: Namespace, signal: AbortSignal): Promise<string[]> {
    const url = `${await this.namespaceUrl(namespace, signal)}/tables?`;
    return this.list(url, `list the tables of "${namespace.join('.')}"`, signal, (page) =>
      page.list('identifiers').map((identifier) => identifier.get('name').text()),
    );
  }

  async load(table: TableName, signal?: AbortSignal): Promise<LoadedTable | undefined> {
    const url = await this.tableUrl(table, signal);
    const doing = `load table "${dotted(table)}"`;
    try {
      return await this.loadBy(table, { method: 'GET', url, doing, signal });
    } catch (error) {
      if (isRefusal(error, 404)) return undefined;
      throw error;
    }
  }

  /** Gives a new table its place and its ids. It exists only once it is committed. */
  async stage(table: TableName, request: object, signal: AbortSignal): Promise<LoadedTable> {
    segment(table.name);
    return this.loadBy(table, {
      method: 'POST',
      url: new URL(`${await this.namespaceUrl(table.namespace, signal)}/tables`),
      body: { name: table.name, ...request, 'stage-create': true },
      doing: `create table "${dotted(table)}"`,
      conditions: { 404: 'invalidSchemaName', 409: 'duplicateTable' },
      signal,
    });
  }

  /** It cannot be canceled, since that would only lose the answer. */
  async commit(table: TableName, commit: Commit): Promise<void> {
    const call: Call = {
      method: 'POST',
      url: await this.tableUrl(table),
      body: { identifier: table, ...commit },
      doing: `commit to table "${dotted(table)}"`,
      conditions: { 404: 'undefinedTable', 409: 'serializationFailure' },
    };
    await this.call(call);
  }

  async dropTable(table: TableName, signal: AbortSignal): Promise<void> {
    await this.change({
      method: 'DELETE',
      url: await this.tableUrl(table, signal),
      doing: `drop table "${dotted(table)}"`,
      conditions: { 404: 'undefinedTable' },
    });
  }

  private async configured(signal?: AbortSignal): Promise<Config> {
    return this.config ?? this.configure(signal);
  }

  private async namespaceUrl(namespace: Namespace, signal?: AbortSignal): Promise<string> {
    const { root, separator } = await this.configured(signal);
    return `${root}/namespaces/${segment(namespace.join(separator))}`;
  }

  private async tableUrl({ namespace, name }: TableName, signal?: AbortSignal): Promise<URL> {
    return new URL(`${await this.namespaceUrl(namespace, signal)}/tables/${segment(name)}`);
  }

  private async loadBy(table: TableName, call: Call): Promise<LoadedTable> {
    const { properties } = await this.configured(call.signal);
    return this.call(call, (json) => parseLoadedTable(table, json, properties));
  }

  /** An empty token asks for the first page. A server that does not page gives all at once. */
  private async list<Item>(
    start: string,
    doing: string,
    signal: AbortSignal,
    itemsOf: (page: Part) => Item[],
  ): Promise<Item[]> {
    const items: Item[] = [];
    const asked = new Set<string>();
    for (let token = ''; !asked.has(token); ) {
      asked.add(token);
      const url = new URL(`${start}pageToken=${encodeURIComponent(token)}`);
      token = await this.call({ method: 'GET', url, doing, signal }, (page) => {
        for (const item of itemsOf(page)) items.push(item);
        return page.find('next-page-token')?.text().toWellFormed() ?? '';
      });
      if (token === '') return items;
      if (asked.size >= MAX_PAGES || items.length > MAX_LISTED) break;
    }
    const message = `Iceberg catalog "${this.settings.name}": could not ${doing}: the pages do not end`;
    throw new ShoalError('programLimitExceeded', message);
  }

  /** One that cannot be told from another client's, and so is not looked up if it goes unanswered. */
  private async change(call: Call): Promise<void> {
    try {
      await this.call(call);
    } catch (error) {
      if (!(error instanceof Refusal && error.isInDoubt)) throw error;
      const hint = 'The catalog may have done it all the same.';
      throw new ShoalError('transactionResolutionUnknown', error.message, { hint });
    }
  }

  private call(call: Call): Promise<void>;
  private call<Result>(call: Call, read: (json: Part) => Result): Promise<Result>;
  private async call(call: Call, read?: (json: Part) => unknown): Promise<unknown> {
    let { reply, token } = await this.send(call);
    if (EXPIRED_STATUSES.includes(reply.status) && this.login.forget(token)) {
      ({ reply, token } = await this.send(call));
    }
    const { name } = this.settings;
    const hidden = [token ?? '', ...this.login.hidden];
    if (reply.status < 200 || reply.status >= 300) throw new Refusal(name, call, reply, hidden);
    try {
      return read?.(reply.json ?? new Part(undefined, 'its reply'));
    } catch (error) {
      const condition = error instanceof ShoalError ? error.condition : 'protocolViolation';
      const fault = messageOf(error);
      const purpose = { ...call, conditions: { [reply.status]: condition } };
      throw new Refusal(name, purpose, { status: reply.status, fault }, hidden);
    }
  }

  private async send({ method, url, body, signal }: Call) {
    const token = await this.login.token(signal);
    const headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
      ...(this.settings.takesVendedKeys && { 'x-iceberg-access-delegation': 'vended-credentials' }),
    };
    const request = { method, url, headers, body: body && stringifyJson(body), signal };
    return { token, reply: await (method === 'GET' ? exchangeWithRetries : exchange)(request) };
  }
}
