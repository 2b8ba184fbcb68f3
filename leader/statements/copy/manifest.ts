// Redshift's manifest: a JSON file that lists the files of a load or an export.

import { dirname, isAbsolute } from 'node:path';
import { mapBounded } from '../../../shared/storage/concurrently.ts';
import type { Access, ListedFile } from '../../../shared/storage/storage.ts';
import { isRemote, storageFor } from '../../../shared/storage/storage-for.ts';
import { listIfAny } from '../../sources/list-if-any.ts';
import { badDocument, member, readJsonList } from './json-document.ts';

export interface ManifestEntry {
  readonly url: string;
  readonly isMandatory: boolean;
}

const EXAMPLE = '{"entries": [{"url": "s3://bucket/file", "mandatory": true}]}';
const PARALLEL_LISTINGS = 64;

/** A relative path starts at the manifest's folder. */
export async function readManifest(path: string, access: Access): Promise<ManifestEntry[]> {
  const entries = await readJsonList(path, 'entries', EXAMPLE, access);
  return entries.map((entry, at) => {
    const [url, isMandatory = false] = ['url', 'mandatory'].map((key) => member(entry, key));
    if (typeof url !== 'string' || typeof isMandatory !== 'boolean') {
      throw badDocument(path, `has a wrong "url" or "mandatory" in entry ${at + 1}`, EXAMPLE);
    }
    if (isRemote(url)) return { url, isMandatory };
    if (!isAbsolute(url)) return { url: `${dirname(path)}/${url}`, isMandatory };
    if (!isRemote(path)) return { url, isMandatory };
    throw badDocument(path, `is remote, but entry ${at + 1} is a local file`, EXAMPLE);
  });
}

/** Those that are missing are left out, unless they are mandatory. */
export async function filesOfManifest(
  entries: readonly ManifestEntry[],
  access: Access,
): Promise<ListedFile[]> {
  const list = ({ url, isMandatory }: ManifestEntry) =>
    isMandatory ? storageFor(url, access).list(url) : listIfAny(url, access);
  return (await mapBounded(entries, PARALLEL_LISTINGS, list)).flat();
}

export function manifestText(
  files: readonly { readonly path: string; readonly size: number; readonly rows: number }[],
): string {
  const entries = files.map(({ path, size, rows }) => ({
    url: path,
    mandatory: true,
    meta: { content_length: size, record_count: rows },
  }));
  return `${JSON.stringify({ entries }, undefined, 2)}\n`;
}
