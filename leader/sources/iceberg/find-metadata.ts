// Without a catalog, a table's folder has to tell which of its metadata files is the current one.

import { basename } from 'node:path/posix';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { publicPath } from '../../../shared/storage/public-path.ts';
import type { Access, ListedFile } from '../../../shared/storage/storage.ts';
import { findFiles, isWeb, readWhole } from './metadata-files.ts';

const METADATA_NAME = /\.json(\.gz)?$/i;
const SUFFIXES = ['.metadata.json', '.gz.metadata.json', '.metadata.json.gz'];
const NEWEST = '?';

/** Of names such as `v3.metadata.json` and `00003-<uuid>.metadata.json`. */
function numberOf({ path }: ListedFile): number | undefined {
  const digits = /^(?:v(\d+)[.-]|(\d+)(?:\.|-[\da-f]{8}-))/i.exec(basename(path));
  return digits ? Number(digits[1] ?? digits[2]) : undefined;
}

async function listMetadata(folder: string, access: Access): Promise<ListedFile[]> {
  const files = isWeb(folder) ? [] : await findFiles(`${folder}/`, access, '*.metadata.json*');
  return files.filter(({ path }) => METADATA_NAME.test(path));
}

/** Writers put a number in the hint, or a file's name, with or without its ending. */
async function findVersion(folder: string, version: string, access: Access): Promise<ListedFile[]> {
  const stems = /^\d+$/.test(version) ? [`v${version}`, version] : [version, `v${version}`];
  const names = METADATA_NAME.test(version)
    ? [version]
    : SUFFIXES.flatMap((suffix) => stems.map((stem) => stem + suffix));
  for (const name of names) {
    const files = await findFiles(`${folder}/${basename(name)}`, access);
    if (files.length > 0) return files;
  }
  return (await listMetadata(folder, access)).filter((file) => numberOf(file) === Number(version));
}

async function readHint(folder: string, access: Access): Promise<string | undefined> {
  const [file] = await findFiles(`${folder}/version-hint.text`, access);
  return (file && (await readWhole(file, access)).toString().trim()) || undefined;
}

function missing(message: string, hint?: string): ShoalError {
  return new ShoalError('undefinedFile', message, { hint });
}

/** The metadata file that `path` stands for; or several, if only their contents tell the newest. */
export async function findMetadata(
  path: string,
  version: string | undefined,
  access: Access,
): Promise<ListedFile[]> {
  const shown = publicPath(path);
  if (METADATA_NAME.test(shown)) {
    if (version !== undefined) {
      throw new ShoalError(
        'invalidParameterValue',
        "version needs a table's folder, not a metadata file",
      );
    }
    const files = await findFiles(path, access);
    if (files.length === 0) throw missing(`the Iceberg metadata file "${shown}" does not exist`);
    return files;
  }
  const folder = `${path}/metadata`;
  const wanted = version ?? (await readHint(folder, access)) ?? NEWEST;
  if (wanted !== NEWEST) {
    const files = await findVersion(folder, wanted, access);
    if (files.length > 0) return files;
    const asker = version === undefined ? ', which its version-hint.text names' : '';
    throw missing(
      `the Iceberg table "${shown}" has no metadata of version ${JSON.stringify(wanted.slice(0, 200))}${asker}`,
      `Give the path of a metadata file, or version = '${NEWEST}' for the newest.`,
    );
  }
  const files = await listMetadata(folder, access);
  if (files.length === 0) {
    throw missing(
      `"${shown}" is not an Iceberg table: no metadata file is in "${shown}/metadata"`,
      'Give the folder that holds metadata/, or the path of a .metadata.json file.',
    );
  }
  const greatest = files.reduce((most, file) => Math.max(most, numberOf(file) ?? 0), 0);
  return files.filter((file) => (numberOf(file) ?? greatest) === greatest);
}
