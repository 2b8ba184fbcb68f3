// The two ways to write where a database is: a URL, and libpq's `key=value` pairs.

import { unescape as decoded } from 'node:querystring';
import { ShoalError } from '../errors/shoal-error.ts';
import type { RemoteType } from './remote.ts';

/** As they were written, in order. */
export type Pairs = [key: string, value: string][];

const SCHEMES = { postgres: /^postgres(ql)?$/i, mysql: /^(mysql|mariadb)$/i };
/** JDBC puts its name before the scheme, and SQLAlchemy a driver's behind it. */
const URL_START = /^(?:jdbc:)?([a-z]+)(?:\+\w+)?:\/\//i;
/** DuckDB lets the type stand before the pairs. */
const TYPE_PREFIX = /^(postgres|mysql):(?!\/\/)\s*/i;
const PLACE = /^(?:\[([^\]]*)\]|([^:/?]*))(?::([^/?]*))?(?:\/([^?]*))?(?:\?(.*))?$/s;
const PAIR =
  /\s*([\w-]+)\s*=(?:\s*'((?:[^'\\]|\\.)*)'|\s*"((?:[^"\\]|\\.)*)"|(?=\s+[\w-]+=)|\s*((?!['"])(?:[^\s\\]|\\.)*))/sy;

/** Its message holds none of the address, of which any part may be a misplaced password. */
export function badAddress(type: RemoteType, reason: string, hint?: string): ShoalError {
  return new ShoalError('invalidParameterValue', `invalid ${type} address: ${reason}`, {
    hint:
      hint ??
      `Write it like '${type}://ann@db.example.com/crm' or 'host=db.example.com user=ann dbname=crm'.`,
  });
}

export function readPairs(type: RemoteType, target: string): Pairs {
  const text = target.trim().replace(TYPE_PREFIX, '');
  const start = URL_START.exec(text);
  if (!start) return /^[\w-]+$/.test(text) ? [['dbname', text]] : keywordPairs(type, text);
  if (!SCHEMES[type].test(start[1])) throw badAddress(type, 'the URL has another scheme');
  return urlPairs(type, text.slice(start[0].length));
}

function keywordPairs(type: RemoteType, text: string): Pairs {
  const pairs: Pairs = [];
  for (let at = 0; at < text.length; at = PAIR.lastIndex) {
    PAIR.lastIndex = at;
    const match = PAIR.exec(text);
    if (!match)
      throw badAddress(type, 'expected key=value, with quotes around a value with spaces');
    pairs.push([match[1], (match[2] ?? match[3] ?? match[4] ?? '').replace(/\\(.)/gs, '$1')]);
  }
  return pairs;
}

/** People paste passwords with a bare `@`, `/`, `?` or `#`, which `URL` would take for the host's. */
function urlPairs(type: RemoteType, text: string): Pairs {
  const query = text.search(/\?[\w-]+=/);
  const at = text.lastIndexOf('@', query < 0 ? text.length : query);
  const [user, ...password] = text.slice(0, Math.max(at, 0)).split(':');
  const place = PLACE.exec(text.slice(at + 1));
  if (!place) throw badAddress(type, 'the URL is malformed');
  const [, bracketed, host, port = '', dbname = '', settings = ''] = place;
  const parts = { user, password: password.join(':'), host: bracketed ?? host, port, dbname };
  const others = settings.split('&').map((setting): Pairs[number] => {
    const [key, ...value] = setting.split('=');
    return [key, value.join('=')];
  });
  return [...Object.entries(parts), ...others]
    .filter(([, value]) => value !== '')
    .map(([key, value]) => [key, decoded(value)]);
}
