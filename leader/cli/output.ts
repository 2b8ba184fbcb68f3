import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { exit } from './exit.ts';
import { forTerminal } from './printable.ts';

// A failure also reaches the callback of the write that met it.
process.stdout.on('error', () => {});

/** Resolves when standard output has taken the text. If its reader has left, the command ends. */
export async function print(text: string): Promise<void> {
  const error = await new Promise<NodeJS.ErrnoException | null | undefined>((resolve) =>
    process.stdout.write(process.stdout.isTTY ? forTerminal(text) : text, resolve),
  );
  if (error?.code === 'EPIPE') await exit(0);
  if (error) throw new ShoalError('ioError', `cannot write the output: ${error.message}`);
}

export async function printAll(chunks: AsyncIterable<string>): Promise<void> {
  for await (const chunk of chunks) await print(chunk);
}

/** On standard error, so that the rows can still go to a file or a program. */
export async function printProfile(profile: string | undefined): Promise<void> {
  if (profile === undefined) return;
  const text = process.stderr.isTTY ? forTerminal(profile) : profile;
  await new Promise((resolve) => process.stderr.write(`${text}\n`, resolve));
}
