// The formats of DuckDB's strftime and strptime.

import { quoted } from '../../../errors/data-errors.ts';
import { ShoalError } from '../../../errors/shoal-error.ts';
import { MONTH_NAMES, WEEKDAY_NAMES } from '../../../types/calendar.ts';
import {
  digitsPart,
  type Format,
  fractionPart,
  namePart,
  numberPart,
  type Part,
  part,
  shortened,
  textPart,
} from './format.ts';

const SPECIFIERS = new Map(
  Object.entries({
    a: namePart('weekday', shortened(WEEKDAY_NAMES)),
    A: namePart('weekday', WEEKDAY_NAMES),
    b: namePart('month', shortened(MONTH_NAMES)),
    h: namePart('month', shortened(MONTH_NAMES)),
    B: namePart('month', MONTH_NAMES),
    d: numberPart('day', 2),
    f: fractionPart(6),
    g: fractionPart(3),
    G: numberPart('isoYear', 4),
    H: numberPart('hour', 2),
    I: numberPart('hourOfHalf', 2),
    j: numberPart('dayOfYear', 3),
    m: numberPart('month', 2),
    M: numberPart('minute', 2),
    n: fractionPart(9),
    p: namePart('half', ['AM', 'PM']),
    S: numberPart('second', 2),
    u: numberPart('isoWeekday', 1),
    U: numberPart('sundayWeek', 2),
    V: numberPart('isoWeek', 2),
    w: numberPart('weekday', 1),
    W: numberPart('mondayWeek', 2),
    y: digitsPart('year', 2),
    Y: numberPart('year', 4),
    z: part('offset'),
    Z: part('zone'),
    '%': textPart('%'),
  }),
);

const SHORTHANDS = new Map([
  ['c', '%Y-%m-%d %H:%M:%S'],
  ['x', '%Y-%m-%d'],
  ['F', '%Y-%m-%d'],
  ['X', '%H:%M:%S'],
  ['T', '%H:%M:%S'],
  ['e', '%-d'],
]);

function partsOf(source: string): Part[] {
  return [...source.matchAll(/%(-?)(.?)|./gsu)].flatMap(([spelling, hyphen, letter]) => {
    if (letter === undefined) return textPart(spelling);
    const shorthand = SHORTHANDS.get(letter);
    if (shorthand) return partsOf(shorthand);
    const specifier = SPECIFIERS.get(letter);
    if (specifier) return { ...specifier, spelling, padded: !hyphen };
    const message = `the format ${quoted(source)} has the unknown specifier ${spelling}`;
    const hint = `There are %${[...SPECIFIERS.keys(), ...SHORTHANDS.keys()].join(' %')}.`;
    throw new ShoalError('invalidParameterValue', message, { hint });
  });
}

export function compileStrftime(source: string): Format {
  return { source, parts: partsOf(source), matching: 'exact' };
}
