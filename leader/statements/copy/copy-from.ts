import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { literalGlob } from '../../../shared/storage/glob.ts';
import { publicPath } from '../../../shared/storage/public-path.ts';
import type { ListedFile, StoredFile } from '../../../shared/storage/storage.ts';
import type { BadRow } from '../../../shared/task/bad-row.ts';
import type { StatementResult } from '../../session/session.ts';
import { NO_RESULT } from '../../session/text-result.ts';
import type { CopyFrom } from '../../sql/ast-copy.ts';
import type { StatementContext } from '../context.ts';
import { inOrder, loadFailure, locateRows } from './bad-rows.ts';
import { credentialsOf, withCredentials } from './credentials.ts';
import { checkFeed, type LoadTarget, storeFeed } from './feed.ts';
import { fileForm, formatLabel } from './file-form.ts';
import { findFiles } from './find-files.ts';
import { keepLoadErrors, type LoadError, MAX_KEPT_ERRORS } from './load-errors.ts';
import { loadedColumns } from './loaded-columns.ts';
import { filesOfManifest, readManifest } from './manifest.ts';
import { CopyOptions } from './options.ts';
import { findBadRow } from './parquet-bad-row.ts';
import { openParquetSource } from './parquet-source.ts';
import { type TextLoad, textLoad } from './text-load.ts';
import { openTextSource } from './text-source.ts';

interface Load extends LoadTarget {
  /** With the statement's credentials. */
  readonly context: StatementContext;
  readonly consume: typeof storeFeed;
  /** As the user or the manifest gave it. */
  readonly path: string;
  readonly files: readonly ListedFile[];
  readonly startMs: number;
}

/** Stops a load that has met more bad rows than it may pass over. */
class LoadLost extends Error {}

export async function copyFrom(
  statement: CopyFrom,
  context: StatementContext,
): Promise<StatementResult> {
  const options = new CopyOptions(statement);
  context.execution.statement?.recorder.clock.enter('metadata');
  const load = { ...targetOf(statement, options, context), ...(await findInput(options, context)) };
  return runLoad(load, textOf(options, load.files[0]?.path ?? load.path));
}

/** Finds the faults of a COPY FROM STDIN before its data is asked for. Gives how many columns it loads. */
export function checkReceiving(statement: CopyFrom, context: StatementContext): number {
  const options = new CopyOptions(statement);
  const { table, columns } = targetOf(statement, options, context);
  context.transaction.checkWritable(table);
  const { records } = textOf(options, '') ?? {};
  if (records?.kind === 'json' && records.pathsFile) {
    throw options.fault('json', 'cannot name a file of paths when the data comes from STDIN');
  }
  return columns.length;
}

/** Loads the file that holds what the client has sent. */
export function copyReceived(
  statement: CopyFrom,
  file: StoredFile,
  context: StatementContext,
): Promise<StatementResult> {
  const options = new CopyOptions(statement);
  const target = targetOf(statement, options, context);
  const text = textOf(options, '');
  // Parquet is opened by name, as a glob.
  const name = text ? 'stdin' : literalGlob(file.path);
  const files = file.size > 0 ? [{ ...file, name }] : [];
  // The file is the warehouse's own, and the statement can name no other.
  const access = { ...context.access, confinement: undefined };
  return runLoad({ ...target, context: { ...context, access }, path: 'stdin', files }, text);
}

function targetOf(statement: CopyFrom, options: CopyOptions, context: StatementContext) {
  const table = context.findTable(statement.table, 'insert');
  const columns = loadedColumns(table, statement.columns, options.flag('explicit_ids') ?? false);
  const consume = options.flag('noload') ? checkFeed : storeFeed;
  return { table, columns, consume, startMs: Date.now() };
}

/** Undefined for Parquet. It takes the last of the options. */
function textOf(options: CopyOptions, path: string): TextLoad | undefined {
  options.ignore('compupdate', 'statupdate', 'comprows', 'freeze');
  const form = fileForm(options, path);
  const text = form.name === 'parquet' ? undefined : textLoad(options, form);
  if (!text && options.text('maxerror')?.match(/[^0]/)) {
    throw options.fault('maxerror', 'must be 0 for Parquet, whose bad rows cannot be passed over');
  }
  options.refuseOthers(`COPY from ${formatLabel(form)}`);
  return text;
}

async function runLoad(load: Load, text: TextLoad | undefined): Promise<StatementResult> {
  if (load.files.length === 0) return { ...NO_RESULT, rowsAffected: 0 };
  return text ? loadText(load, text) : loadParquet(load);
}

async function findInput(options: CopyOptions, context: StatementContext) {
  const path = options.statement.path.text;
  const credentials = credentialsOf(options);
  const jsonPaths = options.has('json') ? options.take('json')?.value : undefined;
  const named = [path, jsonPaths ?? ''];
  const first = withCredentials(context, credentials, named);
  if (!options.flag('manifest')) {
    const files = (await findFiles(path, first.access)).filter(({ name }) => name !== jsonPaths);
    return { context: first, path, files };
  }
  const entries = await readManifest(path, first.access);
  const all = withCredentials(context, credentials, [...named, ...entries.map(({ url }) => url)]);
  return { context: all, path, files: await filesOfManifest(entries, all.access) };
}

function keep({ context, table, startMs }: Load, errors: readonly LoadError[]): Promise<void> {
  const load = {
    queryId: context.execution.statement?.record.id,
    tableId: table.id,
    tableName: table.name,
    user: context.rights.user.id,
    startMs,
    errors,
  };
  return keepLoadErrors(context.transaction.home, load);
}

async function loadText(load: Load, text: TextLoad): Promise<StatementResult> {
  const { context, columns } = load;
  const { maxErrors } = text.screening;
  const name = publicPath(load.path);
  const { feed, files } = await openTextSource(name, load.files, columns, text, context.access);
  let bad: readonly BadRow[] = [];
  const isLast = ({ isFatal }: BadRow, at: number) => isFatal || at === maxErrors;
  const onBadRows = (rows: readonly BadRow[]) => {
    bad = inOrder([...bad, ...rows], files);
    if (bad.some(isLast)) throw new LoadLost();
  };
  const onRerun = () => {
    bad = [];
  };
  const execution = { ...context.execution, onBadRows, onRerun };
  try {
    const result = await load.consume(feed, load, { ...context, execution });
    const kept = bad.slice(0, MAX_KEPT_ERRORS);
    if (kept.length > 0) await keep(load, await locateRows(kept, files, context.access));
    return result;
  } catch (error) {
    if (!(error instanceof LoadLost)) throw error;
  }
  const last = bad.findIndex(isLast);
  const kept = [...bad.slice(0, Math.min(last, MAX_KEPT_ERRORS - 1)), bad[last]];
  const errors = await locateRows(kept, files, context.access);
  await keep(load, errors);
  const tooMany = `This is bad row ${last + 1}, and MAXERROR is ${maxErrors}.`;
  const note = bad[last].isFatal ? 'No row after this can be found.' : tooMany;
  throw loadFailure(errors[errors.length - 1], 'line', maxErrors > 0 ? note : undefined);
}

async function loadParquet(load: Load): Promise<StatementResult> {
  const { context, columns, files, path } = load;
  // A signed URL is listed without its query, which is needed to open it again.
  const paths = publicPath(path) === files[0].path ? [path] : files.map(({ name }) => name);
  const feed = await openParquetSource(paths, columns, context);
  try {
    return await load.consume(feed, load, context);
  } catch (error) {
    if (!(error instanceof ShoalError && /^2[23]/.test(error.sqlState))) throw error;
    const found = await findBadRow(error.condition, feed, files, columns, context);
    if (!found) throw error;
    await keep(load, [found]);
    throw loadFailure(found, 'row');
  }
}
