import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { vi } from 'vitest';
import { tempDir } from './temp.ts';

const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * Runs `shoal` on a pseudo-terminal of a tmux of its own, which shows what a person would see.
 * `after` is shell text that follows the command, such as a redirection.
 */
export function openTerminal(
  args: readonly string[],
  { home, after = '', columns = 60, rows = 20 },
) {
  const socket = join(tempDir(), 'tmux');
  const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', SHELL: '/bin/sh' };
  const tmux = (...words: string[]) =>
    execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...words], { env }).toString();
  const main = createRequire(import.meta.url).resolve('#cli');
  const command = [process.execPath, main, ...args].map(quote).join(' ');
  const script = `${command} ${after}; echo "status $?"; cat`;
  tmux('new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, script);

  const screen = () => tmux('capture-pane', '-p').trimEnd();
  // As bytes, since tmux reads a closing semicolon as its own.
  const hex = (text: string) => [...Buffer.from(text)].map((byte) => byte.toString(16));
  return {
    screen,
    type: (text: string) => void tmux('send-keys', '-H', ...hex(text)),
    /** By tmux's names, such as `Up` and `C-c`. */
    press: (...keys: string[]) => void tmux('send-keys', ...keys),
    paste(text: string) {
      tmux('set-buffer', text);
      tmux('paste-buffer', '-p');
    },
    /** The value of one of tmux's formats, such as `#{cursor_x}`. */
    ask: (format: string) => tmux('display-message', '-p', format).trim(),
    until: (check: (screen: string) => void) =>
      vi.waitFor(() => check(screen()), { timeout: 30_000, interval: 30 }),
    close: () => void tmux('kill-server'),
  };
}
