// The proleptic Gregorian calendar, on days since 1970-01-01. Years are astronomical: 0 is 1 BC.
// Inside, years start in March, so that a leap day is the last of its year, and come in eras of 400.

export const MICROS_PER_SECOND = 1_000_000;
export const MICROS_PER_MINUTE = 60_000_000;
export const MICROS_PER_HOUR = 3_600_000_000;
export const MICROS_PER_DAY = 86_400_000_000;
export const SECONDS_PER_DAY = 86_400;
/** The Julian day of 1970-01-01. */
export const JULIAN_EPOCH = 2_440_588;
/** What a month counts as where intervals are compared or scaled. */
export const DAYS_PER_MONTH = 30;

export const MONTH_NAMES = [
  'January',
  'February',
  'March',
  'April',
  'May',
  'June',
  'July',
  'August',
  'September',
  'October',
  'November',
  'December',
];
export const WEEKDAY_NAMES = [
  'Sunday',
  'Monday',
  'Tuesday',
  'Wednesday',
  'Thursday',
  'Friday',
  'Saturday',
];

const DAYS_PER_ERA = 146_097;
const DAYS_PER_LEAP_CYCLE = 1461;
/** From 0000-03-01 to 1970-01-01. */
const EPOCH_SHIFT = 719_468;
const MARCH_TO_JANUARY = 306;

export function floorMod(value: number, divisor: number): number {
  const rest = value % divisor;
  return rest < 0 ? rest + divisor : rest;
}

export function daysFromCivil(year: number, month: number, day: number): number {
  const marchYear = month > 2 ? year : year - 1;
  const era = Math.floor(marchYear / 400);
  const yearOfEra = (marchYear - era * 400) | 0;
  const leapDays = (yearOfEra >> 2) - ((yearOfEra / 100) | 0);
  const dayOfYear = daysBeforeMonth(month > 2 ? month - 3 : month + 9) + day - 1;
  return era * DAYS_PER_ERA + yearOfEra * 365 + leapDays + dayOfYear - EPOCH_SHIFT;
}

/** The five months from March have 153 days, and their pattern repeats. */
function daysBeforeMonth(monthsSinceMarch: number): number {
  return ((153 * monthsSinceMarch + 2) / 5) | 0;
}

function monthsSinceMarch(daysSinceMarch: number): number {
  return ((5 * daysSinceMarch + 2) / 153) | 0;
}

function eraOf(days: number): number {
  return Math.floor((days + EPOCH_SHIFT) / DAYS_PER_ERA);
}

/** Counting in quarter days makes centuries, and the years within one, equally long. */
function quarterDaysOfEra(days: number, era: number): number {
  return ((days + EPOCH_SHIFT - era * DAYS_PER_ERA) << 2) | 3;
}

function daysSinceMarch(days: number): number {
  const ofCentury = (quarterDaysOfEra(days, eraOf(days)) % DAYS_PER_ERA) | 3;
  return (ofCentury % DAYS_PER_LEAP_CYCLE) >> 2;
}

export function yearOf(days: number): number {
  const era = eraOf(days);
  const ofEra = quarterDaysOfEra(days, era);
  const century = (ofEra / DAYS_PER_ERA) | 0;
  const ofCentury = (ofEra - century * DAYS_PER_ERA) | 3;
  const year = (ofCentury / DAYS_PER_LEAP_CYCLE) | 0;
  const day = (ofCentury - year * DAYS_PER_LEAP_CYCLE) >> 2;
  // One more in January and February, by a sign bit: a branch on the month predicts badly.
  return era * 400 + century * 100 + year + ((MARCH_TO_JANUARY - 1 - day) >>> 31);
}

export function monthOf(days: number): number {
  return ((monthsSinceMarch(daysSinceMarch(days)) + 2) % 12) + 1;
}

export function dayOf(days: number): number {
  const day = daysSinceMarch(days);
  return day - daysBeforeMonth(monthsSinceMarch(day)) + 1;
}

/** From 0 on Sunday to 6 on Saturday. */
export function weekdayOf(days: number): number {
  return floorMod(days + 4, 7);
}

export function daysInMonth(year: number, month: number): number {
  if (month !== 2) return 30 + ((month + (month >> 3)) & 1);
  return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
}

/** Keeps the day of the month, or takes the last day of a month that is too short. */
export function addMonths(days: number, months: number): number {
  if (months === 0) return days;
  const index = yearOf(days) * 12 + monthOf(days) - 1 + months;
  const year = Math.floor(index / 12);
  const month = index - year * 12 + 1;
  return daysFromCivil(year, month, Math.min(dayOf(days), daysInMonth(year, month)));
}

/** The day that a timestamp falls on. */
export function dayOfWideTimestamp(micros: bigint): number {
  const length = BigInt(MICROS_PER_DAY);
  return Number(micros / length) - (micros % length < 0n ? 1 : 0);
}

/** Microseconds since midnight. */
export function timeOfWideTimestamp(micros: bigint): number {
  return floorMod(Number(micros % BigInt(MICROS_PER_DAY)), MICROS_PER_DAY);
}

export function wideTimestampAt(days: number, time: number): bigint {
  return BigInt(days) * BigInt(MICROS_PER_DAY) + BigInt(time);
}
