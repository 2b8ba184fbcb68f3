import { quoted } from '../../../errors/data-errors.ts';
import { ShoalError } from '../../../errors/shoal-error.ts';
import {
  daysFromCivil,
  daysInMonth,
  floorMod,
  JULIAN_EPOCH,
  MICROS_PER_SECOND,
  weekdayOf,
  yearOf,
} from '../../../types/calendar.ts';
import { truncateToWeek } from '../date-parts.ts';
import { FIELD, type Format } from './format.ts';

const ISO_FIELDS = [FIELD.isoYearOfEra, FIELD.isoWeek, FIELD.isoDayOfYear, FIELD.isoWeekday];
const GREGORIAN_FIELDS = [FIELD.yearOfEra, FIELD.month, FIELD.day, FIELD.dayOfYear];

/** The fields that one text gave, and the day and time that they make. NaN stands for none. */
export class FoundFields {
  private readonly values = new Float64Array(Object.keys(FIELD).length);
  private readonly isStrptime: boolean;

  constructor({ source, parts, matching }: Format) {
    this.isStrptime = matching === 'exact';
    const has = (fields: readonly number[]) => parts.some(({ field }) => fields.includes(field));
    if (!this.isStrptime && has(ISO_FIELDS) && has(GREGORIAN_FIELDS)) {
      const message = `the format ${quoted(source)} mixes ISO week dates with Gregorian ones`;
      throw new ShoalError('invalidDatetimeFormat', message);
    }
  }

  clear(): void {
    const { values } = this;
    for (let field = 0; field < values.length; field++) values[field] = Number.NaN;
  }

  /** False if the value is none, or none that the field can have, or at odds with an earlier one. */
  set(field: number, value: number): boolean {
    const fits = field !== FIELD.hourOfHalf || (value >= 1 && value <= 12);
    if (!fits || this.get(field, value) !== value) return false;
    this.values[field] = value;
    return true;
  }

  get(field: number, otherwise: number): number {
    return this.has(field) ? this.values[field] : otherwise;
  }

  hasOffset(): boolean {
    return this.has(FIELD.offsetHours) || this.has(FIELD.offsetMinutes);
  }

  /** PostgreSQL takes the year nearest to 2020. POSIX has 69 as 1969, and 68 as 2068. */
  fullYear(digits: number): number {
    if (digits < 100) return digits + (digits < (this.isStrptime ? 69 : 70) ? 2000 : 1900);
    return digits + (digits < 520 ? 2000 : 1000);
  }

  day(carries: boolean): number {
    if (this.has(FIELD.julian)) return this.values[FIELD.julian] - JULIAN_EPOCH;
    const year = this.year();
    const byWeek = this.dayByWeek(year);
    if (byWeek !== undefined) return byWeek;
    if (this.has(FIELD.dayOfYear) && !this.has(FIELD.day)) {
      const day = daysFromCivil(year, 1, this.values[FIELD.dayOfYear]);
      return carries || yearOf(day) === year ? day : Number.NaN;
    }
    const week = this.get(FIELD.weekOfMonth, 1);
    let [month, day] = [this.get(FIELD.month, 1), this.get(FIELD.day, week * 7 - 6)];
    // To PostgreSQL, a zero is no value.
    if (!this.isStrptime) [month, day] = [month || 1, day || 1];
    const exists = month >= 1 && month <= 12 && day >= 1;
    const fits = carries || day <= daysInMonth(year, month);
    return exists && fits ? daysFromCivil(year, month, day) : Number.NaN;
  }

  time(carries: boolean): number {
    const ofDay = this.get(FIELD.secondOfDay, 0);
    let hour = this.get(FIELD.hour, this.get(FIELD.hourOfHalf, Math.floor(ofDay / 3600)));
    if (this.has(FIELD.half) || (this.has(FIELD.hourOfHalf) && !this.isStrptime)) {
      if (hour > 12) return Number.NaN;
      hour = (hour % 12) + this.get(FIELD.half, 0) * 12;
    }
    const minute = this.get(FIELD.minute, Math.floor(ofDay / 60) % 60);
    const second = this.get(FIELD.second, ofDay % 60);
    const micros = Math.round(this.get(FIELD.nanosecond, 0) / 1000);
    const exists = Math.min(hour, minute, second, micros) >= 0;
    const fits = hour < 24 && minute < 60 && second < 60;
    if (!exists || !(fits || (carries && Math.max(hour, minute, second) < 100))) return Number.NaN;
    return ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND + micros;
  }

  private has(field: number): boolean {
    return !Number.isNaN(this.values[field]);
  }

  private year(): number {
    if (this.isStrptime) return this.get(FIELD.year, this.get(FIELD.isoYear, 1900));
    const century = this.get(FIELD.century, 0);
    const given = this.get(FIELD.yearOfEra, this.get(FIELD.isoYearOfEra, Number.NaN));
    const inCentury = Number.isNaN(given) ? 1 : given % 100 || 100;
    const ofEra = century > 0 ? (century - 1) * 100 + inCentury : given || 0;
    const signed = this.get(FIELD.era, 0) === 1 ? -ofEra : ofEra;
    return signed < 0 ? signed + 1 : signed;
  }

  /** From 0 on Sunday. */
  private weekday(otherwise: number): number {
    const numbered = this.get(FIELD.isoWeekday, this.get(FIELD.weekdayFromOne, otherwise + 1) - 1);
    return this.get(FIELD.weekday, numbered % 7);
  }

  /** Undefined if no week decides the day. */
  private dayByWeek(year: number): number | undefined {
    if (this.has(FIELD.day)) return undefined;
    if (this.has(FIELD.isoWeek) || this.has(FIELD.isoDayOfYear) || this.has(FIELD.isoYear)) {
      const inWeek = floorMod(this.weekday(1) - 1, 7);
      const ofYear = this.get(FIELD.isoDayOfYear, this.get(FIELD.isoWeek, 1) * 7 - 6 + inWeek);
      const first = truncateToWeek(daysFromCivil(year, 1, 4));
      return ofYear >= 1 && ofYear <= 53 * 7 ? first + ofYear - 1 : Number.NaN;
    }
    const week = this.get(
      FIELD.weekOfYear,
      this.get(FIELD.sundayWeek, this.values[FIELD.mondayWeek]),
    );
    if (Number.isNaN(week)) return undefined;
    if (week < 0 || week > 53) return Number.NaN;
    const newYear = daysFromCivil(year, 1, 1);
    if (this.has(FIELD.weekOfYear)) return newYear + (week - 1) * 7;
    const startsOn = this.has(FIELD.mondayWeek) ? 1 : 0;
    const first = newYear + floorMod(startsOn - weekdayOf(newYear), 7);
    return first + (week - 1) * 7 + floorMod(this.weekday(startsOn) - startsOn, 7);
  }
}
