import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { Reader } from '../sources/open-request.ts';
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

export const FILE_FUNCTIONS = [...READERS.keys()];

/** Which files a table in FROM reads, and how. */
export interface FileRequest {
  readonly function: Reader | undefined;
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

  const evaluate = (syntax: ast.Expression): Datum => {
    const expr = binder.expression(syntax, emptyScope(table.name));
    if (isConstant(expr)) return constantValue(binder, expr);
    throw unsupported(`an argument of ${table.name} that is not a constant`, syntax.offset);
  };
  const [files, extra] = table.args;
  const written = files?.kind === 'list' ? files.items : table.args;
  const paths = extra ? [] : written.map(evaluate);
  if (paths.length === 0 || !paths.every((path) => typeof path === 'string')) {
    const message = `${table.name} takes a path, or a list of paths such as ['a', 'b']`;
    const hint = written.some(({ kind }) => kind === 'parameter')
      ? 'The columns depend on the files, so the path needs a value before they can be described.'
      : undefined;
    throw new ShoalError('invalidParameterValue', message, { hint });
  }

  const evaluateOption = (syntax: ast.Expression): OptionValue => {
    if (syntax.kind === 'list') return syntax.items.map(evaluateOption);
    if (syntax.kind !== 'struct') return evaluate(syntax);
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
    options.set(key, evaluateOption(value));
  }
  return { function: READERS.get(table.name), paths, options };
}
