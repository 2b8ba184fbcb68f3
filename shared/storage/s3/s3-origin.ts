import { LRUCache } from 'lru-cache';
import { defined } from '../../errors/assert.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import { encodeComponent } from '../../formats/percent-encoding.ts';
import { isGlob, literalPrefix, pathMatcher } from '../glob.ts';
import { isUsable, type Origin, type Reply } from '../remote/origin.ts';
import { type Attempt, Retries } from '../remote/retries.ts';
import { type Change, send } from '../remote/send.ts';
import { bareTag, encodeVersion } from '../remote/version.ts';
import { type AccessKeys, secretFor } from '../secret.ts';
import type { Access, ListedFile } from '../storage.ts';
import { type ObjectName, parseS3Path, pathOf, REGION_NAME, urlOf } from './address.ts';
import { type ListingPage, readComplaint, readListing } from './documents.ts';
import { KEY_FAULTS, refusal, unreadable } from './refusal.ts';
import { RenewedKeys } from './renewed-keys.ts';
import { sign } from './sign.ts';

const DEFAULT_REGION = 'us-east-1';
/** One for the region, and one for the keys. */
const MAX_CORRECTIONS = 2;
const MAX_MATCHES = 1_000_000;

/** The regions that buckets have said they are in, by endpoint and name. */
const regions = new LRUCache<string, string>({ max: 1024 });

export interface Call extends Change {
  /** Its path picks the secret. */
  readonly name: ObjectName;
  readonly isListing?: boolean;
  readonly headers?: Readonly<Record<string, string | undefined>>;
  /** A status that is an answer to this call, and no failure. */
  readonly tolerated?: number;
  readonly query?: Readonly<Record<string, string | undefined>>;
}

function searchOf(query: NonNullable<Call['query']>): string {
  return Object.entries(query)
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${encodeComponent(value)}`))
    .join('&');
}

function sameKeys(a: AccessKeys, b: AccessKeys): boolean {
  return a.secretAccessKey === b.secretAccessKey && a.sessionToken === b.sessionToken;
}

/** `s3://`, at AWS or at any store that speaks its protocol. */
export class S3Origin implements Origin {
  constructor(private readonly access: Access) {}

  async expand(pattern: string): Promise<ListedFile[] | undefined> {
    const { bucket, key: glob } = parseS3Path(pattern);
    if (glob === '' || glob.endsWith('/')) {
      throw new ShoalError('ioError', `"${pattern}" is a folder, not a file`, {
        hint: `To read the files in it, use '${pathOf({ bucket, key: glob })}**/*.parquet'.`,
      });
    }
    if (!isGlob(glob)) return undefined;
    const matches = pathMatcher(glob);
    const files: ListedFile[] = [];
    for await (const { key, size, etag } of this.candidates({ bucket, key: glob })) {
      // Consoles make a folder of an empty object whose key ends in a slash.
      if (key.endsWith('/') || !matches(key)) continue;
      const path = pathOf({ bucket, key });
      const file = { name: path, path, size, version: encodeVersion({ tag: bareTag(etag) }) };
      // An object whose very name holds wildcards wins over the glob.
      if (key === glob) return [file];
      if (files.push(file) <= MAX_MATCHES) continue;
      throw new ShoalError('programLimitExceeded', `over a million files match "${pattern}"`);
    }
    if (files.length > 0) return files.sort((a, b) => (a.path < b.path ? -1 : 1));
    throw new ShoalError('undefinedFile', `no files match "${pattern}"`);
  }

  get(location: string, range: string | undefined, attempt: Attempt): Promise<Reply> {
    return this.call({ name: parseS3Path(location), headers: { range } }, attempt);
  }

  /** The objects that begin as a glob does, and lie in folders below only if it can reach there. */
  private candidates(name: ObjectName): AsyncIterable<ListingPage['objects'][number]> {
    const prefix = literalPrefix(name.key);
    const delimiter = /\/|\*\*/.test(name.key.slice(prefix.length)) ? undefined : '/';
    return this.objects(name, prefix, delimiter);
  }

  /** Those whose keys begin with `prefix`, in order. `name` is what was asked for. */
  async *objects(
    name: ObjectName,
    prefix: string,
    delimiter?: string,
  ): AsyncIterable<ListingPage['objects'][number]> {
    const query = { 'list-type': '2', 'encoding-type': 'url', prefix, delimiter };
    let token: string | undefined;
    do {
      const call: Call = {
        name,
        isListing: true,
        query: { ...query, 'continuation-token': token },
      };
      const page = await new Retries(pathOf(name), this.access).run(async (attempt) =>
        readListing(await this.call(call, attempt), attempt.path),
      );
      yield* page.objects;
      token = page.token;
    } while (token);
  }

  /** Goes again at once if the reply names the right region, or newer keys are to be had. */
  async call(call: Call, attempt: Attempt): Promise<Reply> {
    const { name, query } = call;
    const secret = defined(secretFor(pathOf(name), this.access.secrets), 'secret for all of S3');
    if (secret.isUnreadable) throw unreadable(secret);
    const place = `${secret.endpoint} ${name.bucket}`;
    const given = secret.keys;
    const source = given && 'from' in given ? RenewedKeys.of(given) : undefined;
    let keys = given && 'accessKeyId' in given ? given : await source?.current();
    for (let corrections = 0; ; corrections++) {
      const region = regions.get(place) ?? secret.region ?? DEFAULT_REGION;
      const url = urlOf(call.isListing ? { ...name, key: '' } : name, secret, region);
      if (query) url.search = searchOf(query);
      const signature = keys && (await sign(url, keys, region, call.method));
      const reply = await send(url, { ...signature, ...call.headers }, attempt, call);
      const isDone = call.method ? reply.status < 300 : isUsable(reply);
      if (isDone || reply.status === call.tolerated) return reply;

      const { code, region: trueRegion = region } = await readComplaint(reply);
      const moved = trueRegion !== region && REGION_NAME.test(trueRegion);
      if (moved) regions.set(place, trueRegion);
      const refused = keys;
      if (refused && source && KEY_FAULTS.has(code)) keys = await source.replace(refused);
      const renewed = refused && keys && !sameKeys(refused, keys);
      if (!(moved || renewed) || corrections === MAX_CORRECTIONS) {
        throw refusal(reply, code, attempt, secret);
      }
    }
  }
}
