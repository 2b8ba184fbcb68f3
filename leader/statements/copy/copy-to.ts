import { dirname } from 'node:path';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { checkInside } from '../../../shared/storage/fence.ts';
import type { ListedFile } from '../../../shared/storage/storage.ts';
import { writableStorageFor } from '../../../shared/storage/writable-for.ts';
import { numberedPath } from '../../../shared/task/numbered-path.ts';
import { fenceOf } from '../../access/file-access.ts';
import { bind } from '../../bind/binder.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import type { CopyTo } from '../../sql/ast-copy.ts';
import type { StatementContext } from '../context.ts';
import { writeFiles } from '../dml/run-write.ts';
import { credentialsOf, withCredentials } from './credentials.ts';
import { absolutePath, refuseWarehouse } from './destination.ts';
import { exportFormat, suffixOf } from './export-format.ts';
import { type Export, exportWrite } from './export-write.ts';
import { fileForm, formatLabel } from './file-form.ts';
import { filesWithPrefix } from './find-files.ts';
import { manifestText } from './manifest.ts';
import { CopyOptions } from './options.ts';

interface Request extends Export {
  /** What the paths of all its files begin with. Undefined if the user named the one file. */
  readonly prefix: string | undefined;
  readonly ifExists: 'allowoverwrite' | 'cleanpath' | undefined;
  readonly hasManifest: boolean;
}

const UNITS = new Map([
  ['b', 1],
  ['kb', 2 ** 10],
  ['mb', 2 ** 20],
  ['gb', 2 ** 30],
]);

/** Redshift counts in megabytes, and DuckDB in bytes. */
function maxFileBytesOf(options: CopyOptions): number | undefined {
  const text = options.text('maxfilesize');
  if (text === undefined) return undefined;
  const usual = options.take('maxfilesize')?.name.text === 'maxfilesize' ? 'mb' : 'b';
  const [, count, unit = usual] = /^([\d.]+) *([a-z]+)?$/.exec(text.toLowerCase()) ?? [];
  const bytes = Number(count) * (UNITS.get(unit) ?? Number.NaN);
  if (bytes >= 1) return Math.floor(bytes);
  throw options.fault('maxfilesize', 'must be a size, such as 100 MB');
}

function requestOf(statement: CopyTo, options: CopyOptions): Request {
  const isUnload = statement.verb === 'UNLOAD';
  const path = absolutePath(statement.path);
  const form = fileForm(options, path);
  const format = exportFormat(options, form, statement);
  const suffix = suffixOf(options, form, format, statement.verb);
  const partitionBy = options.columns('partition_by');
  const maxFileBytes = maxFileBytesOf(options);
  const isUsuallyParallel = isUnload || path.endsWith('/') || maxFileBytes !== undefined;
  const isParallel = options.flag('parallel') ?? isUsuallyParallel;
  const isSerial = !isParallel && partitionBy.length === 0;
  const isOneFile = isSerial && maxFileBytes === undefined;
  const isNamed = isOneFile && !isUnload && !path.endsWith('/');
  const isFolder = !isUnload || partitionBy.length > 0;
  const prefix = isFolder ? path.replace(/\/?$/, '/') : path;
  const [allows, cleans] = ['allowoverwrite', 'cleanpath'].map((name) => options.flag(name));
  const request: Request = {
    name: path,
    format,
    to: isOneFile
      ? { file: isNamed ? path : `${prefix}000${suffix}` }
      : { prefix, suffix, isSerial },
    prefix: isNamed ? undefined : prefix,
    partitionBy,
    includesPartitions: options.flag('include') ?? false,
    maxFileBytes,
    ifExists: cleans ? 'cleanpath' : allows ? 'allowoverwrite' : undefined,
    hasManifest: (!isNamed && options.flag('manifest')) ?? false,
  };
  if (request.hasManifest) options.ignore('verbose');
  options.refuseOthers(`${statement.verb} to ${formatLabel(form)}`);
  return request;
}

/** Those of an earlier export that CLEANPATH removes: with partitions, only in the folders written. */
function staleFiles(old: readonly ListedFile[], written: readonly string[], request: Request) {
  const [kept, folders] = [new Set(written), new Set(written.map(dirname))];
  return old
    .map(({ path }) => path)
    .filter((path) => !kept.has(path))
    .filter((path) => request.partitionBy.length === 0 || folders.has(dirname(path)));
}

export async function copyTo(statement: CopyTo, given: StatementContext): Promise<StatementResult> {
  const options = new CopyOptions(statement);
  const credentials = credentialsOf(options);
  const request = requestOf(statement, options);
  const { name, prefix, ifExists } = request;
  const fence = fenceOf(given.rights, 'write', given.transaction.home.root);
  const { to } = request;
  checkInside(fence, ['file' in to ? to.file : numberedPath(to, '', 0, 0)]);
  const context = withCredentials(given, credentials, [name]);
  // It lists only the files that it would replace.
  const access = { ...context.access, confinement: { list: fence } };
  const storage = writableStorageFor(name, access);
  const cleans = prefix !== undefined && ifExists === 'cleanpath';
  refuseWarehouse(prefix ?? name, context.transaction.home.root, cleans);
  const write = exportWrite(bind(statement.query, await given.bindContext()).query, request);

  const looks = prefix !== undefined && ifExists !== 'allowoverwrite';
  const old = looks ? await filesWithPrefix(prefix, access) : [];
  if (old.length > 0 && !cleans) {
    throw new ShoalError('duplicateFile', `"${prefix}" is not empty: "${old[0].path}" exists`, {
      hint: 'Add ALLOWOVERWRITE to write over such files, or CLEANPATH to remove them.',
    });
  }
  const confinement = { ...context.execution.confinement, write: fence };
  const execution = { ...context.execution, confinement };
  const { targets, statistics } = await writeFiles({ ...context, execution }, write);
  const files = targets[0].files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const written = files.map(({ path }) => path);
  if (request.hasManifest) {
    written.push(`${prefix}manifest`);
    await storage.put(`${prefix}manifest`, Buffer.from(manifestText(files)));
  }
  // Last, so that an export that fails has not cleared the path for nothing.
  await storage.remove(staleFiles(old, written, request));
  return { ...NO_RESULT, rowsAffected: targets[0].rows, statistics: () => statistics };
}
