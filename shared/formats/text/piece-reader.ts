/** A stream of pieces, as bytes that can be looked at before they are taken. */
export class PieceReader {
  /** Read, and not yet taken. */
  private readonly pieces: Uint8Array[] = [];
  length = 0;
  ended = false;
  private readonly source: AsyncIterator<Uint8Array>;

  constructor(source: AsyncIterable<Uint8Array>) {
    this.source = source[Symbol.asyncIterator]();
  }

  /** Reads on until it holds that many bytes, or the stream ends. */
  async fill(length: number): Promise<void> {
    while (this.length < length && !this.ended) {
      const next = await this.source.next();
      if (next.done) this.ended = true;
      else {
        this.pieces.push(next.value);
        this.length += next.value.length;
      }
    }
  }

  /** The first bytes that it holds, or all if there are fewer. */
  peek(length: number): Uint8Array[] {
    const found = [];
    for (let at = 0, left = length; left > 0 && at < this.pieces.length; at++) {
      found.push(this.pieces[at].subarray(0, left));
      left -= this.pieces[at].length;
    }
    return found;
  }

  drop(length: number): void {
    let [whole, left] = [0, Math.min(length, this.length)];
    this.length -= left;
    for (; left > 0 && this.pieces[whole].length <= left; whole++)
      left -= this.pieces[whole].length;
    this.pieces.splice(0, whole);
    if (left > 0) this.pieces[0] = this.pieces[0].subarray(left);
  }

  async close(): Promise<void> {
    await this.source.return?.();
  }
}
