import { splitStatements } from '../sql/split.ts';
import { exitOnSignals } from './exit.ts';
import type { FormatName } from './formats/formats.ts';
import { inFile, readText } from './input.ts';
import { print, printAll } from './output.ts';
import { openTarget, type Target } from './target.ts';

interface SqlOptions {
  readonly command?: readonly string[];
  readonly file?: readonly string[];
  readonly format: FormatName;
}

/** `shoal sql`. */
export async function runSql(target: Target, options: SqlOptions): Promise<void> {
  exitOnSignals();
  const isInteractive = !options.command && !options.file && process.stdin.isTTY;
  const scripts = isInteractive ? [] : await readScripts(options);
  const connection = await openTarget(target);
  const { formatResult } = await import('./formats/formats.ts');

  async function run(script: string, signal?: AbortSignal): Promise<void> {
    for (const sql of splitStatements(script)) {
      const result = await connection.query(sql, [], signal);
      if (result.columns.length > 0) await printAll(formatResult(result, options.format));
      const rows = result.rowsAffected;
      if (rows !== undefined && options.format === 'table') {
        await print(`(${rows} ${rows === 1 ? 'row' : 'rows'} affected)\n`);
      }
    }
  }

  for (const { path, text } of scripts) await inFile(path, () => run(text));
  if (isInteractive) await (await import('./prompt.ts')).promptLoop(run);
}

async function readScripts({ command, file = ['-'] }: SqlOptions) {
  if (command) return command.map((text) => ({ path: '-', text }));
  return Promise.all(file.map(async (path) => ({ path, text: await readText(path) })));
}
