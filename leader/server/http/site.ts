import type { IncomingMessage, ServerResponse } from 'node:http';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { ConsoleApi } from './console-api.ts';
import { Exchange } from './exchange.ts';
import type { HttpOptions } from './listener.ts';
import { metricsOf } from './metrics.ts';
import { Origins } from './origins.ts';
import { isFile, sendFile, sendPage } from './page.ts';

const API = '/api/';

/** Routes the requests of the HTTP port. */
export class Site {
  private readonly origins: Origins;
  private readonly api: ConsoleApi;

  constructor(private readonly options: HttpOptions) {
    this.origins = new Origins(options);
    this.api = new ConsoleApi(options.warehouse);
  }

  async answer(
    request: IncomingMessage,
    response: ServerResponse,
    onLoggedIn: () => void,
  ): Promise<void> {
    const exchange = new Exchange(request, response, onLoggedIn);
    await this.route(exchange).catch((error) => exchange.fail(error));
  }

  close(): Promise<void> {
    return this.api.close();
  }

  private async route(exchange: Exchange): Promise<void> {
    const { path, request } = exchange;
    const say = (status: number, text: string) => exchange.send(status, 'text/plain', `${text}\n`);
    if (!path.startsWith(API) && request.method !== 'GET' && request.method !== 'HEAD') {
      return exchange.send(405, 'text/plain', 'only GET is allowed\n', { allow: 'GET, HEAD' });
    }
    // They tell nothing, and a load balancer asks under whatever name it has.
    if (path === '/healthz') return say(200, 'ok');
    if (path === '/readyz')
      return this.options.isServing() ? say(200, 'ok') : say(503, 'not ready');

    this.origins.checkHost(request.headers);
    // Another site may link to the page, which is the same for everyone.
    if (path === '/') return sendPage(exchange);
    this.origins.checkOrigin(request.headers);
    const name = path.slice(1);
    if (isFile(name)) return sendFile(exchange, name);
    if (path === '/metrics') return this.sendMetrics(exchange);
    if (path.startsWith(API)) return this.api.answer(path.slice(API.length), exchange);
    say(404, 'not found');
  }

  /** To whoever may log in, so that a scraper's user needs no privilege. */
  private async sendMetrics(exchange: Exchange): Promise<void> {
    const { warehouse } = this.options;
    try {
      await warehouse.logins.withBasic(exchange.credentials('basic'));
    } catch (error) {
      if (!(error instanceof ShoalError && error.sqlState.startsWith('28'))) throw error;
      const challenge = { 'www-authenticate': 'Basic realm="Shoal", charset="UTF-8"' };
      return exchange.send(401, 'text/plain', `${error.message}\n`, challenge);
    }
    const { contentType, text } = await metricsOf(warehouse);
    exchange.send(200, 'text/plain', text, { 'content-type': contentType });
  }
}
