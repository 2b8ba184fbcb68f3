import { ShoalError } from '../../../errors/shoal-error.ts';
import {
  dayOf,
  floorMod,
  JULIAN_EPOCH,
  MICROS_PER_DAY,
  MICROS_PER_HOUR,
  MICROS_PER_MINUTE,
  MICROS_PER_SECOND,
  monthOf,
  weekdayOf,
  yearOf,
} from '../../../types/calendar.ts';
import { secondOf, type TimeZone } from '../../../types/time-zone.ts';
import {
  extractCentury,
  extractDayOfYear,
  extractIsoWeekday,
  extractQuarter,
  extractWeek,
  truncateToWeek,
} from '../date-parts.ts';
import { tenTo } from '../rounding.ts';
import type { TextBuffer } from '../text-buffer.ts';
import { appendDigits } from '../text-casts.ts';
import { FIELD, type FieldName, type Format, type Part } from './format.ts';

const [SPACE, PLUS, COMMA, MINUS, COLON] = [0x20, 0x2b, 0x2c, 0x2d, 0x3a];
const ORDINALS = { lower: ['th', 'st', 'nd', 'rd'], upper: ['TH', 'ST', 'ND', 'RD'] };

/** From a local day and time, or from an interval's months, days and time. */
type Getter = (day: number, time: number, months: number) => number;

function table(getters: Partial<Record<FieldName, Getter>>): readonly (Getter | undefined)[] {
  return Object.keys(FIELD).map((name) => getters[name as FieldName]);
}

const ofEra = (year: number) => (year > 0 ? year : 1 - year);
const isoYearOf = (day: number) => yearOf(truncateToWeek(day) + 3);
const hoursOf = (time: number) => Math.trunc(time / MICROS_PER_HOUR);
const weeksOf = (days: number) => Math.trunc((days - 1) / 7) + 1;

const OF_CLOCK: Partial<Record<FieldName, Getter>> = {
  hour: (_, time) => hoursOf(time),
  hourOfHalf: (_, time) => hoursOf(time) % 12 || 12,
  half: (_, time) => (hoursOf(time) % 24 >= 12 ? 1 : 0),
  minute: (_, time) => Math.trunc(time / MICROS_PER_MINUTE) % 60,
  second: (_, time) => Math.trunc(time / MICROS_PER_SECOND) % 60,
  secondOfDay: (_, time) => Math.trunc(time / MICROS_PER_SECOND),
  nanosecond: (_, time) => (time % MICROS_PER_SECOND) * 1000,
};

const OF_MOMENT = table({
  ...OF_CLOCK,
  year: yearOf,
  yearOfEra: (day) => ofEra(yearOf(day)),
  isoYear: isoYearOf,
  isoYearOfEra: (day) => ofEra(isoYearOf(day)),
  era: (day) => (yearOf(day) > 0 ? 0 : 1),
  century: extractCentury,
  quarter: extractQuarter,
  month: monthOf,
  day: dayOf,
  dayOfYear: extractDayOfYear,
  isoDayOfYear: (day) => (extractWeek(day) - 1) * 7 + extractIsoWeekday(day),
  julian: (day) => day + JULIAN_EPOCH,
  weekday: weekdayOf,
  weekdayFromOne: (day) => weekdayOf(day) + 1,
  isoWeekday: extractIsoWeekday,
  weekOfMonth: (day) => weeksOf(dayOf(day)),
  weekOfYear: (day) => weeksOf(extractDayOfYear(day)),
  isoWeek: extractWeek,
  sundayWeek: (day) => Math.floor((extractDayOfYear(day) + 6 - weekdayOf(day)) / 7),
  mondayWeek: (day) => Math.floor((extractDayOfYear(day) + 7 - extractIsoWeekday(day)) / 7),
});

const OF_INTERVAL = table({
  ...OF_CLOCK,
  yearOfEra: (_, __, months) => Math.trunc(months / 12),
  century: (_, __, months) => Math.trunc(months / 1200),
  month: (_, __, months) => months % 12,
  day: (days) => days,
  dayOfYear: (days, _, months) => months * 30 + days,
  weekOfMonth: weeksOf,
  weekOfYear: (days, _, months) => weeksOf(months * 30 + days),
});

function appendNumber(out: TextBuffer, part: Part, value: number, width: number): void {
  const size = Math.abs(value);
  if (value < 0) out.appendByte(MINUS);
  if (part.grouped) {
    appendDigits(out, Math.floor(size / 1000), 1);
    out.appendByte(COMMA);
    appendDigits(out, size % 1000, 3);
  } else appendDigits(out, size, width);
  if (part.ordinal === undefined) return;
  const isTeen = Math.floor(size / 10) % 10 === 1;
  out.appendString(ORDINALS[part.ordinal][isTeen || size % 10 > 3 ? 0 : size % 10]);
}

function appendField(out: TextBuffer, part: Part, value: number): void {
  const { kind, field, width, padded } = part;
  if (kind === 'name') {
    const name = part.texts[value - part.first];
    out.append(name, 0, name.length);
    if (padded) for (let at = name.length; at < width; at++) out.appendByte(SPACE);
  } else if (kind === 'fraction') {
    appendNumber(out, part, Math.trunc(value / tenTo(9 - width)), width);
  } else {
    // In PostgreSQL, the sign of an interval's days takes the place of a digit.
    const signs = value < 0 && (field === FIELD.day || field === FIELD.dayOfYear) ? 1 : 0;
    appendNumber(
      out,
      part,
      kind === 'digits' ? value % tenTo(width) : value,
      padded ? width - signs : 1,
    );
  }
}

function appendOffset(out: TextBuffer, { kind, field, padded }: Part, offset: number): void {
  const minutes = Math.floor(Math.abs(offset) / 60);
  if (field !== FIELD.offsetMinutes) {
    out.appendByte(offset < 0 ? MINUS : PLUS);
    appendDigits(out, Math.floor(minutes / 60), padded || kind !== 'offset' ? 2 : 1);
  }
  const hasMinutes = kind === 'offset' && minutes % 60 !== 0;
  if (hasMinutes) out.appendByte(COLON);
  if (hasMinutes || field === FIELD.offsetMinutes) appendDigits(out, minutes % 60, 2);
}

function appendText(out: TextBuffer, { texts }: Part): void {
  out.append(texts[0], 0, texts[0].length);
}

/** With a zone, the day and time are UTC's, and are shown as they are there. */
export function appendMoment(
  out: TextBuffer,
  { parts, matching }: Format,
  givenDay: number,
  givenTime: number,
  nanos: number,
  zone: TimeZone | undefined,
): void {
  const instant = secondOf(givenDay, givenTime);
  const offset = zone ? zone.offsetAt(instant) : 0;
  const shifted = givenTime + offset * MICROS_PER_SECOND;
  const day = givenDay + Math.floor(shifted / MICROS_PER_DAY);
  const time = floorMod(shifted, MICROS_PER_DAY);
  for (const part of parts) {
    const getter = OF_MOMENT[part.field];
    if (part.kind === 'text') appendText(out, part);
    else if (part.kind === 'zone') {
      const name = (matching === 'exact' ? zone?.name : zone?.abbreviationAt(instant)) ?? '';
      out.appendString(part.lowerCase ? name.toLowerCase() : name);
    } else if (part.kind === 'offset' || !getter) appendOffset(out, part, offset);
    else appendField(out, part, getter(day, time, 0) + (part.kind === 'fraction' ? nanos : 0));
  }
}

export function appendInterval(
  out: TextBuffer,
  { parts }: Format,
  months: number,
  days: number,
  micros: number,
): void {
  for (const part of parts) {
    const getter = OF_INTERVAL[part.field];
    const needsCalendar = part.kind === 'name' && part.field !== FIELD.half;
    if (part.kind === 'text') appendText(out, part);
    else if (getter && !needsCalendar) appendField(out, part, getter(days, micros, months));
    else {
      const message = `the pattern ${part.spelling} needs a date, which a time or interval lacks`;
      throw new ShoalError('invalidDatetimeFormat', message);
    }
  }
}
