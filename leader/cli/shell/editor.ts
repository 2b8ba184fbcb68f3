// Node's readline edits one line, and a statement has several.

import type { Key } from 'node:readline';
import type { Completer } from './completer.ts';
import { Draft } from './draft.ts';
import type { History } from './history.ts';
import type { Keyboard } from './keyboard.ts';
import { isComplete } from './prompt.ts';
import { Screen } from './screen.ts';

type Place = 'left' | 'right' | 'wordLeft' | 'wordRight' | 'lineStart' | 'lineEnd';

const byKeys = (keys: Partial<Record<Place, string>>) =>
  new Map(
    Object.entries(keys).flatMap(([place, names]) =>
      names.split(' ').map((name) => [name, place as Place] as const),
    ),
  );

const MOVES = byKeys({
  left: 'left C-b',
  right: 'right C-f',
  wordLeft: 'C-left M-left M-b',
  wordRight: 'C-right M-right M-f',
  lineStart: 'home C-a',
  lineEnd: 'end C-e',
});
const DELETES = byKeys({ left: 'backspace', right: 'delete C-d' });
const CUTS = byKeys({
  wordLeft: 'C-w M-backspace',
  wordRight: 'M-d',
  lineStart: 'C-u',
  lineEnd: 'C-k',
});

export class Editor {
  readonly #draft = new Draft();
  readonly #screen = new Screen();
  #choices: readonly string[] = [];
  #clipboard = '';
  /** While the user is in the history: where, and what they had typed. */
  #recall: { index: number; readonly typed: string } | undefined;
  #hasEnded = false;

  constructor(
    private readonly keyboard: Keyboard,
    private readonly history: History,
    private readonly completer: Completer,
  ) {}

  /** Gives statements or a command, or undefined once the user has left. */
  async read(): Promise<string | undefined> {
    const draft = this.#draft;
    this.#restart();
    while (!this.#hasEnded) {
      if (!this.keyboard.hasWaiting) this.#screen.draw(draft, this.#choices);
      const key = await this.keyboard.next();
      if (!key) break;
      const name = `${key.ctrl ? 'C-' : ''}${key.meta ? 'M-' : ''}${key.name}`;
      this.#choices = [];
      this.#hasEnded = name === 'C-d' && draft.lineStart === draft.text.length;
      if (this.#hasEnded || (/^(return|enter)$/.test(name) && isComplete(draft.text))) {
        this.#screen.finish(draft);
        return draft.text;
      }
      await this.#press(name, key);
    }
    return undefined;
  }

  async #press(name: string, { sequence = '' }: Key): Promise<void> {
    const draft = this.#draft;
    const [move, deletion, cut] = [MOVES, DELETES, CUTS].map((keys) => keys.get(name));
    if (move) draft.cursor = draft[move];
    else if (deletion) draft.replace(draft[deletion]);
    else if (cut) this.#clipboard = draft.replace(draft[cut]);
    else if (name === 'C-y') draft.insert(this.#clipboard);
    else if (name === 'up' || name === 'C-p') this.#step(draft.above, -1);
    else if (name === 'down' || name === 'C-n') this.#step(draft.below, 1);
    else if (name === 'C-r') this.#search();
    else if (/^(M-)?(return|enter)$/.test(name)) draft.insert('\n');
    else if (name === 'tab') await this.#complete();
    else if (name === 'paste-start') draft.insert(await this.#pasted());
    else if (name === 'C-l') this.#screen.clear();
    else if (name === 'C-z') {
      this.#screen.finish(draft);
      this.keyboard.suspend();
    } else if (name === 'C-c') {
      this.#screen.finish(draft, '^C');
      this.#restart();
    } else if (!/\p{Cc}/u.test(sequence)) draft.insert(sequence);
  }

  #restart(): void {
    this.#draft.set('');
    this.#recall = undefined;
  }

  /** Up or down: within the draft, and past its edge through the history. */
  #step(within: number | undefined, by: number): void {
    if (within !== undefined) this.#draft.cursor = within;
    else this.#show((this.#recall?.index ?? this.history.entries.length) + by);
  }

  #search(): void {
    const { entries } = this.history;
    const { index = entries.length, typed = this.#draft.text } = this.#recall ?? {};
    const wanted = typed.toLowerCase();
    this.#show(entries.findLastIndex((it, at) => at < index && it.toLowerCase().includes(wanted)));
  }

  #show(index: number): void {
    const { entries } = this.history;
    if (index < 0 || index > entries.length) return;
    const typed = this.#recall?.typed ?? this.#draft.text;
    this.#recall = index < entries.length ? { index, typed } : undefined;
    this.#draft.set(entries[index] ?? typed);
  }

  async #complete(): Promise<void> {
    const draft = this.#draft;
    if (draft.text.slice(draft.lineStart, draft.cursor).trim() === '') return draft.insert('\t');
    const { start, text, choices } = await this.keyboard.interruptible((signal) =>
      this.completer.complete(draft.text, draft.cursor, signal),
    );
    draft.replace(start, text);
    if (choices.length > 1) this.#choices = choices;
  }

  /** A paste is text, in which neither a line's end nor a tab does anything. */
  async #pasted(): Promise<string> {
    let text = '';
    for (;;) {
      const key = await this.keyboard.next();
      if (!key || key.name === 'paste-end') return text.replace(/\r\n?/g, '\n');
      text += key.sequence;
    }
  }
}
