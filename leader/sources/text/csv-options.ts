import type { Reading } from '../../../shared/formats/text/reading.ts';
import { isNested, typeName } from '../../../shared/types/sql-type.ts';
import { booleanOption, type Options } from '../read-options.ts';
import {
  anyOption,
  columnsOption,
  countOption,
  declaredReading,
  invalidOption,
  parseTextOptions,
  type Spelling,
  spellingOf,
  TEXT_OPTIONS,
  type TextOptions,
  textOption,
  textsOption,
} from './text-options.ts';

export interface CsvOptions extends TextOptions {
  readonly delimiter: string | undefined;
  readonly quote: string | undefined;
  readonly escape: string | undefined;
  readonly header: boolean | undefined;
  readonly skip: number | undefined;
  /** How many fields there are, if `columns` says so. */
  readonly width: number | undefined;
  readonly names: readonly string[];
  /** By a column's name, or by its place. */
  readonly types: ReadonlyMap<string | number, Reading>;
  readonly allVarchar: boolean;
  readonly nulls: readonly string[];
  readonly quotedNulls: boolean;
  readonly padding: boolean;
  readonly skipsEmptyRows: boolean | undefined;
  readonly spelling: Spelling;
}

const MAX_LINE_BYTES = 2 * 2 ** 20;
export const MAX_DELIMITER_BYTES = 4;
const LIMIT_NAMES = ['max_line_size', 'maximum_line_size'];
const DELIMITER_NAMES = ['delim', 'sep', 'delimiter'];
const TYPES_NAMES = ['types', 'dtypes', 'column_types'];

export const CSV_OPTIONS = [
  ...DELIMITER_NAMES,
  ...['quote', 'escape', 'header', 'skip', 'names', 'column_names', 'all_varchar', 'nullstr'],
  ...['allow_quoted_nulls', 'null_padding', 'skip_empty_rows', 'decimal_separator', 'thousands'],
  ...TYPES_NAMES,
  ...LIMIT_NAMES,
  ...TEXT_OPTIONS,
];

function markOption(options: Options, name: string, delimiter = ''): string | undefined {
  const mark = textOption(options, name);
  if (mark === undefined || mark === '' || (/^[!-~]$/.test(mark) && !delimiter.includes(mark)))
    return mark;
  throw invalidOption(`${name} must be one ASCII character that is not the separator, or ''`);
}

export function isDelimiter(text: string): boolean {
  return /^[^\r\n\0]+$/.test(text) && Buffer.byteLength(text) <= MAX_DELIMITER_BYTES;
}

function delimiterOption(options: Options): string | undefined {
  const delimiter = textOption(options, ...DELIMITER_NAMES)?.replaceAll('\\t', '\t');
  if (delimiter === undefined || isDelimiter(delimiter)) return delimiter;
  throw invalidOption(`delim must be 1 to ${MAX_DELIMITER_BYTES} bytes, and no line break`);
}

function typesOption(options: Options, spelling: Spelling): Map<string | number, Reading> {
  const value = anyOption(options, ...TYPES_NAMES) ?? [];
  if (!(value instanceof Map) && !Array.isArray(value)) {
    throw invalidOption("types must be like {'id': 'INTEGER'} or ['INTEGER', 'VARCHAR']");
  }
  return new Map([...value.entries()].map(([key, name]) => [key, declaredReading(name, spelling)]));
}

export function parseCsvOptions(options: Options): CsvOptions {
  const spelling = spellingOf(options);
  const columns = columnsOption(options, spelling);
  const names = textsOption(options, 'names', 'column_names');
  const given = typesOption(options, spelling);
  if (columns && (names || given.size > 0))
    throw invalidOption('columns cannot be given with names or types');
  const types = columns ? new Map([...columns.values()].entries()) : given;
  const nested = [...types.values()].find(({ type }) => isNested(type));
  if (nested) throw invalidOption(`a CSV field cannot be read as ${typeName(nested.type)}`);

  const usual =
    booleanOption(options, 'auto_detect') === false
      ? { delimiter: ',', header: false, skip: 0 }
      : undefined;
  const delimiter = delimiterOption(options) ?? usual?.delimiter;
  return {
    ...parseTextOptions(options, LIMIT_NAMES, MAX_LINE_BYTES),
    delimiter,
    quote: markOption(options, 'quote', delimiter),
    escape: markOption(options, 'escape', delimiter),
    header: booleanOption(options, 'header') ?? usual?.header,
    skip: countOption(options, [0, 2 ** 30], 'skip') ?? usual?.skip,
    width: columns?.size,
    names: columns ? [...columns.keys()] : (names ?? []),
    types,
    allVarchar: booleanOption(options, 'all_varchar') ?? false,
    nulls: textsOption(options, 'nullstr') ?? [''],
    quotedNulls: booleanOption(options, 'allow_quoted_nulls') ?? true,
    padding: booleanOption(options, 'null_padding') ?? false,
    skipsEmptyRows: booleanOption(options, 'skip_empty_rows'),
    spelling,
  };
}
