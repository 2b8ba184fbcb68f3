import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { messageOf } from '../../shared/errors/message-of.ts';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { makeFolder } from '../../shared/storage/local-writable.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';
import { secretVariable } from '../access/environment.ts';

export const SECRET_FILE = 'cluster-secret';

export function randomSecret(): string {
  return randomBytes(32).toString('hex');
}

/** It never goes to S3, where the secrets that it encrypts are. Such a warehouse uses the user's own. */
function folderFor(dataDir: string): string {
  if (!isRemote(dataDir)) return dataDir;
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'shoal');
}

/** The secret of the environment, else that of the data folder, which gets one if it has none. */
export async function leaderSecret(dataDir: string | undefined): Promise<string | undefined> {
  const given = secretFromEnvironment();
  if (given !== undefined || dataDir === undefined) return given;
  const path = join(folderFor(dataDir), SECRET_FILE);
  try {
    if (!existsSync(path)) await generate(path);
  } catch (error) {
    throw fileError('write', path, error);
  }
  return read(path);
}

/** A node never generates a secret: only the leader's is of any use. */
export async function nodeSecret(dataDir: string): Promise<string> {
  const given = secretFromEnvironment();
  if (given !== undefined) return given;
  const folder = folderFor(dataDir);
  if (existsSync(join(folder, SECRET_FILE))) return read(join(folder, SECRET_FILE));
  throw new ShoalError('invalidAuthorization', `there is no cluster secret in "${folder}"`, {
    hint: 'Give the leader and the node the same SHOAL_CLUSTER_SECRET, or the same --data folder.',
  });
}

export function secretFromEnvironment(): string | undefined {
  return secretVariable('SHOAL_CLUSTER_SECRET')?.trim() || undefined;
}

/** Linking a whole file into place lets leaders race: one wins, and none reads half a secret. */
async function generate(path: string): Promise<void> {
  await makeFolder(resolve(dirname(path)));
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, `${randomSecret()}\n`, { mode: 0o600, flush: true });
    await link(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    await rm(draft, { force: true });
  }
}

async function read(path: string): Promise<string> {
  const text = await readFile(path, 'utf8').catch((error) => {
    throw fileError('read', path, error);
  });
  if (text.trim() !== '') return text.trim();
  throw new ShoalError('invalidAuthorization', `the cluster secret "${path}" is empty`, {
    hint: 'Delete the file, and the leader generates a new one.',
  });
}

function fileError(verb: string, path: string, error: unknown): ShoalError {
  const message = `cannot ${verb} the cluster secret "${path}": ${messageOf(error)}`;
  return new ShoalError('ioError', message, {
    hint: 'SHOAL_CLUSTER_SECRET can give the secret instead.',
  });
}
