import { splitStatements } from '../sql/split.ts';
import { exitOnSignals } from './exit.ts';
import type { FormatName } from './formats/formats.ts';
import { inFile, readText } from './input.ts';
import { printAll, printProfile } from './output.ts';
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
  const { formatOutcome } = await import('./formats/formats.ts');

  async function run(script: string): Promise<void> {
    for (const sql of splitStatements(script)) {
      const result = await connection.query(sql);
      await printAll(formatOutcome(result, options.format)).finally(() =>
        printProfile(result.profile?.()),
      );
    }
  }

  for (const { path, text } of scripts) await inFile(path, () => run(text));
  if (!isInteractive) return;
  const { Shell } = await import('./shell/shell.ts');
  await new Shell(connection, options.format).run();
}

async function readScripts({ command, file = ['-'] }: SqlOptions) {
  if (command) return command.map((text) => ({ path: '-', text }));
  return Promise.all(file.map(async (path) => ({ path, text: await readText(path) })));
}
