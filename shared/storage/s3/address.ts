import { ShoalError } from '../../errors/shoal-error.ts';
import { encodeComponent } from '../../formats/percent-encoding.ts';
import type { Secret } from '../secret.ts';

export const SCHEME = 's3://';
export const REGION_NAME = /^[\w-]+$/;
/** One with dots would not match AWS's certificate. */
const HOST_LABEL = /^[a-z0-9][a-z0-9-]*$/;

export interface ObjectName {
  readonly bucket: string;
  readonly key: string;
}

/** Nothing in the key is special: it is taken as it is written. */
export function parseS3Path(path: string): ObjectName {
  const [, bucket, key = ''] = /^(\w[\w.-]*)(?:\/(.*))?$/s.exec(path.slice(SCHEME.length)) ?? [];
  if (bucket !== undefined && key.isWellFormed()) return { bucket, key };
  throw new ShoalError('invalidParameterValue', 'the S3 path has no valid bucket name', {
    hint: "Write 's3://bucket/key'. Credentials go in CREATE SECRET.",
  });
}

export function pathOf({ bucket, key }: ObjectName): string {
  return `${SCHEME}${bucket}/${key}`;
}

export function parseEndpoint(endpoint: string, useSsl = true): URL {
  const url = URL.parse(
    endpoint.includes('://') ? endpoint : `http${useSsl ? 's' : ''}://${endpoint}`,
  );
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.search) return url;
  throw new ShoalError('invalidParameterValue', 'the S3 endpoint is not a host or an HTTP URL', {
    hint: "ENDPOINT and AWS_ENDPOINT_URL look like 'host:9000' or 'https://host'.",
  });
}

function awsEndpoint(region: string): string {
  if (REGION_NAME.test(region)) {
    return `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  }
  throw new ShoalError('invalidParameterValue', `"${region}" is not the name of a region`);
}

/** An empty key gives the bucket's own URL. */
export function urlOf({ bucket, key }: ObjectName, secret: Secret, region: string): URL {
  const { endpoint, useSsl } = secret;
  const { protocol, host, pathname } = parseEndpoint(endpoint ?? awsEndpoint(region), useSsl);
  const style = secret.urlStyle ?? (!endpoint && HOST_LABEL.test(bucket) ? 'vhost' : 'path');
  const base = pathname.replace(/\/$/, '');
  const root = style === 'vhost' ? `${bucket}.${host}${base}` : `${host}${base}/${bucket}`;
  const parts = key.split('/');
  if (parts.includes('.') || parts.includes('..')) {
    // A URL would resolve them, and so name another object.
    const message = `the key of "${pathOf({ bucket, key })}" has "." or ".." as a part`;
    throw new ShoalError('featureNotSupported', message);
  }
  const url = URL.parse(`${protocol}//${root}/${parts.map(encodeComponent).join('/')}`);
  if (url) return url;
  throw new ShoalError('invalidParameterValue', `"${bucket}.${host}" is not a host name`, {
    hint: "Give the secret URL_STYLE 'path'.",
  });
}
