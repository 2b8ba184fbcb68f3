import { quoted } from '../../../shared/errors/data-errors.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Passage } from '../../../shared/formats/text/passage.ts';
import { QuickReader } from '../../../shared/formats/text/quick-reader.ts';
import { parseField, type Reading } from '../../../shared/formats/text/reading.ts';
import { SAFE_RANGE } from '../../../shared/types/range.ts';
import * as types from '../../../shared/types/sql-type.ts';
import type { Spelling } from './text-options.ts';

/** Habits of writing that exclude each other. One column can show which of them a file has. */
export type Convention = 'point' | 'comma' | 'day first' | 'month first';

export interface Candidate {
  readonly reading: Reading;
  readonly quick: QuickReader;
  readonly convention?: Convention;
}

export const TEXT: Reading = { type: types.VARCHAR, inferred: true };

const NUMBER_TYPES = [types.BIGINT, types.decimal(types.MAX_DECIMAL_PRECISION, 0), types.DOUBLE];
const MOMENT_TYPES = [types.TIMESTAMP, types.TIMESTAMP_NS, types.TIMESTAMPTZ];
const MARKS = [
  { decimalMark: '.', thousands: '' },
  { decimalMark: ',', thousands: '' },
  { decimalMark: '.', thousands: ',' },
  { decimalMark: ',', thousands: '.' },
];
/** Spaces also part the digits of telephone numbers, so only those that no keyboard has count. */
const RARE_MARKS = ['\u00a0', '\u202f'].map((thousands) => ({ decimalMark: ',', thousands }));
const DAY_FIRST = ['%d/%m/%Y', '%d-%m-%Y', '%d.%m.%Y', '%d/%m/%y'];
const MONTH_FIRST = ['%m/%d/%Y', '%m-%d-%Y', '%m/%d/%y'];

export function candidate(reading: Reading, convention?: Convention): Candidate {
  return { reading, quick: new QuickReader(reading), convention };
}

function inferred(type: types.SqlType, rest: Partial<Reading> = {}, convention?: Convention) {
  return candidate({ type, inferred: true, ...rest }, convention);
}

export const BOOLEANS = [inferred(types.BOOLEAN)];
export const PLAIN_NUMBERS = NUMBER_TYPES.map((type) => inferred(type));

export function numberCandidates({ decimalMark, thousands }: Spelling): Candidate[] {
  const all =
    thousands === undefined
      ? [...MARKS, ...RARE_MARKS]
      : ['.', ','].map((mark) => ({ decimalMark: mark, thousands }));
  const allowed = all.filter(
    (marks) =>
      marks.decimalMark === (decimalMark ?? marks.decimalMark) &&
      marks.decimalMark !== marks.thousands,
  );
  return allowed.flatMap((marks) =>
    NUMBER_TYPES.map((type) =>
      inferred(type, marks, marks.decimalMark === '.' ? 'point' : 'comma'),
    ),
  );
}

/** Dates and times. Unless `isLocal`, only in the spellings that are the same everywhere. */
export function momentCandidates(
  { dateFormat, timestampFormat }: Spelling,
  isLocal: boolean,
): Candidate[] {
  const spelled = (type: types.SqlType, given: string | undefined) => {
    if (given !== undefined) return [inferred(type, { dateFormat: given }), inferred(type)];
    const local = (formats: readonly string[], convention: Convention) =>
      isLocal ? formats.map((format) => inferred(type, { dateFormat: format }, convention)) : [];
    return [inferred(type), ...local(DAY_FIRST, 'day first'), ...local(MONTH_FIRST, 'month first')];
  };
  return [
    ...spelled(types.DATE, dateFormat),
    ...MOMENT_TYPES.flatMap((type) => spelled(type, timestampFormat ?? dateFormat)),
    inferred(types.TIME),
  ];
}

/** The readings that take every value seen so far. The first is the best. */
export class TypeGuess {
  /** Whether every whole number so far is exact in a double. */
  isNarrow = true;
  isEmpty = true;
  /** The first value that is not plain digits, and so may depend on a convention. */
  private example = '';
  private hasRivals = true;

  constructor(private candidates: readonly Candidate[]) {}

  get isText(): boolean {
    return this.isEmpty || this.candidates.length === 0;
  }

  get likeliest(): Reading {
    return this.isText ? TEXT : this.candidates[0].reading;
  }

  /** The convention that the values show, if they could not be of its rival. */
  get convention(): Convention | undefined {
    const [only, other] = this.rivals();
    return other ? undefined : only?.convention;
  }

  /** Whether the values are numbers as programs write them. */
  get hasPlainPoints(): boolean {
    return this.candidates.some(({ reading }) => reading.decimalMark === '.' && !reading.thousands);
  }

  add(passage: Passage, start: number, end: number): void {
    if (this.candidates.length === 0) return;
    // What the best reading takes in its usual spelling, the others of its convention take too.
    const [best] = this.candidates;
    const isUsual = !this.isEmpty && !Number.isNaN(best.quick.read(passage.bytes, start, end));
    if (isUsual && (best.reading.type.kind === 'bigint' || !this.hasRivals)) return;
    this.addText(passage.text(start, end));
  }

  addText(text: string): void {
    if (text.trim() === '') return;
    this.isEmpty = false;
    if (this.example === '' && !/^\s*-?\d+\s*$/.test(text)) this.example = text;
    this.candidates = this.candidates.filter(({ reading }) => this.takes(reading, text));
    this.hasRivals = this.rivals().length > 1;
  }

  /** The guess for the values of both. */
  and(other: TypeGuess): TypeGuess {
    this.candidates = this.candidates.filter((each) => other.candidates.includes(each));
    this.isEmpty &&= other.isEmpty;
    return this;
  }

  /** There is a fault if the values can be read in two ways, and no one of `conventions` decides. */
  settle(
    conventions: ReadonlySet<Convention | undefined>,
    place: string,
  ): { reading: Reading; fault?: ShoalError } {
    const [best, rival] = this.rivals();
    if (!rival || this.example === '') return { reading: this.likeliest };
    const [only, other] = [best, rival].filter((each) => conventions.has(each.convention));
    if (only && !other) return { reading: only.reading };
    const options = [best, rival].map(({ reading: { dateFormat, decimalMark } }) =>
      dateFormat ? `dateformat = '${dateFormat}'` : `decimal_separator = '${decimalMark}'`,
    );
    const doubt = best.reading.dateFormat
      ? 'the day or the month may come first'
      : 'the mark may begin the decimals or part the thousands';
    const message = `${place} is ambiguous: in values such as ${quoted(this.example)}, ${doubt}`;
    const hint = `Say which with ${options.join(' or ')}, or keep the text with all_varchar = true.`;
    return {
      reading: best.reading,
      fault: new ShoalError('invalidTextRepresentation', message, { hint }),
    };
  }

  /** The best reading, and the best of another convention if that gives other values. */
  private rivals(): Candidate[] {
    if (this.isText) return [];
    const [best] = this.candidates;
    const rival = this.candidates.find(
      ({ convention }) => convention && convention !== best.convention,
    );
    return best.convention && rival ? [best, rival] : [best];
  }

  private takes(reading: Reading, text: string): boolean {
    try {
      const value = parseField(text, reading);
      if (typeof value === 'bigint' && reading.type.kind !== 'timestamp_ns') {
        this.isNarrow &&= value >= SAFE_RANGE.min && value <= SAFE_RANGE.max;
      }
      return true;
    } catch (error) {
      if (error instanceof ShoalError) return false;
      throw error;
    }
  }
}
