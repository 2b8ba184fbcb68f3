/** In PEM. It can be given to `tls.createSecureContext` as it is. */
export interface TlsSettings {
  readonly cert: string;
  readonly key: string;
  /** What the certificates of the cluster's other processes are signed by. */
  readonly ca?: string;
}
