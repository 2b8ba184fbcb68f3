import { quoteLiteral } from '../../shared/runtime/scalar/quoting.ts';
import type { OptionValue } from '../sources/read-options.ts';
import { concealUrls } from '../sql/conceal.ts';
import type { FileRequest } from './file-request.ts';

const MAX_CHARACTERS = 2000;

/** SQL that reads the same files in FROM. Undefined if it is very long, or would show a credential. */
export function printFileRequest({ function: reader, paths, options }: FileRequest) {
  // A moment has become a bare number, which would not be read back as one.
  if (reader === 'iceberg_scan' && [...options.keys()].some((name) => name.endsWith('timestamp'))) {
    return undefined;
  }
  const files = printValue(paths.length === 1 ? paths[0] : [...paths]);
  const named = [...options].map(([name, value]) => `, ${name} = ${printValue(value)}`);
  const sql = reader ? `${reader}(${files}${named.join('')})` : files;
  return sql.length <= MAX_CHARACTERS && concealUrls(sql) === sql ? sql : undefined;
}

function printValue(value: OptionValue): string {
  if (typeof value === 'string') return quoteLiteral(value);
  if (Array.isArray(value)) return `[${value.map(printValue).join(', ')}]`;
  if (!(value instanceof Map)) return String(value);
  return `{${[...value].map(([name, each]) => `${quoteLiteral(name)}: ${printValue(each)}`).join(', ')}}`;
}
