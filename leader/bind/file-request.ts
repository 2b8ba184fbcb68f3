import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { type SqlType, TIMESTAMPTZ, VARCHAR } from '../../shared/types/sql-type.ts';
import { castTo } from '../functions/coerce.ts';
import type { OpenRequest, Reader } from '../sources/open-request.ts';
import type { Options, OptionValue } from '../sources/read-options.ts';
import type * as ast from '../sql/ast.ts';
import { syntaxError, unsupported } from '../sql/errors.ts';
import type { Binder } from './binder.ts';
import { constantValue, isConstant } from './constant.ts';
import { emptyScope } from './scope.ts';

const READERS = new Map<string, Reader>([
  ['read_parquet', 'read_parquet'],
  ['parquet_scan', 'read_parquet'],
  ['read_csv', 'read_csv'],
  ['read_csv_auto', 'read_csv'],
  ['read_json', 'read_json'],
  ['read_json_auto', 'read_json'],
  ['read_ndjson', 'read_ndjson'],
  ['read_ndjson_auto', 'read_ndjson'],
]);

export const FILE_FUNCTIONS = [...READERS.keys(), 'iceberg_scan'];

/** The options of iceberg_scan that may follow its path without their names. */
const ICEBERG_POSITIONS = ['allow_moved_paths', 'snapshot_id', 'timestamp'];
/** Ids go as text, since a datum does not tell 15 from 1.5. */
const ICEBERG_TYPES = new Map([
  ['snapshot_id', VARCHAR],
  ['snapshot_from_id', VARCHAR],
  ['version', VARCHAR],
  ['timestamp', TIMESTAMPTZ],
  ['snapshot_from_timestamp', TIMESTAMPTZ],
]);

/** Which files a table in FROM reads, and how. */
export interface FileRequest {
  readonly function: OpenRequest['function'];
  readonly paths: readonly string[];
  readonly options: Options;
}

export function readsFiles(table: ast.TableReference): table is ast.FileTable | ast.TableFunction {
  return (
    table.kind === 'file' || (table.kind === 'function' && FILE_FUNCTIONS.includes(table.name))
  );
}

/** The arguments are constants, so this needs nothing from the catalog and runs ahead of binding. */
export function bindFileRequest(
  binder: Binder,
  table: ast.FileTable | ast.TableFunction,
): FileRequest {
  if (table.kind === 'file')
    return { function: undefined, paths: [table.path], options: new Map() };
  if (table.name === 'iceberg_scan') return bindIcebergScan(binder, table);

  const [files, extra] = table.args;
  const written = files?.kind === 'list' ? files.items : table.args;
  const usage = "a path, or a list of paths such as ['a', 'b']";
  const paths = bindPaths(binder, table, extra ? [] : written, usage);
  return { function: READERS.get(table.name), paths, options: bindOptions(binder, table) };
}

function bindIcebergScan(binder: Binder, table: ast.TableFunction): FileRequest {
  const [path, ...rest] = table.args;
  const fits = path && path.kind !== 'list' && rest.length <= ICEBERG_POSITIONS.length;
  const usage = `one path, then perhaps ${ICEBERG_POSITIONS.join(', ')}`;
  const paths = bindPaths(binder, table, fits ? [path] : [], usage);
  const placed = rest.map((value, at) => ({
    name: { text: ICEBERG_POSITIONS[at], offset: value.offset },
    value,
  }));
  const named = { ...table, options: [...placed, ...table.options] };
  return { function: 'iceberg_scan', paths, options: bindOptions(binder, named, ICEBERG_TYPES) };
}

function evaluate(
  binder: Binder,
  { name }: ast.TableFunction,
  syntax: ast.Expression,
  type?: SqlType,
): Datum {
  const expr = binder.expression(syntax, emptyScope(name));
  if (isConstant(expr)) return constantValue(binder, type ? castTo(expr, type) : expr);
  throw unsupported(`an argument of ${name} that is not a constant`, syntax.offset);
}

function bindPaths(
  binder: Binder,
  table: ast.TableFunction,
  written: readonly ast.Expression[],
  usage: string,
): string[] {
  const paths = written.map((syntax) => evaluate(binder, table, syntax));
  if (paths.length > 0 && paths.every((path) => typeof path === 'string')) return paths;
  const hint = written.some(({ kind }) => kind === 'parameter')
    ? 'The columns depend on the files, so the path needs a value before they can be described.'
    : undefined;
  throw new ShoalError('invalidParameterValue', `${table.name} takes ${usage}`, { hint });
}

/** The options in `types` are cast to theirs. */
function bindOptions(
  binder: Binder,
  table: ast.TableFunction,
  types?: ReadonlyMap<string, SqlType>,
): Options {
  const evaluateOption = (syntax: ast.Expression): OptionValue => {
    if (syntax.kind === 'list') return syntax.items.map(evaluateOption);
    if (syntax.kind !== 'struct') return evaluate(binder, table, syntax);
    const fields = new Map<string, OptionValue>();
    for (const { name, value } of syntax.fields) {
      if (fields.has(name.text)) throw syntaxError(`"${name.text}" is given twice`, name.offset);
      fields.set(name.text, evaluateOption(value));
    }
    return fields;
  };
  const options = new Map<string, OptionValue>();
  for (const { name, value } of table.options) {
    const key = name.text.toLowerCase();
    if (options.has(key)) throw syntaxError(`option "${key}" is given twice`, name.offset);
    const type = types?.get(key);
    options.set(key, type ? evaluate(binder, table, value, type) : evaluateOption(value));
  }
  return options;
}
