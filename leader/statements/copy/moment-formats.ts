import { compileDateFormat } from '../../../shared/formats/text/date-format.ts';
import type { Reading } from '../../../shared/formats/text/reading.ts';
import type { CopyOptions } from './options.ts';

type MomentSpelling = Pick<Reading, 'dateFormat' | 'otherDateFormats' | 'epochScale'>;

/** What 'auto' takes besides the spellings of a cast. As in Redshift, the month comes first. */
const AUTO_FORMATS = [
  ...['/', '-', '.'].flatMap((mark) => [`%m${mark}%d${mark}%Y`, `%m${mark}%d${mark}%y`]),
  ...['%d-%b-%y', '%b-%d-%y', '%Y%m%d %H%M%S', '%Y%m%dT%H%M%S', '%Y%m%dT%H%M%S%z'],
  ...['%a, %d %b %Y', '%a %b %d %H:%M:%S %Y', '%d %b %H:%M:%S %Y', '%d/%b/%Y:%H:%M:%S %z'],
];

/** Redshift's parts, each before those that it begins with, and strptime's. */
const PARTS = new Map([
  ['YYYY', '%Y'],
  ['YY', '%y'],
  ['MONTH', '%B'],
  ['MON', '%b'],
  ['MM', '%m'],
  ['DD', '%d'],
  ['HH24', '%H'],
  ['HH12', '%I'],
  ['HH', '%H'],
  ['MI', '%M'],
  ['SS', '%S'],
  ['AM', '%p'],
  ['PM', '%p'],
  ['OF', '%z'],
]);
const PART = new RegExp([...PARTS.keys()].join('|'), 'gi');
const FRACTION = /(?<=SS)\.(?:S+|F+\d?|MS|US)/i;
/** After a format of the day alone, the readers take any such time, and faster. */
const USUAL_TIME = /[ T]%[HI]:%M(?::%S)?(?: ?%p)?(?:%z|Z)?$/;

function spellingOf(format: string): MomentSpelling {
  if (format.includes('%')) return { dateFormat: format };
  const dateFormat = format
    .replace(FRACTION, '')
    .replaceAll('"', '')
    .replace(PART, (part) => PARTS.get(part.toUpperCase()) ?? part)
    .replace(USUAL_TIME, '');
  // Seconds may always have a fraction.
  const others = dateFormat.includes('%S') ? [dateFormat.replace('%S', '%S.%f')] : [];
  return { dateFormat, otherDateFormats: others };
}

/** What DATEFORMAT or TIMEFORMAT says, in Redshift's spelling or in strptime's. */
export function momentSpelling(
  options: CopyOptions,
  name: 'dateformat' | 'timeformat',
): MomentSpelling {
  const format = options.text(name);
  if (format === undefined) return {};
  const word = format.toLowerCase();
  if (word === 'auto') return { otherDateFormats: AUTO_FORMATS };
  if (name === 'timeformat' && word === 'epochsecs') return { epochScale: 6 };
  if (name === 'timeformat' && word === 'epochmillisecs') return { epochScale: 3 };
  const spelling = spellingOf(format);
  try {
    compileDateFormat(spelling.dateFormat ?? '');
    return spelling;
  } catch {
    const hint = `Write 'auto', or a format such as 'DD/MM/YYYY HH24:MI:SS' or '%d/%m/%Y'.`;
    throw options.fault(name, 'must have a year, no part twice and no unknown specifier', hint);
  }
}
