// What generated code may call for dates and times.

export {
  addMonths,
  dayOf,
  monthOf,
  weekdayOf,
  wideTimestampAt,
  yearOf,
} from '../../types/calendar.ts';
export { formatInZone } from '../../types/format-in-zone.ts';
export { parseTimestampTz } from '../../types/parse-datetime.ts';
export { zoneNamed } from '../../types/time-zone.ts';
export * from './date-bins.ts';
export * from './date-constructors.ts';
export * from './date-parts.ts';
export * from './date-steps.ts';
export * from './intervals.ts';
export * from './moment-formats/readers.ts';
export { compileStrftime } from './moment-formats/strftime.ts';
export { compileTemplate } from './moment-formats/template.ts';
export * from './moment-formats/write.ts';
export * from './periods.ts';
export * from './prepared.ts';
export * from './timestamps.ts';
export * from './zones.ts';
