// What the options of COPY FROM say of CSV, delimited and JSON files.

import type { ColumnRules, Reading } from '../../../shared/formats/text/reading.ts';
import type { Screening } from '../../../shared/formats/text/screen.ts';
import { isTimestamp, type SqlType } from '../../../shared/types/sql-type.ts';
import type { ColumnDefinition } from '../../catalog/objects.ts';
import { sessionZone } from '../../functions/session-zone.ts';
import { encodingNamed, readingOf, type TextOptions } from '../../sources/text/text-options.ts';
import { placed } from '../../sql/errors.ts';
import { compressionOption, type Dialect, dialectOf, type FileForm } from './file-form.ts';
import { momentSpelling } from './moment-formats.ts';
import type { CopyOptions } from './options.ts';

export interface FieldsLoad extends Dialect {
  readonly kind: 'fields';
  readonly skipLines: number;
  readonly padding: boolean;
  readonly skipsBlankLines: boolean;
  /** What is to be found from each file's first line, as DuckDB's users expect. */
  readonly findsDelimiter: boolean;
  readonly findsHeader: boolean;
  /** A header must name the columns in their order: always, only if it names them all, or never. */
  readonly headerRule: 'match' | 'order' | 'none';
}

export interface JsonLoad {
  readonly kind: 'json';
  readonly ignoresCase: boolean;
  readonly pathsFile: string | undefined;
}

export interface TextLoad extends Pick<TextOptions, 'compression' | 'encoding'> {
  readonly records: FieldsLoad | JsonLoad;
  readonly screening: Screening;
  readingOf(column: ColumnDefinition): Reading;
}

/** Redshift's limit. */
const MAX_ERRORS = 100_000;
const MAX_HEADER_LINES = 2 ** 30;

function fieldsLoad(options: CopyOptions, form: FileForm): FieldsLoad {
  const { statement } = options;
  const mustMatch = options.take('header')?.value?.toLowerCase() === 'match';
  const header = mustMatch || options.flag('header');
  const skipped = options.count('ignoreheader', MAX_HEADER_LINES);
  const skipLines = (skipped ?? 0) + (header ? 1 : 0);
  const isOpen = form.name === 'csv' && form.isImplied;
  const hasBareOptions = !statement.isParenthesized && statement.options.length > 0;
  const findsHeader = isOpen && (header ?? skipped) === undefined && !hasBareOptions;
  const listsColumns = statement.kind === 'copyFrom' && statement.columns.length > 0;
  const mindsOrder = !listsColumns && (findsHeader || skipLines > 0);
  return {
    kind: 'fields',
    ...dialectOf(options, form, 'removequotes'),
    skipLines,
    padding: options.flag('fillrecord') ?? false,
    skipsBlankLines: options.flag('ignoreblanklines') ?? false,
    findsDelimiter: isOpen && !options.has('delimiter'),
    findsHeader,
    headerRule: mustMatch ? 'match' : mindsOrder ? 'order' : 'none',
  };
}

function jsonLoad(options: CopyOptions): JsonLoad {
  options.ignore('ignoreblanklines');
  const given = options.take('json')?.value ?? 'auto ignorecase';
  const word = given.trim().toLowerCase().replace(/\s+/, ' ');
  if (word === 'noshred') throw options.fault('json', "'noshred' is not supported");
  const isAuto = word === 'auto' || word === 'auto ignorecase';
  return { kind: 'json', ignoresCase: word !== 'auto', pathsFile: isAuto ? undefined : given };
}

function encodingOption(options: CopyOptions): string | undefined {
  const name = options.text('encoding')?.replace(/^utf(?=16)/i, 'utf-');
  try {
    return encodingNamed(name?.replace(/^win(?=\d)/i, 'windows-'));
  } catch (error) {
    throw placed(error, options.take('encoding')?.name.offset ?? 0);
  }
}

function replacementOption(options: CopyOptions): number | undefined {
  const option = options.take('acceptinvchars');
  if (!option) return undefined;
  const { value = '?' } = option;
  if (/^[ -~]$/.test(value)) return value.charCodeAt(0);
  throw options.fault('acceptinvchars', 'takes one printable ASCII character');
}

export function textLoad(options: CopyOptions, form: FileForm): TextLoad {
  options.ignore('roundec');
  const dates = momentSpelling(options, 'dateformat');
  const timestamps = momentSpelling(options, 'timeformat');
  const [blanks, empties] = ['blanksasnull', 'emptyasnull'].map((name) => options.flag(name));
  const nullIf = blanks ? 'blank' : empties ? 'empty' : undefined;
  const truncates = options.flag('truncatecolumns');
  const trims = options.flag('trimblanks');
  const acceptsAnyDate = options.flag('acceptanydate');
  const rulesOf = ({ type, required, length, padded }: ColumnDefinition): ColumnRules =>
    type.kind === 'varchar'
      ? { required, length, truncates, trims: trims || padded, nullIf }
      : { required, nullsMisfits: acceptsAnyDate && (type.kind === 'date' || isTimestamp(type)) };
  const spellingFor = (type: SqlType) =>
    type.kind === 'date' ? dates : isTimestamp(type) ? timestamps : {};
  const isOfClient = options.statement.usesClient && form.name !== 'json';
  const postgresZone = isOfClient ? sessionZone().name : undefined;
  return {
    records: form.name === 'json' ? jsonLoad(options) : fieldsLoad(options, form),
    compression: compressionOption(options),
    encoding: encodingOption(options) || undefined,
    screening: {
      maxErrors: options.count('maxerror', MAX_ERRORS) ?? 0,
      replacement: replacementOption(options),
    },
    readingOf: (column) => ({
      ...readingOf(column.type, {}),
      ...spellingFor(column.type),
      rules: rulesOf(column),
      postgresZone,
    }),
  };
}
