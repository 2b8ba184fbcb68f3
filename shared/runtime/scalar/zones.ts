import { addMonths, MICROS_PER_SECOND, SECONDS_PER_DAY } from '../../types/calendar.ts';
import { offsetOfLocal, secondOf, type TimeZone } from '../../types/time-zone.ts';

/** How many microseconds the zone's clocks are ahead of UTC at an instant. */
export function aheadAtInstant(zone: TimeZone, day: number, time: number): number {
  return zone.offsetAt(secondOf(day, time)) * MICROS_PER_SECOND;
}

/** The same, when they show this day and time. */
export function aheadAtLocal(zone: TimeZone, day: number, time: number): number {
  return offsetOfLocal(zone, secondOf(day, time)) * MICROS_PER_SECOND;
}

function moveOnCalendar(zone: TimeZone, instant: number, months: number, days: number): number {
  if (months === 0 && days === 0) return instant;
  const local = instant + zone.offsetAt(instant);
  const day = Math.floor(local / SECONDS_PER_DAY);
  const moved = local + (addMonths(day, months) + days - day) * SECONDS_PER_DAY;
  return moved - offsetOfLocal(zone, moved);
}

/** The seconds that pass from an instant until the same local time, months and then days later. */
export function secondsUntil(
  zone: TimeZone,
  day: number,
  time: number,
  months: number,
  days: number,
): number {
  const start = secondOf(day, time);
  return moveOnCalendar(zone, moveOnCalendar(zone, start, months, 0), 0, days) - start;
}
