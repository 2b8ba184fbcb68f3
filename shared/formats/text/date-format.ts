import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../errors/shoal-error.ts';

const NAME = '[a-z]{3,9}';
/** The specifiers of strptime. A hyphen after the percent sign changes nothing. */
const SPECIFIERS = new Map([
  ['Y', String.raw`(?<year>\d{4})`],
  ['y', String.raw`(?<shortYear>\d\d)`],
  ['m', String.raw`(?<month>\d\d?)`],
  ['b', `(?<month>${NAME})`],
  ['B', `(?<month>${NAME})`],
  ['d', String.raw`(?<day>\d\d?)`],
  ['a', NAME],
  ['A', NAME],
  ['H', String.raw`(?<hour>\d\d?)`],
  ['I', String.raw`(?<hour>\d\d?)`],
  ['M', String.raw`(?<minute>\d\d?)`],
  ['S', String.raw`(?<second>\d\d?)`],
  ['f', String.raw`(?<fraction>\d{1,9})`],
  ['g', String.raw`(?<fraction>\d{1,3})`],
  ['n', String.raw`(?<fraction>\d{1,9})`],
  ['p', '(?<half>[ap]m)'],
  ['z', String.raw`(?<zone>z|[+-]\d\d(?::?\d\d)?)`],
  ['%', '%'],
]);
/** As POSIX has it, 69 is 1969 and 68 is 2068. */
const FIRST_SHORT_YEAR = 69;

const patterns = new LRUCache<string, RegExp>({ max: 64, memoMethod: compileDateFormat });

export function compileDateFormat(format: string): RegExp {
  const invalid = (problem: string) =>
    new ShoalError('invalidParameterValue', `the date format '${format}' ${problem}`, {
      hint: `Write it like '%d/%m/%Y', with any of %${[...SPECIFIERS.keys()].join(' %')}.`,
    });
  const source = format.replace(/%-?(.?)|[^\w\s]/gs, (match, letter: string | undefined) => {
    const specifier = letter === undefined ? `\\${match}` : SPECIFIERS.get(letter);
    if (specifier === undefined) throw invalid(`has the unknown specifier ${match}`);
    return specifier;
  });
  const groups: string[] = source.match(/\(\?<\w+>/g) ?? [];
  if (new Set(groups).size < groups.length) throw invalid('has a field twice');
  if (!/%-?y/i.test(format)) throw invalid('has no year');
  // A format of the day alone leaves the time to be written in any usual way.
  const time = source.includes('(?<hour>') ? '' : String.raw`(?:(?:t|,? +)(?<time>\d.*))?`;
  return new RegExp(`^${source}${time}$`, 'i');
}

/** The same moment as casts read it. Undefined if the text does not have the format. */
export function toIsoMoment(text: string, format: string): string | undefined {
  const fields = patterns.memo(format).exec(text)?.groups;
  if (!fields) return undefined;
  const { shortYear, month = '1', day = '1', hour, minute = '', second = '', fraction } = fields;
  const year = fields.year ?? Number(shortYear) + (+shortYear < FIRST_SHORT_YEAR ? 2000 : 1900);
  const rest = `${fraction ? `.${fraction}` : ''}${fields.half ?? ''}${fields.zone ?? ''}`;
  const time = hour
    ? `${hour}:${minute.padStart(2, '0')}:${second.padStart(2, '0')}${rest}`
    : fields.time;
  return `${year}-${month}-${day}${time ? ` ${time}` : ''}`;
}
