import { VERSION } from '../../../shared/version.ts';
import type { Connection, QueryResult } from '../../client/connection.ts';
import { listTables } from '../../client/tables.ts';
import { Lexer } from '../../sql/lexer.ts';
import { splitStatements } from '../../sql/split.ts';
import { atExit, reportError } from '../exit.ts';
import { type FormatName, formatOutcome } from '../formats/formats.ts';
import { print, printProfile } from '../output.ts';
import { interpret, type Switches } from './commands.ts';
import { Completer } from './completer.ts';
import { Editor } from './editor.ts';
import { fittedTable } from './fitted-table.ts';
import { History } from './history.ts';
import { Keyboard } from './keyboard.ts';
import { showProgress } from './progress-bar.ts';
import { isCommand, isQuit, promptLoop } from './prompt.ts';
import { sizeOf } from './width.ts';

/** The statement, the header, the gap, the count, the time and the next prompt. */
const OTHER_ROWS = 7;
const LEAST_ROWS = 10;

/** `shoal sql` with a person at the keyboard. All but results goes to standard error. */
export class Shell {
  readonly #canDraw = process.stderr.isTTY && process.env.TERM !== 'dumb';
  readonly #switches: Switches = { fit: this.#canDraw, timing: this.#canDraw };

  constructor(
    private readonly connection: Connection,
    private readonly format: FormatName,
  ) {}

  async run(): Promise<void> {
    if (!this.#canDraw) return promptLoop((text, signal) => this.#submit(text, signal));
    console.error(`Shoal ${VERSION}. End a statement with a semicolon, or type \\? for help.`);
    const history = new History();
    const keyboard = new Keyboard();
    atExit(() => keyboard.close());
    const completer = new Completer((filter, signal) =>
      listTables(this.connection, filter, signal),
    );
    const editor = new Editor(keyboard, history, completer);
    for (;;) {
      const text = await editor.read();
      if (text === undefined || isQuit(text)) return;
      history.add(text);
      await keyboard.interruptible((signal) => this.#submit(text, signal)).catch(reportError);
    }
  }

  async #submit(text: string, signal: AbortSignal): Promise<void> {
    if (isCommand(text)) {
      const meaning = interpret(text, this.#switches);
      if ('text' in meaning) process.stderr.write(meaning.text);
      else await this.#execute(meaning.sql, signal, true);
      return;
    }
    for (const sql of splitStatements(text)) {
      const startMs = performance.now();
      await this.#execute(sql, signal, false);
      if (this.#switches.timing) console.error(`Time: ${duration(performance.now() - startMs)}`);
    }
  }

  async #execute(sql: string, signal: AbortSignal, isListing: boolean): Promise<void> {
    const hideProgress = this.#canDraw ? showProgress(this.connection) : () => {};
    let result: QueryResult | undefined;
    try {
      result = await this.connection.query(sql, [], signal);
      for await (const text of this.#textOf(result, sql, isListing)) {
        hideProgress();
        await print(text);
      }
    } finally {
      hideProgress();
      await printProfile(result?.profile?.());
    }
  }

  /** A plan is of no use in part, nor is a list of what there is. */
  async *#textOf(result: QueryResult, sql: string, isListing: boolean): AsyncIterable<string> {
    const verb = new Lexer(sql).next().text;
    const isTable = this.format === 'table' && result.columns.length > 0 && verb !== 'explain';
    if (!isTable || !this.#switches.fit || !process.stdout.isTTY) {
      return yield* formatOutcome(result, this.format);
    }
    const { columns, rows } = sizeOf(process.stdout);
    const showsAll = isListing || verb === 'show' || verb === 'describe';
    const most = showsAll ? Number.MAX_SAFE_INTEGER : Math.max(LEAST_ROWS, rows - OTHER_ROWS);
    yield await fittedTable(result, { columns, rows: most });
  }
}

function duration(ms: number): string {
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;
}
