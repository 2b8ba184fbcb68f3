import { isExact } from '../../../shared/types/sql-type.ts';
import { isWide } from '../../../shared/types/value-class.ts';
import { type Code, js, rt, word } from '../../codegen/fragments/code.ts';
import type { Kernel } from '../../codegen/fragments/module.ts';
import {
  asBigInt,
  asInterval,
  asNumber,
  bigintScalar,
  numberScalar,
  type Scalar,
} from '../../codegen/values/scalar.ts';
import type { CallSite, Operand } from '../definition.ts';
import {
  builtText,
  bytesDatum,
  dayOf,
  spread,
  timeOf,
  truthScalar,
  unpackedBytes,
  unpackedInterval,
  wholeType,
} from '../emitters.ts';
import type { Behaviour } from '../overloads.ts';
import { isExactNumeric } from '../type-rules.ts';

function stringOf(code: Kernel, value: Operand): Code {
  switch (value.type.kind) {
    case 'boolean':
      return js`${asNumber(value)} ? ${word('true')} : ${word('false')}`;
    case 'real':
      return js`${rt.formatReal}(${asNumber(value)})`;
    case 'double':
      return js`${rt.formatDouble}(${asNumber(value)})`;
    case 'timestamp':
      return js`${rt.formatTimestamp}(${dayOf(value)}, ${timeOf(value)})`;
    case 'interval': {
      const { months, days, micros } = asInterval(value);
      return js`${rt.formatInterval}({ months: ${months}, days: ${days}, micros: ${micros} })`;
    }
    case 'decimal':
      return js`${rt.formatDecimal}(${asBigInt(value)}, ${value.type.scale})`;
    default: {
      const datum = isExact(value.type) ? asBigInt(value) : bytesDatum(value);
      return js`${rt.formatDatum}(${datum}, ${wholeType(code, value.type)})`;
    }
  }
}

/** Dates and narrow numbers are written as bytes, and the rest by way of a string. */
function appendValue(code: Kernel, buffer: Code, value: Operand): Code {
  const { kind, scale } = value.type;
  if (kind === 'date') return js`${rt.appendDate}(${buffer}, ${asNumber(value)})`;
  return isExactNumeric(value.type) && !isWide(value.class)
    ? js`${rt.appendDecimal}(${buffer}, ${asNumber(value)}, ${scale})`
    : js`${buffer}.appendString(${stringOf(code, value)})`;
}

export const TO_TEXT: Behaviour = {
  emit: ({ code, args: [value] }) =>
    builtText(code, (buffer) => code.run(appendValue(code, buffer, value))),
};

function emitParse({ code, args, result, wide }: CallSite): Scalar {
  const text = spread(args);
  const string = js`${rt.decodeText}(${text})`;
  switch (result.kind) {
    case 'boolean':
      return truthScalar(js`${rt.parseBoolean}(${string})`);
    case 'smallint':
    case 'integer':
    case 'bigint': {
      const type = wholeType(code, result);
      return wide
        ? bigintScalar(js`${rt.textToWideInteger}(${text}, ${type})`)
        : numberScalar(js`${rt.textToInteger}(${text}, ${type})`);
    }
    case 'decimal':
      return wide
        ? bigintScalar(js`${rt.textToWideDecimal}(${text}, ${result.scale})`)
        : numberScalar(js`${rt.textToDecimal}(${text}, ${result.scale})`);
    case 'real':
      return numberScalar(js`${rt.parseReal}(${string})`);
    case 'double':
      return numberScalar(js`${rt.textToDouble}(${text})`);
    case 'date':
      return numberScalar(js`${rt.textToDate}(${text})`);
    case 'timestamp':
      return wide
        ? bigintScalar(js`${rt.parseTimestamp}(${string})`)
        : numberScalar(js`${rt.textToTimestamp}(${text})`);
    case 'interval':
      return unpackedInterval(code, js`${rt.parseInterval}(${string})`);
    default: {
      const datum = js`${rt.parseDatum}(${string}, ${wholeType(code, result)})`;
      if (!isExact(result)) return unpackedBytes(code, datum);
      return wide ? bigintScalar(datum) : numberScalar(js`Number(${datum})`);
    }
  }
}

export const FROM_TEXT: Behaviour = { raises: true, emit: emitParse };
