// What generated code may call for dates and times.

export { addMonths, dayOf, monthOf, weekdayOf, wideTimestampAt } from '../../types/calendar.ts';
export * from './date-parts.ts';
export * from './intervals.ts';
export * from './timestamps.ts';
