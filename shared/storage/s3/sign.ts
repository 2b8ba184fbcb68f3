import { AwsV4Signer } from 'aws4fetch';
import { LRUCache } from 'lru-cache';
import type { AccessKeys } from '../secret.ts';

/** S3 accepts a signature for fifteen minutes. */
const REUSE_MS = 60_000;

const signingKeys = new Map<string, ArrayBuffer>();
const MAX_SIGNING_KEYS = 256;
const signatures = new LRUCache<string, Promise<Record<string, string>>>({
  max: 1024,
  ttl: REUSE_MS,
});

/** The headers that sign a request. They leave out its range, so all the reads of a file share them. */
export function sign(
  url: URL,
  keys: AccessKeys,
  region: string,
  method = 'GET',
): Promise<Record<string, string>> {
  const { accessKeyId, secretAccessKey, sessionToken } = keys;
  const id = JSON.stringify([method, url.href, region, accessKeyId, secretAccessKey, sessionToken]);
  let headers = signatures.get(id);
  if (!headers) {
    if (signingKeys.size > MAX_SIGNING_KEYS) signingKeys.clear();
    const signer = new AwsV4Signer({
      method,
      url: url.href,
      service: 's3',
      region,
      accessKeyId,
      secretAccessKey,
      sessionToken,
      cache: signingKeys,
    });
    headers = signer.sign().then((signed) => Object.fromEntries(signed.headers));
    signatures.set(id, headers);
  }
  return headers;
}
