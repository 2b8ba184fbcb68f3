import {
  afterLine,
  type Dialect,
  RecordScanner,
} from '../../../shared/formats/csv/record-scanner.ts';
import { FaultError } from '../../../shared/formats/text/fault.ts';
import type { Passage } from '../../../shared/formats/text/passage.ts';
import type { CsvOptions } from './csv-options.ts';

/** A record of a file's head that is not empty. */
export interface Row {
  /** How many lines lie above it. */
  readonly line: number;
  /** None if its quotes are broken. */
  readonly fields: readonly string[];
}

export interface Trial {
  readonly dialect: Dialect;
  readonly rows: readonly Row[];
  /** The most frequent number of fields, and the share of the rows that have it. */
  readonly width: number;
  readonly share: number;
}

/** Where two fit equally well, the comma is more likely part of the values. */
const DELIMITERS = ['\t', ';', '|', ','];
const TRIAL_ROWS = 1000;
const TRIAL_BYTES = 64 * 1024;
const MAX_BROKEN_ROWS = 30;
const NO_RULES = { width: 0, nulls: [], quotedNulls: false, padding: false, skipsEmptyRows: false };

function rowsOf(head: Passage, start: number, firstLine: number, dialect: Dialect): Row[] {
  const scanner = new RecordScanner({ ...dialect, ...NO_RULES }, []);
  const rows: Row[] = [];
  let [at, line, broken] = [start, firstLine, 0];
  while (at < head.length && rows.length < TRIAL_ROWS && broken < MAX_BROKEN_ROWS) {
    if (at - start > TRIAL_BYTES && rows.length > MAX_BROKEN_ROWS) break;
    let record = { fields: [] as string[], end: afterLine(head, at) };
    try {
      record = scanner.fieldsAt(head, at);
    } catch (error) {
      if (!(error instanceof FaultError)) throw error;
      if (scanner.reached >= head.length && !head.isLast) break;
      broken++;
    }
    const { fields, end } = record;
    if (end >= head.length && !head.isLast && rows.length > 0) break;
    if (fields.length === 0 || fields.some((field) => field.trim() !== ''))
      rows.push({ line, fields });
    for (; at < end; at = afterLine(head, at)) line++;
  }
  return rows;
}

function attempt(head: Passage, start: number, firstLine: number, dialect: Dialect): Trial {
  const rows = rowsOf(head, start, firstLine, dialect);
  const counts = new Map<number, number>();
  for (const { fields } of rows) counts.set(fields.length, (counts.get(fields.length) ?? 0) + 1);
  counts.delete(0);
  const [width, count] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0]).at(0) ?? [1, 0];
  return { dialect, rows, width, share: count / Math.max(rows.length, 1) };
}

/** The marks that part the head's lines most evenly. A line such as `sep=;` names the separator. */
export function findDialect(
  head: Passage,
  options: CsvOptions,
  path: string,
): Trial & { skipped: number } {
  let start = head.afterByteOrderMark();
  const named = /^"?sep=(.)"?[,;\t]*[\r\n]*$/i.exec(head.text(start, afterLine(head, start)))?.[1];
  const skipped = Math.max(options.skip ?? 0, named ? 1 : 0);
  for (let line = 0; line < skipped && start < head.length; line++) start = afterLine(head, start);

  const usual = /\.tsv\b/i.test(path) ? '\t' : ',';
  const given = options.delimiter ?? named;
  const has = (text: string) => head.buffer.subarray(0, start + TRIAL_BYTES).includes(text, start);
  const delimiters = given ? [given] : DELIMITERS.filter((each) => each === usual || has(each));
  const trials = delimiters.flatMap((delimiter) => {
    const others = [...(has(`${delimiter}'`) ? ["'"] : []), ...(delimiter === '\t' ? [''] : [])];
    return (options.quote === undefined ? ['"', ...others] : [options.quote]).flatMap((quote) => {
      const escapes = quote && has(`\\${quote}`) ? [quote, '\\'] : [quote];
      return (options.escape === undefined ? escapes : [options.escape]).map((escaper) =>
        attempt(head, start, skipped, {
          delimiter,
          quote,
          escape: escaper,
          maxRecordBytes: options.sizes.maxRecordBytes,
        }),
      );
    });
  });
  const merit = ({ width, share, dialect }: Trial) => {
    if (width === 1) return (dialect.delimiter === usual ? share : 0) - 1;
    return width === options.width ? share + 1 : share;
  };
  const best = trials.reduce((most, trial) => (merit(trial) > merit(most) ? trial : most));
  // Those who type a space after every separator do not mean it as part of a value.
  const delimiter = `${best.dialect.delimiter} `;
  const spaced =
    !given && has(delimiter) && attempt(head, start, skipped, { ...best.dialect, delimiter });
  const isSpaced =
    spaced && best.width > 1 && spaced.width === best.width && spaced.share >= best.share;
  return { ...(isSpaced ? spaced : best), skipped };
}
