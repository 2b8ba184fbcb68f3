const WEB_URL = /^(https?:\/\/)(?:[^/?#]*@)?([^?#]*)/i;

/** A path as it may be shown. A URL loses its user and its query, which often hold a secret. */
export function publicPath(path: string): string {
  return WEB_URL.exec(path)?.slice(1).join('') ?? path;
}
