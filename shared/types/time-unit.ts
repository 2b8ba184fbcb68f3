const SPELLINGS = {
  microsecond: ['microseconds', 'us', 'usec', 'usecs', 'usecond', 'useconds'],
  millisecond: ['milliseconds', 'ms', 'msec', 'msecs', 'msecond', 'mseconds'],
  second: ['seconds', 's', 'sec', 'secs'],
  minute: ['minutes', 'm', 'min', 'mins'],
  hour: ['hours', 'h', 'hr', 'hrs'],
  day: ['days', 'd'],
  week: ['weeks', 'w'],
  month: ['months', 'mon', 'mons'],
  quarter: ['quarters', 'qtr'],
  year: ['years', 'y', 'yr', 'yrs'],
  decade: ['decades', 'dec', 'decs'],
  century: ['centuries', 'c', 'cent'],
  millennium: ['millennia', 'millenniums', 'mil', 'mils'],
};

export type TimeUnit = keyof typeof SPELLINGS;

/** The unit that a lower-case word names, in an interval or as an argument of `date_part`. */
export function timeUnitNamed(word: string): TimeUnit | undefined {
  const units = Object.keys(SPELLINGS) as TimeUnit[];
  return units.find((unit) => unit === word || SPELLINGS[unit].includes(word));
}
