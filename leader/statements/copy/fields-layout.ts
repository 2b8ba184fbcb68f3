// How a load's CSV or delimited file is laid out: by the options, and by its first line.

import { quoted } from '../../../shared/errors/data-errors.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { afterLine, RecordScanner } from '../../../shared/formats/csv/record-scanner.ts';
import { FaultError } from '../../../shared/formats/text/fault.ts';
import type { Passage } from '../../../shared/formats/text/passage.ts';
import type { Layout } from '../../../shared/formats/text/scan-spec.ts';
import type { Sizes } from '../../../shared/formats/text/syntax.ts';
import { USUAL_SPLIT_BYTES } from '../../sources/text/text-options.ts';
import type { FieldsLoad } from './text-load.ts';

const DELIMITERS = [',', '|', '\t', ';'];
const ANY_RECORD = {
  maxRecordBytes: USUAL_SPLIT_BYTES,
  width: 0,
  nulls: [],
  quotedNulls: false,
  padding: false,
  skipsEmptyRows: false,
};

/** The fields of the last line that is skipped, or else of the first. None if it is broken. */
function headerFields(head: Passage, load: FieldsLoad, delimiter: string): string[] {
  const marks = load.protection.kind === 'quoting' ? load.protection : { quote: '"', escape: '\\' };
  let at = head.afterByteOrderMark();
  for (let line = 1; line < load.skipLines && at < head.length; line++) at = afterLine(head, at);
  try {
    return new RecordScanner({ ...ANY_RECORD, ...marks, delimiter }, []).fieldsAt(head, at).fields;
  } catch (error) {
    if (error instanceof FaultError) return [];
    throw error;
  }
}

function delimiterOf(head: Passage, load: FieldsLoad, width: number): string {
  const others = load.findsDelimiter && width > 1 ? [load.delimiter, ...DELIMITERS] : [];
  return others.find((each) => headerFields(head, load, each).length >= width) ?? load.delimiter;
}

/** How the line that may be a header compares with the columns' names. */
function readHeader(head: Passage, load: FieldsLoad, names: readonly string[]) {
  const fields = headerFields(head, load, delimiterOf(head, load, names.length));
  const found = fields.slice(0, names.length).map((field) => field.trim().toLowerCase());
  const wanted = names.map((name) => name.toLowerCase());
  return {
    fields,
    hasNames: wanted.every((name) => found.includes(name)),
    isInOrder: wanted.every((name, at) => name === found[at]),
  };
}

/** Fields go by position, so a header in another order would put values in the wrong columns. */
export function checkHeader(
  path: string,
  head: Passage,
  load: FieldsLoad,
  names: readonly string[],
): void {
  if (load.headerRule === 'none' || head.length === 0) return;
  const { fields, hasNames, isInOrder } = readHeader(head, load, names);
  if (isInOrder || (!hasNames && load.headerRule !== 'match')) return;
  const [found, wanted] = [fields, names].map((list) => quoted(list.join(', ')));
  const message = `file "${path}": its header is ${found}, but the columns are ${wanted}`;
  const hint = "Fields go by position. List the columns in the file's order: COPY t (b, a) FROM.";
  throw new ShoalError('badCopyFileFormat', message, { hint });
}

export function fieldsLayout(
  head: Passage,
  load: FieldsLoad,
  names: readonly string[],
  sizes: Sizes,
): Layout {
  const { protection, nullText, padding } = load;
  const width = names.length;
  const delimiter = delimiterOf(head, load, width);
  const skipLines = load.findsHeader && readHeader(head, load, names).hasNames ? 1 : load.skipLines;
  // In a wider file, a blank line is passed over anyway, and a line of delimiters is a row.
  const skipsEmptyRows = load.skipsBlankLines && width === 1;
  const rules = { ...sizes, delimiter, width, padding, skipLines, skipsEmptyRows };
  const csv = { ...rules, kind: 'csv', quotedNulls: false, header: undefined } as const;
  if (protection.kind === 'quoting') {
    return { ...csv, quote: protection.quote, escape: protection.escape, nulls: [nullText ?? ''] };
  }
  const { escapes, isQuoted } = protection;
  const word = nullText ?? '\\N';
  const nulls = word === '\\N' && escapes === 'literal' ? [word, '\\\\N'] : [word];
  if (escapes === 'none' && !isQuoted) return { ...csv, quote: '', escape: '', nulls };
  return { ...rules, kind: 'delimited', escapes, isQuoted, nulls };
}
