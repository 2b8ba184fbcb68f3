import {
  appendFileSync,
  chmodSync,
  existsSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { concealUrls, mayHoldSecret } from '../../sql/conceal.ts';

const MAX_ENTRIES = 1000;
const MAX_KEPT_LENGTH = 65_536;
const PRIVATE = 0o600;

/** What was entered, oldest first. The file has a JSON string a line, and shells may share it. */
export class History {
  readonly entries: string[] = [];
  #path: string | undefined;

  constructor(path = process.env.SHOAL_HISTORY || join(homedir(), '.shoal_history')) {
    this.#path = path;
    this.#withFile(() => {
      if (!existsSync(path) || !statSync(path).isFile()) return;
      chmodSync(path, PRIVATE);
      const lines = readFileSync(path, 'utf8').split('\n');
      this.entries.push(...lines.slice(-MAX_ENTRIES - 1).flatMap(entryOf));
      if (lines.length > 2 * MAX_ENTRIES) writeFileSync(path, this.entries.map(lineOf).join(''));
    });
  }

  /** What may hold a credential is remembered only until the shell ends. */
  add(text: string): void {
    const entry = text.trim();
    if (entry === '' || entry === this.entries.at(-1)) return;
    this.entries.push(entry);
    if (entry.length > MAX_KEPT_LENGTH || mayHoldSecret(entry) || concealUrls(entry) !== entry)
      return;
    this.#withFile((path) => appendFileSync(path, lineOf(entry), { mode: PRIVATE }));
  }

  #withFile(work: (path: string) => void): void {
    try {
      if (this.#path !== undefined) work(this.#path);
    } catch (error) {
      this.#path = undefined;
      console.error(`shoal: the history will not be kept: ${(error as Error).message}`);
    }
  }
}

function lineOf(entry: string): string {
  return `${JSON.stringify(entry)}\n`;
}

/** Nothing for a line that a crash or an editor has damaged. */
function entryOf(line: string): string[] {
  try {
    const entry = JSON.parse(line);
    return typeof entry === 'string' ? [entry] : [];
  } catch {
    return [];
  }
}
