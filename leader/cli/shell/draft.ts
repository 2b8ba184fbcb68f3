import { graphemesOf } from './width.ts';

const WORD_CHARACTER = /[\p{L}\p{M}\p{N}_]/u;

/** The text being typed, and the places in it that keys lead to. */
export class Draft {
  text = '';
  cursor = 0;

  get lineStart(): number {
    return this.#startOfLine(this.cursor);
  }

  get lineEnd(): number {
    return this.#endOfLine(this.cursor);
  }

  get left(): number {
    const { text, lineStart, cursor } = this;
    return Math.max(0, cursor - (graphemesOf(text.slice(lineStart, cursor)).at(-1)?.length ?? 1));
  }

  get right(): number {
    const { text, lineEnd, cursor } = this;
    const step = graphemesOf(text.slice(cursor, lineEnd)).at(0)?.length ?? 1;
    return Math.min(text.length, cursor + step);
  }

  get wordLeft(): number {
    let at = this.cursor;
    while (at > 0 && !this.#isInWord(at - 1)) at--;
    while (at > 0 && this.#isInWord(at - 1)) at--;
    return at;
  }

  get wordRight(): number {
    let at = this.cursor;
    while (at < this.text.length && !this.#isInWord(at)) at++;
    while (at < this.text.length && this.#isInWord(at)) at++;
    return at;
  }

  /** Undefined on the first line, as `below` is on the last. */
  get above(): number | undefined {
    return this.lineStart === 0 ? undefined : this.#inColumn(this.#startOfLine(this.lineStart - 1));
  }

  get below(): number | undefined {
    return this.lineEnd === this.text.length ? undefined : this.#inColumn(this.lineEnd + 1);
  }

  set(text: string): void {
    this.text = text;
    this.cursor = text.length;
  }

  /** Puts `text` in place of what lies between the cursor and `to`, and gives that. */
  replace(to: number, text = ''): string {
    const [start, end] = [Math.min(to, this.cursor), Math.max(to, this.cursor)];
    const removed = this.text.slice(start, end);
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
    this.cursor = start + text.length;
    return removed;
  }

  insert(text: string): void {
    this.replace(this.cursor, text);
  }

  #isInWord(at: number): boolean {
    return WORD_CHARACTER.test(this.text[at]);
  }

  #startOfLine(at: number): number {
    return at === 0 ? 0 : this.text.lastIndexOf('\n', at - 1) + 1;
  }

  #endOfLine(at: number): number {
    const end = this.text.indexOf('\n', at);
    return end < 0 ? this.text.length : end;
  }

  #inColumn(lineStart: number): number {
    const column = graphemesOf(this.text.slice(this.lineStart, this.cursor)).length;
    const line = graphemesOf(this.text.slice(lineStart, this.#endOfLine(lineStart)));
    return lineStart + line.slice(0, column).join('').length;
  }
}
