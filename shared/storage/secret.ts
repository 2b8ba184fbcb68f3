export interface AccessKeys {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}

/** Keys that each process finds for itself, and finds again when they expire. */
export interface KeySource {
  /** AWS's whole chain, which ends at instance metadata, or only a profile of its files. */
  readonly from: 'chain' | 'profile';
  readonly profile?: string;
  /** Tells it from the source of a secret that it replaces. */
  readonly id: string;
}

/** How to reach some part of S3. It travels to the nodes, and is never shown. */
export interface Secret {
  /** What errors call it. */
  readonly label: string;
  /** The prefixes of the paths that it is for. */
  readonly scopes: readonly string[];
  /** Without any, requests are not signed. */
  readonly keys?: AccessKeys | KeySource;
  readonly region?: string;
  /** A host, perhaps with a scheme, a port and a path. Without one, AWS. */
  readonly endpoint?: string;
  readonly urlStyle?: 'path' | 'vhost';
  readonly useSsl?: boolean;
  /** It was encrypted with another cluster secret, so only its scopes are known. */
  readonly isUnreadable?: boolean;
}

/** The one with the longest scope that the path lies in; of equals, the last. */
export function secretFor(path: string, secrets: readonly Secret[]): Secret | undefined {
  let best: Secret | undefined;
  let longest = 0;
  for (const secret of secrets) {
    for (const scope of secret.scopes) {
      if (scope.length >= longest && path.startsWith(scope))
        [best, longest] = [secret, scope.length];
    }
  }
  return best;
}
