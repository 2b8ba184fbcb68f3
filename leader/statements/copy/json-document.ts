import { buffer } from 'node:stream/consumers';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { publicPath } from '../../../shared/storage/public-path.ts';
import type { Access } from '../../../shared/storage/storage.ts';
import { storageFor } from '../../../shared/storage/storage-for.ts';

const MAX_DOCUMENT_MIB = 64;

export function member(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
}

export function badDocument(path: string, problem: string, example: string): ShoalError {
  return new ShoalError('badCopyFileFormat', `file "${publicPath(path)}" ${problem}`, {
    hint: `It should be like ${example}.`,
  });
}

/** The list under `key` in a small JSON file, such as a manifest. */
export async function readJsonList(
  path: string,
  key: string,
  example: string,
  access: Access,
): Promise<unknown[]> {
  const storage = storageFor(path, access);
  const [file, other] = await storage.list(path);
  if (other) throw badDocument(path, 'is a glob, where one file is wanted', example);
  if (file.size > MAX_DOCUMENT_MIB * 2 ** 20) {
    throw badDocument(path, `is larger than ${MAX_DOCUMENT_MIB} MiB`, example);
  }
  const bytes = await buffer(storage.stream(file));
  let document: unknown;
  try {
    document = JSON.parse(new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes));
  } catch {
    throw badDocument(path, 'is not valid JSON', example);
  }
  const list = member(document, key);
  if (Array.isArray(list)) return list;
  throw badDocument(path, `has no list of "${key}"`, example);
}
