// The templates of PostgreSQL's to_char, to_date and to_timestamp.

import { MONTH_NAMES, WEEKDAY_NAMES } from '../../../types/calendar.ts';
import {
  digitsPart,
  type FieldName,
  type Format,
  fractionPart,
  namePart,
  numberPart,
  type Part,
  part,
  shortened,
  textPart,
} from './format.ts';

const ROMAN_MONTHS = 'I II III IV V VI VII VIII IX X XI XII'.split(' ');

type Entry = readonly [spelling: string, Part];

const upper = (text: string) => text.toUpperCase();
const lower = (text: string) => text.toLowerCase();

/** The case of the pattern is that of the name. */
function named(word: string, field: FieldName, names: readonly string[], width = 0): Entry[] {
  return [upper, lower, (text: string) => text].map((cased) => [
    cased(word),
    namePart(field, names.map(cased), width),
  ]);
}

/** Either name is a pattern for both. */
function pair(field: FieldName, names: readonly string[]): Entry[] {
  return names.flatMap((name) => named(name, field, names));
}

const NUMBERS: Readonly<Record<string, Part>> = {
  'Y,YYY': { ...numberPart('yearOfEra', 4), grouped: true },
  YYYY: numberPart('yearOfEra', 4),
  YYY: digitsPart('yearOfEra', 3),
  YY: digitsPart('yearOfEra', 2),
  Y: digitsPart('yearOfEra', 1),
  IYYY: numberPart('isoYearOfEra', 4),
  IYY: digitsPart('isoYearOfEra', 3),
  IY: digitsPart('isoYearOfEra', 2),
  I: digitsPart('isoYearOfEra', 1),
  CC: numberPart('century', 2),
  Q: numberPart('quarter', 1),
  MM: numberPart('month', 2),
  DDD: numberPart('dayOfYear', 3),
  IDDD: numberPart('isoDayOfYear', 3),
  DD: numberPart('day', 2),
  D: numberPart('weekdayFromOne', 1),
  ID: numberPart('isoWeekday', 1),
  W: numberPart('weekOfMonth', 1),
  WW: numberPart('weekOfYear', 2),
  IW: numberPart('isoWeek', 2),
  J: numberPart('julian', 1),
  HH: numberPart('hourOfHalf', 2),
  HH12: numberPart('hourOfHalf', 2),
  HH24: numberPart('hour', 2),
  MI: numberPart('minute', 2),
  SS: numberPart('second', 2),
  SSSS: numberPart('secondOfDay', 1),
  SSSSS: numberPart('secondOfDay', 1),
  MS: fractionPart(3),
  US: fractionPart(6),
  ...Object.fromEntries(
    [1, 2, 3, 4, 5, 6].map((width) => [`FF${width}`, { ...fractionPart(width), rounded: true }]),
  ),
  TZH: numberPart('offsetHours', 2),
  TZM: numberPart('offsetMinutes', 2),
  OF: part('offset'),
};

const PATTERNS = new Map<string, Part>([
  ...Object.entries(NUMBERS).flatMap(([word, each]): Entry[] => [
    [word, each],
    [lower(word), each],
  ]),
  ...named('Month', 'month', MONTH_NAMES, 9),
  ...named('Mon', 'month', shortened(MONTH_NAMES)),
  ...named('RM', 'month', ROMAN_MONTHS, 4),
  ...named('Day', 'weekday', WEEKDAY_NAMES, 9),
  ...named('Dy', 'weekday', shortened(WEEKDAY_NAMES)),
  ...pair('half', ['AM', 'PM']),
  ...pair('half', ['A.M.', 'P.M.']),
  ...pair('era', ['AD', 'BC']),
  ...pair('era', ['A.D.', 'B.C.']),
  ['TZ', part('zone')],
  ['tz', part('zone', { lowerCase: true })],
]);

const LONGEST_FIRST = [...PATTERNS.keys()]
  .sort((a, b) => b.length - a.length)
  .map((word) => word.replaceAll('.', '\\.'));

const TOKEN = new RegExp(
  [
    '(?<fixed>FX|fx)',
    `(?<prefix>FM|fm|TM|tm)?(?<word>${LONGEST_FIRST.join('|')})(?<suffix>TH|th|SP)?`,
    'FM|fm|TM|tm',
    String.raw`"(?<quote>(?:\\.|[^"])*)"?`,
    String.raw`\\?(?<mark>")|(?<other>.)`,
  ].join('|'),
  'gsu',
);

function modified(pattern: Part, word: string, prefix = '', suffix = ''): Part {
  const isUnpadded = pattern.kind === 'name' ? prefix !== '' : upper(prefix) === 'FM';
  const ordinal = suffix === 'TH' ? 'upper' : suffix === 'th' ? 'lower' : undefined;
  return { ...pattern, spelling: word, padded: !isUnpadded, ordinal };
}

/** Never fails: what is no pattern is text. Each character of that is a part of its own. */
export function compileTemplate(source: string): Format {
  const parts: Part[] = [];
  let matching: Format['matching'] = 'loose';
  for (const { groups = {} } of source.matchAll(TOKEN)) {
    const { fixed, prefix, word, suffix, quote, mark, other } = groups;
    const pattern = PATTERNS.get(word);
    const text = quote?.replace(/\\(.)/gs, '$1') ?? mark ?? other ?? '';
    if (fixed) matching = 'fixed';
    else if (pattern) parts.push(modified(pattern, word, prefix, suffix));
    else for (const character of text) parts.push(textPart(character));
  }
  return { source, parts, matching };
}
