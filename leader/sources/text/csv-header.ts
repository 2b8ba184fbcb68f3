import type { Row, Trial } from './csv-dialect.ts';
import type { CsvOptions } from './csv-options.ts';
import { type Candidate, TypeGuess } from './type-guess.ts';

/** Where a file's table begins. */
export interface Top {
  /** The header, or the first record. Undefined if the file has no rows. */
  readonly row: Row | undefined;
  readonly isHeader: boolean;
  readonly width: number;
}

const MAX_TITLE_ROWS = 30;
const JUDGED_ROWS = 50;
const YEAR = /^(?:19|20)\d\d$/;

function filledCount({ fields }: Row): number {
  return fields.filter((field) => field.trim() !== '').length;
}

/** The number of fields, without the empty ones at the end. */
function extentOf({ fields }: Row): number {
  return fields.findLastIndex((field) => field.trim() !== '') + 1;
}

class HeaderJudge {
  constructor(
    private readonly rows: readonly Row[],
    private readonly options: CsvOptions,
    private readonly candidates: readonly Candidate[],
  ) {}

  /** 'names' if the row has text where those below have a type, 'values' if it has that type too. */
  verdict(index: number): 'names' | 'values' | 'unclear' {
    const below = this.rows.slice(index + 1, index + JUDGED_ROWS);
    if (this.hasYears(index)) return 'names';
    let fits = false;
    for (const [field, text] of this.rows[index].fields.entries()) {
      if (text.trim() === '' || this.options.nulls.includes(text)) continue;
      const guess = this.guessOf(below.map(({ fields }) => fields[field] ?? ''));
      if (guess.isText && !guess.isEmpty) continue;
      const isTyped = !guess.isText;
      guess.addText(text);
      if (guess.isText && isTyped) return 'names';
      fits ||= !guess.isText && (isTyped || /\d/.test(text));
    }
    return fits ? 'values' : 'unclear';
  }

  isAllText(index: number): boolean {
    if (this.hasYears(index)) return true;
    return this.rows[index].fields.every((text) => !/\d/.test(text) || this.guessOf([text]).isText);
  }

  /** Whether the row's numbers are a run of years, above values that are no years. */
  private hasYears(index: number): boolean {
    const { fields } = this.rows[index];
    const places = [...fields.keys()].filter((at) => /^[\d.,-]+$/.test(fields[at]));
    const isRun = places.every(
      (at, k) =>
        YEAR.test(fields[at]) && (k === 0 || Math.abs(+fields[at] - +fields[places[k - 1]]) === 1),
    );
    const below = this.rows.at(index + 1)?.fields;
    return places.length > 1 && isRun && places.every((at) => below && !YEAR.test(below[at]));
  }

  private guessOf(texts: readonly string[]): TypeGuess {
    const guess = new TypeGuess(this.candidates);
    for (const text of texts) if (!this.options.nulls.includes(text)) guess.addText(text);
    return guess;
  }
}

/** Sparse rows are passed over as a title only if what follows them is plainly a header. */
function titleRows({ rows, width, dialect }: Trial, judge: HeaderJudge): number {
  const used = Math.max(...rows.filter(({ fields }) => fields.length === width).map(extentOf));
  const isFull = (row: Row) =>
    filledCount(row) > Math.max(1, width / 2) && row.fields.length >= used;
  const top = rows.slice(0, MAX_TITLE_ROWS);
  const uncommented = top.findIndex((row) => isFull(row) && !row.fields[0].startsWith('#'));
  if (uncommented > 0 && judge.isAllText(uncommented) && judge.verdict(uncommented) === 'names')
    return uncommented;

  const index = top.findIndex(isFull);
  if (index <= 0 || !judge.isAllText(index)) return 0;
  const isLone = (row: Row) => filledCount(row) <= 1 && (width > 2 || row.fields.length === 1);
  const verdict = judge.verdict(index);
  // A word above lines such as `Smith, John` may as well be the header of one column.
  const mayBeProse = dialect.delimiter === ', ';
  const isPlain =
    verdict === 'names' ||
    (verdict === 'unclear' && !mayBeProse && top.slice(0, index).every(isLone));
  return isPlain ? index : 0;
}

export function findTop(trial: Trial, options: CsvOptions, candidates: readonly Candidate[]): Top {
  const judge = new HeaderJudge(trial.rows, options, candidates);
  const mayHaveTitle = options.skip === undefined && options.header !== false && !options.padding;
  const index = mayHaveTitle ? titleRows(trial, judge) : 0;
  const rows = trial.rows.slice(index);
  const row = rows.at(0);
  if (!row) return { row, isHeader: false, width: options.width ?? options.names.length };

  const isNamed = () =>
    options.names.every((name, at) => name.toLowerCase() === row.fields[at]?.trim().toLowerCase());
  const verdict = judge.verdict(index);
  const isHeader =
    options.header ??
    (verdict === 'names' || (verdict === 'unclear' && (options.width === undefined || isNamed())));
  // A column with neither a name nor a value is only a separator at the end of each line.
  const fitting = options.padding
    ? rows
    : rows.filter(({ fields }) => fields.length <= row.fields.length);
  const used = fitting.reduce(
    (most, each) => Math.max(most, isHeader ? extentOf(each) : each.fields.length),
    1,
  );
  return { row, isHeader, width: options.width ?? used };
}
