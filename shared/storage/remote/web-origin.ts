import { unescape as decodePercents } from 'node:querystring';
import { ShoalError } from '../../errors/shoal-error.ts';
import { insideOf, outside } from '../fence.ts';
import { isPassing, isUsable, type Origin, type Reply } from './origin.ts';
import type { Attempt } from './retries.ts';
import { send, statusOf, tryLater } from './send.ts';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

function basicAuthorization({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(decodePercents(`${username}:${password}`)).toString('base64')}`;
}

function redirected(from: URL, location: string, path: string): URL {
  const to = URL.parse(location, from.href);
  if (to?.protocol === 'https:' || to?.protocol === from.protocol) return to;
  const target = to?.protocol === 'http:' ? 'plain HTTP' : 'something that is not an HTTP URL';
  throw new ShoalError('ioError', `could not read "${path}": it redirects to ${target}`);
}

function refusal(reply: Reply, path: string): Error {
  if (isPassing(reply)) return tryLater(reply);
  if (reply.status === 404 || reply.status === 410) {
    const hint = path.includes('*') ? 'A web server has no globs: list the URLs.' : undefined;
    const message = `file "${path}" does not exist (${statusOf(reply)})`;
    return new ShoalError('undefinedFile', message, { hint });
  }
  const denied = reply.status === 401 || reply.status === 403;
  const message = `could not read "${path}": ${statusOf(reply)}`;
  return new ShoalError(denied ? 'insufficientPrivilege' : 'ioError', message);
}

/** `http://` and `https://`. */
export class WebOrigin implements Origin {
  /** Where each URL last led, which spares its other ranges the redirects. */
  private readonly shortcuts = new Map<string, URL>();

  async expand(): Promise<undefined> {
    return undefined;
  }

  async get(location: string, range: string | undefined, attempt: Attempt): Promise<Reply> {
    const { path } = attempt;
    const given = URL.parse(location);
    if (!given) throw new ShoalError('invalidParameterValue', 'the URL is not valid');
    const shortcut = this.shortcuts.get(location);
    let url = shortcut ?? given;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      // The password is for the server that the user named, and no other.
      const authorization = basicAuthorization(url.origin === given.origin ? given : url);
      const reply = await send(url, { range, authorization }, attempt);
      if (isUsable(reply)) {
        if (redirects > 0) this.shortcuts.set(location, url);
        return reply;
      }
      reply.discard();
      const next = REDIRECTS.includes(reply.status) && reply.header('location');
      // A shortcut is often a signed URL, which expires.
      if (!next && (url !== shortcut || isPassing(reply))) throw refusal(reply, path);
      url = next ? redirected(url, next, path) : given;
      const fence = attempt.access.confinement?.redirect;
      if (next && fence && !insideOf(fence)(url.href)) {
        throw outside(fence, path, ': it redirects to outside the grant');
      }
    }
    throw new ShoalError('ioError', `could not read "${path}": it redirects too many times`);
  }
}
