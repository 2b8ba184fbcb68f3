// PostgreSQL's templates and strftime's formats are both compiled to these parts, which one writer
// and one reader understand.

import { encodeText } from '../utf8.ts';

const FIELD_NAMES = [
  /** 0 is 1 BC. */
  'year',
  'yearOfEra',
  'isoYear',
  'isoYearOfEra',
  /** 1 before Christ, else 0. */
  'era',
  'century',
  'quarter',
  'month',
  'day',
  'dayOfYear',
  'isoDayOfYear',
  'julian',
  /** From 0 on Sunday. */
  'weekday',
  'weekdayFromOne',
  'isoWeekday',
  'weekOfMonth',
  'weekOfYear',
  'isoWeek',
  /** The first Sunday, or Monday, of the year starts week 1. */
  'sundayWeek',
  'mondayWeek',
  'hour',
  'hourOfHalf',
  /** 1 from noon, else 0. */
  'half',
  'minute',
  'second',
  'secondOfDay',
  'nanosecond',
  'offsetHours',
  'offsetMinutes',
] as const;

export type FieldName = (typeof FIELD_NAMES)[number];

/** Each field's place in a table. */
export const FIELD = Object.fromEntries(FIELD_NAMES.map((name, at) => [name, at])) as Readonly<
  Record<FieldName, number>
>;

/** All parts have every member, so that the loops over them see one shape. */
export interface Part {
  /**
   * `digits` shows only the last `width` digits of a number, `fraction` the first of a second's.
   * `offset` is like +05:30, and `zone` like EST.
   */
  readonly kind: 'text' | 'number' | 'digits' | 'fraction' | 'name' | 'offset' | 'zone';
  /** As the format has it, for messages. */
  readonly spelling: string;
  readonly field: number;
  readonly width: number;
  /** Whether it is filled to its width: a number with zeros, a name with spaces. */
  readonly padded: boolean;
  /** Whether further digits of a fraction are rounded off when it is read. */
  readonly rounded: boolean;
  /** Whether a comma parts the thousands. */
  readonly grouped: boolean;
  /** Whether st, nd, rd or th follows, and in which case. */
  readonly ordinal: 'upper' | 'lower' | undefined;
  readonly lowerCase: boolean;
  /** The one text, or the names of a field's values from `first` on. */
  readonly texts: readonly Uint8Array[];
  readonly first: number;
}

export interface Format {
  readonly source: string;
  readonly parts: readonly Part[];
  /** How closely a text must follow it: as PostgreSQL asks without FX and with it, or as strptime. */
  readonly matching: 'loose' | 'fixed' | 'exact';
}

export function part(kind: Part['kind'], details: Partial<Part> = {}): Part {
  return {
    kind,
    spelling: '',
    field: FIELD.year,
    width: 0,
    padded: true,
    rounded: false,
    grouped: false,
    ordinal: undefined,
    lowerCase: false,
    texts: [],
    first: 0,
    ...details,
  };
}

export function textPart(text: string): Part {
  return part('text', { spelling: text, texts: [encodeText(text)] });
}

export function numberPart(field: FieldName, width: number): Part {
  return part('number', { field: FIELD[field], width });
}

export function digitsPart(field: FieldName, width: number): Part {
  return part('digits', { field: FIELD[field], width });
}

export function fractionPart(width: number): Part {
  return part('fraction', { field: FIELD.nanosecond, width });
}

export function namePart(field: FieldName, names: readonly string[], width = 0): Part {
  const first = field === 'month' ? 1 : 0;
  return part('name', { field: FIELD[field], width, texts: names.map(encodeText), first });
}

export function shortened(names: readonly string[]): string[] {
  return names.map((name) => name.slice(0, 3));
}
