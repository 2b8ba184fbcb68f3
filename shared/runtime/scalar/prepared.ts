import { decodeText } from './utf8.ts';

const MAX_REMEMBERED = 1024;

/** What one call site makes of a zone's name or a format. Rows often repeat the one before. */
export class Prepared<Thing> {
  /** All that a constant argument needs, after the first row. */
  latest: Thing | undefined;
  private latestText: Uint8Array = new Uint8Array(0);
  private readonly known = new Map<string, Thing>();
  private readonly prepare: (text: string) => Thing;

  constructor(prepare: (text: string) => Thing) {
    this.prepare = prepare;
  }

  of(bytes: Uint8Array, start: number, end: number): Thing {
    if (this.latest !== undefined && this.isLatest(bytes, start, end)) return this.latest;
    const text = decodeText(bytes, start, end);
    const thing = this.known.get(text) ?? this.prepare(text);
    if (this.known.size === MAX_REMEMBERED) this.known.clear();
    this.known.set(text, thing);
    this.latest = thing;
    this.latestText = new Uint8Array(bytes.subarray(start, end));
    return thing;
  }

  private isLatest(bytes: Uint8Array, start: number, end: number): boolean {
    const { latestText } = this;
    if (latestText.length !== end - start) return false;
    for (let at = start; at < end; at++) if (bytes[at] !== latestText[at - start]) return false;
    return true;
  }
}
