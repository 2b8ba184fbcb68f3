// The options that loads and exports share: which format the files have, and which dialect of it.

import { publicPath } from '../../../shared/storage/public-path.ts';
import type { Backslashing, CsvQuoting } from '../../../shared/task/file-format.ts';
import { isDelimiter, MAX_DELIMITER_BYTES } from '../../sources/text/csv-options.ts';
import { unsupported } from '../../sql/errors.ts';
import type { CopyOptions } from './options.ts';

/** `delimited` is Redshift's default, and `text` PostgreSQL's. */
export type FormatName = 'parquet' | 'json' | 'csv' | 'text' | 'delimited';

export interface FileForm {
  readonly name: FormatName;
  /** Whether no option names it, as in DuckDB. */
  readonly isImplied: boolean;
  readonly isTsv: boolean;
}

export interface Dialect {
  readonly delimiter: string;
  readonly protection: CsvQuoting | Backslashing;
  /** Undefined unless it is given. */
  readonly nullText: string | undefined;
}

const NAMES = ['parquet', 'json', 'csv', 'text'] as const;
const CODECS = ['gzip', 'zstd', 'none', 'uncompressed', 'auto'] as const;
const EXTENSION = /\.(?:(parquet)|([ct]sv)|(jsonl?|ndjson))(?:\.gz|\.zst)?$/i;
/** Any other option in parentheses is DuckDB's, or asks for CSV. */
const TEXT_OPTIONS = ['delimiter', 'null', 'header', 'encoding', 'freeze'];

function namedFormat(options: CopyOptions): FormatName | undefined {
  const text = options.text('format')?.toLowerCase();
  const bare = options.oneOf(...NAMES);
  if (text === undefined) return bare;
  if (bare) throw options.fault(bare, 'cannot be combined with FORMAT');
  const name = text === 'ndjson' || text === 'jsonl' ? 'json' : NAMES.find((it) => it === text);
  if (name) return name;
  const feature = /^[a-z]{1,12}$/.test(text) ? `FORMAT ${text.toUpperCase()}` : 'this FORMAT';
  const { offset } = options.take('format')?.name ?? options.statement;
  throw unsupported(feature, offset, `The formats are ${NAMES.join(', ')}.`);
}

/** `path` is one whose extension may tell. */
export function fileForm(options: CopyOptions, path: string): FileForm {
  const [, parquet, separated, json] = EXTENSION.exec(publicPath(path)) ?? [];
  const isTsv = separated?.toLowerCase() === 'tsv';
  const named = namedFormat(options);
  if (named) return { name: named, isImplied: false, isTsv: false };
  const { isParenthesized, usesClient, options: given } = options.statement;
  if (usesClient) return { name: 'text', isImplied: false, isTsv: false };
  const isDelimited =
    !isParenthesized &&
    ['delimiter', 'escape', 'removequotes', 'addquotes'].some((name) => options.has(name));
  const listed = given.every(({ name }) => TEXT_OPTIONS.includes(name.text)) ? 'text' : 'csv';
  const other = separated ? 'csv' : isParenthesized ? listed : 'delimited';
  const name = isDelimited ? 'delimited' : parquet ? 'parquet' : json ? 'json' : other;
  return { name, isImplied: true, isTsv };
}

export function formatLabel({ name }: FileForm): string {
  return name === 'delimited'
    ? 'delimited text'
    : name === 'parquet'
      ? 'Parquet'
      : name.toUpperCase();
}

/** What GZIP, ZSTD or COMPRESSION says. */
export function compressionOption<Other extends string = never>(
  options: CopyOptions,
  ...others: Other[]
): 'gzip' | 'zstd' | 'none' | NoInfer<Other> | undefined {
  const bare = options.oneOf('gzip', 'zstd');
  const named = options.choice<(typeof CODECS)[number] | Other>(
    'compression',
    ...CODECS,
    ...others,
  );
  if (bare && named) throw options.fault(bare, 'cannot be combined with COMPRESSION');
  if (named === 'uncompressed') return 'none';
  return named === 'auto' ? undefined : (bare ?? named);
}

function markOption(options: CopyOptions, name: string, delimiter: string): string | undefined {
  const mark = options.text(name);
  if (mark === undefined || (/^[!-~]$/.test(mark) && !delimiter.includes(mark))) return mark;
  throw options.fault(name, 'must be one ASCII character, other than the delimiter');
}

function protectionOf(
  options: CopyOptions,
  { name }: FileForm,
  delimiter: string,
  quotesFlag: string,
): Dialect['protection'] {
  if (name === 'text') return { kind: 'backslashing', escapes: 'letters', isQuoted: false };
  if (name === 'delimited') {
    const escapes = options.flag('escape') ? 'literal' : 'none';
    return { kind: 'backslashing', escapes, isQuoted: options.flag(quotesFlag) ?? false };
  }
  const quote = markOption(options, 'quote', delimiter) ?? '"';
  if (options.has('escape') && options.take('escape')?.value === undefined) {
    throw options.fault('escape', 'cannot be combined with CSV, unless it names a character');
  }
  const escaper = markOption(options, 'escape', delimiter) ?? quote;
  return { kind: 'quoting', quote, escape: escaper, quotesAll: false };
}

/** `quotesFlag` is the option that says that the fields of delimited text lie in quotes. */
export function dialectOf(options: CopyOptions, form: FileForm, quotesFlag: string): Dialect {
  const usual = form.name === 'delimited' ? '|' : form.name === 'text' || form.isTsv ? '\t' : ',';
  const delimiter = options.text('delimiter')?.replaceAll('\\t', '\t') ?? usual;
  if (!isDelimiter(delimiter)) {
    throw options.fault(
      'delimiter',
      `must be 1 to ${MAX_DELIMITER_BYTES} bytes, and no line break`,
    );
  }
  const protection = protectionOf(options, form, delimiter, quotesFlag);
  const isSpecial =
    protection.kind === 'quoting'
      ? delimiter.includes(protection.quote)
      : (protection.escapes !== 'none' && /[\\a-z\d]/i.test(delimiter)) ||
        (protection.isQuoted && /["']/.test(delimiter));
  if (isSpecial) throw options.fault('delimiter', 'could be taken for a quote or an escape');
  const nullText = options.text('null');
  if (nullText && (nullText.includes(delimiter) || /[\r\n]/.test(nullText))) {
    throw options.fault('null', 'cannot hold the delimiter or a line break');
  }
  return { delimiter, protection, nullText };
}
