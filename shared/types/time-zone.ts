import { createRequire } from 'node:module';
import { quoted } from '../errors/data-errors.ts';
import { ShoalError } from '../errors/shoal-error.ts';
import { daysFromCivil, floorMod, MICROS_PER_SECOND, SECONDS_PER_DAY } from './calendar.ts';
import { ZONE_ABBREVIATIONS } from './zone-abbreviations.ts';

/** Offsets are seconds east of Greenwich, and moments are whole seconds since 1970. */
export interface TimeZone {
  readonly name: string;
  readonly isFixed: boolean;
  offsetAt(instant: number): number;
  abbreviationAt(instant: number): string;
}

export function secondOf(day: number, time: number): number {
  return day * SECONDS_PER_DAY + Math.floor(time / MICROS_PER_SECOND);
}

/**
 * The offset of a time on the zone's clocks. As in PostgreSQL, a time that they skip has the offset
 * from before the change, and one that they show twice has the offset from after it.
 */
export function offsetOfLocal(zone: TimeZone, local: number): number {
  const before = zone.offsetAt(local - SECONDS_PER_DAY);
  const after = zone.offsetAt(local + SECONDS_PER_DAY);
  return before === after || zone.offsetAt(local - after) === after ? after : before;
}

/** As `+05`, `+05:30` or `-04:56:02`. */
export function formatOffset(offset: number): string {
  const size = Math.abs(offset);
  const fields = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
  const clock = fields.map((field) => String(field).padStart(2, '0')).join(':');
  return (offset < 0 ? '-' : '+') + clock.replace(/(:00)+$/, '');
}

export function fixedZone(offset: number, name = formatOffset(offset), short = name): TimeZone {
  return { name, isFixed: true, offsetAt: () => offset, abbreviationAt: () => short };
}

export const UTC = fixedZone(0, 'UTC');

/** Six days. No region changes its clocks twice within one span. */
const SPAN_SECONDS = 2 ** 19;
/** No clock was changed before this. */
const FIRST_SECOND = daysFromCivil(1800, 1, 1) * SECONDS_PER_DAY;
/** From here on only yearly rules apply, and they repeat with the calendar every 400 years. */
const CYCLE_START = daysFromCivil(2100, 1, 1) * SECONDS_PER_DAY;
const CYCLE_SECONDS = daysFromCivil(2500, 1, 1) * SECONDS_PER_DAY - CYCLE_START;
/** A locale knows the abbreviations of its own part of the world. */
const ABBREVIATING_LOCALES = ['en-US', 'en-GB', 'en-CA', 'en-AU', 'en-IN', 'en-ZA', 'en-HK', 'ja'];

interface Span {
  readonly before: number;
  readonly change: number;
  readonly after: number;
  readonly abbreviations: string[];
}

const load = createRequire(import.meta.url);

function zonedAt(instant: number, name: string) {
  const { Temporal }: typeof import('temporal-polyfill') = load('temporal-polyfill');
  return new Temporal.ZonedDateTime(BigInt(instant) * 1_000_000_000n, name);
}

function withinRules(instant: number): number {
  if (instant < CYCLE_START) return Math.max(instant, FIRST_SECOND);
  return CYCLE_START + floorMod(instant - CYCLE_START, CYCLE_SECONDS);
}

/** A zone of the IANA database. Asking Temporal takes tens of microseconds, so each span asks once. */
class Region implements TimeZone {
  readonly name: string;
  readonly isFixed = false;
  private readonly spans = new Map<number, Span>();
  private namers: Intl.DateTimeFormat[] | undefined;

  constructor(name: string) {
    this.name = name;
  }

  offsetAt(instant: number): number {
    const second = withinRules(instant);
    const span = this.spanAround(second);
    return second < span.change ? span.before : span.after;
  }

  abbreviationAt(instant: number): string {
    const second = withinRules(instant);
    const { change, abbreviations } = this.spanAround(second);
    const side = second < change ? 0 : 1;
    abbreviations[side] ??= this.findAbbreviation(second);
    return abbreviations[side];
  }

  private spanAround(second: number): Span {
    const index = Math.floor(second / SPAN_SECONDS) | 0;
    return this.spans.get(index) ?? this.findSpan(index);
  }

  private findSpan(index: number): Span {
    const offsetAt = (second: number) => zonedAt(second, this.name).offsetNanoseconds / 1e9;
    let [unchanged, change] = [index * SPAN_SECONDS, (index + 1) * SPAN_SECONDS];
    const before = this.spans.get(index - 1)?.after ?? offsetAt(unchanged);
    const after = this.spans.get(index + 1)?.before ?? offsetAt(change);
    while (before !== after && change - unchanged > 1) {
      const middle = (unchanged + change) / 2;
      if (offsetAt(middle) === before) unchanged = middle;
      else change = middle;
    }
    const span = { before, change, after, abbreviations: [] };
    this.spans.set(index, span);
    return span;
  }

  private findAbbreviation(second: number): string {
    this.namers ??= ABBREVIATING_LOCALES.map(
      (locale) => new Intl.DateTimeFormat(locale, { timeZone: this.name, timeZoneName: 'short' }),
    );
    for (const namer of this.namers) {
      const part = namer.formatToParts(second * 1000).find(({ type }) => type === 'timeZoneName');
      if (part && /^[A-Z]+$/.test(part.value)) return part.value;
    }
    return formatOffset(this.offsetAt(second)).replaceAll(':', '');
  }
}

const regions = new Map<string, Region>();

function findRegion(name: string): Region | undefined {
  if (!/^[a-z][\w+/-]*$/.test(name)) return undefined;
  try {
    const region = regions.get(name) ?? new Region(zonedAt(0, name).timeZoneId);
    regions.set(name, region);
    return region;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

const POSIX_ZONE =
  /^(?!etc\/)(?:([a-z/_]*)|<([\w+:-]*)>) ?([+-]?)(\d\d?)(?::([0-5]?\d))?(?::([0-5]?\d))?$/;
const POSIX_RULES = /^[a-z]+[+-]?[\d:]+[a-z]+(?:[,\d+-]|$)/;

/** POSIX counts hours west of Greenwich: `UTC+3` is three hours behind UTC. */
function findPosixZone(name: string): TimeZone | undefined {
  const match = POSIX_ZONE.exec(name);
  if (!match) return undefined;
  const [, word, bracketed, sign, hours, minutes = 0, seconds = 0] = match;
  const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  if (size >= SECONDS_PER_DAY) return undefined;
  const offset = sign === '-' ? size : 0 - size;
  return fixedZone(offset, name.toUpperCase(), (word ?? bracketed).toUpperCase());
}

/** The zone of an abbreviation, a POSIX offset or an IANA name, in any case. */
export function findZone(text: string): TimeZone | undefined {
  const name = text.trim().toLowerCase();
  if (name === 'utc') return UTC;
  const offset = ZONE_ABBREVIATIONS.get(name);
  if (offset !== undefined) return fixedZone(offset, name.toUpperCase());
  return regions.get(name) ?? findPosixZone(name) ?? findRegion(name);
}

export function zoneNamed(text: string): TimeZone {
  const zone = findZone(text);
  if (zone) return zone;
  const hint = "Write a name such as 'America/New_York', 'UTC' or 'PST'.";
  if (POSIX_RULES.test(text.toLowerCase())) {
    const message = `POSIX daylight-saving rules, as in ${quoted(text)}, are not supported`;
    throw new ShoalError('featureNotSupported', message, { hint });
  }
  const message = `time zone ${quoted(text)} not recognized`;
  throw new ShoalError('invalidParameterValue', message, { hint });
}
