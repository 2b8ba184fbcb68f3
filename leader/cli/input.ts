import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { ShoalError } from '../../shared/errors/shoal-error.ts';

/** The text of a file that the user named; `-` is standard input. */
export async function readText(path: string): Promise<string> {
  const name = path === '-' ? 'standard input' : `"${path}"`;
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch((error) => {
    const reason = getSystemErrorMap().get(error.errno)?.[1] ?? error.message;
    const condition = error.code === 'ENOENT' ? 'undefinedFile' : 'ioError';
    throw new ShoalError(condition, `cannot read ${name}: ${reason}`);
  });
  if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
  throw new ShoalError('invalidTextRepresentation', `${name} is not UTF-8 text`, {
    hint: 'Save it as UTF-8.',
  });
}

/** Makes the errors of `work` name the file that they are about. */
export async function inFile<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof ShoalError) || path === '-') throw error;
    throw new ShoalError(error.condition, `${path}: ${error.message}`, error);
  }
}
