import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Warehouse } from '../../session/warehouse.ts';
import type { StatementContext } from '../../statements/context.ts';
import { cancel } from '../../workload/cancel.ts';
import type { Exchange } from './exchange.ts';
import type { Readings } from './messages.ts';
import { codeOf, describeQuery, listQueries } from './query-lists.ts';
import { runScript, statementsOf } from './run-script.ts';
import { listColumns, listRelations } from './schema-lists.ts';
import { type Tab, Tabs } from './tabs.ts';

const MAX_SCRIPT_BYTES = 4_000_000;
const MAX_FORM_BYTES = 16_000;

type Reader<T> = (context: StatementContext, query: URLSearchParams) => T | Promise<T>;

/** The routes under /api. Each but `sign-in` needs the token of a session. */
export class ConsoleApi {
  private readonly tabs = new Tabs();
  /** These run no statement, or a page that refreshes itself would crowd out the history. */
  private readonly readers: {
    [Name in Exclude<keyof Readings, 'session'>]: Reader<Readings[Name]>;
  };

  constructor(private readonly warehouse: Warehouse) {
    const { workload } = warehouse;
    this.readers = {
      relations: listRelations,
      columns: listColumns,
      queries: ({ rights }, query) => listQueries(workload, rights, query),
      query: ({ rights }, query) => describeQuery(workload, rights, query),
      code: (context, query) => codeOf(workload, context, query),
      nodes: () => warehouse.figures(),
    };
  }

  async answer(name: string, exchange: Exchange): Promise<void> {
    const route = `${exchange.request.method} ${name}`;
    if (route === 'POST sign-in') return exchange.sendJson({ token: await this.signIn(exchange) });
    const tab = this.tabs.find(exchange.credentials('bearer'));
    exchange.loggedIn();
    if (route === 'POST run') return this.run(tab, exchange);
    exchange.sendJson((await this.act(route, tab, exchange)) ?? {});
  }

  close(): Promise<void> {
    return this.tabs.close();
  }

  private async act(route: string, tab: Tab, exchange: Exchange): Promise<unknown> {
    switch (route) {
      case 'GET session':
        return { user: tab.login.user, transaction: tab.session.transactionStatus };
      case 'POST stop':
        return tab.run?.abort(new ShoalError('queryCanceled', 'the query was canceled'));
      case 'POST cancel':
        return this.cancel(tab, exchange);
      case 'POST leave':
        return tab.leave();
      case 'POST sign-out':
        return tab.signOut();
    }
    const read: Reader<unknown> | undefined = Object.entries(this.readers).find(
      ([name]) => route === `GET ${name}`,
    )?.[1];
    if (!read) throw new ShoalError('undefinedObject', 'there is no such route');
    return tab.inspect((context) => read(context, exchange.query), exchange.signal);
  }

  private async signIn(exchange: Exchange): Promise<string> {
    const { logins } = this.warehouse;
    const { user, password } = await exchange.fields(['user', 'password'], MAX_FORM_BYTES);
    const login = user
      ? await (await logins.attempt(user)).withPassword(password)
      : logins.anonymous();
    exchange.signal.throwIfAborted();
    return this.tabs.open(login, this.warehouse.openSession(login));
  }

  private async run(tab: Tab, exchange: Exchange): Promise<void> {
    const statements = statementsOf((await exchange.fields(['sql'], MAX_SCRIPT_BYTES)).sql);
    exchange.signal.throwIfAborted();
    if (tab.run) throw new ShoalError('objectInUse', 'this session is running another statement');
    const run = new AbortController();
    exchange.signal.addEventListener('abort', () => run.abort(exchange.signal.reason));
    tab.run = run;
    try {
      await exchange.sendLines(runScript(tab.session, statements, run.signal));
    } finally {
      tab.run = undefined;
    }
  }

  /** As CANCEL does, which would have to wait for the session's own statement. */
  private cancel(tab: Tab, { query, signal }: Exchange): Promise<void> {
    const statement = { kind: 'cancel', id: Number(query.get('id')), offset: 0 } as const;
    const { running } = this.warehouse.workload;
    return tab.inspect(({ rights }) => cancel(statement, [...running], rights), signal);
  }
}
