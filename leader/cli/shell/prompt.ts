import { createInterface } from 'node:readline';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { Lexer } from '../../sql/lexer.ts';
import { reportError } from '../exit.ts';

export const PROMPT = 'shoal> ';
export const CONTINUATION = '   ... ';

export const isQuit = (text: string) => /^\s*(\\q|quit|exit);?\s*$/i.test(text);
export const isCommand = (text: string) => /^\s*\\/.test(text);

/** For a terminal that cannot be drawn on: reads lines until Ctrl-D. Ctrl-C drops what is typed or running. */
export async function promptLoop(
  run: (script: string, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  let typed = '';
  let running: AbortController | undefined;
  let isOpen = true;

  function prompt(): void {
    terminal.setPrompt(typed === '' ? PROMPT : CONTINUATION);
    if (isOpen) terminal.prompt();
  }

  async function submit(): Promise<void> {
    running = new AbortController();
    await run(typed, running.signal).catch(reportError);
    running = undefined;
    typed = '';
  }

  terminal.once('close', () => {
    isOpen = false;
  });
  terminal.on('SIGINT', () => {
    if (running) return running.abort();
    typed = '';
    terminal.write(null, { ctrl: true, name: 'e' });
    terminal.write(null, { ctrl: true, name: 'u' });
    prompt();
  });

  prompt();
  for await (const line of terminal) {
    if (typed === '' && isQuit(line)) break;
    typed += `${line}\n`;
    if (isComplete(typed)) await submit();
    prompt();
  }
  terminal.close();
  await submit();
}

/** Whether the text is a command, or ends between statements and not in a string or a comment. */
export function isComplete(text: string): boolean {
  if (isCommand(text) || isQuit(text)) return true;
  const lexer = new Lexer(text);
  let complete = true;
  try {
    for (let token = lexer.next(); token.kind !== 'end'; token = lexer.next()) {
      complete = token.kind === 'symbol' && token.text === ';';
    }
  } catch (error) {
    if (!(error instanceof ShoalError)) throw error;
    return !error.message.startsWith('unterminated');
  }
  return complete;
}
