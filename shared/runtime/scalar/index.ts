// All that the emitters of scalar functions may call from generated code.

export { bucketOfBytes, bucketOfDecimal, bucketOfLong } from '../../formats/iceberg/bucket.ts';
export { monthsSinceEpoch } from '../../formats/iceberg/transforms.ts';
export { decimalToDouble, divideRounded } from '../../types/decimal.ts';
export {
  formatDatum,
  formatDecimal,
  formatDouble,
  formatInterval,
  formatReal,
  formatTimestamp,
} from '../../types/format.ts';
export { parseBoolean, parseDatum } from '../../types/parse.ts';
export { parseTimestamp } from '../../types/parse-datetime.ts';
export { parseInterval } from '../../types/parse-interval.ts';
export { parseReal } from '../../types/parse-number.ts';
export { fieldIndex } from '../../types/widen.ts';
export * from './catalog.ts';
export * from './char-to-number.ts';
export * from './constraints.ts';
export * from './encodings.ts';
export * from './failures.ts';
export * from './float-casts.ts';
export * from './floats.ts';
export * from './for-nested.ts';
export * from './for-times.ts';
export * from './integers.ts';
export * from './like.ts';
export * from './look-ahead.ts';
export { parseNumberTemplate } from './number-template.ts';
export * from './number-to-char.ts';
export * from './quoting.ts';
export { compileRegex } from './regex.ts';
export { similarToRegex } from './regex-syntax.ts';
export * from './rounding.ts';
export * from './text-buffer.ts';
export * from './text-casts.ts';
export * from './text-edits.ts';
export * from './text-pieces.ts';
export * from './text-search.ts';
export * from './try-cast.ts';
export { countCharacters, countCharactersByWords, decodeText, skipForward } from './utf8.ts';
