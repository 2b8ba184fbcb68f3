import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { compileDateFormat } from '../../../shared/formats/text/date-format.ts';
import type { Reading } from '../../../shared/formats/text/reading.ts';
import type { Packing, Sizes } from '../../../shared/formats/text/syntax.ts';
import { isNested, isTimestamp, type SqlType, VARCHAR } from '../../../shared/types/sql-type.ts';
import { parseTypeName } from '../../sql/parser.ts';
import { booleanOption, type Options, type OptionValue } from '../read-options.ts';

/** How values are spelled, as far as the user has said. */
export interface Spelling {
  readonly decimalMark?: string;
  readonly thousands?: string;
  readonly dateFormat?: string;
  readonly timestampFormat?: string;
}

/** The options that CSV and JSON share. What is undefined is to be inferred. */
export interface TextOptions {
  readonly compression: Packing['compression'] | undefined;
  readonly encoding: string | undefined;
  readonly sampleRows: number | undefined;
  readonly sizes: Sizes;
}

const MIB = 2 ** 20;
const MAX_RECORD_BYTES = 256 * MIB;
const MIN_SPLIT_BYTES = 16;
export const USUAL_SPLIT_BYTES = 4 * MIB;
const COMPRESSIONS = ['none', 'gzip', 'zstd'] as const;

export const TEXT_OPTIONS = [
  ...['columns', 'auto_detect', 'sample_size', 'compression', 'encoding', 'buffer_size'],
  ...['dateformat', 'date_format', 'timestampformat', 'timestamp_format'],
];

export function invalidOption(message: string, hint?: string): ShoalError {
  return new ShoalError('invalidParameterValue', message, { hint });
}

/** The value of an option that has several names. */
export function anyOption(options: Options, ...names: string[]): OptionValue | undefined {
  const [name, other] = names.filter((each) => options.has(each));
  if (other) throw invalidOption(`${name} and ${other} are one option, which is given twice`);
  return options.get(name);
}

export function textOption(options: Options, ...names: string[]): string | undefined {
  const value = anyOption(options, ...names);
  if (value === undefined || typeof value === 'string') return value;
  throw invalidOption(`${names[0]} must be text in single quotes`);
}

export function textsOption(options: Options, ...names: string[]): string[] | undefined {
  const value = anyOption(options, ...names);
  if (value === undefined) return undefined;
  const items: readonly OptionValue[] = Array.isArray(value) ? value : [value];
  if (items.every((item) => typeof item === 'string')) return [...items];
  throw invalidOption(`${names[0]} must be text, or a list of texts such as ['a', 'b']`);
}

export function countOption(
  options: Options,
  [min, max]: [number, number],
  ...names: string[]
): number | undefined {
  const value = anyOption(options, ...names);
  if (value === undefined) return undefined;
  if (typeof value === 'bigint' && value >= min && value <= max) return Number(value);
  throw invalidOption(`${names[0]} must be a whole number from ${min} to ${max}`);
}

/** Undefined for 'auto', as if it were not given. */
export function choiceOption<T extends string>(
  options: Options,
  name: string,
  choices: readonly T[],
): T | undefined {
  const value = textOption(options, name)?.toLowerCase() ?? 'auto';
  const choice = choices.find((each) => each === value);
  if (choice || value === 'auto' || value === 'auto_detect') return choice;
  throw invalidOption(`${name} must be one of 'auto', '${choices.join("', '")}'`);
}

export function spellingOf(options: Options): Spelling {
  const dateFormat = textOption(options, 'dateformat', 'date_format');
  const timestampFormat = textOption(options, 'timestampformat', 'timestamp_format');
  for (const format of [dateFormat, timestampFormat])
    if (format !== undefined) compileDateFormat(format);
  const thousands = textOption(options, 'thousands');
  const decimalMark =
    textOption(options, 'decimal_separator') ?? (thousands === '.' ? ',' : undefined);
  if (decimalMark !== undefined && decimalMark !== '.' && decimalMark !== ',') {
    throw invalidOption("decimal_separator must be '.' or ','");
  }
  if (thousands !== undefined && (!/^[^\d+-]?$/u.test(thousands) || thousands === decimalMark)) {
    throw invalidOption('thousands must be one character, and differ from decimal_separator');
  }
  return { decimalMark, thousands, dateFormat, timestampFormat };
}

export function encodingNamed(name: string | undefined): string | undefined {
  try {
    return name && new TextDecoder(name.replace(/^latin-/i, 'latin')).encoding;
  } catch {
    throw invalidOption(
      `there is no encoding "${name}"`,
      "Try 'utf-8', 'utf-16' or 'windows-1252'.",
    );
  }
}

/** `limitNames` are those of the option that bounds a record, and `usualLimit` is its default. */
export function parseTextOptions(
  options: Options,
  limitNames: readonly string[],
  usualLimit: number,
): TextOptions {
  const bounds: [number, number] = [MIN_SPLIT_BYTES, MAX_RECORD_BYTES];
  const splitBytes = countOption(options, bounds, 'buffer_size');
  const maxRecordBytes =
    countOption(options, bounds, ...limitNames) ?? Math.min(usualLimit, splitBytes ?? usualLimit);
  if (splitBytes !== undefined && splitBytes < maxRecordBytes) {
    throw invalidOption(`buffer_size cannot be less than ${limitNames[0]}`);
  }
  if (booleanOption(options, 'auto_detect') === false && !options.has('columns')) {
    throw invalidOption('with auto_detect = false, columns must be given');
  }
  const sampleRows = countOption(options, [-1, Number.MAX_SAFE_INTEGER], 'sample_size');
  if (sampleRows === 0) throw invalidOption('sample_size must be a number of rows, or -1 for all');
  return {
    compression: choiceOption(options, 'compression', COMPRESSIONS),
    encoding: encodingNamed(textOption(options, 'encoding')) || undefined,
    sampleRows: sampleRows === -1 ? Number.POSITIVE_INFINITY : sampleRows,
    sizes: {
      maxRecordBytes,
      splitBytes: splitBytes ?? Math.max(maxRecordBytes, USUAL_SPLIT_BYTES),
    },
  };
}

export function readingOf(type: SqlType, spelling: Spelling): Reading {
  if (isNested(type)) {
    const inner =
      type.kind === 'struct'
        ? type.fields.map((field) => field.type)
        : [type.kind === 'list' ? type.element : type.value];
    return { type, inferred: false, parts: inner.map((part) => readingOf(part, spelling)) };
  }
  const { decimalMark, thousands, dateFormat, timestampFormat } = spelling;
  const format =
    type.kind === 'date' ? dateFormat : isTimestamp(type) ? timestampFormat : undefined;
  return { type, inferred: false, decimalMark, thousands, dateFormat: format };
}

/** How to read a type that the user has named. */
export function declaredReading(name: OptionValue, spelling: Spelling): Reading {
  if (typeof name !== 'string')
    throw invalidOption("a column's type must be text, such as 'INTEGER'");
  if (name.trim().toLowerCase() === 'json') return { type: VARCHAR, inferred: false, raw: true };
  try {
    return readingOf(parseTypeName(name), spelling);
  } catch (error) {
    // Its offset is not one in the statement.
    if (!(error instanceof ShoalError)) throw error;
    throw new ShoalError(error.condition, `in the type '${name}': ${error.message}`, {
      hint: error.hint,
    });
  }
}

export function columnsOption(
  options: Options,
  spelling: Spelling,
): Map<string, Reading> | undefined {
  const value = options.get('columns');
  if (value === undefined) return undefined;
  if (!(value instanceof Map) || value.size === 0) {
    throw invalidOption("columns must be like {'id': 'INTEGER', 'name': 'VARCHAR'}");
  }
  return new Map([...value].map(([name, type]) => [name, declaredReading(type, spelling)]));
}
