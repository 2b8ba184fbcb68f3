/** Which guess failed: that arithmetic stays exact in doubles, or that a file's statistics hold. */
export type MissCause =
  { readonly kind: 'arithmetic' } | { readonly kind: 'statistics'; readonly path: string };

/** Thrown when a guess fails. Users never see it: the leader runs the stream again, wide. */
export class Miss extends Error {
  override readonly name = 'Miss';
  override readonly cause: MissCause;

  constructor(cause: MissCause) {
    super(`a guess about ${cause.kind} failed`);
    this.cause = cause;
  }
}
