import {
  dayOfWideTimestamp,
  floorMod,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  timeOfWideTimestamp,
} from './calendar.ts';
import { formatTimestamp } from './format.ts';
import { formatOffset, secondOf, type TimeZone } from './time-zone.ts';

/** The text of a TIMESTAMPTZ on a zone's clocks, given its day and time in UTC. */
export function formatInZone(day: number, time: number, zone: TimeZone): string {
  const offset = zone.offsetAt(secondOf(day, time));
  const shifted = time + offset * MICROS_PER_SECOND;
  const localDay = day + Math.floor(shifted / MICROS_PER_DAY);
  const local = formatTimestamp(localDay, floorMod(shifted, MICROS_PER_DAY));
  return local.replace(/ BC$|$/, (era) => formatOffset(offset) + era);
}

export function formatInstant(micros: bigint, zone: TimeZone): string {
  return formatInZone(dayOfWideTimestamp(micros), timeOfWideTimestamp(micros), zone);
}
