import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { insideOf, outside } from '../../../shared/storage/fence.ts';
import { isGlob, literalGlob } from '../../../shared/storage/glob.ts';
import { isFile } from '../../../shared/storage/local-glob.ts';
import { publicPath } from '../../../shared/storage/public-path.ts';
import { SCHEME } from '../../../shared/storage/s3/address.ts';
import type { Access, ListedFile } from '../../../shared/storage/storage.ts';
import { isRemote, storageFor } from '../../../shared/storage/storage-for.ts';
import { listIfAny } from '../../sources/list-if-any.ts';

/** What Spark and its kin leave beside their files. */
const MARKER = /\/_(?:SUCCESS|(?:common_)?metadata|(?:started|committed)_\d+)$/;

/** At any depth, in order. As with any glob, hidden files are passed over. */
export async function filesWithPrefix(prefix: string, access: Access): Promise<ListedFile[]> {
  const literal = literalGlob(prefix);
  const patterns = prefix.endsWith('/') ? [`${literal}**`] : [`${literal}*`, `${literal}*/**`];
  const lists = await Promise.all(patterns.map((pattern) => listIfAny(pattern, access)));
  return lists.flat().sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A granted prefix may be named without its slash. What lies outside is not even looked at. */
function withinGrant(path: string, { confinement }: Access): string {
  const fence = confinement?.list;
  if (!fence || isGlob(path)) return path;
  const inside = [path, `${path}/`].find(insideOf(fence));
  if (inside === undefined) throw outside(fence, path);
  return inside;
}

/** The file of that name; else those that match it as a glob, lie in it or begin with it. */
export async function findFiles(given: string, access: Access): Promise<ListedFile[]> {
  const path = withinGrant(given, access);
  const isS3 = path.startsWith(SCHEME);
  if (path === '' || isGlob(path) || (!isS3 && (isRemote(path) || isFile(path)))) {
    return storageFor(path, access).list(path);
  }
  const isFolder = path.endsWith('/') || (isS3 && !path.includes('/', SCHEME.length));
  const exact = isS3 && !isFolder ? await listIfAny(path, access) : [];
  if (exact.length > 0) return exact;
  const folder = path.replace(/\/?$/, '/');
  let files = await filesWithPrefix(folder, access);
  if (files.length === 0 && !isFolder) files = await filesWithPrefix(path, access);
  const manifests = [`${path}manifest`, `${folder}manifest`];
  const data = files.filter(({ name }) => !MARKER.test(name) && !manifests.includes(name));
  if (data.length > 0) return data;
  const message = `there is no file "${publicPath(path)}", and none whose path begins so`;
  throw new ShoalError('undefinedFile', message);
}
