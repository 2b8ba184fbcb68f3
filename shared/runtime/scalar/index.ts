// All that the emitters of scalar functions may call from generated code.

export { addMonths, dayOf, monthOf, weekdayOf, wideTimestampAt } from '../../types/calendar.ts';
export { castNested } from '../../types/cast-nested.ts';
export { decimalToDouble, divideRounded } from '../../types/decimal.ts';
export {
  formatDatum,
  formatDecimal,
  formatDouble,
  formatInterval,
  formatReal,
  formatTimestamp,
} from '../../types/format.ts';
export * from '../../types/nested-reader.ts';
export { NestedWriter } from '../../types/nested-writer.ts';
export { parseBoolean, parseDatum } from '../../types/parse.ts';
export { parseTimestamp } from '../../types/parse-datetime.ts';
export { parseInterval } from '../../types/parse-interval.ts';
export { parseReal } from '../../types/parse-number.ts';
export { fieldIndex } from '../../types/widen.ts';
export * from './constraints.ts';
export * from './date-parts.ts';
export * from './failures.ts';
export * from './float-casts.ts';
export * from './floats.ts';
export * from './intervals.ts';
export * from './like.ts';
export * from './nested.ts';
export * from './rounding.ts';
export * from './text-buffer.ts';
export * from './text-casts.ts';
export * from './text-edits.ts';
export * from './text-search.ts';
export * from './timestamps.ts';
export { countCharacters, decodeText, skipForward } from './utf8.ts';
