export interface AccessKeys {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}

/** How to reach some part of S3. It travels to the nodes, and is never shown. */
export interface Secret {
  /** The prefixes of the paths that it is for. */
  readonly scopes: readonly string[];
  readonly keys?: AccessKeys;
}
