import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { type FileHandle, link, open, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { ShoalError } from '../errors/shoal-error.ts';
import { isAbsence } from './local-glob.ts';
import type { Draft, StoredEntry, Upload, WritableStorage } from './writable.ts';

function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

function explain(error: unknown, verb: string, path: string): unknown {
  if (!(error instanceof Error && 'errno' in error)) return error;
  const code = codeOf(error);
  const reason =
    code === 'EEXIST'
      ? 'a file stands where its folder should be'
      : (getSystemErrorMap().get(Number(error.errno))?.[1] ?? error.message);
  const condition = code === 'ENOSPC' || code === 'EDQUOT' ? 'diskFull' : 'ioError';
  return new ShoalError(condition, `could not ${verb} "${path}": ${reason}`);
}

async function explained<T>(verb: string, path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw explain(error, verb, path);
  }
}

/** A name is durable only once its folder has been synced. */
async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

export async function makeFolder(folder: string): Promise<void> {
  const first = mkdirSync(folder, { recursive: true });
  for (let made = folder; first && made.length >= first.length; made = dirname(made)) {
    await syncFolder(dirname(made));
  }
}

/** A write may stop short, as it does just before a disk is full. */
async function writeAll(handle: FileHandle, pieces: readonly Uint8Array[]): Promise<void> {
  for (let left = pieces.filter((piece) => piece.length > 0); left.length > 0; ) {
    let { bytesWritten } = await handle.writev(left);
    left = left.flatMap((piece) => {
      const rest = piece.subarray(Math.max(bytesWritten, 0));
      bytesWritten -= piece.length;
      return rest.length > 0 ? [rest] : [];
    });
  }
}

type Namer = (draft: string, path: string) => Promise<void>;

function publish(draft: Draft, path: string, name: Namer): Promise<void> {
  return explained('write', path, async () => {
    await name(draft.id, path);
    await syncFolder(dirname(path));
  });
}

/** Written under a hidden name, which globs pass over, so that nobody sees a part of it. */
class LocalUpload implements Upload {
  private opened: Promise<FileHandle> | undefined;
  private readonly draft: string;
  private size = 0;

  constructor(
    private readonly path: string,
    writer = '',
  ) {
    this.draft = join(dirname(path), `.${writer}${randomBytes(12).toString('hex')}.tmp`);
  }

  append(pieces: readonly Uint8Array[]): Promise<void> {
    for (const piece of pieces) this.size += piece.length;
    return explained('write', this.path, async () => writeAll(await this.handle(), pieces));
  }

  finish(): Promise<void> {
    return this.publish(rename);
  }

  async publish(name: Namer): Promise<void> {
    await publish(await this.suspend(), this.path, name);
  }

  suspend(): Promise<Draft> {
    return explained('write', this.path, async () => {
      const handle = await this.handle();
      await handle.sync();
      await handle.close();
      return { id: this.draft, etags: [], size: this.size };
    });
  }

  async abort(): Promise<void> {
    await this.opened?.then((handle) => handle.close()).catch(() => {});
    await rm(this.draft, { force: true }).catch(() => {});
  }

  private handle(): Promise<FileHandle> {
    this.opened ??= makeFolder(dirname(this.path)).then(() => {
      if (statSync(this.path, { throwIfNoEntry: false })?.isFile() === false) {
        throw new ShoalError('ioError', `could not write "${this.path}": it is not a regular file`);
      }
      return open(this.draft, 'wx');
    });
    return this.opened;
  }
}

async function put(path: string, bytes: Uint8Array): Promise<void> {
  const upload = new LocalUpload(path);
  try {
    await upload.append([bytes]);
    await upload.finish();
  } catch (error) {
    await upload.abort();
    throw error;
  }
}

/** Unlike `rename`, `link` refuses a name that is taken. */
async function putIfAbsent(path: string, bytes: Uint8Array): Promise<boolean> {
  const upload = new LocalUpload(path);
  let isTaken = false;
  try {
    await upload.append([bytes]);
    await upload.publish((draft) =>
      link(draft, path).catch((error) => {
        if (codeOf(error) !== 'EEXIST') throw error;
        isTaken = true;
      }),
    );
    return !isTaken;
  } finally {
    await upload.abort();
  }
}

/** Every transaction asks for a file that is not there, which this makes a matter of microseconds. */
async function get(path: string): Promise<Uint8Array | undefined> {
  try {
    return statSync(path, { throwIfNoEntry: false }) && readFileSync(path);
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw explain(error, 'read', path);
  }
}

async function* walk(folder: string): AsyncIterable<StoredEntry> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
    if (isAbsence(error)) return [];
    throw explain(error, 'list', folder);
  });
  const names = entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
  for (const name of names.sort()) {
    const path = join(folder, name);
    if (name.endsWith('/')) {
      yield* walk(path);
      continue;
    }
    const stats = await explained('list', path, async () =>
      lstatSync(path, { throwIfNoEntry: false }),
    );
    if (stats?.isFile()) yield { path, size: stats.size, modifiedMs: stats.mtimeMs };
  }
}

export const localWritable: WritableStorage = {
  create: (path, writer) => new LocalUpload(path, writer),
  resume: (path, draft) => ({
    finish: () => publish(draft, path, rename),
    abort: () => rm(draft.id, { force: true }).catch(() => {}),
  }),
  put,
  putIfAbsent,
  get,
  walk,
  async remove(paths) {
    for (const path of paths) await explained('remove', path, () => rm(path, { force: true }));
  },
  async removeWrittenBy(writer, folder, recursive) {
    const names = await explained('list', folder, () => readdir(folder, { recursive }));
    const own = names.filter((name) => basename(name).replace(/^\./, '').startsWith(writer));
    await localWritable.remove(own.map((name) => join(folder, name)));
  },
  removeFolder: (folder) =>
    explained('remove', folder, () => rm(folder, { force: true, recursive: true })),
};
