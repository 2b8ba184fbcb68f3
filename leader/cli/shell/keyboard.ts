import { emitKeypressEvents, type Key } from 'node:readline';

const MARK_PASTES = '\x1b[?2004h';
const UNMARK_PASTES = '\x1b[?2004l';

/** The keys of a terminal in raw mode. Those typed while a statement runs wait their turn. */
export class Keyboard {
  #waiting: Key[] = [];
  #taken = 0;
  #hasEnded = false;
  #wake = () => {};
  #work: AbortController | undefined;

  constructor() {
    emitKeypressEvents(process.stdin);
    process.stdin.on('keypress', (_, key: Key) => {
      if (this.#work && key.ctrl && key.name === 'c') {
        this.#taken = this.#waiting.length;
        this.#work.abort();
      } else this.#waiting.push(key);
      this.#wake();
    });
    for (const event of ['end', 'error']) {
      process.stdin.on(event, () => {
        this.#hasEnded = true;
        this.#wake();
      });
    }
    this.#capture(true);
  }

  get hasWaiting(): boolean {
    return this.#taken < this.#waiting.length;
  }

  /** Undefined once the terminal has gone. */
  async next(): Promise<Key | undefined> {
    while (!this.hasWaiting) {
      if (this.#hasEnded) return undefined;
      this.#waiting = [];
      this.#taken = 0;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return this.#waiting[this.#taken++];
  }

  /** Ctrl-C aborts the work, and drops what was typed ahead. */
  async interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    this.#work = new AbortController();
    try {
      return await work(this.#work.signal);
    } finally {
      this.#work = undefined;
    }
  }

  /** Ctrl-Z. The process stops within `kill`, and goes on from there. */
  suspend(): void {
    this.#capture(false);
    process.kill(process.pid, 'SIGTSTP');
    this.#capture(true);
  }

  close(): void {
    if (!this.#hasEnded) this.#capture(false);
  }

  #capture(isOn: boolean): void {
    process.stdin.setRawMode(isOn);
    process.stderr.write(isOn ? MARK_PASTES : UNMARK_PASTES);
  }
}
