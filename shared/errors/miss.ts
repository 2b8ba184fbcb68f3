/** Which guess failed: that doubles stay exact, a file's statistics hold, or a join table fits. */
export type MissCause =
  | { readonly kind: 'arithmetic' }
  | { readonly kind: 'statistics'; readonly path: string }
  | { readonly kind: 'memory'; readonly table: number };

/** Thrown when a guess fails. Users never see it: the leader runs the stream again without it. */
export class Miss extends Error {
  override readonly name = 'Miss';
  override readonly cause: MissCause;

  constructor(cause: MissCause) {
    super(`a guess about ${cause.kind} failed`);
    this.cause = cause;
  }
}
